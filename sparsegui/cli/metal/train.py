"""Build a reference library from one folder of micrographs a class."""

import argparse
from pathlib import Path

from sparsegui.cli.common import Report, add_output, check_model_output
from sparsegui.errors import InputError
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="has a sub-folder a class")
    add_output(parser, "the library: a .sgmodel file")
    parser.add_argument(
        "--specimens", type=Path, metavar="TABLE", help="a CSV with the columns file and specimen"
    )


def run(options: argparse.Namespace, progress: Progress) -> Report:
    check_model_output(options)
    from sparsegui.metallography.recognition.recogniser import classes_in_use
    from sparsegui.metallography.saving import save_library
    from sparsegui.workflows.metal.libraries import library_from, with_specimens

    library, notes = library_from(options.folder, progress)
    try:
        classes_in_use(library)
    except InputError as error:
        raise InputError(" ".join([f"{options.folder}: {error}", *notes[:1]])) from None
    if options.specimens:
        library, note = with_specimens(library, options.specimens)
        notes.append(note)
    save_library(options.output, library)
    record = {
        "output": str(options.output),
        "classes": {label: len(library.of_class(label)) for label in library.classes},
        "specimens": len({each.specimen for each in library.references} - {""}),
        "notes": notes,
    }
    return Report(str(options.output), record, notes)
