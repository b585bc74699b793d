"""The Dictionary tab in a project file."""

from sparsegui.dictionaries.settings import LearningSettings
from sparsegui.files.dictionaries import pack_dictionary, unpack_dictionary
from sparsegui.files.saved_values import typed
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    DictionaryState,
)


def pack_state(state: DictionaryState, pack: Packer) -> Json:
    return {
        "shelf": {
            name: pack.container(pack_dictionary(each)) for name, each in state.shelf.items()
        },
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "chosen": state.chosen,
        "sparsity": state.sparsity,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> DictionaryState:
    return DictionaryState(
        {name: unpack_dictionary(unpack.container(each)) for name, each in saved["shelf"].items()},
        unpack.frames(saved["images"]),
        LearningSettings(**saved["settings"]),
        typed(str, saved["chosen"]),
        typed(int, saved["sparsity"]),
    )
