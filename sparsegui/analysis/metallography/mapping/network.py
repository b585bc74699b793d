"""Atoms that are learned to tell the phases apart, and the thresholded code on them.

A pixel's code is max(0, xD + b), its measurements' likeness to each atom above that atom's
threshold, and its phase scores are linear in the code: a network with one hidden layer.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sparsegui.analysis.metallography.mapping.descent import Descent
from sparsegui.analysis.metallography.mapping.texture import FINEST, LEVEL, TINT, Texture
from sparsegui.arrays import Array
from sparsegui.descriptors.gabor import CELL
from sparsegui.kernels import kernel
from sparsegui.parallel import chunks, parallel_map, serial_blas
from sparsegui.progress import Progress

ATOMS = 64
BATCH = 256
STEPS_A_ROUND = 25
ROUNDS = (12, 120)  # for a few strokes, and for many labelled images
SAMPLES_A_ROUND = 1000
CALIBRATION_STEPS = 20
# How much training samples are disturbed, so that the atoms suit other images too.
NOISE, SHIFT, CAST, GAIN, BAND_GAIN = 0.4, 0.2, 0.4, 0.08, 0.15
TRANSPLANT_EVERY = 7


@dataclass(frozen=True)
class Network:
    """`atoms` is measurements × atoms, and `weights` atoms × phases."""

    atoms: Array
    thresholds: Array
    weights: Array
    biases: Array

    def sample_probabilities(self, measurements: Array) -> Array:
        """Phases × samples."""
        code = np.maximum(measurements @ self.atoms + self.thresholds, 0)
        return softmax(code @ self.weights + self.biases, axis=1).T

    def calibrated(self, measurements: Array, labels: Array, areas: Array) -> "Network":
        """With biases under which each phase gets the area that it has among these samples."""
        scores = np.log(self.sample_probabilities(measurements).T + 1e-30)
        wanted, shifts = np.bincount(labels, areas), np.zeros(len(self.biases), np.float32)
        for _ in range(CALIBRATION_STEPS):
            given = np.bincount((scores + shifts).argmax(axis=1), areas, len(wanted))
            shifts += np.log(wanted / given.clip(wanted / 2))
        return replace(self, biases=self.biases + shifts)

    @serial_blas()
    def probabilities(self, texture: Texture) -> Array:
        """Phases × rows × columns, summing to 1 at each pixel."""
        count, height, width = texture.fine.shape
        context = np.tensordot(texture.coarse, self.atoms[count:], 1) + self.thresholds
        scores = np.empty((len(self.biases), height, width), np.float32)
        layers = self.atoms[:count].copy(), self.weights.T.copy(), self.biases

        def fill(rows: slice) -> None:
            _score_rows(texture.fine, context, *layers, rows.start, rows.stop, scores)
            part = scores[:, rows]
            np.exp(np.maximum(part - part.max(axis=0), -30), out=part)
            part /= part.sum(axis=0)

        list(parallel_map(fill, chunks(height, 64)))
        return scores


@kernel(fastmath=True)
def _score_rows(
    fine: Array,
    context: Array,
    atoms: Array,
    weights: Array,
    biases: Array,
    start: int,
    stop: int,
    scores: Array,
) -> None:
    """The coarse measurements' part of the code is linear, so it is interpolated from the grid."""
    code = np.empty(atoms.shape[1], np.float32)
    for row in range(start, stop):
        down = np.float32(row % CELL / CELL)
        line = context[row // CELL] + down * (context[row // CELL + 1] - context[row // CELL])
        for column in range(fine.shape[2]):
            cell, across = column // CELL, np.float32(column % CELL / CELL)
            for atom in range(len(code)):
                code[atom] = line[cell, atom] + across * (line[cell + 1, atom] - line[cell, atom])
            for channel in range(len(fine)):
                value = fine[channel, row, column]
                for atom in range(len(code)):
                    code[atom] += value * atoms[channel, atom]
            for phase in range(len(biases)):
                total = biases[phase]
                for atom in range(len(code)):
                    total += max(code[atom], np.float32(0)) * weights[phase, atom]
                scores[phase, row, column] = total


@serial_blas()
def learn_network(
    measurements: Array,
    labels: Array,
    shares: Array,
    kinds: Array,
    progress: Progress,
    distinct: int | None = None,
) -> Network:
    """Samples are drawn by their `shares`. `labels` must run from 0 without a gap.

    Where some samples were made from others, `distinct` is the number of those others.
    """
    generator = np.random.default_rng(0)
    centre, scale = measurements.mean(axis=0), measurements.std(axis=0) + np.float32(0.01)
    learner = Descent(measurements.shape[1], ATOMS, int(labels.max()) + 1)
    rounds, states = int(np.clip((distinct or len(labels)) // SAMPLES_A_ROUND, *ROUNDS)), []
    for number in range(rounds):
        progress(number / rounds, "Learning the phases")
        drawn = generator.choice(len(labels), BATCH * STEPS_A_ROUND, p=shares / shares.sum())
        batch = _transplanted(measurements[drawn], kinds)
        batch = (_disturbed(batch, kinds, generator) - centre) / scale
        batch += (generator.random(batch.shape, np.float32) - 0.5) * np.float32(NOISE * 12**0.5)
        for some in chunks(len(batch), BATCH):
            learner.step(batch[some], labels[drawn[some]])
        if number >= rounds * 2 // 3:  # averaging these settles the descent's jitter
            states.append([each.copy() for each in learner.layers])
    atoms, thresholds, weights, biases = (np.mean(at, axis=0) for at in zip(*states, strict=True))
    atoms = atoms / scale[:, None]
    return Network(atoms, thresholds - centre @ atoms, weights, biases)


def _transplanted(batch: Array, kinds: Array) -> Array:
    """Some samples get another's surroundings, so that plain brightness and colour count."""
    surroundings, moved = np.flatnonzero(kinds != TINT)[1:], batch[::TRANSPLANT_EVERY]
    moved[:, surroundings] = np.roll(moved[:, surroundings], 1, axis=0)
    return batch


def _disturbed(batch: Array, kinds: Array, generator: np.random.Generator) -> Array:
    """As under another exposure, focus or etch: most a little, and some a lot."""
    strength = generator.random((len(batch), 1), np.float32) * np.float32(3**0.5)
    shift, gain, *bands = generator.standard_normal((kinds.max() + 3, len(batch)), np.float32)
    powers = BAND_GAIN * np.array(bands).T + GAIN * gain[:, None]
    powers[:, :FINEST] = 2 * GAIN * gain[:, None]
    batch *= np.exp(strength * powers)[:, kinds]
    batch += (SHIFT * strength * shift[:, None]) * (kinds == LEVEL)
    if len(tints := np.flatnonzero(kinds == TINT)):  # both tints finely, then both coarsely
        casts = generator.standard_normal((len(batch), 2), np.float32)
        batch[:, tints] += CAST * strength * np.tile(casts, 2)
    return batch
