"""The `fuse` command's flags for temperatures."""

from pathlib import Path
from typing import Any

from sparsegui import engine
from sparsegui.analysis.fusion.settings import THERMAL_SETTINGS
from sparsegui.analysis.fusion.thermal.marks import Mark, new_mark
from sparsegui.cli.commands import Call, argument, together
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.files.provenance import Provenance
from sparsegui.files.tables import save_table

WHERE = "in the thermal image's own pixels, from 0"
SIDES = ("LEFT", "TOP", "WIDTH", "HEIGHT")
NAMES = (*THERMAL_SETTINGS, "spot", "boxes", "readings", "temperatures")
FLAGS = together(
    argument(
        "--spot", ("X", "Y"), f"read a temperature, {WHERE}", nargs=2, type=int, action="append"
    ),
    argument(
        "--box --boxes",
        SIDES,
        f"read minimum, maximum and mean, {WHERE}",
        nargs=4,
        type=int,
        action="append",
        dest="boxes",
    ),
    argument("--readings", "FILE", "also save the spots and boxes: CSV, or xlsx by its name"),
    argument("--temperatures", "FILE", "also save the aligned temperatures, as a float TIFF"),
)


def outputs(call: Call) -> list[Path | None]:
    for path, suffixes in (
        (call.temperatures, (".tif", ".tiff")),
        (call.readings, (".csv", ".xlsx")),
    ):
        if path:
            check_suffix(path, *suffixes)
    return [call.temperatures, call.readings]


def marks(call: Call) -> list[Mark]:
    found = list[Mark]()
    for left, top, width, height in [*((*at, 1, 1) for at in call.spot or ()), *(call.boxes or ())]:
        if min(left, top, width - 1, height - 1) < 0:
            raise InputError("--spot and --box take no negative numbers, and no size of 0.")
        found.append(new_mark((left, top, width, height), found))
    return found


def check(call: Call, marked: "engine.MarkedResult") -> None:
    """Refuses what cannot be measured, before anything is written."""
    if marked.marks or call.readings or call.temperatures:
        marked.table()


def save(
    call: Call, marked: "engine.MarkedResult", provenance: Provenance
) -> tuple[list[str], dict[str, Any]]:
    """Save the thermal exports that were asked for. Returns notes, and keys for `--json`."""
    if not marked.thermogram:
        return [], {}
    table = marked.table()
    notes = [str(table)] if marked.marks else []
    if call.temperatures:
        notes += marked.save_temperatures(call.temperatures, provenance)
    if call.readings:
        save_table(table, call.readings, marked.recorded(provenance))
    return notes, {
        "range_c": marked.recorded({})["thermal"]["range_c"],
        "readings": table.records(),
    }
