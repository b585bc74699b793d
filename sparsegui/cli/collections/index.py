"""Index a folder for searching, or bring its index up to date."""

import argparse
from contextlib import suppress
from pathlib import Path

from sparsegui import engine
from sparsegui.cli.common import Output, add_output, check_exports
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.progress import Progress
from sparsegui.saved import kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="with its sub-folders")
    add_output(parser, "the index: a .sgindex file. One of the same folder is updated.")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    check_suffix(options.output, kinds.INDEX.suffix)
    earlier = None
    with suppress(InputError):  # then it is no index of this folder
        saved = engine.load_index(options.output, progress)
        if saved.folder == options.folder.resolve() or not saved.folder.exists():
            earlier = saved
    if not (earlier and earlier.folder.exists()):
        check_exports(options, [options.output])
    catalogue = engine.index_folder(options.folder, earlier, progress)
    kinds.INDEX.save(options.output, catalogue)
    record = {"output": str(options.output), "images": len(catalogue.entries)}
    return Output(str(options.output), record, [catalogue.news], catalogue.problems)
