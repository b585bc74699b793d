"""The `select` command."""

from sparsegui import engine
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.cli.classify import collection, open_collection
from sparsegui.cli.commands import Call, Output, argument, command, exports, flags
from sparsegui.files.tables import save_table
from sparsegui.progress import span


@command(
    "select",
    collection(),
    flags(SelectSettings),
    argument("-o --output", "OUT", "save the kept columns as CSV or xlsx"),
    exports(ranking="save every feature's rank and score"),
)
def select(call: Call) -> Output:
    """Rank a table's columns, or the images' pixels, and keep the best."""
    settings = call.settings(SelectSettings)
    given = open_collection(call, call.output, call.ranking)
    found = engine.select_in(given, settings, span(call.progress, 0.1, 1))
    method, chosen = found.method(settings), found.chosen(settings)
    made, names = given.provenance("select", settings, picked=method), engine.feature_names(given)
    if call.output:
        save_table(engine.chosen_table(given, chosen), call.output, made)
    if call.ranking:
        save_table(engine.ranking_table(given, found, settings), call.ranking, made)
    record = {
        "method": method,
        "kept": (kept := [names[at] for at in chosen]),
        "ranking": [names[at] for at in found.rankings[method]],
        "counts": found.counts.tolist(),
        "accuracy": {name: each.mean(axis=0).tolist() for name, each in found.accuracies.items()},
        "objective": found.objectives,
    }
    notes = [*given.notes, *given.class_notes(), str(engine.best_table(found))]
    return Output("\n".join(kept), record, [*notes, found.summary(settings)], given.problems)
