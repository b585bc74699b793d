"""The images to fuse, checked, and read no more than one or two at a time."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, TypeVar, cast

import numpy as np

from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.errors import InputError
from sparsegui.features.filters import fill_holes, shrink
from sparsegui.features.levels import WHITE, Range, black_and_white, bulk_range, luma
from sparsegui.fusion.alignment.geometry import Shape
from sparsegui.fusion.block_classes import PATCH_SIZE
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

Finding = TypeVar("Finding")

KEPT_IMAGES = 8  # longer stacks are read again for each pass, so that memory does not grow
KEPT_BYTES = 600 << 20
FRAMES_AT_ONCE = 2
COLOURFUL = 2.0  # mean levels away from grey; JPEG leaves less than this in a grey picture


@dataclass(frozen=True)
class Source:
    """H×W or H×W×3 pixels of uint8, uint16 or float32. `opacity` is 0 to 1, or None if all 1."""

    pixels: Array
    opacity: Array | None


@dataclass(frozen=True)
class Facts:
    """What is remembered of a source between passes. Values are in its own units."""

    shape: Shape
    dtype: np.dtype[Any]
    colour: bool
    colourful: bool
    transparent: bool
    bulk: Range
    extremes: Range
    mean: float
    clipped: float  # the share of the picture at its type's white

    @property
    def levels(self) -> Range:
        return black_and_white(self.bulk, self.dtype)


class Sources:
    """Holds what is slow to find out, so that it lasts from one fusion of these images to the next.

    `images` may read each item on demand. An item is H×W, or has 1 to 4 channels with alpha last.
    """

    def __init__(self, images: Sequence[Array], names: Sequence[str] | None = None) -> None:
        if len(images) < 2:
            only = f"{names[0]} is only one" if names else f"there are {len(images)}"
            raise InputError(f"Fusion needs two or more images, and {only}.")
        self._images = images
        self.names = list(names or (f"Image {number + 1}" for number in range(len(images))))
        self._kept: dict[int, Source] = {}
        self._findings: dict[Hashable, object] = {}

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Source:
        return self._kept.get(index) or self._read(index)[0]

    def remember(self, key: Hashable, find: Callable[[], Finding]) -> Finding:
        if key not in self._findings:
            self._findings[key] = find()
        return cast(Finding, self._findings[key])

    def survey(self, progress: Progress) -> None:
        """Read everything once: this fills `facts`, and finds bad input before any real work."""

        def facts_of_all() -> list[Facts]:
            found: list[Facts] = []
            for facts in parallel_map(self._survey_one, range(len(self)), FRAMES_AT_ONCE):
                found.append(facts)
                progress(len(found) / len(self), "Reading")
            return found

        self.facts = self.remember("facts", facts_of_all)

    def shared_levels(self, index: int) -> Range:
        """Black and white for a source, the same for all sources of its type."""
        dtype = self.facts[index].dtype
        bulk = reduce(or_, (facts.bulk for facts in self.facts if facts.dtype == dtype))
        return black_and_white(bulk, dtype)

    def grey(self, index: int, factor: int = 1) -> Array:
        """A source's brightness in levels, reduced by `factor`."""
        levels = self.facts[index].levels
        grey = luma(shrink(self[index].pixels, factor))
        return np.asarray(((grey - levels.low) * (WHITE / levels.span)).clip(-WHITE, 2 * WHITE))

    def _survey_one(self, index: int) -> Facts:
        source, dtype = self._read(index)
        pixels = source.pixels
        if len(self) <= KEPT_IMAGES and pixels.nbytes * len(self) <= KEPT_BYTES:
            self._kept[index] = source
        bulk = bulk_range(pixels)
        step = max(1, min(pixels.shape[:2]) // 64)
        sample = np.atleast_3d(pixels[::step, ::step]).astype(np.float32)
        chroma = np.abs(sample - sample.mean(axis=2, keepdims=True)).mean()
        return Facts(
            shape=(pixels.shape[0], pixels.shape[1]),
            dtype=dtype,
            colour=pixels.ndim == 3,
            colourful=bool(chroma * WHITE > COLOURFUL * black_and_white(bulk, dtype).span),
            transparent=source.opacity is not None,
            bulk=bulk,
            extremes=Range(float(pixels.min()), float(pixels.max())),
            mean=float(sample.mean()),
            clipped=float(np.mean(sample >= 0.99 * full_scale(dtype))),
        )

    def _read(self, index: int) -> tuple[Source, np.dtype[Any]]:
        image, name = np.asarray(self._images[index]), self.names[index]
        channels = image.shape[2] if image.ndim == 3 else 1
        if image.ndim not in (2, 3) or not 1 <= channels <= 4 or image.dtype.kind not in "uif":
            raise InputError(f"{name}: an array of {image.dtype} shaped {image.shape} is no image.")
        if min(image.shape[:2]) < PATCH_SIZE:
            raise InputError(f"{name}: an image must be at least {PATCH_SIZE} pixels each way.")
        pixels, opacity = _split_opacity(np.atleast_3d(image))
        if opacity is not None and not opacity.any():
            raise InputError(f"{name}: every pixel is transparent.")
        dtype = image.dtype.newbyteorder("=")
        working = dtype if dtype in (np.uint8, np.uint16) else np.dtype(np.float32)
        if opacity is not None:  # so that hidden values cannot leak out through any filter
            pixels = np.atleast_3d(fill_holes(np.squeeze(pixels), opacity > 0))
        pixels = pixels[..., 0] if is_grey(pixels) else pixels
        return Source(np.require(pixels, working, ["C", "W"]), opacity), dtype


def _split_opacity(image: Array) -> tuple[Array, Array | None]:
    """Alpha, and values that are not numbers, both mean that a pixel is not there."""
    opacity = None
    if image.shape[2] in (2, 4):
        opacity = np.nan_to_num(image[..., -1].astype(np.float32) / full_scale(image.dtype)).clip(
            0, 1
        )
        image = image[..., :-1]
    if image.dtype.kind == "f" and not (finite := np.isfinite(image)).all():
        opacity = finite.all(axis=2) * (np.float32(1) if opacity is None else opacity)
    return image, None if opacity is None or opacity.min() == 1 else opacity
