"""The pan band and the coarse bands over the same ground, and how one is seen as the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.pansharpening.rasters import Band, Window, grown, within
from sparsegui.analysis.fusion.pansharpening.resampling import (
    LOBES,
    Resampling,
    Taps,
    gaussian,
    lanczos,
)
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import Placement
from sparsegui.imaging.filters import blur

USUAL_BLUR = 0.494  # of a pixel: a sensor that passes 0.3 at its Nyquist frequency
PAN_FILL = 1.5  # pixels over which values are carried into a gap


@dataclass(frozen=True)
class Axis:
    """The first of the bands' `cells` is centred on pan pixel `start`, each next one `ratio` on."""

    pixels: int
    cells: int
    start: float
    ratio: float

    @property
    def centres(self) -> Array:
        return self.start + self.ratio * np.arange(self.cells)

    @property
    def places(self) -> Array:
        """Of the pan pixels among the cells."""
        return (np.arange(self.pixels) - self.start) / self.ratio

    @cached_property
    def nearest(self) -> Array:
        """The cell that each pan pixel lies in."""
        return np.floor(self.places + 0.5).astype(int).clip(0, self.cells - 1)

    def from_middle(self, pixels: Array) -> Array:
        """From −1 at one end to 1 at the other."""
        return (2 * pixels + 1) / self.pixels - 1


@dataclass(frozen=True)
class Pair:
    """`axes` are down and across."""

    pan: Band
    bands: tuple[Band, ...]
    axes: tuple[Axis, Axis]

    @classmethod
    def placed(cls, sources: Sequence[Sequence[Band]], placement: Placement) -> "Pair":
        """Both are cut to the result's ground. Nothing is copied."""
        (left, top), (height, width) = placement.origin, placement.shape
        pan = sources[placement.reference][0].part(np.s_[top : top + height, left : left + width])
        bands = [at for n, each in enumerate(sources) if n != placement.reference for at in each]
        to_bands, shape = placement.transforms[placement.reference == 0], bands[0].values.shape
        rows, down = _axis(to_bands[1, 2], to_bands[1, 1], height, shape[0])
        columns, across = _axis(to_bands[0, 2], to_bands[0, 0], width, shape[1])
        return cls(pan, tuple(each.part((rows, columns)) for each in bands), (down, across))

    @property
    def cells(self) -> tuple[int, int]:
        return self.axes[0].cells, self.axes[1].cells

    @property
    def gaps(self) -> bool:
        return any(band.missing is not None for band in (self.pan, *self.bands))

    @property
    def ratio(self) -> float:
        return float(np.sqrt(self.axes[0].ratio * self.axes[1].ratio))


def _axis(first: float, step: float, pixels: int, cells: int) -> tuple[slice, Axis]:
    """The cells that are centred on the pan band, in its direction."""
    centres = (np.arange(cells) - first) / step
    inside = np.flatnonzero((centres > -1) & (centres < pixels))[:: 1 if step > 0 else -1]
    begin, end = int(inside[0]), int(inside[-1])
    taken = slice(begin, end + 1) if step > 0 else slice(begin, end - 1 if end else None, -1)
    return taken, Axis(pixels, len(inside), float(centres[begin]), 1 / abs(float(step)))


@dataclass(frozen=True)
class Optics:
    """How the pan band is made to match the bands.

    It is read `shift` pixels further down and across, and by `stretch` more at the far edges, and
    crispened by the filter (−`boost`, 1 + 2 `boost`, −`boost`). A Gaussian whose sigma is `blur`
    cells then gives what the bands' sensor would have recorded.
    """

    blur: float = USUAL_BLUR
    shift: tuple[float, float] = (0, 0)
    stretch: tuple[float, float] = (0, 0)
    boost: float = 0

    @property
    def farthest(self) -> float:
        """In pan pixels."""
        return float(np.hypot(*(np.abs(self.shift) + np.abs(self.stretch))))


@dataclass(frozen=True)
class PanViews:
    """The matched pan band, `fine` as it is and `coarse` as the bands' sensor would see it.

    Deep in a gap it stands at `level`.
    """

    pair: Pair
    optics: Optics
    level: float

    @cached_property
    def reducing(self) -> Resampling:
        def taps(axis: Axis) -> Taps:
            sigma = self.optics.blur * axis.ratio
            return Taps.at(axis.centres, axis.pixels, 3.5 * sigma, partial(gaussian, sigma=sigma))

        return Resampling(*map(taps, self.pair.axes))

    @cached_property
    def _moving(self) -> Resampling:
        def taps(axis: Axis, shift: float, stretch: float) -> Taps:
            pixels = np.arange(axis.pixels)
            places = pixels + shift + stretch * axis.from_middle(pixels)
            return Taps.at(places, axis.pixels, LOBES, lanczos)

        return Resampling(*map(taps, self.pair.axes, self.optics.shift, self.optics.stretch))

    def fine(self, window: Window) -> Array:
        pan, moved = self.pair.pan, self.optics.farthest > 0
        source = self._moving.source_of(window) if moved else window
        part = pan.part(source := grown(source, reach_of(PAN_FILL) + 1, pan.values.shape))
        values = filled(as_floats(part), part.known, PAN_FILL, self.level)
        values = _crispened(values, self.optics.boost)
        if moved:
            return self._moving.between(source, window).of(values)
        return values[within(window, source)]

    def coarse(self, cells: Window) -> Array:
        source = self.reducing.source_of(cells)
        return self.reducing.between(source, cells).of(self.fine(source))

    def coverage(self, cells: Window) -> Array | None:
        """The share of each cell that the pan band recorded; None if it is all."""
        known = self.pair.pan.part(source := self.reducing.source_of(cells)).known
        if known is None:
            return None
        return self.reducing.between(source, cells).of(known.astype(np.float32))


def _crispened(values: Array, boost: float) -> Array:
    """No pixel becomes darker than its darkest neighbour, or a glint would get a black ring."""
    if not boost:
        return values
    taps = np.array([-boost, 1 + 2 * boost, -boost], np.float32)
    crisp = cv2.sepFilter2D(values, -1, taps, taps, borderType=cv2.BORDER_REPLICATE)
    return cv2.max(crisp, cv2.erode(values, np.ones((3, 3))), crisp)


def as_floats(band: Band) -> Array:
    """With 0 for what is missing."""
    values = band.values if band.missing is None else np.where(band.missing, 0, band.values)
    return np.ascontiguousarray(values, np.float32)


def filled(values: Array, known: Array | None, sigma: float, level: float) -> Array:
    """Gaps take the mean of what is known nearby, or else the `level`.

    Unlike `fill_holes` it looks only so far, so neighbouring tiles agree.
    """
    if known is None:
        return values
    weights, faint = known.astype(np.float32), np.float32(1e-5)
    near = cv2.divide(blur(values * weights, sigma) + faint * level, blur(weights, sigma) + faint)
    return np.where(known, values, near)


def reach_of(sigma: float) -> int:
    return int(np.ceil(3 * sigma))
