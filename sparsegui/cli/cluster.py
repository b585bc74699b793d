"""The `cluster` command."""

from sparsegui import engine
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.cli.classify import collection, open_collection
from sparsegui.cli.commands import Call, Output, argument, command, exports, flags
from sparsegui.files.tables import save_table
from sparsegui.progress import span


@command(
    "cluster",
    collection("a folder, a CSV or xlsx table, or a .mat or .npz matrix"),
    flags(ClusterSettings, groups="-k"),
    argument("--copy-to", "FOLDER", "copy the images into a sub-folder a group"),
    exports(csv="save each sample's group"),
)
def cluster(call: Call) -> Output:
    """Sort images or table rows into groups."""
    settings, given = call.settings(ClusterSettings), open_collection(call, call.csv)
    if call.copy_to:
        engine.check_copying(given, call.copy_to)
    found = engine.cluster(given.samples, settings, span(call.progress, 0.1, 1))
    made = given.provenance("cluster", settings, picked=found.features)
    if call.copy_to:
        engine.copy_groups(given, found, call.copy_to, made, call.progress)
    table = engine.group_table(given, found)
    if call.csv:
        save_table(table, call.csv, made)
    record = [
        given.record(row) | {"cluster": group, "membership": strength}
        for row, (_, group, strength) in enumerate(table.rows)
    ]
    text = "\n".join(f"{name}\t{group}" for name, group, _ in table.rows)
    return Output(text, record, [*given.notes, str(found)], given.problems)
