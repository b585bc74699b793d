"""The Metallography tab in a project file."""

from dataclasses import replace

from sparsegui.files.saved_values import typed
from sparsegui.metallography.saving import pack_library, pack_phases, unpack_library, unpack_phases
from sparsegui.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    MetalState,
)


def pack_state(state: MetalState, pack: Packer) -> Json:
    work = replace(state.work, model=state.work.model or state.learned)
    return {
        "images": pack.frames(state.frames),
        "library": state.library and pack.container(pack_library(state.library, pack.places.of)),
        "library_name": state.library_name,
        "recognition": state.recognition.record(),
        "phases": pack.container(pack_phases(work, pack.places.of)),
        "measuring": state.measuring.record(),
        "measured_phase": state.measured_phase,
        "row": state.row,
        "step": state.step,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> MetalState:
    work = unpack_phases(unpack.container(saved["phases"]), unpack.places.find)
    if any(unpack.places.has_changed(path) for path, _ in work.painting.layers):
        work = replace(work, model=None)
    return MetalState(
        unpack.frames(saved["images"]),
        None
        if saved["library"] is None
        else unpack_library(unpack.container(saved["library"]), unpack.places.find),
        typed(str, saved["library_name"]),
        RecognitionSettings(**saved["recognition"]),
        work,
        MeasureSettings(**saved["measuring"]),
        typed(int | None, saved["measured_phase"]),
        row=typed(int, saved["row"]),
        step=typed(int, saved["step"]),
    )
