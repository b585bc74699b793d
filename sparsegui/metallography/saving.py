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
from sparsegui.files.container import Container, checking, load_container, save_container, shaped
from sparsegui.files.images import MOST_LABELS
from sparsegui.files.places import Beside, Finder, Namer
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
    saved = load_container(path, LIBRARY)
    with checking(path, LIBRARY):
        return unpack_library(saved, Beside(path).find)


def save_phases(path: Path, work: PhaseWork) -> None:
    save_container(path, pack_phases(work, Beside(path).of))


def load_phases(path: Path) -> PhaseWork:
    saved = load_container(path, PHASES)
    with checking(path, PHASES):
        return unpack_phases(saved, Beside(path).find)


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
            shaped(statistics, len(ZOOMS), LENGTH),
            shaped(maps, DIRECTIONS, len(WAVELENGTHS) * MAP_SIDE**2),
        )
        name, label, specimen = (str(entry[key]) for key in ("name", "class", "specimen"))
        source = find(entry) if "path" in entry else None
        page, digest = int(entry["page"]), entry.get("sha256")
        references.append(Reference(name, label, description, specimen, source, page, digest))
    empty = Library(tuple(map(str, about["classes"])), about=str(about["about"]))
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
    layers, adjustments = {}, {}
    about = saved.provenance
    for number, entry in enumerate(about["images"]):
        key, strokes = (
            (find(entry), int(entry["page"])),
            saved.arrays[f"strokes{number}"],
        )
        height, width = strokes.shape
        layers[key] = Layer((height, width), (Imported.of(strokes),), str(entry["sha256"]))
    for entry in about["adjustments"]:
        key = find(entry), int(entry["page"])
        adjustments[key] = Adjustment(entry["crop"] and tuple(entry["crop"]), entry["pixel_size"])
    model = _model(about["model"], saved.arrays) if "model" in about else None
    painting = Painting(_phases(about["phases"]), layers)
    return PhaseWork(painting, MapSettings(**saved.settings), model, adjustments)


def _model(about: Mapping[str, Any], arrays: Mapping[str, Array]) -> PhaseModel:
    phases, atoms = _phases(about["phases"]), len(arrays["thresholds"])
    count, channels = len(phases), CHANNELS + TINT_CHANNELS * bool(about["coloured"])
    network = Network(
        shaped(arrays["atoms"], channels, atoms).astype(np.float32),
        shaped(arrays["thresholds"], atoms).astype(np.float32),
        shaped(arrays["votes"], atoms, count).astype(np.float32),
        shaped(arrays["priors"], count).astype(np.float32),
    )
    means, spreads = shaped(arrays["brightness"], 2, count)
    validation = None
    if "validation" in about:
        counts = shaped(arrays["confusion"], count, count)
        validation = Confusion(
            tuple(each.name for each in phases), counts, str(about["validation"])
        )
    return PhaseModel(
        phases,
        network,
        Brightness(means, spreads, Exposure(**about["exposure"])),
        bool(about["thin"]),
        bool(about["coloured"]),
        MapSettings(**about["settings"]),
        about["pixel_sizes"] and tuple(about["pixel_sizes"]),
        validation,
    )


def _phases(entries: list[dict[str, Any]]) -> tuple[Phase, ...]:
    return tuple(
        Phase(range(MOST_LABELS)[each["number"]], str(each["name"]), str(each["value"]))
        for each in entries
    )
