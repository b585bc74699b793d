"""What the `digits` commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparsegui.digits.model import DigitModel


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


def open_model(path: Path | None) -> "DigitModel":
    from sparsegui.digits.model import bundled_model, load_model

    return load_model(path) if path else bundled_model()
