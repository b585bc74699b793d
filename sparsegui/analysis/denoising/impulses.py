"""Single pixels that no lens could have drawn: hot and dead ones, and salt and pepper."""

import cv2
import numpy as np

from sparsegui.analysis.denoising.channels import Channels
from sparsegui.arrays import Array, Window
from sparsegui.imaging.levels import Range
from sparsegui.parallel import chunks, parallel_map

ROWS_AT_ONCE, REACH = 256, 2
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
LEAST_LEAP = 0.08  # of the range from black to white, beyond every neighbour
CLEAR, LIKELY = 2.5, 1.0  # times the range of its neighbours
NOISY = 1.5  # times the usual range of neighbours: a leap of seven sigmas from their mean
GLOW = 0.07  # of its height: a true spot raises the pixels beside it more than those at its corners
COMMON = 1e-4  # the share of clear ones from which the likely ones are taken too
FAR, NEAR = 0.25, 0.12  # of the range, from black or white
FEWEST_GRAINS = 10
FEWEST_VALUES = 12  # with fewer, a picture is of single photons, labels, or black and white
BUSY = 1.6  # times the usual roughness around grains, from which they are the picture's own
LETTERING, LETTER_PIXELS = 7, 6  # a dot with so many like it so near is a full stop
WEIGHTS = np.array([0.002, 0.15, 1, 0.15, 0.002])  # of neighbours, along one side


def without_impulses(channels: Channels, samples: list[Window]) -> tuple[Array, int]:
    """The pixels, with each impulse filled from around it; and how many there were."""
    pixels, struck = channels.pixels, list[Array]()
    for colour in range(channels.colours):
        plane = channels.pixels[..., colour]
        plane = np.ascontiguousarray(
            plane, plane.dtype if plane.dtype in ("u1", "u2") else np.float32
        )
        parts = [plane[each].astype(np.float32) for each in samples]
        if len(np.unique(np.concatenate([each[::3].ravel() for each in parts]))) < FEWEST_VALUES:
            continue
        for find in (_salt_and_pepper, _hot_pixels):
            if len(places := find(plane, parts, channels.levels)):
                plane, pixels = plane.copy(), pixels if struck else pixels.copy()
                pixels[..., colour].flat[places] = plane.flat[places] = _from_around(plane, places)
                parts = [plane[each].astype(np.float32) for each in samples]
                struck.append(places)
    return pixels, len(np.unique(np.concatenate(struck))) if struck else 0


def _salt_and_pepper(plane: Array, samples: list[Array], levels: Range) -> Array:
    """Far more pixels lie at the very end of the range than near it, and they are scattered."""
    around = [cv2.medianBlur(each, 5) for each in samples]
    rough = [cv2.medianBlur(np.abs(at - it), 5) for at, it in zip(samples, around, strict=True)]
    found = np.zeros(0, np.intp)
    for end in {float(plane.min()), float(plane.max())}:
        grains = near = paired = far = own_roughness = roughness = 0
        for sample, usual, busy in zip(samples, around, rough, strict=True):
            away = np.abs(usual - end) > FAR * levels.span
            struck = away & (sample == end)
            grains, far = grains + struck.sum(), far + away.sum()
            own_roughness, roughness = (
                own_roughness + busy[struck].sum(),
                roughness + busy[away].sum(),
            )
            near += np.sum(away & (np.abs(sample - end) < NEAR * levels.span))
            paired += np.sum(struck[1:] & struck[:-1]) + np.sum(struck[:, 1:] & struck[:, :-1])
        if (
            grains >= max(FEWEST_GRAINS, 0.75 * near)
            and paired / 2 / grains < 1.5 * grains / far + 0.06
            and own_roughness / grains < BUSY * roughness / far + levels.unit
        ):
            crowd = cv2.blur((plane == end).astype(np.float32), (5, 5))
            found = np.append(
                found, np.flatnonzero((plane == end) & (crowd < 0.3 + 1.5 * grains / far))
            )
    return found


def _hot_pixels(plane: Array, samples: list[Array], levels: Range) -> Array:
    ranges = np.concatenate(
        [(cv2.dilate(at, RING) - cv2.erode(at, RING)).ravel() for at in samples]
    )
    least = max(LEAST_LEAP * levels.span, NOISY * float(np.median(ranges[::7])))
    on_black = np.mean([np.mean(each == each.min()) for each in samples]) > 0.2
    if on_black:  # where a single photon is no fault
        least = max(least, levels.span / 2)

    def leaps_in(rows: slice) -> Array:
        top = max(0, rows.start - 1)
        strip = plane[top : rows.stop + 1]
        high, low = cv2.dilate(strip, RING), cv2.erode(strip, RING)
        leaps = cv2.max(cv2.subtract(strip, high), cv2.subtract(low, strip))
        places = np.flatnonzero(
            leaps[rows.start - top : rows.stop - top]
            > (int(least) if strip.dtype.kind == "u" else least)
        )
        return places + rows.start * plane.shape[1]

    places = np.concatenate([*parallel_map(leaps_in, chunks(len(plane), ROWS_AT_ONCE))])
    around = plane[_around(plane, places)][:, 1:-1, 1:-1].reshape(-1, 9).astype(float)
    own, ring = around[:, 4], np.delete(around, 4, axis=1)
    leaps, spread = np.maximum(own - ring.max(axis=1), ring.min(axis=1) - own), np.ptp(ring, axis=1)
    glow = (around[:, 1::2].mean(axis=1) - around[:, [0, 2, 6, 8]].mean(axis=1)) / (
        own - ring.mean(axis=1)
    )
    flat = np.flatnonzero(spread < 0.05 * leaps)
    nearby = plane[_around(plane, places[flat], LETTERING)] - own[flat, None, None]
    alike = np.sum(np.abs(nearby) < leaps[flat, None, None] / 2, axis=(1, 2))
    leaps[flat[alike > LETTER_PIXELS]] = 0
    clear = (leaps > CLEAR * spread) & (glow < GLOW)
    # True spots that pass by chance are few beside those that do not.
    if clear.sum() < np.sum((leaps > LIKELY * spread) & (glow >= GLOW)):
        return places[:0]
    return places[leaps > LIKELY * spread if clear.sum() > COMMON * plane.size else clear]


def _around(plane: Array, places: Array, reach: int = REACH) -> tuple[Array, Array]:
    """The rows and columns of the square around each, mirrored at the border."""
    steps = np.arange(-reach, reach + 1)
    rows, columns = (
        side - 1 - np.abs(side - 1 - np.abs(at[:, None] + steps))
        for at, side in zip(np.divmod(places, plane.shape[1]), plane.shape, strict=True)
    )
    return rows[:, :, None], columns[:, None]


def _from_around(plane: Array, places: Array) -> Array:
    sound, values = np.ones(plane.shape, bool), np.empty(len(places))
    sound.flat[places] = False
    for part in chunks(len(places), 1 << 16):
        square = _around(plane, places[part])
        weights = sound[square] * np.outer(WEIGHTS, WEIGHTS) + 1e-20
        values[part] = np.average(plane[square], axis=(1, 2), weights=weights)
    return values if plane.dtype.kind == "f" else np.rint(values)
