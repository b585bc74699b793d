"""Blending exposures in a Laplacian pyramid (after Mertens, Kautz and Van Reeth 2007).

Each band is a mean of the frames', weighted by good exposure and by that band's own local energy.
The pyramid goes on to a single pixel: a shallower one has to change brightness close to outlines,
which shows as a halo. The constants were set on every other still bracket of the benchmark set.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, expand
from sparsegui.imaging.levels import WHITE, luma
from sparsegui.imaging.strips import for_strips, with_margin
from sparsegui.kernels import kernel

EXPOSURE_SPREAD = 0.25 * WHITE  # of the bell round mid-grey
ENERGY_WINDOW = 1.5  # a sigma, in pixels of the band
LEAST_ENERGY = 0.5  # levels²: where no frame has detail, exposure alone decides
ABSENT = 1e-9  # the weight of a transparent pixel; not 0, since every frame may be transparent
REACH = 8  # rows that one band's filters see; even, so that strips halve alike

Strip = Callable[[slice], tuple[Array, Array]]
"""Gives some rows of a picture, and how well exposed they are."""


class BandMeans:
    """Takes one frame at a time. `leader` is which weighs most in the band of this `octave`."""

    def __init__(self, shape: tuple[int, int], colour: bool, octave: int) -> None:
        shapes = [shape]
        while max(shapes[-1]) > 1:
            shapes.append(((shapes[-1][0] + 1) // 2, (shapes[-1][1] + 1) // 2))
        self._sums = [np.zeros((*each, 3) if colour else each, np.float32) for each in shapes]
        self._totals = [np.zeros(each, np.float32) for each in shapes]
        self._octave, self._lead = octave, np.zeros(shapes[octave], np.float32)
        self.leader = np.zeros(shapes[octave], np.uint16)

    def add(
        self,
        index: int,
        levels: Callable[[slice], Array],
        opacity: Array | None,
        pause: Callable[[], None],
    ) -> None:
        """`levels` gives any rows of the frame."""
        strip: Strip = partial(_exposed, levels, opacity)
        for octave in range(len(self._sums) - 1):
            strip = self._add_band(index, octave, strip, pause)
        _accumulate(*map(_rows, (*strip(slice(None)), self._sums[-1], self._totals[-1])))

    def collapse(self) -> Array:
        """The blend, in levels. This uses up the sums."""
        picture = None
        while self._sums:
            band, totals = self._sums.pop(), self._totals.pop()
            for_strips(partial(_restore, band, totals, picture), len(band))
            picture = band
        return band

    def _add_band(self, index: int, octave: int, strip: Strip, pause: Callable[[], None]) -> Strip:
        """Returns what is left for the coarser bands."""
        sums, totals = self._sums[octave], self._totals[octave]
        rest, rest_exposure = (np.empty_like(at[octave + 1]) for at in (self._sums, self._totals))

        def add_rows(rows: slice) -> None:
            around, own = with_margin(rows, REACH)
            picture, exposure = strip(around)
            coarse = cv2.pyrDown(picture)
            rest[_halved(rows)] = coarse[_halved(own)]
            rest_exposure[_halved(rows)] = cv2.pyrDown(exposure)[_halved(own)]
            band = expand(coarse, picture.shape)
            np.subtract(picture, band, out=band)
            weights = blur(np.square(luma(band)), ENERGY_WINDOW)[own]
            weights += LEAST_ENERGY
            weights *= exposure[own]
            _accumulate(*map(_rows, (band[own], weights, sums[rows], totals[rows])))
            if octave == self._octave:
                np.putmask(self.leader[rows], weights > self._lead[rows], index)
                np.maximum(self._lead[rows], weights, out=self._lead[rows])

        for_strips(add_rows, len(sums), pause)
        return lambda rows: (rest[rows], rest_exposure[rows])


def _well_exposed(grey: Array) -> Array:
    """1 at mid-grey, and falling toward black and white."""
    distance = grey.clip(0, WHITE) - np.float32(WHITE / 2)
    distance *= distance
    distance *= -0.5 / EXPOSURE_SPREAD**2
    return cv2.exp(distance)


def _exposed(
    levels: Callable[[slice], Array], opacity: Array | None, rows: slice
) -> tuple[Array, Array]:
    picture = levels(rows)
    exposure = _well_exposed(luma(picture))
    if opacity is not None:
        exposure *= opacity[rows] + ABSENT
    return picture, exposure


def _halved(rows: slice) -> slice:
    return slice(rows.start // 2, (rows.stop + 1) // 2)


def _rows(picture: Array) -> Array:
    """A view with a row a pixel."""
    return picture.reshape(picture.shape[0] * picture.shape[1], -1)


@kernel()
def _accumulate(band: Array, weights: Array, sums: Array, totals: Array) -> None:
    for pixel in range(len(band)):
        totals[pixel, 0] += weights[pixel, 0]
        for channel in range(band.shape[1]):
            sums[pixel, channel] += weights[pixel, 0] * band[pixel, channel]


def _restore(sums: Array, totals: Array, coarser: Array | None, rows: slice) -> None:
    """Turn these rows of a band's sums into the picture at that size."""
    weights = totals[rows]  # repeating them is several times quicker than broadcasting
    sums[rows] /= weights if sums.ndim == 2 else cv2.cvtColor(weights, cv2.COLOR_GRAY2RGB)
    if coarser is not None:
        around, _ = with_margin(_halved(rows), 1)
        top = 2 * around.start
        sums[rows] += cv2.pyrUp(coarser[around])[
            rows.start - top : rows.stop - top, : sums.shape[1]
        ]
