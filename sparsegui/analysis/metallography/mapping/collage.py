"""A picture of the borders, thin lines and small particles that strokes seldom show.

Strokes lie amid large features, so a model could learn "large" for "dark". Here pieces of each
phase are laid on each other phase. A piece is never smaller than can be told from its ground:
a speck of ferrite in pearlite is part of the pearlite.
"""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.metallography.mapping.exposure import Exposure
from sparsegui.analysis.metallography.mapping.looks import distance_to, stands_out
from sparsegui.analysis.metallography.mapping.samples import PixelSamples
from sparsegui.analysis.metallography.mapping.texture import BLURRED_LEVELS, FINE_TINTS, texture_of
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED

SIDE = 32  # of a cutout
GRID = 8  # cutouts along the collage's side
CUTOUTS = GRID**2  # of each phase in each image
SEAM = 4  # pixels beside a cutout's edge, which are not learned from
NEAR = 6  # pixels from a piece's outline: the strokes themselves show what lies farther
WIDTH_A_SIGMA = 2
SEEN = 0.4  # of the usual difference between two phases
ALIKE = 0.3  # the weight of a border between phases that only their surroundings tell apart
FAINTEST, ABOVE_NOISE = 0.1, 4.0  # a line's contrast: of the painted ones', and in SDs of noise
NORMAL_MAD = 0.6744897501960817  # the median absolute deviation of noise with an SD of 1
LINE_WEIGHT = 2  # a gap joins two grains, while a line that is a little wide does no harm
WIDEST = 12  # pixels
BORDERS, LINES = 0.3, 0.4  # shares of the pieces; the rest are discs
STEPS = np.sqrt([2, 3, 5, 7, 11])  # multiples of these cover the choices more evenly than chance
SOFTNESS = (0.6, 1.3)  # of an outline, as a Gaussian's sigma
HALO = 1.5  # the strongest overshoot, as from sharpening or an SEM's bright edges
# An etched outline is dark, and in the SEM it may be bright: in SDs of the picture, by quantile.
GROOVE = (0, 0.35, 0.85, 1), (-1.5, 0, 0, 1)


@dataclass(frozen=True)
class Cutouts:
    """Squares around labelled pixels of `phases`, each of which stands for `areas` of those.

    `looks` is cutouts × rows × columns × brightness and two tints. `lines` tells which are of
    phases that were traced along lines.
    """

    looks: Array
    labels: Array
    phases: Array
    areas: Array
    lines: Array

    def ready(self, exposure: Exposure, order: Array) -> "Cutouts":
        """On the model's scale, and with its numbers for the phases."""
        centre = np.array([exposure.centre, 0, 0], np.float32)
        looks = (self.looks - centre) / np.float32(exposure.spread)
        return Cutouts(looks, order[self.labels], order[self.phases], self.areas, self.lines)


def cut_out(
    levels: Array,
    tints: Array | None,
    labels: Array,
    places: tuple[Array, Array],
    areas: Array,
    lines: tuple[int, ...],
) -> Cutouts:
    """Around some of these `places`, which are in random order."""
    phases = labels[places]
    by_phase = [np.flatnonzero(phases == phase) for phase in np.unique(phases)]
    chosen = np.concatenate([np.resize(each, CUTOUTS) for each in by_phase])
    rows, columns = (
        np.pad(np.arange(side), SIDE // 2, "reflect")[at[chosen, None] + np.arange(SIDE)]
        for at, side in zip(places, levels.shape, strict=True)
    )
    squares = rows[:, :, None], columns[:, None]
    looks = np.zeros((len(chosen), SIDE, SIDE, 3), np.float32)
    looks[..., 0], looks[..., 1:] = levels[squares], 0 if tints is None else tints[squares]
    shares = np.repeat([areas[each].sum() / CUTOUTS for each in by_phase], CUTOUTS)
    return Cutouts(looks, labels[squares], phases[chosen], shares, np.isin(phases[chosen], lines))


def collage_samples(parts: list[Cutouts], widths: Array, coloured: bool) -> PixelSamples:
    """The collage's pixels near outlines."""
    generator, count = np.random.default_rng(0), len(widths)
    cutouts = Cutouts(*map(np.concatenate, zip(*(vars(at).values() for at in parts), strict=True)))
    areas = [cutouts.areas * (cutouts.phases == phase) for phase in range(count)]
    drawn = np.array([generator.choice(len(at), CUTOUTS, p=at / at.sum()) for at in areas])
    looks, labels = cutouts.looks[drawn, ..., : 3 if coloured else 1], cutouts.labels[drawn]
    usual = np.median(looks[:, :, SIDE // 2, SIDE // 2], axis=1)
    pictures, answers, weights = [], [], []
    for number in generator.permutation(CUTOUTS):
        top = number % count
        ground = (top + 1 + number // count % (count - 1)) % count
        pair, width = looks[[top, ground], number], widths[top, ground]
        contrast = float(np.linalg.norm(usual[top] - usual[ground]))
        shape, size, *outline = (0.5 + number // count * STEPS) % 1
        if cutouts.lines[drawn[top, number]]:
            picture = _faded(pair, contrast, labels[ground, number] == ground, generator.random())
            answer = labels[top, number]
            weight = np.where(answer == top, LINE_WEIGHT, 1.0)
        else:
            weight = np.full((SIDE, SIDE), 1 if np.isfinite(width) else ALIKE)
            piece = _piece(width, shape, size, generator)
            picture, near = (
                _laid(pair, piece, *outline),
                distance_to(piece) + distance_to(~piece) <= NEAR,
            )
            if np.isfinite(width):  # an outline that cannot be seen teaches nothing
                gaps = np.atleast_3d(blur(pair[0] - pair[1], 1))
                near &= np.linalg.norm(gaps, axis=2) > SEEN * contrast
            answer = np.where(near, np.where(piece, *labels[[top, ground], number]), UNLABELLED)
        pictures.append(picture)
        answers.append(np.pad(answer[SEAM:-SEAM, SEAM:-SEAM], SEAM, constant_values=UNLABELLED))
        weights.append(weight)
    picture, answer = _joined(pictures), _joined(answers)
    texture = texture_of(picture[..., 0].copy(), picture[..., 1:].copy() if coloured else None)
    places = np.nonzero(answer != UNLABELLED)
    return PixelSamples(
        texture.at(*places), texture.kinds, answer[places], _joined(weights)[places]
    )


def _faded(pair: Array, contrast: float, painted: Array, choice: float) -> Array:
    """People trace the plainest lines, and mean all that show above the ground's noise."""
    line, ground = pair
    levels = blur(ground[..., 0], 1)[painted]
    noise = float(np.median(np.abs(levels - np.median(levels))) / NORMAL_MAD)
    least = min(1, max(FAINTEST, ABOVE_NOISE * noise / (contrast + 1e-6)))
    return np.asarray(ground + np.float32(least**choice) * (line - ground))


def _joined(squares: list[Array]) -> Array:
    return np.vstack([np.hstack(squares[at : at + GRID]) for at in range(0, len(squares), GRID)])


def least_widths(measurements: Array, labels: Array, coloured: bool) -> Array:
    """At [a, b], how wide a piece of phase a must be to stand out from b. It may be infinite."""
    count = labels.max() + 1
    widths = np.full((count, count), np.inf)
    for sigma, channel in reversed(BLURRED_LEVELS.items()):
        looks = measurements[:, [channel, *(FINE_TINTS if coloured else [])]]
        by_phase = [looks[labels == phase] for phase in range(count)]
        widths[stands_out(by_phase)] = WIDTH_A_SIGMA * sigma
    return widths


def _piece(narrowest: float, shape: float, size: float, generator: np.random.Generator) -> Array:
    """`shape` and `size` run from 0 to 1."""
    rows, columns = np.indices((SIDE, SIDE)) - SIDE / 2 + generator.random((2, 1, 1))
    angle = generator.uniform(0, 2 * np.pi)
    across: Array = columns * np.cos(angle) + rows * np.sin(angle)
    if shape < BORDERS or narrowest > WIDEST:
        return across > 6 * size - 3
    width = float(narrowest * (WIDEST / narrowest) ** size)
    return (
        2 * (np.abs(across) if shape < BORDERS + LINES else np.hypot(rows, columns) / 1.6) < width
    )


def _laid(pair: Array, piece: Array, softness: float, halo: float, groove: float) -> Array:
    """The last three run from 0 to 1. Half of all outlines have no halo, and half no groove."""
    (top, ground), mask = pair, piece.astype(np.float32)
    cover = blur(mask, float(np.interp(softness, (0, 1), SOFTNESS)))
    cover += HALO * max(0, 2 * halo - 1) * (blur(mask, 1.5) - blur(mask, 5))
    picture, step = ground + cover[..., None] * (top - ground), blur(mask, 0.9)
    picture[..., 0] += np.interp(groove, *GROOVE) * 4 * step * (1 - step)
    return picture
