"""The Denoise tab in a project file."""

from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.files.saved_values import typed
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    DenoiseState,
)


def pack_state(state: DenoiseState, pack: Packer) -> Json:
    return {
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "dictionary": state.dictionary,
        "reference": pack.path(state.reference),
        "row": state.row,
        "denoised": state.denoised,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> DenoiseState:
    return DenoiseState(
        unpack.frames(saved["images"]),
        DenoiseSettings(**saved["settings"]),
        typed(str, saved["dictionary"]),
        unpack.path(saved["reference"]),
        typed(int, saved["row"]),
        typed(bool, saved["denoised"]),
    )
