"""Reference libraries and phase models on disk (`.sgmodel`)."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.features.confusion import Confusion
from sparsegui.features.gabor import DIRECTIONS, WAVELENGTHS
from sparsegui.files import Key
from sparsegui.files.container import Container, load_as, save_container
from sparsegui.files.images import MOST_LABELS, UNLABELLED
from sparsegui.files.images.model import is_plausible
from sparsegui.files.places import Beside, Finder, Namer
from sparsegui.files.saved_values import require, shaped, typed
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.mapping.exposure import Brightness, Exposure
from sparsegui.metallography.mapping.model import PhaseModel
from sparsegui.metallography.mapping.network import Network
from sparsegui.metallography.mapping.painting import Imported, Layer, Painting, Phase
from sparsegui.metallography.mapping.texture import CHANNELS, TINT_CHANNELS
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.recognition.descriptors import LENGTH, MAP_SIDE, ZOOMS, Description
from sparsegui.metallography.recognition.library import Library, Reference
from sparsegui.metallography.settings import MapSettings

LIBRARY, PHASES = "reference library", "phase model"
STARTER = resource("models", "uhcs.sgmodel")


def save_library(path: Path, library: Library) -> None:
    save_container(path, pack_library(library, Beside(path).of))


def load_library(path: Path) -> Library:
    return load_as(path, LIBRARY, lambda saved: unpack_library(saved, Beside(path).find))


def save_phases(path: Path, work: PhaseWork) -> None:
    save_container(path, pack_phases(work, Beside(path).of))


def load_phases(path: Path) -> PhaseWork:
    return load_as(path, PHASES, lambda saved: unpack_phases(saved, Beside(path).find))


def pack_library(library: Library, place: Namer) -> Container:
    references = library.references
    arrays = {
        "statistics": np.array([each.description.statistics for each in references]),
        "maps": np.array([each.description.maps for each in references]),
    }
    entries = [
        {"name": each.name, "class": each.label, "specimen": each.specimen, "page": each.page}
        | (place(each.path) | {"sha256": each.digest} if each.path else {})
        for each in references
    ]
    provenance = {"about": library.about, "classes": library.classes, "references": entries}
    return Container(LIBRARY, arrays, {}, provenance)


def unpack_library(saved: Container, find: Finder) -> Library:
    references = []
    about, arrays = saved.provenance, saved.arrays
    for entry, statistics, maps in zip(
        about["references"], arrays["statistics"], arrays["maps"], strict=True
    ):
        description = Description(
            shaped(statistics, np.float16, len(ZOOMS), LENGTH),
            shaped(maps, np.float16, DIRECTIONS, len(WAVELENGTHS) * MAP_SIDE**2),
        )
        name, label, specimen = (typed(str, entry[key]) for key in ("name", "class", "specimen"))
        source = find(entry) if "path" in entry else None
        page, digest = typed(int, entry["page"]), typed(str | None, entry.get("sha256"))
        references.append(Reference(name, label, description, specimen, source, page, digest))
    empty = Library(typed(tuple[str, ...], about["classes"]), about=typed(str, about["about"]))
    return empty.with_references(references)


def pack_phases(work: PhaseWork, place: Namer) -> Container:
    arrays, images = {}, []
    for number, (key, layer) in enumerate(work.painting.layers.items()):
        arrays[f"strokes{number}"] = layer.raster()
        images.append(place(key[0]) | {"page": key[1], "sha256": layer.digest})
    provenance: dict[str, Any] = {"phases": [*map(asdict, work.painting.phases)], "images": images}
    provenance["adjustments"] = [
        place(image) | {"page": page} | asdict(each)
        for (image, page), each in work.adjustments.items()
    ]
    if model := work.model:
        arrays |= vars(model.network)
        arrays["brightness"] = np.array([model.brightness.means, model.brightness.spreads])
        provenance["model"] = {
            "phases": [*map(asdict, model.phases)],
            "exposure": asdict(model.brightness.exposure),
            "thin": model.thin,
            "coloured": model.coloured,
            "pixel_sizes": model.pixel_sizes,
            "settings": model.settings.record(),
        }
        if model.validation:
            arrays["confusion"] = model.validation.counts
            provenance["model"]["validation"] = model.validation.method
    return Container(PHASES, arrays, work.settings.record(), provenance)


def unpack_phases(saved: Container, find: Finder) -> PhaseWork:
    about, layers = saved.provenance, {}
    phases = _phases(about["phases"])
    for number, entry in enumerate(about["images"]):
        height, width = (strokes := saved.arrays[f"strokes{number}"]).shape
        strokes = shaped(strokes, np.uint8, height, width)
        known = np.isin(np.arange(256), [UNLABELLED, *(each.number for each in phases)])
        require(strokes.size and known[strokes].all(), "its strokes are not of its phases")
        digest = typed(str, entry["sha256"])
        layers[_key(entry, find)] = Layer((height, width), (Imported.of(strokes),), digest)
    adjustments = {_key(entry, find): _adjustment(entry) for entry in about["adjustments"]}
    model = _model(about["model"], saved.arrays).renamed(phases) if "model" in about else None
    return PhaseWork(Painting(phases, layers), MapSettings(**saved.settings), model, adjustments)


def _key(entry: Mapping[str, Any], find: Finder) -> Key:
    return find(entry), typed(int, entry["page"])


def _adjustment(entry: Mapping[str, Any]) -> Adjustment:
    found: Adjustment = typed(Adjustment, entry)
    require(min(found.crop or [0]) >= 0, "a crop lies outside its image")
    require(
        found.pixel_size is None or is_plausible(found.pixel_size), "a pixel size is impossible"
    )
    return found


def _model(about: Mapping[str, Any], arrays: Mapping[str, Array]) -> PhaseModel:
    phases, atoms = _phases(about["phases"]), len(arrays["thresholds"])
    thin, coloured = typed(bool, about["thin"]), typed(bool, about["coloured"])
    count, channels = len(phases), CHANNELS + TINT_CHANNELS * coloured
    require(count > 1 and atoms, "its model is empty")
    network = Network(
        shaped(arrays["atoms"], np.float32, channels, atoms),
        shaped(arrays["thresholds"], np.float32, atoms),
        shaped(arrays["votes"], np.float32, atoms, count),
        shaped(arrays["priors"], np.float32, count),
    )
    means, spreads = shaped(arrays["brightness"], np.float32, 2, count)
    exposure = typed(Exposure, about["exposure"])
    usable = 1e-10 < exposure.spread < 1e30 and abs(exposure.centre) < 1e30
    require(usable and spreads.min() >= 0, "its brightness is impossible")
    sizes = typed(tuple[float, float] | None, about["pixel_sizes"])
    require(all(map(is_plausible, sizes or ())), "a pixel size is impossible")
    validation = None
    if "validation" in about:
        counts = shaped(arrays["confusion"], float, count, count)
        require(counts.min() >= 0 and counts.any(), "its validation is impossible")
        names = tuple(each.name for each in phases)
        validation = Confusion(names, counts, typed(str, about["validation"]))
    brightness, settings = Brightness(means, spreads, exposure), MapSettings(**about["settings"])
    return PhaseModel(phases, network, brightness, thin, coloured, settings, sizes, validation)


def _phases(entries: Any) -> tuple[Phase, ...]:
    phases: tuple[Phase, ...] = typed(tuple[Phase, ...], entries)
    numbers = {each.number for each in phases} & set(range(MOST_LABELS))
    require(len(numbers) == len(phases), "its phases are wrongly numbered")
    return phases
