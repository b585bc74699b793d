"""Trains the network that tells noise from detail, on simulated sensors.

It needs the `train` extra and the photographs that noise_scenes/subjects.py names.
python resources/scripts/train_noise_estimator.py
"""

from collections.abc import Iterator

import numpy as np
import torch
from dice import Random
from learning import Residual, begin, export, layer, train
from noise_scenes.lessons import batches
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.denoising.bands import GRAINS, PLANES, SHARES, bands_of, energies_of
from sparsegui.analysis.denoising.estimation import DETAILS, INPUTS, look_at
from sparsegui.arrays import Array

STEPS, BATCH, NOISELESS = 16_000, 12, 0.2
SUREST = -3.0  # the log of the least spread


class NoiseEstimator(nn.Module):
    """By cell, plane and band: the logs of the noise's share of the energy, and of its doubt."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            layer(DETAILS, 32), layer(32, 48, 2, 2), layer(48, 48), layer(48, 64, 2, 2)
        )
        self.cells = nn.Sequential(layer(64 + INPUTS - DETAILS, 96), Residual(96))
        self.around = nn.Sequential(layer(96, 96, 2, 2), Residual(96), Residual(96))
        self.both = nn.Sequential(layer(192, 128, 1), Residual(128, 1))
        self.last = nn.Conv2d(128, 2 * PLANES * len(GRAINS), 1)

    def forward(self, planes: Tensor) -> Tensor:
        described = functional.avg_pool2d(planes[:, DETAILS:], 4)
        cells = self.cells(torch.cat([self.fine(planes[:, :DETAILS]), described], 1))
        around = functional.interpolate(self.around(cells), scale_factor=2)
        shares, spreads = self.last(self.both(torch.cat([cells, around], 1))).chunk(2, 1)
        return torch.cat([shares, spreads.clamp(min=SUREST)], 1)


def lesson(_: Random, clean: Array, noisy: Array) -> tuple[Array, Array, Array]:
    look, noise = look_at(noisy), energies_of(bands_of(noisy - clean))
    shares = np.log((noise + look.floors) / (look.energies + look.floors)).clip(-12, 1)
    coloured = float(noisy[..., 1:].any())
    weights = np.outer([2, coloured, coloured], SHARES**0.3)
    return (
        look.inputs,
        np.moveaxis(shares.reshape(*noise.shape[:2], -1), 2, 0),
        weights.ravel() / weights.sum(),
    )


def losses(network: NoiseEstimator, seed: int = 0) -> Iterator[Tensor]:
    """Laplace's likelihood, so that a cell that could be either says the likelier."""
    for inputs, truth, weights in batches(lesson, BATCH, NOISELESS, seed):
        with torch.autocast("cpu"):
            shares, spreads = network(inputs).float().chunk(2, 1)
        misses = (shares - truth).abs()
        both = torch.stack([misses / spreads.exp() + spreads, 0.5 * misses])
        yield (both.mean((3, 4)) * weights).sum(2).mean(1)


def main() -> None:
    begin()
    network = NoiseEstimator()
    for _ in train(network, [network.last], losses(network), STEPS):
        export(network, "noise_estimator.onnx", INPUTS, 64, 64)


if __name__ == "__main__":
    main()
