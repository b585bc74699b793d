"""Find the indexed images that are most like each query."""

import argparse
from pathlib import Path

from sparsegui import engine
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.cli.common import (
    Output,
    add_exports,
    add_settings,
    check_exports,
    frames_from,
    settings_from,
)
from sparsegui.files.images.reader import frame_record, frame_source
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_table
from sparsegui.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="files or folders")
    parser.add_argument("--index", type=Path, required=True, help="from `search index`")
    add_settings(parser, SearchSettings)
    add_exports(parser, csv="save the matches as a table")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    settings = settings_from(options, SearchSettings)
    frames, problems = frames_from(options, progress)
    check_exports(options, [options.csv], [frame.path for frame in frames])
    catalogue = engine.load_index(options.index, progress)
    found = dict(
        engine.each_of(
            frames,
            lambda frame, _: catalogue.matches(engine.similarities(catalogue, frame), settings),
            progress,
            problems,
        )
    )
    engine.require_some(found, problems)
    table = engine.match_table(catalogue, [(frame.name, each) for frame, each in found.items()])
    if options.csv:
        chosen = settings.record() | {"index": catalogue.fingerprint}
        save_table(table, options.csv, provenance_of("search", chosen, map(frame_source, found)))
    record = [
        frame_record(frame)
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
    notes = (
        []
        if catalogue.folder.is_dir()
        else [f"{catalogue.folder}: the indexed folder is not there."]
    )
    return Output(str(table), record, notes, problems)
