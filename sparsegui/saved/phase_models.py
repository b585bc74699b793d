"""Painted phases, and the model that was learned from them, in a file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from sparsegui.analysis.confusion import Confusion
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping import tokens
from sparsegui.analysis.metallography.mapping.context import Context
from sparsegui.analysis.metallography.mapping.exposure import Brightness, Exposure
from sparsegui.analysis.metallography.mapping.familiarity import MEASURES, Familiar
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.network import Network
from sparsegui.analysis.metallography.mapping.painting import Imported, Layer, Painting, Phase
from sparsegui.analysis.metallography.mapping.texture import CHANNELS, DESCRIPTOR, TINT_CHANNELS
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.arrays import Array
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import MOST_LABELS, UNLABELLED, is_plausible
from sparsegui.progress import Progress
from sparsegui.saved.container import Container, Packed
from sparsegui.saved.kinds import DAMAGE
from sparsegui.saved.places import Places, completed
from sparsegui.saved.values import joined, parted, shaped, typed


def pack(work: PhaseWork, places: Places) -> Packed:
    layers, images = work.painting.layers, []
    arrays = joined([layer.copy[0] if layer.copy else b"" for layer in layers.values()])
    for number, ((path, page), layer) in enumerate(layers.items()):
        arrays[f"strokes{number}"] = layer.raster()
        copy = layer.copy and asdict(layer.copy[1])
        images.append(places.of(path) | asdict(layer.picture) | {"page": page, "copy": copy})
    about: dict[str, Any] = {"phases": [*map(asdict, work.painting.phases)], "images": images}
    about["adjustments"] = [
        places.of(path) | {"page": page} | asdict(each)
        for (path, page), each in work.adjustments.items()
    ]
    if model := work.model:
        arrays |= vars(model.network)
        arrays["brightness"] = np.array([model.brightness.means, model.brightness.spreads])
        arrays["tones"] = model.brightness.tones
        about["descriptor"] = DESCRIPTOR
        about["model"] = {
            "phases": [*map(asdict, model.phases)],
            "exposure": asdict(model.brightness.exposure),
            "white": model.brightness.white,
            "ready_for_one_phase": model.brightness.ready_for_one_phase,
            "smoothing": model.smoothing,
            "tolerances": model.tolerances,
            "alike": model.alike,
            "coloured": model.coloured,
            "pixel_sizes": model.pixel_sizes,
            "settings": model.settings.record(),
        }
        if familiar := model.familiar:
            arrays["familiar"] = familiar.examples
            about["model"]["familiar"] = [familiar.reach, familiar.finest, familiar.coarsest]
        if context := model.context:
            arrays["context"] = np.column_stack([context.centre, context.scale, context.weights])
            arrays["context_biases"] = context.biases
            about["model"]["context"] = [tokens.DESCRIPTOR, context.strength]
        if model.validation:
            arrays["confusion"] = model.validation.counts
            about["model"]["validation"] = model.validation.method
    return arrays, work.settings.record(), about


def unpack(saved: Container, places: Places, _: Progress) -> PhaseWork:
    """A model that this version cannot use is left out, to be learned again from the strokes."""
    about, layers, model = saved.provenance, {}, None
    phases, copies = _phases(about["phases"]), parted(saved.arrays, len(about["images"]))
    for number, entry in enumerate(about["images"]):
        height, width = (strokes := saved.arrays[f"strokes{number}"]).shape
        strokes = shaped(strokes, np.uint8, height, width)
        known = np.isin(np.arange(256), [UNLABELLED, *(each.number for each in phases)])
        require(strokes.size and known[strokes].all(), "its strokes are not of its phases")
        path, picture = places.find(entry), _part(PictureId, entry)
        copy = (copies[number], _adjustment(entry["copy"])) if copies[number] else None
        layers[path, picture.page] = Layer(
            (height, width), (Imported.of(strokes),), completed(picture, path), copy
        )
    adjustments = {}
    for entry in about["adjustments"]:
        path, found = places.find(entry), _adjustment(entry)
        bound = replace(found, picture=found.picture and completed(found.picture, path))
        adjustments[path, typed(int, entry["page"])] = bound
    if "model" in about and about["descriptor"] == DESCRIPTOR:
        with suppress(*DAMAGE):
            model = _model(about["model"], saved.arrays).renamed(phases)
    settings = MapSettings()
    for name, value in saved.settings.items():
        with suppress(*DAMAGE):  # no setting is worth the strokes
            settings = replace(settings, **{name: value})
    return PhaseWork(Painting(phases, layers), settings, model, adjustments)


def _part(kind: Any, entry: Mapping[str, Any]) -> Any:
    return typed(kind, {at.name: entry[at.name] for at in fields(kind) if at.name in entry})


def _adjustment(entry: Mapping[str, Any]) -> Adjustment:
    found: Adjustment = _part(Adjustment, entry)
    require(
        found.pixel_size is None or is_plausible(found.pixel_size), "a pixel size is impossible"
    )
    return found


def _model(about: Mapping[str, Any], arrays: Mapping[str, Array]) -> PhaseModel:
    phases, atoms = _phases(about["phases"]), len(arrays["thresholds"])
    alike, coloured = typed(tuple[int, ...], about["alike"]), typed(bool, about["coloured"])
    tolerances = typed(tuple[float, ...], about["tolerances"])
    smoothing, ready = typed(float, about["smoothing"]), typed(bool, about["ready_for_one_phase"])
    require(smoothing == 0 or 0.1 < smoothing < 10, "its smoothing is impossible")
    count, channels = len(phases), CHANNELS + TINT_CHANNELS * coloured
    require(count > 1 and atoms, "its model is empty")
    usable = len(tolerances) == count and all(not at or 1e-3 < at < 1e30 for at in tolerances)
    require(usable, "its brightness is impossible")
    require(set(alike) <= set(range(count)), "its phases are wrongly numbered")
    network = Network(
        shaped(arrays["atoms"], np.float32, channels, atoms),
        shaped(arrays["thresholds"], np.float32, atoms),
        shaped(arrays["weights"], np.float32, atoms, count),
        shaped(arrays["biases"], np.float32, count),
    )
    means, spreads = shaped(arrays["brightness"], np.float32, 2, count)
    tones = shaped(arrays["tones"], np.float32, arrays["tones"].size // 2, 2)
    require(0 < len(tones) <= 2 * count and abs(tones).max() < 1e10, "its tones are impossible")
    exposure = typed(Exposure, about["exposure"])
    usable = 1e-10 < exposure.spread < 1e30 and abs(exposure.centre) < 1e30
    white = typed(float, about.get("white", 1))
    require(usable and 1e-20 < white < 1e30 and spreads.min() >= 0, "its brightness is impossible")
    sizes = typed(tuple[float, float] | None, about["pixel_sizes"])
    require(all(map(is_plausible, sizes or ())), "a pixel size is impossible")
    validation = None
    if "validation" in about:
        counts = shaped(arrays["confusion"], float, count, count)
        require(counts.min() >= 0 and counts.any(), "its validation is impossible")
        names = tuple(each.name for each in phases)
        validation = Confusion(names, counts, typed(str, about["validation"]))
    return PhaseModel(
        phases,
        network,
        Brightness(means, spreads, tones, exposure, white, ready),
        smoothing,
        tolerances,
        alike,
        coloured,
        MapSettings(**about["settings"]),
        sizes,
        _familiar(about["familiar"], arrays["familiar"]) if "familiar" in about else None,
        validation,
        _context(about["context"], arrays, count) if "context" in about else None,
    )


def _context(about: Any, arrays: Mapping[str, Array], phases: int) -> Context:
    descriptor, strength = typed(tuple[str, float], about)
    require(descriptor == tokens.DESCRIPTOR, "it has another descriptor")
    columns = shaped(arrays["context"], np.float32, tokens.LENGTH, 2 + phases)
    centre, scale, weights = columns[:, 0].copy(), columns[:, 1].copy(), columns[:, 2:].copy()
    require(0 < strength <= 1 and scale.min() > 1e-4, "its context is impossible")
    biases = shaped(arrays["context_biases"], np.float32, phases)
    return Context(centre, scale, weights, biases, strength)


def _familiar(limits: Any, examples: Array) -> Familiar:
    reach, finest, coarsest = typed(tuple[float, float, float], limits)
    require(len(examples) and reach > 1e-3, "what it knows of its fields is impossible")
    return Familiar(shaped(examples, np.float32, len(examples), MEASURES), reach, finest, coarsest)


def _phases(entries: Any) -> tuple[Phase, ...]:
    phases: tuple[Phase, ...] = typed(tuple[Phase, ...], entries)
    numbers = {each.number for each in phases} & set(range(MOST_LABELS))
    require(len(numbers) == len(phases), "its phases are wrongly numbered")
    return phases
