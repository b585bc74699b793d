"""Find the indexed images that are most like each query."""

import argparse
from pathlib import Path

from sparsegui.cli.common import (
    Report,
    add_exports,
    add_settings,
    check_exports,
    frames_from,
    settings_from,
)
from sparsegui.files.provenance import frame_source, provenance_of
from sparsegui.progress import Progress
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.workflows.batches import each_of, require_some


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    parser.add_argument("--index", type=Path, required=True, help="from `search index`")
    add_settings(parser, SearchSettings)
    add_exports(parser, csv="save the matches as a table")


def run(options: argparse.Namespace, progress: Progress) -> Report:
    settings = settings_from(options, SearchSettings)
    from sparsegui.workflows.collections.index_files import load_catalogue
    from sparsegui.workflows.collections.searching import match_table
    from sparsegui.workflows.inputs import source_of

    frames, problems = frames_from(options, progress)
    check_exports(options, [options.csv], [options.index, *(frame.path for frame in frames)])
    catalogue = load_catalogue(options.index)
    found = dict(
        each_of(
            frames,
            lambda frame, _: catalogue.matches(catalogue.likeness(frame), settings),
            progress,
            problems,
        )
    )
    require_some(found, problems)
    table = match_table(catalogue, [(frame.name, each) for frame, each in found.items()])
    if options.csv:
        chosen = settings.record() | {"index": catalogue.fingerprint}
        table.save(options.csv, provenance_of("search", chosen, map(frame_source, found)))
    record = [
        source_of(frame)
        | {
            "matches": [
                {
                    "file": str(catalogue.path(at)),
                    "page": catalogue.entries[at].page + 1,
                    "score": score,
                }
                for at, score in matches
            ]
        }
        for frame, matches in found.items()
    ]
    gone = f"{catalogue.folder}: the indexed folder is not there."
    return Report(str(table), record, [gone] * (not catalogue.folder.is_dir()), problems)
