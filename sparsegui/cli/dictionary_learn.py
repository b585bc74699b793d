"""Learn a dictionary from images."""

import argparse
from collections import deque
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.cli.common import Output, add_output, add_settings, check_exports, settings_from
from sparsegui.progress import Progress
from sparsegui.version import __version__
from sparsegui.workflows.inputs import list_inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files, multi-page TIFFs or folders"
    )
    add_output(parser, "the dictionary: .sgdict, .npy or .mat")
    add_settings(parser, LearningSettings)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, LearningSettings)
    engine.check_dictionary_name(options.output)
    frames = list_inputs(options.images)
    check_exports(options, [options.output], [frame.path for frame in frames])
    (learned,) = deque(engine.learn_from_files(frames, settings, None, progress), maxlen=1)
    engine.write_dictionary(options.output, learned.dictionary)
    record = {
        "output": str(options.output),
        "atoms": len(learned.dictionary.atoms),
        "error": learned.errors[-1],
        "errors": learned.errors,
        "settings": settings.record(),
        "version": __version__,
    }
    return Output(str(options.output), record, [learned.summary])
