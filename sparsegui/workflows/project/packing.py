"""Turning any tab's state into JSON and arrays by its types, and back."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.analysis.collections.classification.model import ClassifierModel
from sparsegui.analysis.digits.form.template import Template
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef, frame_at
from sparsegui.imaging.identity import PictureId
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.saved.container import Container, Unusable
from sparsegui.saved.kinds import SavedKind
from sparsegui.saved.values import strict_converter, typed
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.project import ResultsFolder
from sparsegui.workflows.project.links import Links

Json = Mapping[str, Any]
MODELS = {
    Dictionary: kinds.DICTIONARY,
    DigitModel: kinds.DIGIT_MODEL,
    Template: kinds.TEMPLATE,
    Library: kinds.LIBRARY,
    PhaseWork: kinds.PHASE_MODEL,
    ClassifierModel: kinds.CLASSIFIER,
}


class Packer:
    """For one project file. Models lie in it as in files of their own."""

    def __init__(self, links: Links, arrays: Mapping[str, Array], progress: Progress) -> None:
        self._links, self._arrays, self._progress = links, dict(arrays), progress
        self._stacks: dict[object, tuple[str, list[Array]]] = {}
        self._converter = strict_converter()
        self._converter.register_unstructure_hook(Path, links.of)  # which cattrs has ideas about
        self._converter.register_structure_hook(Path, lambda saved, _: links.find(saved))
        self._teach(ResultsFolder, links.of, links.destination)
        self._teach(ImageRef, self._pack_frame, self._unpack_frame)
        self._teach(PictureId, asdict, lambda saved: links.completed(typed(PictureId, saved)))
        self._teach(
            Array, self._pack_row, lambda at: self._arrays[at["array"]][typed(int, at["row"])]
        )
        self._teach(PhaseModel, self._pack_phase_model, self._unpack_phase_model)
        for model, kind in MODELS.items():
            self._teach(model, partial(self._pack_model, kind), partial(self._unpack_model, kind))

    @property
    def arrays(self) -> dict[str, Array]:
        return self._arrays | {name: np.array(rows) for name, rows in self._stacks.values()}

    def pack(self, value: Any) -> Any:
        return self._converter.unstructure(value)

    def unpack(self, saved: Any, kind: Any) -> Any:
        return typed(kind, saved, self._converter)

    def _teach(self, kind: Any, pack: Callable[[Any], Any], unpack: Callable[[Any], Any]) -> None:
        self._converter.register_unstructure_hook_func(lambda at: at == kind, pack)
        self._converter.register_structure_hook_func(
            lambda at: at == kind, lambda at, _: unpack(at)
        )

    def _add(self, array: Array, ending: str) -> str:
        names = (f"array{number}_{ending}" for number in count(len(self._arrays)))
        self._arrays[name := next(each for each in names if each not in self._arrays)] = array
        return name

    def _pack_row(self, array: Array) -> Json:
        """Small arrays of one shape share a member."""
        if (key := (array.shape, array.dtype)) not in self._stacks:
            self._stacks[key] = self._add(array, "rows"), []
        name, rows = self._stacks[key]
        rows.append(array)
        return {"array": name, "row": len(rows) - 1}

    def _pack_model(self, kind: SavedKind, model: Any) -> Json:
        inner = kind.pack(model, self._links)
        return vars(inner) | {
            "arrays": {name: self._add(at, name) for name, at in inner.arrays.items()}
        }

    def _unpack_model(self, kind: SavedKind, saved: Json) -> Any:
        arrays = {name: self._arrays[member] for name, member in saved["arrays"].items()}
        return kind.unpack(Container.of(saved, arrays), self._links, self._progress)

    def _pack_phase_model(self, model: PhaseModel) -> Json:
        return self.pack(PhaseWork(Painting(model.phases), model.settings, model))

    def _unpack_phase_model(self, saved: Json) -> PhaseModel:
        if not (model := self.unpack(saved, PhaseWork).model):
            raise Unusable("it is of another descriptor, so it is learned again from the strokes.")
        return model

    def _pack_frame(self, frame: ImageRef) -> Json:
        facts = {"name": frame.name, "pages": [frame.page], "frames": frame.frames_in_file}
        return self._links.of(frame.path.resolve()) | facts

    def _unpack_frame(self, saved: Json) -> ImageRef:
        """One that cannot be opened stays on its list, so that what was done with it is kept."""
        path, name = self._links.find(saved), typed(str, saved["name"])
        page, count = typed(int, saved["pages"][0]), typed(int, saved["frames"])
        try:
            frame = frame_at(path, page, count)
        except InputError:
            return ImageRef(path, name, page, (0, 0), count)
        return replace(frame, name=name) if path.name in name else frame
