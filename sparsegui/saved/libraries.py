"""A reference library in a file."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.recognition.descriptors import (
    DESCRIPTOR,
    LENGTH,
    MAP_SIDE,
    PRETRAINED_DESCRIPTOR,
    ZOOMS,
    describe,
)
from sparsegui.analysis.metallography.recognition.library import Description, Library, Reference
from sparsegui.descriptors.gabor import DIRECTIONS, WAVELENGTHS
from sparsegui.descriptors.pretrained.transformer import WIDTH
from sparsegui.errors import require
from sparsegui.files.images.reader import decode_image, frame_at
from sparsegui.files.outputs import is_unchanged
from sparsegui.imaging.image import is_plausible
from sparsegui.progress import Progress
from sparsegui.saved.container import Container, Packed, Unusable
from sparsegui.saved.places import Places
from sparsegui.saved.values import joined, parted, shaped, typed


def pack(library: Library, places: Places) -> Packed:
    references = library.references
    arrays = {
        "statistics": np.array([each.description.statistics for each in references]),
        "maps": np.array([each.description.maps for each in references]),
    }
    entries = [
        {"name": each.name, "class": each.label, "specimen": each.specimen, "page": each.page}
        | {"pixel_size": each.pixel_size}
        | (places.of(each.path) | {"sha256": each.digest} if each.path else {})
        for each in references
    ]
    about = {"about": library.about, "classes": library.classes, "descriptor": DESCRIPTOR}
    arrays |= joined([each.picture for each in references])
    if references and library.is_pretrained:
        arrays["pretrained"] = np.array([each.description.pretrained for each in references])
        about["pretrained"] = PRETRAINED_DESCRIPTOR
    return arrays, {}, about | {"references": entries}


def unpack(saved: Container, places: Places, progress: Progress) -> Library:
    about, references = saved.provenance, []
    pictures = parted(saved.arrays, len(entries := about["references"]))
    descriptions = _descriptions(saved, len(entries))
    for row, (entry, picture) in enumerate(zip(entries, pictures, strict=True)):
        progress(row / len(entries), "Opening")
        name, label, specimen = (typed(str, entry[key]) for key in ("name", "class", "specimen"))
        path = places.find(entry) if entry.keys() & {"file", "path", "relative"} else None
        source = path, typed(int, entry["page"]), typed(str | None, entry.get("sha256"))
        found = descriptions[row] if descriptions else _described_again(name, picture, *source)
        size = typed(float | None, entry.get("pixel_size"))
        require(size is None or is_plausible(size), "a pixel size is impossible")
        references.append(Reference(name, label, found, specimen, *source, picture, size))
    with suppress(KeyError, ValueError):  # or else they are made again from the pictures
        require(about["pretrained"] == PRETRAINED_DESCRIPTOR, "it has another descriptor")
        vectors = shaped(saved.arrays["pretrained"], np.float16, len(entries), 2 * WIDTH)
        for each, vector in zip(references, vectors, strict=True):
            each.description.pretrained = vector
    empty = Library(typed(tuple[str, ...], about["classes"]), about=typed(str, about["about"]))
    return empty.with_references(references)


def _descriptions(saved: Container, count: int) -> list[Description]:
    """None, unless they are what this version would make."""
    with suppress(KeyError, ValueError):
        require(saved.provenance["descriptor"] == DESCRIPTOR, "it has another descriptor")
        statistics = shaped(saved.arrays["statistics"], np.float16, count, len(ZOOMS), LENGTH)
        length = len(WAVELENGTHS) * MAP_SIDE**2
        maps = shaped(saved.arrays["maps"], np.float16, count, DIRECTIONS, length)
        return list(map(Description, statistics, maps))
    return []


def _described_again(
    name: str, picture: bytes, path: Path | None, page: int, sha256: str | None
) -> Description:
    if picture:
        height, width = (image := decode_image(picture)).pixels.shape[:2]
        return describe(prepare_micrograph(image, name, Adjustment((0, 0, width, height))))
    if path and is_unchanged(path, sha256):
        return describe(prepare_micrograph(frame_at(path, page).read(), name))
    raise Unusable(f"its images must be described anew, and {name} is gone or has changed.")
