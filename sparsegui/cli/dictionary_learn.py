"""Learn a dictionary from images."""

import argparse
from collections import deque
from pathlib import Path

from sparsegui.cli.common import Report, add_output, add_settings, check_exports, settings_from
from sparsegui.dictionaries.settings import LearningSettings
from sparsegui.progress import Progress
from sparsegui.version import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files, multi-page TIFFs or folders"
    )
    add_output(parser, "the dictionary: .sgdict, .npy or .mat")
    add_settings(parser, LearningSettings)


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, LearningSettings)
    # Imported here so that `--help` does not wait for numba.
    from sparsegui.workflows import dictionaries
    from sparsegui.workflows.inputs import list_inputs

    dictionaries.check_dictionary_name(options.output)
    frames = list_inputs(options.images)
    check_exports(options, [options.output], [frame.path for frame in frames])
    (learned,) = deque(dictionaries.learn_from_files(frames, settings, None, progress), maxlen=1)
    dictionaries.write_dictionary(options.output, learned.dictionary)
    record = {
        "output": str(options.output),
        "atoms": len(learned.dictionary.atoms),
        "error": learned.errors[-1],
        "errors": learned.errors,
        "settings": settings.record(),
        "version": __version__,
    }
    return Report(str(options.output), record, [learned.summary])
