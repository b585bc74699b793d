"""Laying one picture on another by the directions of their edges, whatever their brightness."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import (
    Shape,
    about_centre,
    apply,
    scale_of,
    similarity,
    warp,
    zoom,
)
from sparsegui.imaging.alignment.likeness import reduce
from sparsegui.imaging.filters import blur

SMOOTHING, SURROUNDINGS, TREND = 0.8, 8, 4  # pixels
DAMPING, FAINT = 0.5, 0.05  # of the energy around an edge, and of the whole picture's
RIM = 3  # pixels beside a border, which is an edge of no scene
LEAST_FILL = 0.004  # of a picture
TILES, REACH = 9, 7  # along the longer side; pixels that each may shift
STEPS = [  # ever finer changes to try
    np.linspace(-reach, reach, count, dtype=np.float32)[np.argwhere(np.ones((count,) * 4)).copy()]
    for reach, count in ((5, 7), (1.6, 5), (0.6, 5), (0.15, 3))
]
RESAMPLINGS = 24


@dataclass(frozen=True)
class Fit:
    """`strength` is in standard deviations of chance, and `unmoved` is that of where it started.

    `spread` is how far the fit moves, in the fixed picture's pixels, when other parts of it count.
    """

    transform: Array
    strength: float
    spread: float = np.inf
    unmoved: float = 0


class Picture:
    """A grey picture, without any plain border that was drawn around it."""

    def __init__(self, grey: Array, opacity: Array | None = None) -> None:
        self.grey, self._opacity = grey, opacity
        self._edges: dict[float, Array] = {}

    @cached_property
    def _scene(self) -> Array:
        square = np.ones((3, 3), np.uint8)
        flat = (cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, square) < 1).view(np.uint8)
        flat &= (self.grey < self.grey.min() + 8) | (self.grey > self.grey.max() - 8)
        _, regions, facts, _ = cv2.connectedComponentsWithStats(flat)
        outer: Array = np.unique(np.concatenate([regions[[0, -1]], regions[:, [0, -1]]], axis=None))
        outer = outer[
            (outer > 0) & (facts[:, cv2.CC_STAT_AREA].take(outer) > LEAST_FILL * flat.size)
        ]
        scene = cv2.erode(np.isin(regions, outer, invert=True).astype(np.float32), square)
        return scene if self._opacity is None else scene * self._opacity

    def edges(self, factor: float) -> Array:
        """Of the picture reduced by `factor`: each edge as a vector at twice its angle."""
        if factor not in self._edges:
            size = [max(1, round(side / factor)) for side in self.grey.shape]
            pair = self.grey, self._scene
            grey, scene = (
                reduce(at, factor) if factor >= 1 else warp(at, zoom(factor), (size[0], size[1]))
                for at in pair
            )
            square = np.ones((2 * RIM - 1,) * 2, np.uint8)
            inside = cv2.erode((scene > 0.99).astype(np.float32), square, borderValue=(0,))
            self._edges[factor] = _directions(grey, inside)
        return self._edges[factor]

    def laid(self, transform: Array, shape: Shape) -> Array:
        """Its edges in a frame of `shape`."""
        factor = float(1.1 ** round(np.log(scale_of(transform)) / np.log(1.1)))
        between = np.linalg.inv(zoom(factor)) @ transform
        edges = warp(self.edges(factor), between, shape, border=cv2.BORDER_CONSTANT)
        twice = 2 * np.arctan2(transform[1, 0], transform[0, 0])
        return cv2.transform(edges, similarity(turn=-twice)[:2, :2])


def rough_fits(
    fixed: Picture,
    moving: Picture,
    start: Array,
    side: int,
    changes: Sequence[tuple[float, float]],
    pause: Callable[[], None],
) -> list[Fit]:
    """Each of the `changes` of scale and turn at its best shift, the strongest first."""
    factor, fits = max(fixed.grey.shape) / side, []
    meeting_at, shape = _correlator(fixed, moving, factor), fixed.edges(factor).shape
    for change in changes:
        pause()
        transform = start @ zoom(factor) @ about_centre(similarity(*change), (shape[0], shape[1]))
        meeting = meeting_at(transform)
        _, peak, _, place = cv2.minMaxLoc(meeting)
        x, y = (
            (at + whole // 2) % whole - whole // 2
            for at, whole in zip(place, meeting.shape[::-1], strict=True)
        )
        transform = transform @ similarity(x=x, y=y) @ np.linalg.inv(zoom(factor))
        fits.append(Fit(transform, float(peak / (meeting.std() + 1e-9))))
    return sorted(fits, key=lambda fit: -fit.strength)


def echo(fixed: Picture, moving: Picture, transform: Array, side: int) -> float:
    """How well they meet at the best other shift, as a share: near 1 for a row of like windows."""
    factor = max(fixed.grey.shape) / side
    meeting = np.roll(
        _correlator(fixed, moving, factor)(transform @ zoom(factor)), (RIM, RIM), (0, 1)
    )
    peaks = meeting * (meeting == cv2.dilate(meeting, np.ones((2 * RIM + 1,) * 2)))
    own = meeting[: 2 * RIM + 1, : 2 * RIM + 1].max()
    peaks[: 2 * RIM + 1, : 2 * RIM + 1] = 0
    return float(peaks.max() / max(own, 1e-9))


def _correlator(fixed: Picture, moving: Picture, factor: float) -> Callable[[Array], Array]:
    """From a transform of the reduced `fixed` to how well edges meet at each further shift."""
    target = fixed.edges(factor)
    shape = target.shape[0], target.shape[1]
    canvas = cv2.getOptimalDFTSize(shape[0] * 3 // 2), cv2.getOptimalDFTSize(shape[1] * 3 // 2)
    top, left = ((whole - own) // 2 for whole, own in zip(canvas, shape, strict=True))
    margins = (top, canvas[0] - shape[0] - top), (left, canvas[1] - shape[1] - left), (0, 0)
    spectrum = cv2.dft(np.pad(target, margins))

    def meeting_at(transform: Array) -> Array:
        edges = moving.laid(transform @ similarity(x=-left, y=-top), canvas)
        return cv2.extractChannel(
            cv2.idft(cv2.mulSpectrums(cv2.dft(edges), spectrum, 0, conjB=True)), 0
        )

    return meeting_at


def refined(fixed: Picture, moving: Picture, start: Array, side: int) -> Fit:
    """The nearby shift, turn and scale at which the tiles together match best."""
    factor = max(fixed.grey.shape) / side
    target = fixed.edges(factor)
    shape, transform = (target.shape[0], target.shape[1]), start @ zoom(factor)
    wider = shape[0] + 2 * REACH, shape[1] + 2 * REACH
    edges = moving.laid(transform @ similarity(x=-REACH, y=-REACH), wider)
    centres, scores = _tile_scores(target, edges, max(8, side // TILES))
    if len(centres) < 4:
        return Fit(start, 0)
    middle = centres.mean(axis=0)
    radius = np.linalg.norm(centres - middle, axis=1).max()
    (x, y), ones = (centres - middle).T / radius, np.ones(len(centres))
    # From a change of scale, turn and shift, in pixels, to each tile's shift across and down.
    effects = np.array([[x, -y, ones, 0 * ones], [y, x, 0 * ones, ones]], np.float32)
    best, tried = np.zeros(4, np.float32), []
    for steps in STEPS:
        changes = best + steps
        tried.append((changes, values := _sampled(scores, changes @ effects)))
        best = changes[chosen := values.sum(axis=1).argmax()]
    chance = np.sqrt(scores.var(axis=(1, 2)).sum()) + 1e-9
    strength, unmoved = values[chosen].sum() / chance, scores[:, REACH, REACH].sum() / chance
    others, values = (np.concatenate(each) for each in zip(*tried[:-1], strict=True))
    counts = np.random.default_rng(0).poisson(1, (len(centres), RESAMPLINGS)).astype(np.float32)
    misses = np.hypot(*(others[(values @ counts).argmax(axis=0)] - best) @ effects).mean(axis=1)
    change = 1 + (best[0] + 1j * best[1]) / radius
    about = similarity(abs(change), np.angle(change), *(middle + best[2:]))
    transform = transform @ about @ similarity(1, 0, *-middle) @ np.linalg.inv(zoom(factor))
    return Fit(transform, float(strength), float(factor * np.quantile(misses, 0.8)), float(unmoved))


def distance(first: Array, second: Array, shape: Shape) -> float:
    """The mean between two transforms over a frame of `shape`, in its pixels."""
    points = np.array([*product(np.linspace(0, shape[1], 5), np.linspace(0, shape[0], 5))])
    return float(
        np.linalg.norm(apply(np.linalg.inv(first) @ second, points) - points, axis=1).mean()
    )


def _directions(grey: Array, inside: Array) -> Array:
    smooth = blur(grey, SMOOTHING)
    across, down = cv2.Sobel(smooth, -1, 1, 0) * inside, cv2.Sobel(smooth, -1, 0, 1) * inside
    energy = across**2 + down**2
    damping = energy + DAMPING * blur(energy, SURROUNDINGS) + FAINT * energy.mean() + 1e-3
    edges = cv2.merge([(across**2 - down**2) / damping, 2 * across * down / damping])
    # A horizon or a fence meets another by chance.
    return np.asarray((edges - blur(edges, TREND)) * inside[..., None])


def _tile_scores(target: Array, edges: Array, side: int) -> tuple[Array, Array]:
    """The centres of the tiles that both reach, and how well each matches at every shift."""
    centres, scores = [], []
    for top, left in product(
        *(range(at % side // 2, at - side + 1, side) for at in target.shape[:2])
    ):
        tile = target[top : top + side, left : left + side]
        around = edges[top : top + side + 2 * REACH, left : left + side + 2 * REACH]
        if tile.any() and around[REACH:-REACH, REACH:-REACH].any():
            centres.append((left + (side - 1) / 2, top + (side - 1) / 2))
            scores.append(cv2.matchTemplate(around, tile, cv2.TM_CCORR))
    return np.array(centres), np.array(scores)


def _sampled(scores: Array, shifts: Array) -> Array:
    """For shifts across and down, each trials × tiles. Beyond its reach a tile scores nothing."""
    sheet, pitch = np.pad(scores, ((0, 0), (3, 3), (3, 3))), 2 * REACH + 7
    x, y = (at.clip(-REACH - 1, REACH + 1) + REACH + 3 for at in shifts)
    y += pitch * np.arange(len(scores), dtype=np.float32)
    return cv2.remap(np.vstack([*sheet]), x, y, cv2.INTER_CUBIC)
