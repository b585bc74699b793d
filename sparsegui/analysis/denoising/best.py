"""`best` and `finest`: a network's first guess, and then a dictionary for each group of patches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.denoising.bands import PLANES
from sparsegui.analysis.denoising.groups import Round, filtered_in_groups
from sparsegui.analysis.denoising.pilot import pilot_noise
from sparsegui.analysis.denoising.profile import NoiseProfile
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, enlarge, shrink
from sparsegui.progress import Progress, in_stages, span

MEAN_CELL, MEAN_REACH = 8, 3.0  # pixels, and cells: over such areas the mean is kept
GRAINY = 1.8  # the noise's energy at a grain of 4 pixels over that at 1, from which it is not white
UNEVEN = 0.2  # from which noise that follows the brightness is filtered as grainy noise is
GRAINY_GAIN = 1.7  # a few overlapping patches show less of coarse noise than there is
GUESS_SAY, GRAINY_GUESS_SAY = 0.2, 0.35  # of the result
# Blocky colour noise is largely hidden in the picture's own colours. So it is taken as at least
# this share of the brightness noise, but as no more than so many times what was seen.
COLOUR_SHARE, MOST_RAISED = 0.6, 3.0

# Found by search on photographs with white noise. The first takes only its matches from the guess,
# since fine texture that the guess has lost would not come back.
ROUNDS = (
    Round(32, 4, 36, 1.64, 1, 1, guide=0.3),
    Round(64, 5, 22, 1.36, 0.170, 0.067),
    Round(32, 4, 23, 0.82, 0.156, 0.062),
    Round(64, 5, 25, 1.01, 0.142, 0.056),
    Round(32, 4, 26, 0.58, 0.128, 0.051),
    Round(64, 5, 28, 0.66, 0.115, 0.045),
    Round(32, 4, 29, 0.33, 0.101, 0.040),
    Round(32, 4, 31, 0.21, 0.087, 0.034),
    Round(64, 4, 60, 0.134, 0.252, 0.030, guide=0, sharpenings=0),
)


@dataclass(frozen=True)
class Effort:
    """The guess is a mean over so many `turns` of the picture. White noise repays more rounds.

    Colour is filtered at half the size, but for white noise with `full_colour`.
    """

    turns: int
    white: tuple[Round, ...]
    grainy: tuple[Round, ...]
    full_colour: bool


def _sparser(*numbers: int) -> tuple[Round, ...]:
    return tuple(replace(ROUNDS[at], stride=ROUNDS[at].stride + 3) for at in numbers)


EFFORTS = {
    "best": Effort(1, _sparser(0, 1, 3, 4, 6, 8), _sparser(3, 4), False),
    "finest": Effort(4, ROUNDS, ROUNDS[2:5], True),
}


def noise_in(planes: Array, profile: NoiseProfile, effort: Effort, progress: Progress) -> Array:
    """Of H×W×3 planes whose sides are multiples of 16."""
    grainy = profile.spectra[:, 2] > GRAINY * profile.spectra[:, 0]
    coloured = profile.overall[1:].any()
    raised = (COLOUR_SHARE * profile.overall[0] / (profile.overall + 1e-12)).clip(1, MOST_RAISED)
    profile, noise = profile.scaled(np.where(grainy, raised, 1)[:, None]), np.zeros_like(planes)
    for turn, stage in in_stages(range(effort.turns), span(progress, 0, 0.3)):
        stage(0, "Denoising")
        noise += np.rot90(pilot_noise(np.ascontiguousarray(np.rot90(planes, turn)), profile), -turn)
    noise /= effort.turns
    grainy[0] |= profile.unevenness > UNEVEN
    says = np.where(grainy, GRAINY_GUESS_SAY, GUESS_SAY).astype(np.float32)
    energies = np.where(grainy[:, None], GRAINY_GAIN * profile.spectra, 1).astype(np.float32)

    def more_noise(
        noisy: Array, guess: Array, energy: Array, rounds: Sequence[Round], stage: Progress
    ) -> Array:
        """In as many of the planes as have an `energy`."""
        count = len(energy)
        parts = noisy, guess, profile.at(guess[..., 0])[..., :count] ** 2 * energy
        noisy, guess, variances = (np.moveaxis(at[..., :count], 2, 0) for at in parts)
        clean = filtered_in_groups(noisy, guess, variances, rounds, stage)
        return np.moveaxis(guess - clean, 0, 2) * (1 - says[:count])

    whole = PLANES if coloured and effort.full_colour and not grainy.any() else 1
    rounds, stage = effort.grainy if grainy[0] else effort.white, span(progress, 0.3, 0.8)
    noise[..., :whole] += more_noise(planes, planes - noise, energies[:whole, 2], rounds, stage)
    if coloured and whole == 1:
        halves, stage = (shrink(planes, 2), shrink(planes - noise, 2)), span(progress, 0.8, 1)
        found = more_noise(*halves, energies[:, 3] / 4, effort.grainy, stage)
        noise[..., 1:] += enlarge(np.ascontiguousarray(found), 2, noise.shape)[..., 1:]
    return noise - enlarge(blur(shrink(noise, MEAN_CELL), MEAN_REACH), MEAN_CELL, noise.shape)
