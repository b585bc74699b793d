"""What a pixel's wider surroundings say of its phase, by their pretrained description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from sparsegui.analysis.metallography.mapping.sampling import PickedPixels
from sparsegui.analysis.metallography.mapping.tokens import PatchTokens
from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.transformer import PATCH
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, in_stages
from sparsegui.sparse.learning import unit_rows

FREEDOM = 10  # scikit-learn's C
MOST_STRENGTH = 0.8  # beside the pixel network's 1; chosen on every other UHCS field
BLOCK, FOLDS = 4 * PATCH, 4  # squares of this many pixels a side are held out together
STROKE_SAMPLES, OUTLINED_SAMPLES = 400, 1500  # an image
MOST_SAMPLES, MOST_TESTED = 20_000, 800


@dataclass(frozen=True, eq=False)
class TokenSamples:
    """Some `picked` pixels, drawn so that each stands for the same area in its image.

    `moments` are those of the tokens around them, an image a row.
    """

    picked: Array
    areas: Array
    labels: Array
    folds: Array
    tokens: Array
    moments: Array

    @classmethod
    def joined(
        cls, parts: Sequence["TokenSamples"], picks: Sequence[PickedPixels]
    ) -> "TokenSamples":
        starts = np.cumsum([0, *(len(each.labels) for each in picks[:-1])])
        moved = (replace(at, picked=at.picked + by) for at, by in zip(parts, starts, strict=True))
        return cls(*map(np.concatenate, zip(*(vars(at).values() for at in moved), strict=True)))


def token_samples(
    tokens: PatchTokens, picks: PickedPixels, images: int, progress: Progress
) -> TokenSamples:
    """Every phase is among them."""
    count = min(OUTLINED_SAMPLES if picks.outlined else STROKE_SAMPLES, MOST_SAMPLES // images + 1)
    shares = picks.weights / picks.weights.sum()
    drawn = np.random.default_rng(0).choice(len(shares), count, p=shares)
    drawn = np.append(drawn, np.unique(picks.labels, return_index=True)[1])
    rows, columns = picks.rows[drawn], picks.columns[drawn]
    found, moments = tokens.sampled(rows, columns, progress)
    folds = (2 * (rows // BLOCK) + columns // BLOCK) % FOLDS
    areas = np.full(len(drawn), picks.weights.sum() / len(drawn))
    return TokenSamples(drawn, areas, picks.labels[drawn], folds, found, moments[None])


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
        rows = unit_rows((tokens - self.centre) / self.scale)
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
    """Of a tile whose first pixel is at this row and column."""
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
def learn_context(samples: TokenSamples, chosen: Array | slice = slice(None)) -> Context:
    """Its phases are those that the chosen have, in the order of their numbers."""
    centre, squares = samples.moments.mean(axis=0)
    scale = np.sqrt((squares - centre**2).clip(0)) + np.float32(1e-3)
    rows = unit_rows((samples.tokens[chosen] - centre) / scale)
    labels = np.unique(samples.labels[chosen], return_inverse=True)[1]
    found = LogisticRegression(C=FREEDOM, tol=1e-3, max_iter=500).fit(rows, labels)
    weights, biases = found.coef_.T, found.intercept_
    if len(found.classes_) == 2:  # scikit-learn then scores only the second
        weights, biases = np.hstack([0 * weights, weights]), np.hstack([0 * biases, biases])
    folds, some = samples.folds[chosen], np.s_[:: len(rows) // MOST_TESTED + 1]
    strength = round(MOST_STRENGTH * _skill(rows[some], labels[some], folds[some]), 2)
    return Context(
        centre,
        scale,
        np.ascontiguousarray(weights, np.float32),
        biases.astype(np.float32),
        strength,
    )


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
