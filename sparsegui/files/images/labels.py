"""Label images, where each grey value or colour stands for a class."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix, reading
from sparsegui.files.images import xmp
from sparsegui.files.images.formats import PNG
from sparsegui.files.images.reader import list_frames
from sparsegui.files.provenance import Provenance, write_export
from sparsegui.imaging.image import MOST_LABELS, UNLABELLED, Image, Tags
from sparsegui.imaging.lengths import MICRONS_AN_INCH

NAMES_KEY = "sparsegui classes"
GREY_STEP = 0x010101


@dataclass(frozen=True, order=True)
class LabelValue:
    """`rank` is the palette index, grey value or colour. `name` is the same in every file."""

    rank: int
    name: str

    @property
    def spellings(self) -> set[str]:
        grey = [f"#{int(self.name) * GREY_STEP:06x}"] if self.name.isdecimal() else []
        return {self.name.lower(), str(self.rank), *grey}


@dataclass(frozen=True)
class LabelImage:
    """`indices` point into `values`, or are UNLABELLED where the file is transparent."""

    indices: Array
    values: list[LabelValue]
    tags: Tags


def read_labels(path: Path) -> LabelImage:
    frames = list_frames(path)
    if len(frames) > 1:
        raise InputError(f"{path}: it has {len(frames)} pages; save one label image a file.")
    labels = labels_of(frames[0].read(), str(path))
    palette = _palette_values(path, labels.indices)
    return replace(labels, values=[palette.get(*each) for each in enumerate(labels.values)])


def labels_of(image: Image, name: str) -> LabelImage:
    codes = image.pixels
    if codes.ndim == 3:
        codes = (codes >> 8 if codes.dtype == np.uint16 else codes).astype(np.int32)
        codes = codes @ np.array([1 << 16, 1 << 8, 1], np.int32)
    known = np.isfinite(codes) if image.alpha is None else image.alpha > 0
    found = np.unique(codes[known])
    if len(found) > MOST_LABELS or (found % 1).any():
        raise InputError(
            f"{name}: this is no label image: it has {len(found)} different values, where up to "
            f"{MOST_LABELS} whole numbers or colours are expected. JPEG spoils labels."
        )
    indices = np.where(known, np.searchsorted(found, codes), UNLABELLED).astype(np.uint8)
    values = [_value(int(code), image.pixels.ndim == 3) for code in found]
    return LabelImage(indices, values, image.tags)


def _value(code: int, coloured: bool) -> LabelValue:
    if coloured and code % GREY_STEP:
        return LabelValue(code, f"#{code:06x}")
    grey = code // GREY_STEP if coloured else code
    return LabelValue(grey, str(grey))


def _palette_values(path: Path, indices: Array) -> dict[int, LabelValue]:
    """A palette PNG orders its classes by index, and ours name them too."""
    with reading(path, "image") as stream:
        if stream.read(4) != b"\x89PNG" or (opened := PIL.Image.open(stream)).mode != "P":
            return {}
        stored, colours = np.asarray(opened).ravel(), opened.getpalette() or []
        names = dict(enumerate(json.loads(opened.info.get(NAMES_KEY, "[]"))))
        values = {}
        for index, first in zip(*np.unique(indices, return_index=True), strict=True):
            entry = int(stored[first])
            colour = int.from_bytes(bytes(colours[3 * entry : 3 * entry + 3]))
            values[int(index)] = LabelValue(entry, str(names.get(entry, _value(colour, True).name)))
        return values


def write_labels(
    path: Path,
    labels: Array,
    names: Sequence[str],
    colours: Sequence[tuple[int, int, int]],
    pixel_size: tuple[float, float] | None,
    provenance: Provenance | None = None,
) -> None:
    """A palette PNG, so that any viewer shows the classes. UNLABELLED is transparent."""
    check_suffix(path, ".png")
    picture, palette, text = PIL.Image.fromarray(labels), np.zeros((256, 3), np.uint8), PngInfo()
    palette[: len(colours)] = colours
    picture.putpalette(palette.tobytes())
    text.add_text(NAMES_KEY, json.dumps(list(names)))
    fits = pixel_size and min(pixel_size) >= PNG.smallest_pixel
    dots = [MICRONS_AN_INCH / size for size in pixel_size] if pixel_size and fits else None
    if packet := xmp.packet(Tags().sized(pixel_size), labels.shape):
        text.add(xmp.PNG_CHUNK[:4], xmp.PNG_CHUNK[4:] + packet)
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", transparency=UNLABELLED, pnginfo=text, dpi=dots)
    write_export(path, encoded.getvalue(), provenance)
