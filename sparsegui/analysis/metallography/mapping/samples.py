"""Measured pixels with their phases, and how a network is learned from them."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.exposure import Brightness
from sparsegui.analysis.metallography.mapping.network import Network, learn_network
from sparsegui.analysis.metallography.mapping.texture import (
    BLURRED_LEVELS,
    FINE_CHANNELS,
    LEVEL,
    TINT,
)
from sparsegui.arrays import Array
from sparsegui.progress import Progress

BALANCE = 0.35  # 0 would draw phases by their area, and 1 all alike
THIN_LOSS = 0.03  # of a phase's overlap with its labels
LEAST_SHARE = 0.1  # of the most painted phase's area: no phase counts for less
COLLAGE_SHARE, WIDENED_SHARE = 0.5, 0.2
EVEN_GREY = 0.25  # the most spread of a phase without texture, in SDs of the picture
EVENING = 0.5  # a power of the shares, in the collage: outlines shift towards the lighter phase


@dataclass(frozen=True)
class PixelSamples:
    """`labels` number the model's phases. Each sample stands for `areas` labelled pixels."""

    measurements: Array
    kinds: Array
    labels: Array
    areas: Array

    def learn(self, chosen: Array | slice, progress: Progress) -> Network:
        """From outlined labels, which also tell the phases' true shares."""
        labels, areas = np.unique(self.labels[chosen], return_inverse=True)[1], self.areas[chosen]
        weights = areas * np.bincount(labels, areas)[labels] ** -BALANCE
        network = learn_network(self.measurements[chosen], labels, weights, self.kinds, progress)
        return network.calibrated(self.measurements[chosen], labels, areas)

    def learn_with(
        self, pasted: "PixelSamples", brightness: Brightness, progress: Progress
    ) -> Network:
        """From strokes, and the pixels of their collage, whose `areas` are weights up to 1."""
        areas = np.bincount(self.labels, self.areas)
        shares = areas.clip(LEAST_SHARE * areas.max())
        painted = self.areas * (shares / areas)[self.labels] * (1 - COLLAGE_SHARE)
        evener = shares**EVENING / (shares**EVENING).sum() * shares.sum() * COLLAGE_SHARE
        each = evener[pasted.labels] / np.bincount(pasted.labels)[pasted.labels]
        even = np.flatnonzero(brightness.spreads[self.labels] < EVEN_GREY)[::4]
        return learn_network(
            np.concatenate([self.measurements, pasted.measurements, self._widened(even)]),
            np.concatenate([self.labels, pasted.labels, self.labels[even]]),
            np.concatenate([painted, pasted.areas * each, 4 * WIDENED_SHARE * painted[even]]),
            self.kinds,
            progress,
            len(self.labels),
        )

    def _widened(self, chosen: Array) -> Array:
        """As if amid a wider feature, up to a whole field: the surroundings fade to their grey."""
        samples = self.measurements[chosen]
        kept = np.random.default_rng(0).random((len(samples), 1), np.float32)
        flat = samples[:, [BLURRED_LEVELS[4]]] * (self.kinds == LEVEL)
        around = (np.arange(len(self.kinds)) >= FINE_CHANNELS) & (self.kinds != TINT)
        return np.where(around, flat + kept * (samples - flat), samples)

    def are_thin(self, network: Network, brightness: Brightness) -> bool:
        """Lines and specks of a few pixels have no brightness of their own, and labels show it."""
        probabilities, overlaps = network.sample_probabilities(self.measurements), []
        weighed = brightness.weigh(probabilities, self.measurements[:, 0], brightness.tolerances)
        for each in (probabilities, weighed):
            counts = count_pairs(self.labels, each.argmax(axis=0), len(probabilities), self.areas)
            overlaps.append(Confusion((), counts, "").overlaps)
        return bool(np.max(overlaps[0] - overlaps[1]) > THIN_LOSS)
