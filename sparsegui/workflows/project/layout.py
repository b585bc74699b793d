"""How each tab's state lies in the file. This is the format: change it only with a migration."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sparsegui.change.settings import ChangeSettings, EstimateSettings, SweepSettings
from sparsegui.clustering.settings import ClusterSettings
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.dictionaries.settings import LearningSettings
from sparsegui.digits.model import SIDE, pack_model, unpack_model
from sparsegui.digits.page.reading import Reading, Symbol
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files.container import shaped
from sparsegui.files.dictionaries import pack_dictionary, unpack_dictionary
from sparsegui.fusion.touch import Touch
from sparsegui.metallography.saving import pack_library, pack_phases, unpack_library, unpack_phases
from sparsegui.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.recognition.saving import pack_classifier, unpack_classifier
from sparsegui.recognition.settings import ClassifySettings, SplitSettings
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.selection.settings import SelectSettings
from sparsegui.workflows.batch.settings import JOBS, BatchSettings
from sparsegui.workflows.project.parcels import Json, Packer, Unpacker
from sparsegui.workflows.project.state import (
    BatchState,
    ChangeState,
    CollectionsState,
    DenoiseState,
    DictionaryState,
    DigitsState,
    FusionState,
    MetalState,
)
from sparsegui.workflows.settings import FileFusionSettings


def _pack_fusion(state: FusionState, pack: Packer) -> Json:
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


def _unpack_fusion(saved: Json, unpack: Unpacker) -> FusionState:
    return FusionState(
        unpack.frames(saved["images"]),
        FileFusionSettings(**saved["settings"]),
        str(saved["dictionary"]),
        [(one, other) for one, other in map(_points, saved["points"])],
        tuple(
            (
                (str(each["sha256"]), int(each["page"])),
                Touch(_points(each["points"]), float(each["width"]), bool(each["restores"])),
            )
            for each in saved["touches"]
        ),
        bool(saved["fused"]),
    )


def _points(saved: list[list[float]]) -> tuple[tuple[float, float], ...]:
    return tuple((float(x), float(y)) for x, y in saved)


def _pack_metal(state: MetalState, pack: Packer) -> Json:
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


def _unpack_metal(saved: Json, unpack: Unpacker) -> MetalState:
    work = unpack_phases(unpack.container(saved["phases"]), unpack.places.find)
    if any(unpack.places.has_changed(path) for path, _ in work.painting.layers):
        work = replace(work, model=None)
    return MetalState(
        unpack.frames(saved["images"]),
        saved["library"] and unpack_library(unpack.container(saved["library"]), unpack.places.find),
        str(saved["library_name"]),
        RecognitionSettings(**saved["recognition"]),
        work,
        MeasureSettings(**saved["measuring"]),
        saved["measured_phase"],
        row=int(saved["row"]),
        step=int(saved["step"]),
    )


def _pack_digits(state: DigitsState, pack: Packer) -> Json:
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
        "examples": [pack.path(path) for path in state.examples],
        "row": state.row,
        "step": state.step,
    }


def _unpack_digits(saved: Json, unpack: Unpacker) -> DigitsState:
    region, pages = saved["region"], {unpack.frame(at["image"]): at for at in saved["readings"]}
    return DigitsState(
        unpack.frames(saved["images"]),
        PageSettings(**saved["settings"]),
        saved["model"] and unpack_model(unpack.container(saved["model"])),
        str(saved["model_name"]),
        region and Region(tuple(region["box"]), region["shape"] and tuple(region["shape"])),
        {frame: _unpack_reading(page, unpack) for frame, page in pages.items()},
        {
            frame
            for frame, page in pages.items()
            if page["stale"] or unpack.places.has_changed(frame.path)
        },
        [unpack.places.find(each) for each in saved["examples"]],
        int(saved["row"]),
        int(saved["step"]),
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
        glyph = shaped(glyphs.pop(), SIDE, SIDE) if each["glyph"] else None
        return Symbol(**{**each, "box": tuple(each["box"]), "glyph": glyph})

    return Reading(
        tuple(tuple(map(symbol, line)) for line in saved["lines"]), dict(saved["source"])
    )


def _pack_dictionary(state: DictionaryState, pack: Packer) -> Json:
    return {
        "shelf": {
            name: pack.container(pack_dictionary(each)) for name, each in state.shelf.items()
        },
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "chosen": state.chosen,
        "sparsity": state.sparsity,
    }


def _unpack_dictionary(saved: Json, unpack: Unpacker) -> DictionaryState:
    return DictionaryState(
        {name: unpack_dictionary(unpack.container(each)) for name, each in saved["shelf"].items()},
        unpack.frames(saved["images"]),
        LearningSettings(**saved["settings"]),
        str(saved["chosen"]),
        int(saved["sparsity"]),
    )


def _pack_denoise(state: DenoiseState, pack: Packer) -> Json:
    return {
        "images": pack.frames(state.frames),
        "settings": state.settings.record(),
        "dictionary": state.dictionary,
        "reference": pack.path(state.reference),
        "row": state.row,
        "denoised": state.denoised,
    }


def _unpack_denoise(saved: Json, unpack: Unpacker) -> DenoiseState:
    return DenoiseState(
        unpack.frames(saved["images"]),
        DenoiseSettings(**saved["settings"]),
        str(saved["dictionary"]),
        unpack.path(saved["reference"]),
        int(saved["row"]),
        bool(saved["denoised"]),
    )


def _pack_collections(state: CollectionsState, pack: Packer) -> Json:
    settings = ("classifying", "splits", "selecting", "searching", "clustering")
    return {name: getattr(state, name).record() for name in settings} | {
        "paths": [pack.path(each) for each in state.paths],
        "label": state.label,
        "model": state.model and pack.container(pack_classifier(state.model)),
        "index": state.index and pack.places.of(state.index, hashed=False),
        "query": state.query and pack.places.of(state.query[0]) | {"page": state.query[1]},
        "step": state.step,
    }


def _unpack_collections(saved: Json, unpack: Unpacker) -> CollectionsState:
    return CollectionsState(
        [unpack.places.find(each) for each in saved["paths"]],
        saved["label"],
        saved["model"] and unpack_classifier(unpack.container(saved["model"])),
        unpack.path(saved["index"]),
        ClassifySettings(**saved["classifying"]),
        SplitSettings(**saved["splits"]),
        SelectSettings(**saved["selecting"]),
        SearchSettings(**saved["searching"]),
        ClusterSettings(**saved["clustering"]),
        saved["query"] and (unpack.places.find(saved["query"]), int(saved["query"]["page"])),
        int(saved["step"]),
    )


def _pack_change(state: ChangeState, pack: Packer) -> Json:
    return {name: getattr(state, name).record() for name in ("settings", "sweep", "estimating")} | {
        "paths": [pack.path(each) for each in state.paths],
        "device_files": [pack.path(each) for each in state.device_files],
        "step": state.step,
    }


def _unpack_change(saved: Json, unpack: Unpacker) -> ChangeState:
    return ChangeState(
        [unpack.places.find(each) for each in saved["paths"]],
        ChangeSettings(**saved["settings"]),
        SweepSettings(**saved["sweep"]),
        [unpack.path(each) for each in saved["device_files"]],
        EstimateSettings(**saved["estimating"]),
        int(saved["step"]),
    )


def _pack_batch(state: BatchState, pack: Packer) -> Json:
    return {
        "job": state.job,
        "folders": [pack.path(each) for each in state.folders],
        "output": pack.path(state.output),
        "pixel_size": state.pixel_size,
        "settings": state.settings.record(),
    }


def _unpack_batch(saved: Json, unpack: Unpacker) -> BatchState:
    return BatchState(
        {job: job for job in JOBS}[saved["job"]],
        [unpack.places.find(each) for each in saved["folders"]],
        saved["output"] and unpack.places.destination(saved["output"]),
        str(saved["pixel_size"]),
        BatchSettings(**saved["settings"]),
    )


LAYOUTS: dict[str, tuple[Callable[[Any, Packer], Json], Callable[[Json, Unpacker], Any]]] = {
    "fusion": (_pack_fusion, _unpack_fusion),
    "metal": (_pack_metal, _unpack_metal),
    "digits": (_pack_digits, _unpack_digits),
    "dictionary": (_pack_dictionary, _unpack_dictionary),
    "denoise": (_pack_denoise, _unpack_denoise),
    "collections": (_pack_collections, _unpack_collections),
    "change": (_pack_change, _unpack_change),
    "batch": (_pack_batch, _unpack_batch),
}
