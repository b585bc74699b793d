"""What the pair says of its own sensors, measured on its most detailed parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from sparsegui.analysis.fusion.pansharpening.grids import Unrelated
from sparsegui.analysis.fusion.pansharpening.pair import (
    Optics,
    Pair,
    PanViews,
    as_floats,
    filled,
)
from sparsegui.analysis.fusion.pansharpening.rasters import Window
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.filters import blur
from sparsegui.progress import Progress, reporting, span

SAMPLE_CELLS, SAMPLE_PIXELS = 64, 512  # the most on a side
PARTS, TRIED = 3, 6  # each way: parts of the scene that give a sample, and places tried in each
RIM = 2  # cells beside an edge or a gap that are not trusted
MOST_BLENDED = 8  # bands; more are averaged in groups
FEWEST_VALUES = 16
MEDIAN_TO_SIGMA = 1.48
MATCHED_DETAIL = 1.5  # cells: the sigma of the blur that is taken off before comparing
ROUNDS, SETTLED = 12, 0.004
WIDEST_BLUR = 0.9  # cells
LEAST_BLUR, LEAST_BLUR_PIXELS = 0.12, 0.4  # cells; and pan pixels, or it would fall between them
SEARCHED, FARTHEST = 2, 3.6  # cells: each way, and in all
NEAR = 0.7  # agreement, from which no search is needed
LEAST_MOVE = 0.1  # pan pixels; a smaller one is not worth resampling for
RELATED = 0.1  # agreement, below which the pair is refused
TRUSTED = 0.5  # agreement, below which a fit of blur and offset follows chance

# These were chosen on synthetic scenes of ratios 2 to 6, with several blurs and noise levels.
GAIN_DETAIL = 0.5  # cells: the gains are those of the finest detail that the bands have
BOOST_A_WIDTH, MOST_BOOST = 0.75, 0.25
STRONG_EDGES = 0.9  # the quantile of slope
USUAL_EDGE = 0.47  # their `_edge_width` through the usual blur


@dataclass(frozen=True)
class Relation:
    """Over the scene, a band is `gain` × pan + `offset`, give or take a `scatter` in its detail."""

    gain: float
    offset: float
    scatter: float


@dataclass(frozen=True)
class Calibration:
    """`agreement` is the share of the pan band's coarse detail that the bands explain.

    `energy` is the mean square of the finest of that detail.
    """

    views: PanViews
    agreement: float
    energy: float
    relations: tuple[Relation, ...]

    @property
    def trusted(self) -> bool:
        return self.agreement >= TRUSTED


@dataclass(frozen=True)
class _Sample:
    cells: Window
    bands: list[Array]
    trusted: Array


def calibrate(pair: Pair, progress: Progress) -> Calibration:
    progress(0, "Measuring the sensors")
    views = PanViews(pair, Optics(), 0)
    samples = [_sample(views, cells) for cells in _detailed_parts(views)]
    samples = [each for each in samples if each.trusted.any()]
    if sum(each.trusted.sum() for each in samples) < FEWEST_VALUES:
        raise InputError("The pan image and the bands have too little data in the same places.")
    coarse = [views.coarse(each.cells) for each in samples]
    level = float(_trusted(samples, coarse).mean())
    views = replace(views, level=level)
    softness = max(_edge_width(views, samples) - USUAL_EDGE, 0)
    views = replace(views, optics=Optics(boost=min(BOOST_A_WIDTH * softness, MOST_BOOST)))
    by_band = list(zip(*(each.bands for each in samples), strict=True))
    blank = _is_blank(samples, coarse) or all(_is_blank(samples, band) for band in by_band)
    views, agreement = (views, 0.0) if blank else _fit_optics(views, samples, progress)
    if agreement < RELATED and not blank:
        raise Unrelated(
            "The bands and the pan image show different things in the same place. Check that they "
            "are of one scene, and that they lie on each other to within two of the bands' pixels."
        )
    coarse = [views.coarse(each.cells) for each in samples]
    finest, wider = (_detail(samples, coarse, sigma) for sigma in (GAIN_DETAIL, MATCHED_DETAIL))
    energy, relations = max(float(np.mean(finest**2)), (1e-5 * level) ** 2, 1e-30), []
    for band in by_band:
        gain = float(np.mean(_detail(samples, band, GAIN_DETAIL) * finest) / energy)
        offset = float(_trusted(samples, band).mean() - gain * level)
        misfit = np.abs(_detail(samples, band, MATCHED_DETAIL) - gain * wider)
        relations.append(Relation(gain, offset, MEDIAN_TO_SIGMA * float(np.median(misfit))))
    return Calibration(views, agreement, energy, tuple(relations))


def _detailed_parts(views: PanViews) -> list[Window]:
    """From each part of the scene, the window with most detail: sea and gaps say nothing."""
    pair = views.pair
    side = max(min(SAMPLE_CELLS, int(SAMPLE_PIXELS / pair.ratio)), 4 * RIM)

    def tried(cells: int) -> list[list[slice]]:
        parts = np.array_split(np.arange(cells), min(-(-cells // side), PARTS))
        starts = (np.linspace(at[0], max(at[-1] + 1 - side, at[0]), TRIED) for at in parts)
        return [
            [slice(start, min(start + side, part[-1] + 1)) for start in np.unique(at.astype(int))]
            for part, at in zip(parts, starts, strict=True)
        ]

    def detail(cells: Window) -> float:
        band = pair.bands[len(pair.bands) // 2].part(cells)
        pan = pair.pan.part(views.reducing.source_of(cells))
        steps = np.abs(np.diff(as_floats(band)))
        if band.missing is not None:
            steps[band.missing[:, 1:] | band.missing[:, :-1]] = 0
        return float(steps.mean() * (1 if pan.missing is None else 1 - pan.missing.mean()))

    parts = product(tried(pair.cells[0]), tried(pair.cells[1]))
    return [max(product(rows, columns), key=detail) for rows, columns in parts]


def _sample(views: PanViews, cells: Window) -> _Sample:
    parts, coverage = [band.part(cells) for band in views.pair.bands], views.coverage(cells)
    known = np.ones(parts[0].values.shape, bool) if coverage is None else coverage > 0.75
    for part in parts:
        if part.known is not None and part.known.any():  # a band may be blank throughout
            known &= part.known
    known &= any(part.missing is None or not part.missing.all() for part in parts)
    square = np.ones((2 * RIM + 1,) * 2, np.uint8)
    trusted = cv2.erode(known.view(np.uint8), square, borderValue=(0,)) > 0
    trusted = trusted if 4 * trusted.sum() > known.sum() else known  # gaps are strewn all over
    bands = [filled(as_floats(part), part.known, MATCHED_DETAIL, 0) for part in parts]
    return _Sample(cells, bands, trusted)


def _trusted(samples: list[_Sample], planes: Sequence[Array]) -> Array:
    return np.concatenate(
        [at[each.trusted] for each, at in zip(samples, planes, strict=True)], dtype=float
    )


def _detail(samples: list[_Sample], planes: Sequence[Array], sigma: float) -> Array:
    """Against the trusted cells alone, so that how a gap was filled does not count."""
    details = []
    for sample, plane in zip(samples, planes, strict=True):
        weights = sample.trusted.astype(np.float32)
        around = blur(plane * weights, sigma) / np.maximum(blur(weights, sigma), 1e-9)
        details.append(plane - around)
    return _trusted(samples, details)


def _is_blank(samples: list[_Sample], planes: Sequence[Array]) -> bool:
    values = _trusted(samples, planes)
    return bool(np.ptp(values) <= 1e-5 * np.abs(values).max())


def _edge_width(views: PanViews, samples: list[_Sample]) -> float:
    """The variance in px² of the pan band's strongest edges, from how a known blur flattens them.

    Thin lines and noise make it come out smaller, and so err toward less crispening.
    """

    def slope(values: Array) -> Array:
        return np.asarray(np.hypot(cv2.Scharr(values, -1, 1, 0), cv2.Scharr(values, -1, 0, 1)))

    found = []
    for sample in samples:
        source = views.reducing.source_of(sample.cells)
        pan, known = views.fine(source), views.pair.pan.part(source).known
        steep, softened = slope(pan), slope(blur(pan, 1))
        crest = steep >= cv2.dilate(steep, np.ones((3, 3)))
        crest &= softened > np.quantile(softened[::3, ::3], STRONG_EDGES)
        if known is not None:
            crest &= cv2.erode(known.view(np.uint8), np.ones((9, 9))) > 0
        found.append(steep[crest] / softened[crest])
    if sum(map(len, found)) < FEWEST_VALUES:
        return USUAL_EDGE
    flattening = float(np.median(np.concatenate(found)))
    return 1 / max(flattening**2 - 1, 1e-3)


def _fit_optics(
    views: PanViews, samples: list[_Sample], progress: Progress
) -> tuple[PanViews, float]:
    """The blur and offset with which a blend of the bands best explains the reduced pan band.

    Gauss–Newton steps. Also returns the share that is explained, beyond what chance would.
    """
    count = len(views.pair.bands)
    groups = np.array_split(np.arange(count), min(count, MOST_BLENDED))
    blended = (
        [np.mean([each.bands[at] for at in group], 0) for each in samples] for group in groups
    )
    bands = np.column_stack([_detail(samples, each, MATCHED_DETAIL) for each in blended])
    bands /= np.maximum(bands.std(axis=0), 1e-30)
    chance = 2 * (len(groups) + 5) / len(bands)

    def seen(optics: Optics) -> Array:
        tried = replace(views, optics=optics)
        return _detail(samples, [tried.coarse(each.cells) for each in samples], MATCHED_DETAIL)

    def explained(pan: Array) -> tuple[Array, float]:
        blend = bands @ np.linalg.lstsq(bands, pan, rcond=1e-6)[0]
        return blend, float(blend @ pan / max(pan @ pan, 1e-300))

    optics, ratio = views.optics, views.pair.ratio
    at_rest = explained(pan := seen(optics))[1]
    if chance > 0.25:  # too few cells to fit anything to
        return views, at_rest
    if at_rest < NEAR:
        moves = product((ratio * np.arange(-SEARCHED, SEARCHED + 1)).tolist(), repeat=2)
        starts = [replace(optics, shift=(down, across)) for down, across in moves]
        searched = reporting(starts, span(progress, 0, 0), "Measuring the sensors")
        pan = seen(optics := max(searched, key=lambda each: explained(seen(each))[1]))
    spots = _spots(views.pair, samples)
    for number in range(ROUNDS):
        progress(number / ROUNDS, "Measuring the sensors")
        down, across, wider = ((seen(at) - pan) / 0.02 for at in _nudged(optics, 0.02, ratio))
        changes = np.column_stack([pan, down, across, down * spots[0], across * spots[1], wider])
        scale, *steps = np.linalg.lstsq(changes, explained(pan)[0], rcond=1e-6)[0]
        step = np.clip(np.divide(steps, max(scale, 1e-6)), -0.5, 0.5)
        optics = _stepped(optics, step, ratio)
        pan = seen(optics)
        if np.abs(step).max() < SETTLED:
            break
    if (fitted := explained(pan)[1]) < TRUSTED or optics.farthest > FARTHEST * ratio:
        return views, max(at_rest - chance, 0)
    if optics.farthest < LEAST_MOVE:
        optics = Optics(optics.blur, boost=optics.boost)
    return replace(views, optics=optics), fitted


def _spots(pair: Pair, samples: list[_Sample]) -> Array:
    """How far down and across from the scene's middle each trusted cell lies."""
    down, across = (axis.from_middle(axis.centres) for axis in pair.axes)
    grids = [np.meshgrid(down[at.cells[0]], across[at.cells[1]], indexing="ij") for at in samples]
    return np.array([_trusted(samples, each) for each in zip(*grids, strict=True)])


def _nudged(optics: Optics, size: float, ratio: float) -> list[Optics]:
    """By `size` cells: down, across, and to a wider blur."""
    moved = [_stepped(optics, size * np.eye(5)[axis], ratio) for axis in (0, 1)]
    return [*moved, replace(optics, blur=optics.blur + size)]


def _stepped(optics: Optics, step: Array, ratio: float) -> Optics:
    """The `step` is in cells: of the shifts, the stretches and the blur."""
    moves = (np.array([*optics.shift, *optics.stretch]) + ratio * step[:4]).tolist()
    least = max(LEAST_BLUR, LEAST_BLUR_PIXELS / ratio)
    wider = float(np.clip(optics.blur + np.clip(step[4], -0.1, 0.1), least, WIDEST_BLUR))
    return Optics(wider, (moves[0], moves[1]), (moves[2], moves[3]), optics.boost)
