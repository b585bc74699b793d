"""Reference libraries and phase models on disk (`.sgmodel`)."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.features.confusion import Confusion
from sparsegui.features.gabor import DIRECTIONS, WAVELENGTHS
from sparsegui.files.container import Container, load_container, save_container
from sparsegui.files.images import MOST_LABELS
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
    references = library.references
    arrays = {
        "statistics": np.array([each.description.statistics for each in references]),
        "maps": np.array([each.description.maps for each in references]),
    }
    entries = [
        {"name": each.name, "class": each.label, "specimen": each.specimen, "page": each.page}
        | (_place(each.path, path) if each.path else {})
        for each in references
    ]
    provenance = {"about": library.about, "classes": library.classes, "references": entries}
    save_container(path, Container(LIBRARY, arrays, {}, provenance))


def load_library(path: Path) -> Library:
    saved, references = load_container(path, LIBRARY), []
    with _checking(path, LIBRARY):
        about, arrays = saved.provenance, saved.arrays
        for entry, statistics, maps in zip(
            about["references"], arrays["statistics"], arrays["maps"], strict=True
        ):
            description = Description(
                _shaped(statistics, len(ZOOMS), LENGTH),
                _shaped(maps, DIRECTIONS, len(WAVELENGTHS) * MAP_SIDE**2),
            )
            name, label, specimen = (str(entry[key]) for key in ("name", "class", "specimen"))
            source = _find(entry, path) if "path" in entry else None
            references.append(
                Reference(name, label, description, specimen, source, int(entry["page"]))
            )
        empty = Library(tuple(map(str, about["classes"])), about=str(about["about"]))
        return empty.with_references(references)


def save_phases(path: Path, work: PhaseWork) -> None:
    arrays, images = {}, []
    for number, (key, layer) in enumerate(work.painting.layers.items()):
        arrays[f"strokes{number}"] = layer.raster()
        images.append(_place(key[0], path) | {"page": key[1], "sha256": layer.digest})
    provenance: dict[str, Any] = {"phases": [*map(asdict, work.painting.phases)], "images": images}
    provenance["adjustments"] = [
        _place(image, path) | {"page": page} | asdict(each)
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
    save_container(path, Container(PHASES, arrays, work.settings.record(), provenance))


def load_phases(path: Path) -> PhaseWork:
    saved, layers, adjustments = load_container(path, PHASES), {}, {}
    with _checking(path, PHASES):
        about = saved.provenance
        for number, entry in enumerate(about["images"]):
            key, strokes = (
                (_find(entry, path), int(entry["page"])),
                saved.arrays[f"strokes{number}"],
            )
            height, width = strokes.shape
            layers[key] = Layer((height, width), (Imported.of(strokes),), str(entry["sha256"]))
        for entry in about["adjustments"]:
            key = _find(entry, path), int(entry["page"])
            adjustments[key] = Adjustment(
                entry["crop"] and tuple(entry["crop"]), entry["pixel_size"]
            )
        model = _model(about["model"], saved.arrays) if "model" in about else None
        painting = Painting(_phases(about["phases"]), layers)
        return PhaseWork(painting, MapSettings(**saved.settings), model, adjustments)


def _model(about: Mapping[str, Any], arrays: Mapping[str, Array]) -> PhaseModel:
    phases, atoms = _phases(about["phases"]), len(arrays["thresholds"])
    count, channels = len(phases), CHANNELS + TINT_CHANNELS * bool(about["coloured"])
    network = Network(
        _shaped(arrays["atoms"], channels, atoms).astype(np.float32),
        _shaped(arrays["thresholds"], atoms).astype(np.float32),
        _shaped(arrays["votes"], atoms, count).astype(np.float32),
        _shaped(arrays["priors"], count).astype(np.float32),
    )
    means, spreads = _shaped(arrays["brightness"], 2, count)
    validation = None
    if "validation" in about:
        counts = _shaped(arrays["confusion"], count, count)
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


def _shaped(array: Array, *shape: int) -> Array:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("an array has the wrong size or values")
    return array


@contextmanager
def _checking(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: this {kind} file is damaged ({error}).") from error


def _place(image: Path, saved: Path) -> dict[str, Any]:
    """Both ways, so that the saved file may move with its images or without them."""
    place = {"path": str(image.resolve())}
    with suppress(ValueError):  # on another drive
        place["relative"] = Path(
            os.path.relpath(image.resolve(), saved.resolve().parent)
        ).as_posix()
    return place


def _find(place: Mapping[str, Any], saved: Path) -> Path:
    beside = saved.resolve().parent / place.get("relative", "")
    return beside.resolve() if beside.is_file() else Path(place["path"])
