"""The `search` commands."""

from contextlib import suppress
from itertools import starmap

from sparsegui import engine
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.cli.commands import Call, Output, argument, command, exports, flags, images, output
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.files.images.reader import frame_record
from sparsegui.files.tables import save_table
from sparsegui.saved import kinds


@command(
    "search index",
    argument("folder", "FOLDER", "with its sub-folders"),
    output("the index: a .sgindex file. One of the same folder is updated."),
)
def index(call: Call) -> Output:
    """Index a folder for searching, or bring its index up to date."""
    check_suffix(call.output, kinds.INDEX.suffix)
    earlier = None
    with suppress(InputError):  # then it is no index of this folder
        saved = engine.load_index(call.output, call.progress)
        if saved.folder == call.folder.resolve() or not saved.folder.exists():
            earlier = saved
    if not (earlier and earlier.folder.exists()):
        call.check(call.output)
    found = engine.index_folder(call.folder, earlier, call.progress)
    kinds.INDEX.save(call.output, found)
    return call.saved([found.news], found.problems, images=len(found.entries))


@command(
    "search query",
    images(),
    argument("--index", None, "from `search index`", required=True),
    flags(SearchSettings),
    exports(csv="save the matches as a table"),
)
def query(call: Call) -> Output:
    """Find the indexed images that are most like each query."""
    settings, (frames, problems) = call.settings(SearchSettings), call.frames()
    call.check(call.csv, sources=frames)
    index = engine.load_index(call.index, call.progress)
    found = engine.results_of(
        frames,
        lambda at, _: index.matches(engine.similarities(index, at), settings),
        call.progress,
        problems,
    )
    table = engine.match_table(index, [(frame.name, each) for frame, each in found.items()])
    if call.csv:
        save_table(table, call.csv, engine.search_provenance(index, found, settings))

    def match(at: int, score: float) -> dict[str, object]:
        return {"file": str(index.path(at)), "page": index.entries[at].page + 1, "score": score}

    record = [frame_record(at) | {"matches": [*starmap(match, each)]} for at, each in found.items()]
    notes = [] if index.folder.is_dir() else [f"{index.folder}: the indexed folder is not there."]
    return Output(table, record, notes + engine.search_notes(index, settings), problems)
