"""Index a folder for searching, or bring its index up to date."""

import argparse
from contextlib import suppress
from pathlib import Path

from sparsegui.cli.common import Report, add_output, check_output
from sparsegui.errors import InputError
from sparsegui.files import INDEX_SUFFIX
from sparsegui.files.access import check_suffix
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="with its sub-folders")
    add_output(parser, "the index: a .sgindex file. One of the same folder is updated.")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    check_suffix(options.output, INDEX_SUFFIX)
    from sparsegui.workflows.collections.index_files import load_catalogue, save_catalogue
    from sparsegui.workflows.collections.searching import catalogue_of

    earlier = None
    with suppress(InputError):  # then it is no index of this folder
        saved = load_catalogue(options.output)
        if saved.folder == options.folder.resolve() or not saved.folder.exists():
            earlier = saved
    if not (earlier and earlier.folder.exists()):
        check_output(options)
    catalogue = catalogue_of(options.folder, earlier, progress)
    save_catalogue(options.output, catalogue)
    record = {"output": str(options.output), "images": len(catalogue.entries)}
    return Report(str(options.output), record, [catalogue.news], catalogue.problems)
