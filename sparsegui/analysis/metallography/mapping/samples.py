"""Measured pixels with their phases, and how a network is learned from them."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.exposure import Brightness
from sparsegui.analysis.metallography.mapping.network import Network, learn_network
from sparsegui.arrays import Array
from sparsegui.progress import Progress

BALANCE = 0.35  # 0 would draw phases by their area, and 1 all alike
THIN_LOSS = 0.03  # of a phase's overlap with its labels
LEAST_SHARE = 0.1  # of the most painted phase's area: no phase counts for less
COLLAGE_SHARE = 0.5
EVENING = 0.75  # a power of the shares, in the collage: outlines shift towards the lighter phase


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

    def learn_with(self, measurements: Array, labels: Array, progress: Progress) -> Network:
        """From strokes, and these pixels of their collage."""
        areas = np.bincount(self.labels, self.areas)
        shares = areas.clip(LEAST_SHARE * areas.max())
        painted = self.areas * (shares / areas)[self.labels] * (1 - COLLAGE_SHARE)
        evener = shares**EVENING / (shares**EVENING).sum() * shares.sum()
        pasted = evener[labels] / np.bincount(labels)[labels] * COLLAGE_SHARE
        return learn_network(
            np.concatenate([self.measurements, measurements]),
            np.concatenate([self.labels, labels]),
            np.concatenate([painted, pasted]),
            self.kinds,
            progress,
            len(self.labels),
        )

    def are_thin(self, network: Network, brightness: Brightness) -> bool:
        """Lines and specks of a few pixels have no brightness of their own, and labels show it."""
        probabilities, overlaps = network.sample_probabilities(self.measurements), []
        weighed = brightness.weigh(
            probabilities, self.measurements[:, 0], range(len(probabilities))
        )
        for each in (probabilities, weighed):
            counts = count_pairs(self.labels, each.argmax(axis=0), len(probabilities), self.areas)
            overlaps.append(Confusion((), counts, "").overlaps)
        return bool(np.max(overlaps[0] - overlaps[1]) > THIN_LOSS)
