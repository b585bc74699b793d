"""What the `digits` commands share."""

import argparse
from pathlib import Path

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.saved import kinds
from sparsegui.saved.bundled_models import bundled_digit_model


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a digit model. Default: the bundled one.")


def add_examples(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "examples",
        nargs="+",
        type=Path,
        metavar="EXAMPLES",
        help="a folder with sub-folders 0 to 9, or IDX files of pictures and of labels",
    )


def open_model(path: Path | None) -> DigitModel:
    return kinds.DIGIT_MODEL.load(path) if path else bundled_digit_model()
