"""The images to fuse, checked, and read no more than one or two at a time."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, TypeVar, cast

import cv2
import numpy as np

from sparsegui.analysis.fusion.stated import Stated
from sparsegui.arrays import Array, full_scale, is_grey
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Shape
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.imaging.filters import fill_holes, shrink
from sparsegui.imaging.levels import USUAL_WHITES, WHITE, Range, black_and_white, bulk_range, luma
from sparsegui.imaging.pixels import split_opacity
from sparsegui.imaging.scanners import UPTAKE
from sparsegui.imaging.thumbnail import thumbnail_of
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

Finding = TypeVar("Finding")

KEPT_IMAGES = 8  # longer stacks are read again for each pass, so that memory does not grow
KEPT_BYTES = 600 << 20
FRAMES_AT_ONCE = 2
LARGE_PIXELS = 16_000_000
COLOURFUL = 2.0  # mean levels away from grey; JPEG leaves less than this in a grey picture


@dataclass(frozen=True)
class Source:
    """H×W or H×W×3 pixels of uint8, uint16 or float32. `opacity` is 0 to 1, or None if all 1."""

    pixels: Array
    opacity: Array | None


@dataclass(frozen=True)
class SourceFacts:
    """What is remembered of a source between passes. Values are in its own units."""

    shape: Shape
    dtype: np.dtype[Any]
    colour: bool
    colourful: bool
    transparent: bool
    bulk: Range
    extremes: Range
    mean: float
    light: float  # the root mean square, which defocus keeps where levels have a gamma
    clipped: float  # the share of the picture at its type's white
    thumbnail: Array  # brightness; smaller in a deep stack

    @property
    def levels(self) -> Range:
        return black_and_white(self.bulk, self.dtype)


class Sources:
    """Holds what is slow to find out, so that it lasts from one fusion of these images to the next.

    `images` may read each item on demand. An item is H×W, or has 1 to 4 channels with alpha last.
    `stated` tells of a source's file, once that has been read.
    """

    def __init__(
        self,
        images: Sequence[Array],
        names: Sequence[str] | None = None,
        stated: Callable[[int], Stated] = lambda _: Stated(),
    ) -> None:
        if len(images) < 2:
            only = f"{names[0]} is only one" if names else f"there are {len(images)}"
            raise InputError(f"Fusion needs two or more images, and {only}.")
        self._images, self._stated = images, stated
        self.names = list(names or (f"Image {number + 1}" for number in range(len(images))))
        self._kept: dict[int, Source] = {}
        self._findings: dict[Hashable, object] = {}
        self.scene_findings: dict[Hashable, object] = {}  # those that depend on the placement
        self._filling = threading.Lock()

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Source:
        return self._kept.get(index) or self._read(index)[0]

    def stated(self, index: int) -> Stated:
        return self.remember(("stated", index), lambda: self._stated(index))

    def remember(self, key: Hashable, find: Callable[[], Finding]) -> Finding:
        if key not in self._findings:
            self._findings[key] = find()
        return cast(Finding, self._findings[key])

    def survey(self, progress: Progress) -> None:
        """Read everything once: this fills `facts`, and finds bad input before any real work."""

        def facts_of_all() -> list[SourceFacts]:
            found: list[SourceFacts] = []
            for facts in parallel_map(self._survey_one, range(len(self)), FRAMES_AT_ONCE):
                found.append(facts)
                progress(len(found) / len(self), "Reading")
            return found

        self.facts = self.remember("facts", facts_of_all)

    @property
    def at_once(self) -> int:
        """How many frames to work on together; a large one keeps the cores busy by itself."""
        largest = max(facts.shape[0] * facts.shape[1] for facts in self.facts)
        return 1 if largest > LARGE_PIXELS else FRAMES_AT_ONCE

    @property
    def tracer(self) -> int | None:
        """Of two grey scans, the one that is PET or SPECT while the other shows anatomy."""
        found = [at for at in range(2) if self.stated(at).modality in UPTAKE]
        grey_pair = len(self) == 2 and not any(each.colour for each in self.facts)
        return found[0] if grey_pair and len(found) == 1 else None

    def shared_levels(self, index: int) -> Range:
        """Black and white for a focus frame, on one scale with all the others."""
        dtype = self.facts[index].dtype
        return self.remember(dtype, lambda: _shared_levels(self.facts, dtype))

    def grey(self, index: int, factor: int = 1, shared: bool = False) -> Array:
        """A source's brightness in its own levels or the `shared` ones, reduced by `factor`."""
        levels = self.shared_levels(index) if shared else self.facts[index].levels
        pixels = self[index].pixels
        if factor > 2 and pixels.ndim == 3 and pixels.dtype == np.uint8:  # a third of the work
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        grey = luma(shrink(pixels, factor))
        if pixels.dtype == np.uint8 and levels == Range(0, WHITE):
            return grey
        return levels.to_levels(grey).clip(-WHITE, 2 * WHITE)

    def _survey_one(self, index: int) -> SourceFacts:
        source, dtype = self._read(index)
        pixels = source.pixels
        if len(self) <= KEPT_IMAGES and pixels.nbytes * len(self) <= KEPT_BYTES:
            self._kept[index] = source
        scanned = self.stated(index).scanned
        bulk = (scanned and scanned.bulk) or bulk_range(pixels, source.opacity)
        step = max(1, min(pixels.shape[:2]) // 64)
        sample = np.atleast_3d(pixels[::step, ::step]).astype(np.float32)
        planes = np.ascontiguousarray(np.moveaxis(sample, 2, 0))
        chroma = np.abs(planes - planes.mean(axis=0)).mean()
        return SourceFacts(
            shape=(pixels.shape[0], pixels.shape[1]),
            dtype=dtype,
            colour=pixels.ndim == 3,
            colourful=bool(chroma * WHITE > COLOURFUL * black_and_white(bulk, dtype).span),
            transparent=source.opacity is not None,
            bulk=bulk,
            extremes=Range(float(pixels.min()), float(pixels.max())),
            mean=float(sample.mean()),
            light=float(np.sqrt(np.square(sample, dtype=float).mean())),
            clipped=float(np.mean(sample >= 0.99 * full_scale(dtype))),
            thumbnail=thumbnail_of(pixels, among=len(self)),
        )

    def _read(self, index: int) -> tuple[Source, np.dtype[Any]]:
        image, name = np.asarray(self._images[index]), self.names[index]
        pixels, opacity = split_opacity(image, name)
        if min(image.shape[:2]) < PATCH_SIZE:
            raise InputError(f"{name}: an image must be at least {PATCH_SIZE} pixels each way.")
        dtype = image.dtype.newbyteorder("=")
        working = dtype if dtype in (np.uint8, np.uint16) else np.dtype(np.float32)
        if opacity is not None:  # so that hidden values cannot leak out through any filter
            with self._filling:  # two large frames at once would double the peak of memory
                pixels = fill_holes(pixels, opacity > 0, working)
        pixels = pixels[..., 0] if is_grey(pixels) else pixels
        return Source(np.require(pixels, working, ["C", "W"]), opacity), dtype


def _shared_levels(facts: list[SourceFacts], dtype: np.dtype[Any]) -> Range:
    own = [each for each in facts if each.dtype == dtype]
    by_content = black_and_white(reduce(or_, (each.bulk for each in own)), dtype)
    if len(own) == len(facts):
        return by_content
    # Among mixed types, take the usual white that makes these frames as bright as the shallowest.
    shallowest = min(facts, key=lambda each: (each.dtype.kind == "f", each.dtype.itemsize))
    if dtype == shallowest.dtype:
        return Range(0, full_scale(dtype))
    wanted = own[0].mean * full_scale(shallowest.dtype) / max(shallowest.mean, 1e-9)
    misfits = {white: abs(np.log(max(wanted, 1e-9) / white)) for white in USUAL_WHITES}
    white = min(misfits, key=misfits.__getitem__)
    return Range(0, white) if misfits[white] < np.log(2) else by_content
