"""What a pixel's wider surroundings say of its phase, by their pretrained description."""

from dataclasses import dataclass

import cv2
import numpy as np

from sparsegui.analysis.metallography.mapping.network import Network
from sparsegui.analysis.metallography.mapping.token_samples import TokenSamples
from sparsegui.analysis.metallography.mapping.tokens import PatchTokens
from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.transformer import PATCH
from sparsegui.lazy import deferred
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, in_stages

# Chosen on every other UHCS field.
FREEDOM = 3  # scikit-learn's C
MOST_STRENGTH = 1.0  # beside the pixel network's 1
CONFIDENT = 0.7
MOST_TESTED = 800
_regression = deferred("sklearn.linear_model:LogisticRegression")  # slow to import


@dataclass(frozen=True)
class Context:
    """Logistic regression on standardised tokens. `weights` is their length × phases.

    Its probabilities, to the power of `strength`, multiply those of the pixel network.
    """

    centre: Array
    scale: Array
    weights: Array
    biases: Array
    strength: float

    def scores(self, tokens: Array) -> Array:
        rows = _standard(tokens, self.centre, self.scale)
        return np.float32(self.strength) * (rows @ self.weights + self.biases)

    def grid(self, tokens: PatchTokens, progress: Progress) -> Array:
        """Phases × rows × columns of patches."""
        found = np.zeros((len(self.biases), *tokens.shape), np.float32)
        for number, part in in_stages(range(len(tokens.pieces)), progress):
            piece = tokens.of_piece(number, part)
            scores = self.scores(piece.reshape(-1, piece.shape[2]))
            found[:, *tokens.pieces[number]] = scores.T.reshape(-1, *piece.shape[:2])
        return found


def in_context(probabilities: Array, grid: Array, corner: tuple[int, int]) -> Array:
    """A tile's probabilities with the pretrained vote. `corner` is its first row and column."""
    top, left = ((at + 0.5) / PATCH - 0.5 for at in corner)
    to_grid = np.array([[1 / PATCH, 0, left], [0, 1 / PATCH, top]])
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, probabilities.shape[:0:-1]
    scores = [
        cv2.warpAffine(plane, to_grid, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for plane in np.maximum(grid - grid.max(axis=0), -30)
    ]
    weighed = probabilities * np.exp(scores)
    return weighed / weighed.sum(axis=0)


@serial_blas()
def learn_context(
    samples: TokenSamples, network: Network, chosen: Array | slice = slice(None)
) -> Context:
    """Learn the pretrained description's vote.

    For the network's phases, which the chosen samples must have. It learns a second time, also from
    the unpainted pixels that it and the network are sure of. Those show it how much of the picture
    each phase takes, which strokes do not.
    """
    centre, squares = samples.moments.mean(axis=0)
    scale = np.sqrt((squares - centre**2).clip(0)) + np.float32(1e-3)
    rows, others = (
        _standard(at, centre, scale) for at in (samples.tokens[chosen], samples.unpainted)
    )
    labels = np.unique(samples.labels[chosen], return_inverse=True)[1]
    some = np.s_[:: len(rows) // MOST_TESTED + 1]
    strength = round(
        MOST_STRENGTH * _skill(rows[some], labels[some], samples.folds[chosen][some]), 2
    )
    found = _regression(C=FREEDOM, tol=1e-3, max_iter=500, warm_start=True).fit(rows, labels)
    if len(others) > len(rows):
        both = (
            network.sample_probabilities(samples.measurements).T
            * found.predict_proba(others) ** strength
        )
        sure = both.max(axis=1) > CONFIDENT * both.sum(axis=1)
        found.fit(np.vstack([rows, others[sure]]), np.append(labels, both[sure].argmax(axis=1)))
    weights, biases = found.coef_.T, found.intercept_
    if len(found.classes_) == 2:  # scikit-learn then scores only the second
        weights, biases = np.hstack([0 * weights, weights]), np.hstack([0 * biases, biases])
    weights, biases = (np.ascontiguousarray(each, np.float32) for each in (weights, biases))
    return Context(centre, scale, weights, biases, strength)


def _standard(tokens: Array, centre: Array, scale: Array) -> Array:
    rows = (tokens - centre) / scale
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + np.float32(1e-6)
    return rows


def _skill(rows: Array, labels: Array, folds: Array) -> float:
    """From 0 for guessing to 1, on held-out samples; by least squares, which is quick."""
    gram, targets = rows @ rows.T + np.float32(0.1), np.eye(labels.max() + 1)[labels]
    right = np.full(len(labels), np.nan)
    for fold in np.unique(folds):
        rest = folds != fold
        if len(known := np.unique(labels[rest])) > 1:
            held = ~rest & np.isin(labels, known)
            codes = np.linalg.solve(gram[np.ix_(rest, rest)] + np.eye(rest.sum()), targets[rest])
            right[held] = (gram[np.ix_(held, rest)] @ codes).argmax(axis=1) == labels[held]
    tested = ~np.isnan(right)
    recalls = [right[tested & (labels == at)].mean() for at in np.unique(labels[tested])]
    if not recalls:
        return 0.5
    guess = 1 / targets.shape[1]
    return float(max(0, (np.mean(recalls) - guess) / (1 - guess)))
