"""The Change tab in a project file."""

from sparsegui.change.settings import ChangeSettings, EstimateSettings, SweepSettings
from sparsegui.files.saved_values import typed
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    ChangeState,
)


def pack_state(state: ChangeState, pack: Packer) -> Json:
    return {name: getattr(state, name).record() for name in ("settings", "sweep", "estimating")} | {
        "paths": pack.paths(state.paths),
        "device_files": pack.paths(state.device_files),
        "step": state.step,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> ChangeState:
    measurements, matrix, first_frame = map(unpack.path, saved["device_files"])
    return ChangeState(
        unpack.paths(saved["paths"]),
        ChangeSettings(**saved["settings"]),
        SweepSettings(**saved["sweep"]),
        [measurements, matrix, first_frame],
        EstimateSettings(**saved["estimating"]),
        typed(int, saved["step"]),
    )
