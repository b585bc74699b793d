"""The `cluster` command."""

from sparsegui import engine
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.cli.classify import collection, open_collection
from sparsegui.cli.commands import Call, Output, argument, command, exports, flags, switch
from sparsegui.errors import InputError
from sparsegui.files.tables import save_table
from sparsegui.progress import span


@command(
    "cluster",
    collection("a folder, a CSV or xlsx table, or a .mat or .npz matrix"),
    flags(ClusterSettings, groups="-k"),
    argument("--copy-to", "FOLDER", "copy the images into a sub-folder a group"),
    switch("--summary", "print each group's profile, in place of each sample's group"),
    exports(csv="save each sample's group", profiles="save each group's profile, likewise"),
)
def cluster(call: Call) -> Output:
    """Sort images or table rows into groups."""
    if call.csv and call.profiles and call.csv.resolve() == call.profiles.resolve():
        raise InputError(f"{call.csv}: --csv and --profiles need a file each.")
    settings, given = call.settings(ClusterSettings), open_collection(call, call.csv, call.profiles)
    if call.copy_to:
        engine.check_copying(given, call.copy_to)
    found = engine.cluster(given.samples, settings, span(call.progress, 0.1, 1))
    made, notes = (
        given.provenance("cluster", settings, **found.record()),
        [*given.notes, str(found)],
    )
    if call.copy_to:
        engine.copy_groups(given, found, call.copy_to, made, call.progress)
    table = engine.group_table(given, found)
    if call.csv:
        save_table(table, call.csv, made)
    if call.profiles or call.summary:
        profiles = engine.group_profiles(given, found, span(call.progress, 1, 1))
        if call.profiles:
            save_table(profiles.listed, call.profiles, made)
        if call.summary:
            summary = found.record() | {"profiles": profiles.listed.records()}
            return Output(profiles.compared(", "), summary, notes, given.problems)
    record = [
        given.record(row) | {"cluster": group, "membership": strength}
        for row, (_, group, strength) in enumerate(table.rows)
    ]
    text = "\n".join(f"{name}\t{group}" for name, group, _ in table.rows)
    return Output(text, record, notes, given.problems)
