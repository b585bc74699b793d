"""How far each pixel differs, against how far these two pictures differ where nothing changed."""

from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import cv2
import numpy as np

from sparsegui.analysis.change.comparing.matching import Matched
from sparsegui.analysis.change.comparing.views import WorkingView, brightness
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, expand
from sparsegui.progress import Progress, in_stages, reporting, span

SpotPlaces = tuple[Array, Array]  # rows and columns

BLURS = 0.5, 0.8, 1.1, 1.5, 2, 2.6, 3.4, 4.5
SMOOTHING = 0.8
# For each halving: the least difference that counts, in levels; how much of the range within a
# pixel around may be put down to misplacement; and the margin over the usual raggedness of edges.
SCALES = (20, 1.0, 1.15), (13, 0.6, 1.7), (10, 0.35, 2.2)
NOISE_MARGIN = 4.5  # standard deviations
EDGE_MARGIN, EDGE_QUANTILE, LEAST_SLACK = 2.0, 0.7, 0.12
TILE, FEWEST_TILES = 32, 8
CORRECTION_ERROR = 0.2  # of what matching the light has added or taken away
RIM = 3  # pixels at a border or a gap, which resampling may have mixed with what lies beyond
COMMON = 0.15  # of what seems unchanged
FULL_CONTRAST = 160  # levels: in a flatter picture, a smaller difference counts
SAMPLES, BINS, FEWEST = 150_000, 8, 60
NEAR = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class ChangeEvidence:
    """`score` passes 1 where something changed. `difference` is the plain one, which outlines
    it, over the least that counts. `unlike` is where the two have different texture.
    """

    score: Array
    difference: Array
    unlike: Array


def opponents(planes: list[Array]) -> list[Array]:
    """Colour planes as brightness and two colour differences, which cameras treat differently."""
    if len(planes) != 3:
        return planes
    red, green, blue = planes
    return [brightness(planes), 0.6 * (red - green), 0.6 * (blue - (red + green) / 2)]


def weigh(first: WorkingView, matched: Matched, progress: Progress) -> ChangeEvidence:
    known = cv2.erode(matched.known.view(np.uint8), NEAR, iterations=RIM, borderValue=(0,)) > 0
    known = known if known.any() else matched.known
    grey, trusted = first.grey, matched.trusted & known
    spots = _some_of(trusted if trusted.sum() > 0.1 * known.sum() else known)
    low, high = np.quantile(grey[_some_of(known)], [0.002, 0.998])
    contrast = float(np.clip((high - low) / FULL_CONTRAST, 0.4, 1))
    tones, doubts = _halvings(grey), _halvings(CORRECTION_ERROR * blur(matched.correction, 2))
    score, plain = np.zeros_like(grey), np.zeros_like(grey)
    unlike = np.zeros(grey.shape, bool)
    pairs = list(zip(opponents(first.planes), opponents(matched.planes), strict=True))
    for (one, other), stage in in_stages(pairs, progress):
        pair = _equally_sharp(one, np.where(known, other, one), spots, span(stage, 0, 0.3))
        ones, others, scores = *map(_halvings, pair), list[Array]()
        for level in reporting(range(len(SCALES)), span(stage, 0.3, 1), "Comparing"):
            (least, tolerance, margin), here = SCALES[level], (spots[0] >> level, spots[1] >> level)
            excess, edges = _excess(ones[level], others[level], tolerance)
            difference = cv2.absdiff(ones[level], others[level])
            noise = NOISE_MARGIN * _noise(
                ones[level][here] - others[level][here], tones[level], edges, here
            )
            floor = np.sqrt((least * contrast) ** 2 + noise**2 + doubts[level] ** 2)
            beyond, ragged = (
                _at_edges(at, edges, here, TILE >> level) for at in (excess, difference)
            )
            slack = max(LEAST_SLACK + EDGE_MARGIN * beyond, margin * ragged)
            scores.append(excess / np.maximum(floor, slack * edges))
            if not level:
                stage(0.6, "Comparing")
                np.maximum(plain, difference / floor, out=plain)
                unlike |= _unlike(*pair, floor)
        highest = reduce(lambda low, fine: np.maximum(fine, expand(low, fine.shape)), scores[::-1])
        np.maximum(score, highest, out=score)
    unlike &= known
    if unlike[spots].mean() > COMMON:  # as in another season: it then marks nothing out
        unlike[:] = False
    return ChangeEvidence(score * known, plain * known, unlike)


def _halvings(plane: Array) -> list[Array]:
    return list(accumulate(SCALES[1:], lambda finer, _: cv2.pyrDown(finer), initial=plane))


def _some_of(mask: Array) -> SpotPlaces:
    step = max(1, int(np.sqrt(np.count_nonzero(mask) / SAMPLES))) | 1  # odd, for JPEG's blocks
    rows, columns = np.nonzero(mask[::step, ::step])
    return rows * step, columns * step


def _equally_sharp(
    one: Array, other: Array, spots: SpotPlaces, progress: Progress
) -> tuple[Array, Array]:
    """Both smoothed a little, and the sharper one for as long as that makes them more alike."""
    pair = [blur(one, SMOOTHING), blur(other, SMOOTHING)]
    values = [each[spots] for each in pair]
    pairs = zip(values, pair, strict=True)
    detail = [np.abs(at - blur(each, 2)[spots]).mean() for at, each in pairs]
    sharper = int(np.argmax(detail))
    # Blurring a changed spot lessens its squares, but not its sum.
    sharp, least = pair[sharper], np.abs(values[0] - values[1]).mean()
    for sigma in reporting(BLURS, progress, "Comparing"):
        blurred = blur(sharp, sigma)
        if (error := np.abs(blurred[spots] - values[1 - sharper]).mean()) >= 0.99 * least:
            break
        pair[sharper], least = blurred, error
    return pair[0], pair[1]


def _excess(one: Array, other: Array, tolerance: float) -> tuple[Array, Array]:
    """How far either lies outside what the other has nearby, and the contrast that both have."""
    excess, ranges, difference = np.zeros_like(one), [], one - other
    for plane, lead in ((other, difference), (one, -difference)):
        up, down = cv2.dilate(plane, NEAR) - plane, plane - cv2.erode(plane, NEAR)
        np.maximum(excess, np.maximum(lead - tolerance * up, -lead - tolerance * down), out=excess)
        ranges.append(cv2.dilate(up + down, NEAR, iterations=2))
    return excess, np.minimum(*ranges)


def _noise(differences: Array, tones: Array, edges: Array, spots: SpotPlaces) -> Array:
    """The standard deviation at each pixel's brightness, from the differences away from edges."""
    bins = (tones[spots] * (BINS / 256)).clip(0, BINS - 1).astype(int)
    sharpness, centres, medians = edges[spots], [], []
    for number in range(BINS):
        if (inside := bins == number).sum() >= FEWEST:
            calm = sharpness[inside] <= np.median(sharpness[inside])
            centres.append((number + 0.5) * 256 / BINS)
            medians.append(_median_deviation(differences[inside][calm]))
    usual = _median_deviation(differences)
    table = np.interp(np.arange(256), centres or [0], medians or [usual]).clip(0, 3 * usual)
    return cv2.LUT(cv2.convertScaleAbs(tones), (1.483 * table).astype(np.float32))


def _median_deviation(values: Array) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _at_edges(excess: Array, edges: Array, spots: SpotPlaces, tile: int) -> float:
    """The share of an edge's contrast by which unchanged edges still differ.

    It goes by the worst spot of each tile, so a few changed tiles do not sway it.
    """
    contrast = edges[spots]
    strong = contrast > max(0.3 * np.quantile(contrast, 0.995), 4)
    rows, columns = (each[strong] // tile for each in spots)
    tiles, members = np.unique(rows * edges.shape[1] + columns, return_inverse=True)
    if len(tiles) < FEWEST_TILES:
        return 0
    worst = np.zeros(len(tiles))
    np.maximum.at(worst, members, excess[spots][strong] / contrast[strong])
    return float(np.quantile(worst, EDGE_QUANTILE))


def _unlike(one: Array, other: Array, floor: Array) -> Array:
    """Where there is detail, and little of it is shared."""
    one, other = one - blur(one, 3), other - blur(other, 3)
    apart, detail = blur((one - other) ** 2, 3), blur(one**2 + other**2, 3)
    return (apart > 0.5 * detail) & (apart > (0.3 * floor) ** 2)
