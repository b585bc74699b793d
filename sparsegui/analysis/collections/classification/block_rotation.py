"""Kernel SRC over blocks of the examples, cut at several scales and turned in steps."""

import math

import cv2
import numpy as np

from sparsegui.analysis.collections.classification.base import CodeClassifier
from sparsegui.analysis.collections.classification.kernels import KERNELS, Distances
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.progress import Progress
from sparsegui.sparse.decision import Decision, class_residuals
from sparsegui.sparse.kernel_descent import kernel_code

NEAREST = 100  # atoms that a block is coded over: the kernel of all would not fit in memory
MOST_A_CLASS = 40  # examples: pruning compares all pairs of a class's atoms
TRIALS = 100  # examples that the thresholds are set on
ACCEPTED = 0.95  # of those, at each scale but the finest
SLACK = 1.05  # over the worst of them, at the finest


class BlockRotation(CodeClassifier):
    """X holds square pictures, a row each. Blocks are discs, so that turning loses no corner.

    A class's residual is the mean over a picture's blocks. Where the least is above the scale's
    threshold, the next finer scale decides; past the finest, the picture is rejected. Within a
    class, atoms nearer than `pruning` to an earlier one are dropped.
    """

    def __init__(
        self,
        turns: int = 24,
        scales: int = 3,
        kernel: str = "laplacian",
        penalty: float = 0.01,
        pruning: float = 0.1,
    ) -> None:
        self.turns, self.scales, self.kernel = turns, scales, kernel
        self.penalty, self.pruning = penalty, pruning

    def _learn(self, vectors: Array, progress: Progress) -> None:
        random, pictures = np.random.default_rng(0), _pictures(vectors, self.scales)
        members = [
            random.permutation(np.flatnonzero(self.labels_ == label))[:MOST_A_CLASS]
            for label in range(len(self.classes_))
        ]
        trials = random.permutation(np.concatenate(members))[:TRIALS]
        self.levels_: list[tuple[Distances, Array]] = []
        self.thresholds_: list[float] = []
        for scale in range(self.scales):
            atoms, owners = [], []
            for label, rows in enumerate(members):
                progress((scale + label / len(members)) / self.scales, "Turning blocks")
                turns = np.arange(self.turns) * 360 / self.turns
                turned = np.concatenate(
                    [_blocks(pictures[rows], scale, at) for at in turns], axis=1
                )
                kept = _unlike_earlier(flat := turned.reshape(-1, turned.shape[2]), self.pruning)
                atoms.append(flat[kept])
                owners.append(rows.repeat(turned.shape[1])[kept])
            self.levels_.append((Distances(np.concatenate(atoms)), np.concatenate(owners)))
            between = _blocks(pictures[trials], scale, 90 / self.turns)
            least = []
            for blocks, row in zip(between, trials, strict=True):
                progress((scale + 1) / self.scales, "Setting the threshold")
                least.append(self._at_scale(scale, blocks, row)[1].min())
            finest = scale == self.scales - 1
            self.thresholds_.append(SLACK * max(least) if finest else np.quantile(least, ACCEPTED))

    def _decide(self, vectors: Array) -> list[Decision]:
        decisions = []
        for picture in _pictures(vectors, self.scales):
            for scale, threshold in enumerate(self.thresholds_):
                code, residuals = self._at_scale(scale, _blocks(picture[None], scale, 0)[0], -1)
                if accepted := residuals.min() <= threshold:
                    break
            decisions.append(Decision(code, self.labels_, residuals, not accepted))
        return decisions

    def _at_scale(self, scale: int, blocks: Array, own: int) -> tuple[Array, Array]:
        """The coefficients, summed by the example that they came from, and the residuals."""
        (distances, owners), kernel = self.levels_[scale], KERNELS[self.kernel]
        total, residuals = np.zeros(len(self.labels_), np.float32), np.zeros(len(self.classes_))
        for squared in distances.of(blocks):
            squared[owners == own] = 1e6
            near = np.sort(np.argpartition(squared, min(NEAREST, len(owners)) - 1)[:NEAREST])
            gram, likeness = kernel(distances.among(near)), kernel(squared[near])
            code = kernel_code(gram, likeness, float(self.penalty), -1)
            classes = self.labels_[owners[near]]
            residuals += class_residuals(1, likeness, gram, code, classes, len(residuals))
            np.add.at(total, owners[near], code)
        return total / len(blocks), residuals / len(blocks)


def _pictures(vectors: Array, scales: int) -> Array:
    side = math.isqrt(vectors.shape[1])
    if side**2 != vectors.shape[1] or side % 2 ** (scales - 1):
        raise InputError("Block rotation needs square pictures that divide into its blocks.")
    inside = vectors[:, _disc(side).ravel()]
    level = (vectors - inside.mean(axis=1, keepdims=True)) / (
        inside.std(axis=1, keepdims=True) + 1e-6
    )
    return level.reshape(-1, side, side)


def _blocks(pictures: Array, scale: int, degrees: float) -> Array:
    """Pictures × blocks × pixels, each block turned about its own centre."""
    count, side = 2**scale, pictures.shape[1] >> scale
    cut = pictures.reshape(-1, count, side, count, side).swapaxes(2, 3).reshape(-1, side, side)
    if degrees:
        turn = cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, degrees, 1)
        how = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
        cut = np.array([cv2.warpAffine(each, turn, (side, side), **how) for each in cut])  # type: ignore[call-overload]
    return cut[:, _disc(side)].reshape(len(pictures), count**2, -1)


def _disc(side: int) -> Array:
    return np.hypot(*(np.indices((side, side)) - (side - 1) / 2)) <= side / 2


def _unlike_earlier(atoms: Array, threshold: float) -> Array:
    """Distance is the root mean square, in deviations of the whole picture."""
    kept, halves = np.ones(len(atoms), bool), (atoms**2).sum(axis=1) / 2
    limit = threshold**2 * atoms.shape[1] / 2
    for start in range(0, len(atoms), 512):
        rows = np.arange(start, min(start + 512, len(atoms)))
        near = atoms[rows] @ atoms[: rows[-1]].T - halves[: rows[-1]] > halves[rows, None] - limit
        for row, close in zip(rows, near, strict=True):
            kept[row] = not (close[:row] & kept[:row]).any()
    return kept
