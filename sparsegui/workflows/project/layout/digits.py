"""The Digits tab in a project file."""

from dataclasses import replace
from typing import Any

import numpy as np

from sparsegui.digits.model import SIDE, pack_model, unpack_model
from sparsegui.digits.page.reading import Reading, Symbol
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files.saved_values import require, shaped, typed
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    DigitsState,
)


def pack_state(state: DigitsState, pack: Packer) -> Json:
    return {
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "model": state.model and pack.container(pack_model(state.model)),
        "model_name": state.model_name,
        "region": state.region and {"box": state.region.box, "shape": state.region.shape},
        "readings": [
            {"image": pack.frame(frame), "stale": frame in state.stale}
            | _pack_reading(reading, pack)
            for frame, reading in state.readings.items()
        ],
        "examples": pack.paths(state.examples),
        "row": state.row,
        "step": state.step,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> DigitsState:
    pages = {unpack.frame(each["image"]): each for each in saved["readings"]}
    if region := typed(Region | None, saved["region"]):
        require(min(region.box) >= 0 and min(region.shape or [1]) > 0, "its region is impossible")
    return DigitsState(
        unpack.frames(saved["images"]),
        PageSettings(**saved["settings"]),
        None if saved["model"] is None else unpack_model(unpack.container(saved["model"])),
        typed(str, saved["model_name"]),
        region,
        {frame: _unpack_reading(page, unpack) for frame, page in pages.items()},
        {
            frame
            for frame, page in pages.items()
            if page["stale"] or unpack.places.has_changed(frame.path)
        },
        unpack.paths(saved["examples"]),
        typed(int, saved["row"]),
        typed(int, saved["step"]),
    )


def _pack_reading(reading: Reading, pack: Packer) -> dict[str, Any]:
    glyphs = [each.glyph for _, each in reading.symbols() if each.glyph is not None]
    lines = [
        [vars(symbol) | {"glyph": symbol.glyph is not None} for symbol in line]
        for line in reading.lines
    ]
    return {
        "lines": lines,
        "source": reading.source,
        "glyphs": pack.array(np.array(glyphs, np.uint8)),
    }


def _unpack_reading(saved: Json, unpack: Unpacker) -> Reading:
    glyphs = list(unpack.arrays[saved["glyphs"]])[::-1]

    def symbol(each: Json) -> Symbol:
        glyph = shaped(glyphs.pop(), np.uint8, SIDE, SIDE) if each["glyph"] else None
        found: Symbol = replace(typed(Symbol, {**each, "glyph": None}), glyph=glyph)
        return found

    lines = tuple(tuple(map(symbol, line)) for line in saved["lines"])
    return Reading(lines, typed(dict[str, Any], saved["source"]))
