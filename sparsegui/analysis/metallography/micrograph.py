"""A micrograph made ready for analysis: grey levels, without its data bar, and to scale."""

from dataclasses import dataclass, field, replace

import numpy as np

from sparsegui.analysis.metallography.adjustment import SMALLEST_SIDE, Adjustment, Polygon
from sparsegui.analysis.metallography.annotations import Annotations
from sparsegui.analysis.metallography.data_bar import field_rows
from sparsegui.analysis.metallography.marks.inks import overlap, widened
from sparsegui.analysis.metallography.marks.search import find_annotations
from sparsegui.arrays import Array, Box, full_scale, is_grey, window_of
from sparsegui.errors import InputError
from sparsegui.imaging.filters import fill_holes
from sparsegui.imaging.image import Image, PixelSize, Tags
from sparsegui.imaging.levels import WHITE, Range, usual_white
from sparsegui.imaging.pixels import levels_and_range

COARSEST_UNCALIBRATED = 10  # µm: a resolution tag with larger pixels is meant for a printer
FEWEST_PIXELS = SMALLEST_SIDE**2 // 4
BLEED = 0.02  # of a grey picture, which JPEG may tint around a coloured label


@dataclass(frozen=True, eq=False)
class Micrograph:
    """The arrays cover `crop` of an image shaped `shape`.

    `levels` run from 0 to 255. `tints` are red and blue less green, on that scale, if there is
    colour. `ends` are the shares of the type's full scale that 0 and 255 stand for, and `white` is
    the share that the picture's own depth takes. `present` is false at missing pixels, under
    `annotations` and outside the user's regions, if there are any. `light_drop` is the share by
    which the light fell from its brightest to its dimmest, once it has been evened.
    """

    name: str
    shape: tuple[int, int]
    crop: Box
    levels: Array
    tints: Array | None
    ends: Range
    present: Array | None
    pixel_size: PixelSize | None
    white: float = 1
    annotations: Annotations = field(default_factory=Annotations)
    light_drop: float = 0
    doubts: tuple[str, ...] = ()

    @property
    def window(self) -> tuple[slice, slice]:
        return window_of(self.crop)


def prepare_micrograph(image: Image, name: str, adjustment: Adjustment | None = None) -> Micrograph:
    adjustment = adjustment or Adjustment()
    crop, pixel_size = adjustment.crop, adjustment.pixel_size
    levels, opacity, ends = levels_and_range(image.with_alpha(), name)
    height, width = levels.shape
    top, rows = (0, image.tags.field_height) if image.tags.field_height else field_rows(levels)
    picture = slice(top, min(top + rows, height))
    crop = crop or (0, top, width, rows)
    window = window_of(crop)
    rows, columns = levels[window].shape  # it may have been drawn on a larger image
    crop = crop[0], crop[1], columns, rows
    if min(crop[2:]) < SMALLEST_SIDE:
        raise InputError(
            f"{name}: {crop[2]}×{crop[3]} pixels are too few; each side needs {SMALLEST_SIDE}."
        )
    levels, tints = levels.astype(np.float32, copy=False), _tints(image.pixels, ends, opacity)
    annotations = find_annotations(levels, tints, picture)
    hidden = () if adjustment.keep_annotations else annotations.boxes
    annotations = replace(annotations, boxes=tuple(box for box in hidden if overlap(box, crop)))
    present = None if opacity is None else opacity[window] > 0
    if annotations.boxes:
        clear = _paint_over(annotations.boxes, levels, tints, picture)[window]
        present = clear if present is None else present & clear
    if adjustment.regions:
        chosen = _chosen(adjustment.regions, crop)
        present = chosen if present is None else present & chosen
        if np.count_nonzero(present) < FEWEST_PIXELS:
            raise InputError(f"{name}: the regions leave too little of the picture to measure.")
    # As shares of a 64-bit integer's range, levels would vanish; they count as floats do.
    white = full_scale(image.pixels.dtype) if image.pixels.itemsize < 8 else 1
    return Micrograph(
        name,
        (height, width),
        crop,
        np.ascontiguousarray(levels[window]),
        None if tints is None else _if_coloured(tints[window], bool(annotations.boxes)),
        Range(ends.low / white, ends.high / white),
        present,
        (pixel_size, pixel_size) if pixel_size else size_in(image.tags),
        usual_white(ends.high, image.pixels.dtype) / white,
        annotations,
    )


def size_in(tags: Tags) -> PixelSize | None:
    size = tags.physical_size
    return size if size and (tags.calibrated or size[0] < COARSEST_UNCALIBRATED) else None


def _chosen(regions: tuple[Polygon, ...], crop: Box) -> Array:
    """The pixels whose centres are in the regions that count."""
    chosen = np.full((crop[3], crop[2]), not any(each.included for each in regions))
    for region in sorted(regions, key=lambda each: not each.included):
        chosen[_inside(np.subtract(region.points, crop[:2]), *chosen.shape)] = region.included
    return chosen


def _inside(points: Array, height: int, width: int) -> Array:
    """By the winding number. OpenCV's fill takes in the outline, which adds to a small area."""
    turns = np.zeros((height, width + 1), np.int8)
    for (x0, y0), (x1, y1) in zip(points, np.roll(points, -1, axis=0), strict=True):
        rows = np.arange(*np.ceil(np.sort([y0, y1]) - 0.5).clip(0, height).astype(int))
        if len(rows):
            columns = np.ceil(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0) - 0.5)
            turns[rows, columns.clip(0, width).astype(int)] += 1 if y1 > y0 else -1
    return turns.cumsum(axis=1, dtype=np.int8)[:, :-1] != 0


def _paint_over(boxes: tuple[Box, ...], levels: Array, tints: Array | None, rows: slice) -> Array:
    """Fill the boxes from their surroundings, so that no filter rings; false where they are."""
    clear = np.ones(levels.shape, bool)
    for box in boxes:
        clear[window_of(box)] = False
    for left, top, width, height in boxes:
        shape = clear[rows].shape
        near = window_of(widened((left, top - rows.start, width, height), 16, 16, shape))
        known = clear[rows][near]
        for values in (levels,) if tints is None else (levels, tints):
            values[rows][near] = fill_holes(values[rows][near], known)
    return clear


def _tints(pixels: Array, ends: Range, opacity: Array | None) -> Array | None:
    if is_grey(pixels):
        return None
    if opacity is not None:
        pixels = np.where(opacity[..., None] > 0, pixels, 0)
    tints = np.empty((*pixels.shape[:2], 2), np.float32)
    for channel in (0, 1):
        np.subtract(pixels[..., 2 * channel], pixels[..., 1], tints[..., channel], dtype=np.float32)
    tints *= WHITE / ends.span
    return tints


def _if_coloured(tints: Array, annotated: bool) -> Array | None:
    coloured = np.count_nonzero(tints) > BLEED * tints.size if annotated else tints.any()
    return np.ascontiguousarray(tints) if coloured else None
