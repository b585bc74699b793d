"""The Collections tab in a project file."""

from sparsegui.clustering.settings import ClusterSettings
from sparsegui.files.saved_values import typed
from sparsegui.recognition.saving import pack_classifier, unpack_classifier
from sparsegui.recognition.settings import ClassifySettings, SplitSettings
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.selection.settings import SelectSettings
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    CollectionsState,
)


def pack_state(state: CollectionsState, pack: Packer) -> Json:
    settings = ("classifying", "splits", "selecting", "searching", "clustering")
    return {name: getattr(state, name).record() for name in settings} | {
        "paths": pack.paths(state.paths),
        "label": state.label,
        "model": state.model and pack.container(pack_classifier(state.model)),
        "index": state.index and pack.places.of(state.index, hashed=False),
        "query": state.query and pack.places.of(state.query[0]) | {"page": state.query[1]},
        "step": state.step,
    }


def unpack_state(saved: Json, unpack: Unpacker) -> CollectionsState:
    query = saved["query"]
    return CollectionsState(
        unpack.paths(saved["paths"]),
        typed(str | None, saved["label"]),
        None if saved["model"] is None else unpack_classifier(unpack.container(saved["model"])),
        unpack.path(saved["index"]),
        ClassifySettings(**saved["classifying"]),
        SplitSettings(**saved["splits"]),
        SelectSettings(**saved["selecting"]),
        SearchSettings(**saved["searching"]),
        ClusterSettings(**saved["clustering"]),
        None if query is None else (unpack.places.find(query), typed(int, query["page"])),
        typed(int, saved["step"]),
    )
