"""`best`: each later block is predicted from candidates, then held to its measurements.

The candidates are the same block in the reference and in past frames and, where much has changed,
the reference shifted. Each pixel weighs them by how well they fit the estimate around it. Their
weighted mean and scatter are the prior of a linear estimate, and that is repeated.
"""

from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from sparsegui.analysis.change.blocks import to_blocks, to_frame
from sparsegui.analysis.change.linear import LEAST_NOISE
from sparsegui.analysis.change.statistics import ENERGIES, Statistics
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress

# Chosen on the first half of one fixed camera's frames. Variances are in grey levels squared.
ROUNDS, REACH, MARGIN = 3, 5, 4
BUSY = 30.0  # a block's mean square change from which shifts are tried
SHIFT_ODDS = 0.1
SURROUNDINGS = 2.0  # pixels: the spread of the window that a fit is judged in
TOLERANCE = 40.0
TRUST = 0.4  # in the candidates' own scatter
UNEXPLAINED, LEAST_VARIANCE = 0.8, 2.0
CHANCE = 1.5  # times the noise's variance, which a window of pure noise seldom passes
CHUNK_VALUES = 4_000_000


def predicted_difference(
    reference: Array,
    measured: Array,
    matrix: Array,
    noise: float,
    statistics: Statistics,
    progress: Progress,
) -> Array:
    """Estimate the difference from the reference.

    `reference` divides into blocks, as do the statistics' past frames.
    """
    side, noise = int(statistics.size**0.5), max(noise, LEAST_NOISE)
    earlier, doubt = _cleaned(reference, noise, statistics.background)
    surprise = measured - to_blocks(reference, side) @ matrix.T
    covariance = noise**2 * (np.eye(len(matrix)) + matrix @ matrix.T)
    plain, energies = _by_energy(surprise, matrix, covariance, statistics)
    # Where noise outweighs the change, candidates fit the noise, and the linear estimate is safer.
    clarity = energies / (energies + noise**2)
    change = plain.copy()
    if statistics.background is not None:
        surprise = measured - to_blocks(earlier, side) @ matrix.T
        covariance = noise**2 * np.eye(len(matrix)) + doubt * matrix @ matrix.T
        change, energies = _by_energy(surprise, matrix, covariance, statistics)
        offset = to_blocks(statistics.background - earlier, side)
        novel, novelty = _by_energy(surprise - offset @ matrix.T, matrix, covariance, statistics)
        change += (offset + novel - change) * (energies / (energies + novelty))[:, None]
        energies = novelty
    problem = _Problem(earlier, surprise, matrix, covariance, statistics, doubt)
    parts = [
        (rows[part], shifting)
        for shifting in (False, True)
        for rows in [np.flatnonzero((energies > BUSY) == shifting)]
        for part in chunks(
            len(rows), CHUNK_VALUES // ((150 if shifting else 30) * (side + 2 * MARGIN) ** 2)
        )
    ]
    for number in range(ROUNDS):
        later = problem.surroundings(earlier + to_frame(change, earlier.shape).astype(np.float32))
        for done, (rows, found) in enumerate(parallel_map(partial(problem.refined, later), parts)):
            progress((number + done / len(parts)) / ROUNDS, "Estimating")
            change[rows] = found
    return to_frame(plain + clarity[:, None] * (change - plain), earlier.shape)


def _cleaned(reference: Array, noise: float, background: Array | None) -> tuple[Array, float]:
    """Drawn toward the background, or its own blur, as far as noise explains the rest.

    Also the variance that stays in what the measurements are compared with.
    """
    smooth = blur(reference, 1) if background is None else background
    own = np.maximum(blur((reference - smooth) ** 2, 2) - CHANCE * noise**2, LEAST_VARIANCE)
    share = own / (own + np.float32(noise**2))
    doubt = noise**2 * (1 if background is None else float(share.mean()))
    return smooth + share * (reference - smooth), doubt


def _by_energy(
    surprise: Array, matrix: Array, covariance: Array, statistics: Statistics
) -> tuple[Array, Array]:
    """The linear estimate averaged over how much a block may have changed, and that energy."""
    shape = statistics.change / np.diag(statistics.change).mean()
    likelihoods, solved = [], []
    for energy, prior in zip(ENERGIES, statistics.priors, strict=True):
        total = energy * matrix @ shape @ matrix.T + covariance
        solved.append(np.linalg.solve(total, surprise.T).T.astype(np.float32))
        misfit = (solved[-1] * surprise).sum(axis=1) + np.linalg.slogdet(total)[1]
        likelihoods.append(np.log(prior + 1e-6) - misfit / 2)
    probabilities = softmax(likelihoods, axis=0)
    weighted = np.einsum("eb,ebm->bm", probabilities * ENERGIES[:, None], np.array(solved))
    return weighted @ matrix @ shape, ENERGIES @ probabilities


class _Problem:
    def __init__(
        self,
        earlier: Array,
        surprise: Array,
        matrix: Array,
        covariance: Array,
        statistics: Statistics,
        doubt: float,
    ) -> None:
        self._surprise, self._matrix, self._covariance = surprise, matrix, covariance
        self._side, self._doubt = int(statistics.size**0.5), doubt
        self._columns = earlier.shape[1] // self._side
        self._still = [self.surroundings(each) for each in (earlier, *statistics.past)]
        self._wide = self.surroundings(earlier, MARGIN + REACH)

    def surroundings(self, frame: Array, margin: int = MARGIN) -> Array:
        """Each block with a margin, by block row and column."""
        windows = sliding_window_view(np.pad(frame, margin, "edge"), (self._side + 2 * margin,) * 2)
        return windows[:: self._side, :: self._side]

    def refined(self, later: Array, part: tuple[Array, bool]) -> tuple[Array, Array]:
        (rows, shifting), side = part, self._side
        place, count = np.divmod(rows, self._columns), len(rows)
        candidates = np.stack([each[place] for each in self._still], axis=1)
        if shifting:
            shifted = sliding_window_view(self._wide[place], candidates.shape[2:], (1, 2))
            candidates = np.hstack([candidates, shifted.reshape(count, -1, *candidates.shape[2:])])
        window, likeness = _kernels(side)
        misfits = ((candidates - later[place][:, None]) ** 2).reshape(-1, len(window)) @ window
        misfits = misfits.reshape(count, -1, side**2)
        least = misfits.min(axis=1, keepdims=True)
        weights = np.exp(
            np.maximum((least - misfits) / (least + np.float32(TOLERANCE + self._doubt)), -30)
        )
        weights[:, len(self._still) :] *= SHIFT_ODDS
        weights /= weights.sum(axis=1, keepdims=True)
        inner = candidates[..., MARGIN:-MARGIN, MARGIN:-MARGIN].reshape(misfits.shape)
        inner = inner - inner[:, :1]
        mean = (weights * inner).sum(axis=1)
        scatter = np.sqrt(weights) * (inner - mean[:, None])
        spread = np.sqrt(UNEXPLAINED * least + LEAST_VARIANCE)
        prior = TRUST * scatter.swapaxes(1, 2) @ scatter + spread.swapaxes(1, 2) * likeness * spread
        towards = prior.astype(float) @ self._matrix.T
        left = (self._surprise[rows] - mean @ self._matrix.T)[..., None]
        return rows, mean + (
            towards @ np.linalg.solve(self._matrix @ towards + self._covariance, left)
        )[..., 0]


@cache
def _kernels(side: int) -> tuple[Array, Array]:
    """From a block's surroundings to each pixel's window; and how alike two of its pixels are."""
    inner, outer = (np.indices((size, size)).reshape(2, -1).T for size in (side, side + 2 * MARGIN))
    window = np.exp(-((outer[:, None] - MARGIN - inner) ** 2).sum(axis=2) / (2 * SURROUNDINGS**2))
    likeness = np.exp(-np.linalg.norm(inner[:, None] - inner, axis=2))
    window[window < 1e-6] = 0
    return (window / window.sum(axis=0)).astype(np.float32), likeness.astype(np.float32)
