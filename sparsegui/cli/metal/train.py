"""Build a reference library from one folder of micrographs a class."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, add_output, check_model_output
from sparsegui.errors import InputError
from sparsegui.progress import Progress
from sparsegui.saved import kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="has a sub-folder a class")
    add_output(parser, "the library: a .sgmodel file")
    parser.add_argument(
        "--specimens", type=Path, metavar="TABLE", help="a CSV with the columns file and specimen"
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    check_model_output(options)
    library, notes = engine.library_from(options.folder, progress)
    try:
        engine.classes_in_use(library)
    except InputError as error:
        raise InputError(" ".join([f"{options.folder}: {error}", *notes[:1]])) from None
    if options.specimens:
        library, note = engine.with_specimens(library, options.specimens)
        notes.append(note)
    kinds.LIBRARY.save(options.output, library)
    record = {
        "output": str(options.output),
        "classes": {label: len(library.of_class(label)) for label in library.classes},
        "specimens": len({each.specimen for each in library.references} - {""}),
        "notes": notes,
    }
    return Output(str(options.output), record, notes)
