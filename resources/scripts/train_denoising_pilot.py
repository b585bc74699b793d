"""Trains the network that makes the denoiser's first guess, on simulated sensors.

It needs the `train` extra and the photographs that noise_scenes/subjects.py names.
python resources/scripts/train_denoising_pilot.py
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from dice import Random, chance
from learning import begin, export, train
from noise_scenes.lessons import batches
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.denoising.bands import CELL, SHARES, bands_of, energies_of, folded
from sparsegui.analysis.denoising.pilot import DETAILS, INPUTS, pilot_inputs
from sparsegui.analysis.denoising.profile import CellNoise, fitted_profile
from sparsegui.arrays import Array
from sparsegui.imaging.filters import shrink

STEPS, BATCH, RATE = 40_000, 4, 0.35
WIDTHS = 32, 64, 96, 96  # at a half to a sixteenth of the picture's size
GOOD_ENOUGH = 0.01  # of the noise's energy


class Block(nn.Module):
    """Without normalisation, which would lose the noise's unit."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs + self.second(self.first(inputs).relu())


class Pilot(nn.Module):
    """A small DRUNet (Zhang and others 2021). It gives the noise, in standard deviations."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(INPUTS, WIDTHS[0], 1)
        self.described = nn.Conv2d(INPUTS - DETAILS, WIDTHS[1], 1)
        self.before = nn.ModuleList(Block(width) for width in WIDTHS)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in pairwise(WIDTHS))
        self.up = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, 2) for a, b in pairwise(WIDTHS))
        self.after = nn.ModuleList(Block(width) for width in WIDTHS[:-1])
        self.last = nn.Conv2d(WIDTHS[0], 12, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = [self.before[0](self.first(planes))]
        for number, down in enumerate(self.down, 1):
            found = down(levels[-1])
            if number == 1:
                found = found + self.described(functional.avg_pool2d(planes[:, DETAILS:], 2))
            levels.append(self.before[number](found))
        found = levels.pop()
        for up, after in reversed([*zip(self.up, self.after, strict=True)]):
            found = after(levels.pop() + up(found))
        return self.last(found)


def lesson(random: Random, clean: Array, noisy: Array) -> tuple[Array, Array, Array]:
    """The profile is the true noise's, but for the errors that its estimate will have."""
    energies = energies_of(bands_of(noisy - clean)).reshape(-1, 3, len(SHARES)).astype(float)
    brightness, used = (
        shrink(noisy[..., 0], CELL).ravel(),
        energies[:, 0, 0] >= 1e-3 * energies[:, 0, 0].mean(),
    )
    cells = CellNoise(brightness[used], energies[used], 0 * energies[used], 0 * energies[used])
    profile = fitted_profile(cells, float(shrink(noisy[..., 0], 2).max()))
    error = (0.02 if chance(random, 0.3) else 0.08) * (
        1 + np.abs(np.log(profile.spectra[0, 0] / profile.spectra[0, 2])).clip(0, 2) / 2
    )
    spectra = profile.spectra * np.exp(
        random.normal(0, error * np.array([1, 1.5, 3, 5]), (3, 4)) * (profile.overall > 0)[:, None]
    )
    factors = np.exp(random.normal(0, error) + random.normal(0, error / 2, (3, 1)))
    inputs, sigmas = pilot_inputs(
        noisy, replace(profile.scaled(factors), spectra=spectra / (spectra @ SHARES)[:, None])
    )
    return inputs, np.moveaxis(sigmas, 2, 0), folded(noisy - clean)


def losses(network: Pilot, seed: int = 0) -> Iterator[Tensor]:
    """In dB, as the result is scored."""
    for inputs, sigmas, noise in batches(lesson, BATCH, 0, seed):
        with torch.autocast("cpu"):
            found = network(inputs).float()
        left, whole = (
            (at**2).mean((1, 2, 3)) + 1e-6
            for at in (found * sigmas.repeat(1, 4, 1, 1) - noise, noise)
        )
        yield 10 * (left / whole + GOOD_ENOUGH).log10().mean()[None]


def main() -> None:
    begin()
    network = Pilot()
    for _ in train(network, [network.last], losses(network), STEPS, RATE):
        export(network, "denoising_pilot.onnx", INPUTS, 64, 64)


if __name__ == "__main__":
    main()
