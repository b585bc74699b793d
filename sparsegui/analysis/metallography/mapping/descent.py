"""Adam (Kingma and Ba 2015) on the cross-entropy of a network with one hidden layer.

It is scikit-learn's MLPClassifier in half the time, which every stroke waits for.
"""

import numpy as np

from sparsegui.arrays import Array

LEARNING_RATE, DECAY = 0.01, 0.01
MOMENTUM, MEMORY = 0.9, 0.999


class Descent:
    """`layers` are the atoms, thresholds, weights and biases. Of two phases, the first scores 0."""

    def __init__(self, measurements: int, atoms: int, phases: int) -> None:
        shapes = (measurements, atoms), (atoms,), (atoms, phases), (phases,)
        ends = np.cumsum([np.prod(each) for each in shapes])
        self._values, self._slopes, self._mean, self._square = np.zeros((4, ends[-1]), np.float32)
        self.layers, self._gradients = (
            [at.reshape(shape) for at, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (self._values, self._slopes)
        )
        self._fixed, self._steps, random = int(phases == 2), 0, np.random.RandomState(0)
        for layer, first in (self.layers[:2], 0), (self.layers[2:], self._fixed):
            reach = np.sqrt(6 / sum(layer[0][:, first:].shape))
            for each in layer:
                each[..., first:] = random.uniform(-reach, reach, each[..., first:].shape)

    def step(self, batch: Array, labels: Array) -> None:
        atoms, thresholds, weights, biases = self.layers
        code = batch @ atoms + thresholds
        np.maximum(code, 0, out=code)
        errors = weights.T @ code.T + biases[:, None]
        errors = np.exp(np.maximum(errors - errors.max(axis=0), -30))
        errors /= errors.sum(axis=0)
        errors[labels, np.arange(len(labels))] -= 1
        errors[: self._fixed] = 0
        back = (errors.T @ weights.T) * (code > 0)
        self._gradients[0][:] = batch.T @ back + DECAY * atoms
        self._gradients[1][:] = back.sum(axis=0)
        self._gradients[2][:] = code.T @ errors.T + DECAY * weights
        self._gradients[3][:] = errors.sum(axis=1)
        self._slopes /= len(labels)
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (self._slopes - self._mean)
        self._square += (1 - MEMORY) * (self._slopes**2 - self._square)
        rate = LEARNING_RATE * (1 - MEMORY**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        self._values -= rate * self._mean / (np.sqrt(self._square) + 1e-8)
