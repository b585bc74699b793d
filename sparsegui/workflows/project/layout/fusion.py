"""The Fusion tab in a project file."""

import numpy as np

from sparsegui.files.saved_values import require, typed
from sparsegui.fusion.touch import Touch
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    FusionState,
)
from sparsegui.workflows.settings import FileFusionSettings

FARTHEST = 1e7  # pixels: beyond any image, and within what OpenCV can draw

Point = tuple[float, float]


def pack_state(state: FusionState, pack: Packer) -> Json:
    return {
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "dictionary": state.dictionary,
        "points": state.points,
        "touches": [
            {"sha256": digest, "page": page, "points": touch.points, "width": touch.width}
            | {"restores": touch.restores}
            for (digest, page), touch in state.touches
        ],
        "fused": state.fused,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> FusionState:
    return FusionState(
        unpack.frames(saved["images"]),
        FileFusionSettings(**saved["settings"]),
        typed(str, saved["dictionary"]),
        typed(list[tuple[Point, Point]], saved["points"]),
        tuple(
            ((typed(str, each["sha256"]), typed(int, each["page"])), _touch(each))
            for each in saved["touches"]
        ),
        typed(bool, saved["fused"]),
    )


def _touch(saved: Json) -> Touch:
    touch: Touch = typed(Touch, saved)
    near = touch.points and np.abs(touch.points).max() < FARTHEST
    require(near and 0 < touch.width < FARTHEST, "a stroke is impossible")
    return touch
