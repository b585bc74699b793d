"""Trains the network that finds grain boundaries, on drawn fields. It needs the `train` extra.

python resources/scripts/train_grain_network.py
"""

from collections import deque
from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np
import torch
from dice import Random
from grain_scenes.scenes import USUAL_INTERCEPT, Scene, draw
from learning import UNet, begin, export, layer, train
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.metallography.grains.contrast import local_contrast
from sparsegui.arrays import Array

STEPS, BATCH, CROP = 28_000, 8, 128
FIRST_SCENES, KEPT_SCENES = 200, 3000  # one more is drawn at each step
WIDTHS = 24, 32, 48, 64  # at a half to a sixteenth of the picture's size
FINE_OUTPUTS = 6
LINE, NEAR = 0.9, 2.2  # pixels from a boundary


class GrainNetwork(nn.Module):
    """A small U-Net.

    A pixel gets the log odds that it is on a boundary and near one, the same with twins, that it
    is second phase, that it is in a void and that there are grains about; then their size, in
    octaves from the usual.
    """

    def __init__(self) -> None:
        super().__init__()
        self.features = UNet(3, WIDTHS)
        self.fine = nn.Conv2d(WIDTHS[0], 4 * FINE_OUTPUTS, 3, padding=1)
        self.hidden, self.coarse = layer(WIDTHS[-1], 32), nn.Conv2d(32, 2, 1)

    def heads(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        finest, coarsest = self.features(inputs)
        return functional.pixel_shuffle(self.fine(finest), 2), self.coarse(self.hidden(coarsest))

    def forward(self, inputs: Tensor) -> Tensor:
        fine, coarse = self.heads(inputs)
        return torch.cat([fine, functional.interpolate(coarse, scale_factor=16)], 1)


def example(random: Random, scene: Scene) -> tuple[Array, Array]:
    top, left = random.integers(len(scene.pixels) - CROP + 1, size=2)
    window = np.s_[top : top + CROP, left : left + CROP]
    pixels = scene.pixels[window][..., random.permutation(3)].astype(np.float32)
    pixels[:] = 255 * (pixels / 255) ** float(np.exp(random.normal(0, 0.25)))
    mixing = np.array([[0.299, 0.587, 0.114], [1, -1, 0], [0, -1, 1]], np.float32)
    inputs = local_contrast(cv2.transform(pixels, mixing))
    wanted = [
        plane
        for depth in scene.truth[:2, *window].astype(np.float32)
        for plane in (np.exp(-0.5 * ((depth - 0.3) / LINE) ** 2), (NEAR + 0.5 - depth).clip(0, 1))
    ]
    both = np.array([*inputs, *wanted, *scene.truth[2:, *window]], np.float32)
    both = np.rot90(both[:, :: random.choice([-1, 1])], int(random.integers(4)), (1, 2))
    return both[:3], both[3:]


def batches() -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    random = np.random.default_rng(0)
    scenes = deque(map(draw, range(FIRST_SCENES)), KEPT_SCENES)
    for seed in count(FIRST_SCENES):
        scenes.append(draw(seed))
        chosen = [scenes[at] for at in random.integers(len(scenes), size=BATCH)]
        inputs, wanted = zip(*(example(random, scene) for scene in chosen), strict=True)
        yield (
            torch.from_numpy(np.array(inputs)).contiguous(memory_format=torch.channels_last),
            torch.from_numpy(np.array(wanted)),
            torch.tensor([scene.intercept for scene in chosen]),
        )


def losses(fine: Tensor, coarse: Tensor, wanted: Tensor, intercepts: Tensor) -> Tensor:
    grained = (intercepts > 0).float()[:, None, None]
    octaves = torch.log2(intercepts.clamp(min=1) / (USUAL_INTERCEPT / 2))[:, None, None]
    surprise = functional.binary_cross_entropy_with_logits(
        fine.contiguous(), wanted, reduction="none"
    )
    surprise = (surprise.mean((2, 3)) * grained[:, 0]).mean(0)
    verdicts = grained.expand_as(coarse[:, 0])
    verdict = functional.binary_cross_entropy_with_logits(coarse[:, 0], verdicts)
    size = (((coarse[:, 1] - octaves) ** 2 + 0.01).sqrt() * grained).mean()
    weights = torch.tensor([1.5, 1, 0.6, 0.4, 0.8, 0.4, 0.4, 0.25])
    return weights * torch.cat([surprise, verdict[None], size[None]])


def main() -> None:
    begin()
    network = GrainNetwork()
    stream = (losses(*network.heads(inputs), *truth) for inputs, *truth in batches())
    for _ in train(network, [network.fine, network.coarse], stream, STEPS):
        export(network, "grains.onnx", 3, CROP, CROP)


if __name__ == "__main__":
    main()
