"""A layer's thickness, along the normals of its smoothed centre line."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.measuring.layer_body import LONG, solid
from sparsegui.analysis.metallography.measuring.layer_chords import Chords, chords_along
from sparsegui.analysis.metallography.measuring.layer_tracks import tracks_in
from sparsegui.arrays import Array
from sparsegui.imaging.image import PixelSize
from sparsegui.progress import Progress, silent, span

DRAWN = 36  # segments
STATIONS = 24  # to a thickness, but no closer than a pixel
SPIKE = 5  # stations: a narrower spike or dip is a hair or a crack
FEW_PIXELS = 5  # across a layer
MOST, LITTLE = 0.6, 0.15  # of the phase's area, for the layer's share
SOLID = 0.5  # the least share of a layer that is not pores
UNFOLLOWED = 0.35  # chords that sweep more or less than a shape's area by this are not across it
EVEN = 0.3  # a short band's deviation over its mean, at most
MOST_STRETCHES = 6
SMALLEST = 30  # pixels
NO_LAYER = "No layer was found: the phase does not form a band."


@dataclass(frozen=True, eq=False)
class Thickness:
    """`values` are evenly spaced along the layer; there are none if there is no layer.

    `segments` are some of them as x, y, x, y, from the centre of the mask's first pixel. `mask` is
    what was taken as the layer.
    """

    values: Array
    segments: Array
    mask: Array
    doubts: tuple[str, ...] = ()

    @property
    def mean(self) -> float:
        return float(self.values.mean()) if self.values.size else np.nan

    @property
    def least(self) -> float:
        return float(self.values.min()) if self.values.size else np.nan

    @property
    def most(self) -> float:
        return float(self.values.max()) if self.values.size else np.nan

    @property
    def deviation(self) -> float:
        return float(self.values.std()) if self.values.size else np.nan


def measure_layer(
    mask: Array, field: Array | None, spacing: PixelSize, progress: Progress = silent
) -> Thickness:
    """Measure the thickness of the layer in a mask.

    `field` is false where pixels are left out. `spacing` is a pixel's width and height.
    """
    shape, unit = mask.shape, min(spacing)
    field = np.ones(shape, bool) if field is None else field.astype(bool, copy=False)
    size = round(shape[1] * spacing[0] / unit), round(shape[0] * spacing[1] / unit)
    mask, field = _resized(mask.astype(bool, copy=False) & field, size), _resized(field, size)
    body = solid(mask, field, span(progress, 0, 0.6)) if mask.any() else mask
    if not body.any() or body[field].all():
        return _nothing(shape, NO_LAYER)
    tracks, body = tracks_in(body, field, span(progress, 0.6, 0.8))
    step = max(1, float(np.median(tracks[0].widths)) / STATIONS)
    lines = []
    for number, track in enumerate(tracks):
        progress(0.8 + 0.2 * number / len(tracks), "Measuring the layer")
        lines.append(chords_along(track, body, field, step))
    held = np.count_nonzero(mask & body)
    share, area = held / np.count_nonzero(mask), np.count_nonzero(body)
    followed = sum(each.lengths[each.met].sum() for each in lines) * step / area
    if not lines[0].sound.any() and lines[0].cut[lines[0].met].any() and area > SMALLEST:
        return _nothing(shape, "The layer does not have both of its surfaces in the field.")
    lines[1:] = [each for each in lines[1:] if each.sound.any()]
    if held < SOLID * area or abs(followed - 1) > UNFOLLOWED or not _is_band(lines, step, share):
        return _nothing(shape, NO_LAYER)
    lengths = np.concatenate([_without_spikes(each.lengths[each.sound]) for each in lines])
    ends = np.concatenate([each.ends[each.sound] for each in lines])
    drawn = ((np.arange(DRAWN) + 0.5) * len(ends) / DRAWN).astype(int)
    segments = (ends[np.unique(drawn)] + 0.5) * np.divide(shape[::-1], size) - 0.5
    mean, stretches = float(lengths.mean()), sum(ndimage.label(each.met)[1] for each in lines)
    unmeasured = 1 - (lengths.sum() * step + stretches * mean**2) / area  # but for their ends
    doubts = _doubts(lines, mean, unmeasured, share)
    return Thickness(lengths * unit, segments.reshape(-1, 4), _resized(body, shape[::-1]), doubts)


def likeliest_layer(labels: Array, count: int) -> int:
    """The phase with a region that is long, and yet takes little of the picture's border."""
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])

    def merit(phase: int) -> float:
        boxes = cv2.connectedComponentsWithStats((labels == phase).view(np.uint8))[2][1:]
        return float(np.max(boxes[:, 2:4] / labels.shape[::-1], initial=0) - np.mean(rim == phase))

    return max(range(count), key=merit)


def _resized(mask: Array, size: tuple[int, ...]) -> Array:
    if mask.shape[::-1] == size:
        return np.ascontiguousarray(mask)
    return cv2.resize(mask * np.uint8(255), size) > 127


def _nothing(shape: tuple[int, ...], reason: str) -> Thickness:
    return Thickness(np.zeros(0), np.zeros((0, 4)), np.zeros(shape, bool), (reason,))


def _without_spikes(lengths: Array) -> Array:
    usual = ndimage.median_filter(lengths, SPIKE, mode="mirror")
    return np.where(np.abs(lengths - usual) > 1.5, usual, lengths)  # a pixel's step is no spike


def _is_band(lines: list[Chords], step: float, share: float) -> bool:
    main = lines[0]
    if not main.sound.any() or len(lines) > MOST_STRETCHES:
        return False
    lengths = main.lengths[main.sound]
    runs = np.bincount(ndimage.label(main.met)[0])[1:] * step / np.median(lengths)
    if main.leaves_field and len(runs) == 1:
        return bool(runs[0] > LONG or lengths.std() < EVEN * lengths.mean())
    if runs.max() > LONG:
        return share > (LITTLE if len(lines) == 1 else MOST)
    return bool(runs.sum() > LONG and share > MOST and _missing(lines) < MOST)


def _missing(lines: list[Chords]) -> float:
    """The share of the length, from the first piece to the last, where there is no layer."""
    spans = np.concatenate([(each.met | each.cut)[each.span] for each in lines])
    return float(1 - spans.mean())


def _doubts(lines: list[Chords], mean: float, unmeasured: float, share: float) -> tuple[str, ...]:
    doubts = []
    if (missing := _missing(lines)) > 0.01:
        doubts.append(
            f"The layer is missing along {missing:.0%} of its length; "
            "its thickness is that of the rest."
        )
    if len(lines) > 1:
        doubts.append(f"{len(lines)} separate stretches of layer were measured together.")
    if unmeasured > LITTLE:
        doubts.append(
            f"{unmeasured:.0%} of the layer was not measured, since it runs out of the field "
            "or branches."
        )
    if share < MOST:
        doubts.append(f"{1 - share:.0%} of the phase lies outside the layer, and was left out.")
    if mean < FEW_PIXELS:
        doubts.append(
            f"The layer is only {mean:.1f} pixels thick; a higher magnification would be truer."
        )
    return tuple(doubts)
