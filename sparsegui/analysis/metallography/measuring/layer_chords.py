"""Lines across a layer, square to its centre line."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.measuring.layer_tracks import Track
from sparsegui.arrays import Array

SMOOTHINGS = (0.5, 0.75, 1.1, 1.6, 2.4)  # thicknesses
ROUGHNESS = 0.75  # one rough surface moves the middle by half of what it adds to the thickness
LEAST_SMOOTHING = 5  # pixels, for the steps of a digital edge
RECENTRINGS = 3
TIGHTEST = 0.8  # half a chord over the radius of a bend; at 1 the chords cross
SAMPLES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Chords:
    """For each station: the two `ends` (x, y), whether it `met` the layer, whether the field's edge
    `cut` it, and whether it is `sound`: whole, and not at the blunt end of a piece."""

    ends: Array
    met: Array
    cut: Array
    sound: Array

    @property
    def lengths(self) -> Array:
        return np.linalg.norm(self.ends[:, 1] - self.ends[:, 0], axis=1)

    @property
    def span(self) -> slice:
        """From the first station that met the layer to the last."""
        met = np.flatnonzero(self.met)
        return slice(met[0], met[-1] + 1) if met.size else slice(0, 0)

    @property
    def leaves_field(self) -> bool:
        """At both ends."""
        near = ndimage.binary_dilation(self.cut)[self.span]
        return bool(near.size and near[0] and near[-1])


def chords_along(track: Track, body: Array, field: Array, step: float) -> Chords:
    """The line is drawn again through the chords' middles, which squares them to the layer."""
    points, width = track.points, float(np.median(track.widths))
    reach = min(1.5 * float(track.widths.max()) + 3, np.hypot(*body.shape))
    sigma = max(SMOOTHINGS[0] * width, LEAST_SMOOTHING)
    for _ in range(RECENTRINGS):
        centres, normals = _stations(points, track.closed, width, sigma, step)
        ends, met, cut = _crossings(centres, normals, reach, body, field)
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        whole = _without_ends(lengths, met, cut, step)
        bends = np.linalg.norm(np.gradient(normals, axis=0), axis=1) / step
        chords = Chords(ends, met, cut, whole & (bends * lengths / 2 < TIGHTEST))
        if np.count_nonzero(whole) < 4:
            break
        points = ends[whole].mean(axis=1)
        sigma = _smoothing(np.flatnonzero(whole), points, lengths[whole], step, track.closed)
    return chords


def _smoothing(stations: Array, middles: Array, lengths: Array, step: float, closed: bool) -> float:
    """As much as takes away no more than rough surfaces explain: a true bend moves both alike."""
    every = np.arange(stations[0], stations[-1] + 1)
    course = np.column_stack([np.interp(every, stations, each) for each in (*middles.T, lengths)])
    sigmas = np.maximum(np.multiply(SMOOTHINGS, np.median(lengths)), LEAST_SMOOTHING)
    chosen = sigmas[0]
    for sigma in sigmas[1:]:
        smooth = _smoothed(course, sigma / step, closed, 0)
        along = np.gradient(smooth[:, :2], axis=0)
        along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
        lost = course - smooth
        aside = lost[:, 0] * along[:, 1] - lost[:, 1] * along[:, 0]
        if np.sqrt(np.mean(aside**2)) > ROUGHNESS * lost[:, 2].std() + 0.25:
            break
        chosen = sigma
    return float(chosen)


def _smoothed(line: Array, sigma: float, closed: bool, beyond: int) -> Array:
    """An open line is lengthened by `beyond` points each way."""
    margin = 0 if closed else round(4 * sigma) + 1
    line = line if closed else _lengthened(line, sigma, margin + beyond)
    mode = "wrap" if closed else "nearest"
    smooth = ndimage.gaussian_filter1d(line, sigma, axis=0, mode=mode)
    # Smoothing what was lost, and adding it back, keeps a bend from being cut short.
    smooth += ndimage.gaussian_filter1d(line - smooth, sigma, axis=0, mode=mode)
    return smooth[margin : len(smooth) - margin]


def _stations(
    points: Array, closed: bool, width: float, sigma: float, step: float
) -> tuple[Array, Array]:
    """Evenly spaced points on the smoothed line, and its normals."""
    line = _evenly(points, step, closed)
    line = _evenly(_smoothed(line, sigma / step, closed, round(2 * width / step) + 3), step, closed)
    tangents = np.roll(line, -1, 0) - np.roll(line, 1, 0) if closed else np.gradient(line, axis=0)
    tangents /= np.maximum(np.linalg.norm(tangents, axis=1, keepdims=True), 1e-9)
    return line, tangents[:, ::-1] * (-1, 1)


def _evenly(points: Array, step: float, closed: bool) -> Array:
    points = np.vstack([points, points[:1]]) if closed else points
    along = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    places = np.linspace(0, along[-1], max(3, round(along[-1] / step)) + (not closed), not closed)
    return np.column_stack([np.interp(places, along, each) for each in points.T])


def _lengthened(line: Array, sigma: float, count: int) -> Array:
    """By `count` points each way, along the straight line that best fits the end."""
    for _ in range(2):
        last = line[-max(3, round(1.5 * sigma)) :]
        slope, start = np.polyfit(np.arange(1 - len(last), 1), last, 1)
        line = np.vstack([line, start + np.arange(1, count + 1)[:, None] * slope])[::-1]
    return line


def _crossings(
    centres: Array, normals: Array, reach: float, body: Array, field: Array
) -> tuple[Array, Array, Array]:
    """The ends of the stretch of layer at or beside each centre; `met` and `cut`."""
    offsets = np.linspace(-reach, reach, 2 * int(min(2 * reach, 400)) + 1)
    parts = np.array_split(
        np.arange(len(centres)), len(centres) * len(offsets) // SAMPLES_AT_ONCE + 1
    )
    found = [_cross(centres[each], normals[each], offsets, body, field) for each in parts]
    ends, met, cut = (np.concatenate(each) for each in zip(*found, strict=True))
    return ends, met, cut


def _cross(
    centres: Array, normals: Array, offsets: Array, body: Array, field: Array
) -> tuple[Array, Array, Array]:
    places = (centres[:, :, None] + normals[:, :, None] * offsets).transpose(1, 0, 2)[::-1]
    inside = ndimage.map_coordinates(body.view(np.uint8), places, np.float32, order=1)
    known = ndimage.map_coordinates(field.view(np.uint8), places, np.float32, order=1) > 0.99
    inside[:, [0, -1]], known[:, [0, -1]] = 0, False
    rows, columns = np.arange(len(centres)), np.arange(len(offsets))
    distances = np.where(inside >= 0.5, np.abs(offsets), np.inf)
    nearest = distances.argmin(axis=1)
    met = distances[rows, nearest] < offsets[-1] / 3
    before = np.where((inside < 0.5) & (columns < nearest[:, None]), columns, 0).max(axis=1)
    after = np.where((inside < 0.5) & (columns > nearest[:, None]), columns, columns[-1]).min(
        axis=1
    )
    sides = []
    for outer, inner in ((before, before + 1), (after, after - 1)):
        low, high = inside[rows, outer], inside[rows, inner]
        share = (0.5 - low) / np.maximum(high - low, 1e-6) * met
        sides.append(offsets[outer] + share * (offsets[inner] - offsets[outer]))
    ends = centres[:, None] + np.transpose(sides)[..., None] * normals[:, None]
    whole = known[rows, before] & known[rows, after]
    return ends, met, ~np.where(met, whole, known[:, len(offsets) // 2])


def _without_ends(lengths: Array, met: Array, cut: Array, step: float) -> Array:
    """A piece's last half thickness is left out: a chord there leaves by its end, not its face."""
    sound = met & ~cut
    for (run,) in ndimage.find_objects(ndimage.label(met)[0]):
        blunt = round(min(np.median(lengths[run]) / 2 / step, 0.4 * (run.stop - run.start)))
        if run.start and not cut[run.start - 1 : run.start + 1].any():
            sound[run.start : run.start + blunt] = False
        if run.stop < len(met) and not cut[run.stop - 1 : run.stop + 1].any():
            sound[run.stop - blunt : run.stop] = False
    return sound
