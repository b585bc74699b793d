"""The Batch tab in a project file."""

from sparsegui.files.saved_values import typed
from sparsegui.workflows.batch.settings import JOBS, BatchSettings
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    BatchState,
)


def pack_state(state: BatchState, pack: Packer) -> Json:
    return {
        "job": state.job,
        "folders": pack.paths(state.folders),
        "output": pack.path(state.output),
        "pixel_size": state.pixel_size,
        "settings": state.settings.record(),
    }


def unpack_state(saved: Json, unpack: Unpacker) -> BatchState:
    return BatchState(
        {job: job for job in JOBS}[saved["job"]],
        unpack.paths(saved["folders"]),
        None if saved["output"] is None else unpack.places.destination(saved["output"]),
        typed(str, saved["pixel_size"]),
        BatchSettings(**saved["settings"]),
    )
