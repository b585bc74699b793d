"""Trains the network that finds grain boundaries, on drawn fields. It needs the `train` extra.

python resources/scripts/train_grain_network.py
"""

from collections import deque
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from focus_scenes import Random
from grain_scenes.scenes import USUAL_INTERCEPT, Scene, draw
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.metallography.grains.contrast import local_contrast
from sparsegui.arrays import Array
from sparsegui.bundled import resource

STEPS, BATCH, CROP = 28_000, 8, 128
FIRST_SCENES, KEPT_SCENES = 200, 3000  # one more is drawn at each step
WIDTHS = 24, 32, 48, 64  # at a half to a sixteenth of the picture's size
FINE_OUTPUTS = 6
LINE, NEAR = 0.9, 2.2  # pixels from a boundary


def layer(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(layer(width, width), layer(width, width))

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs + self.layers(inputs)


class GrainNetwork(nn.Module):
    """A small U-Net.

    A pixel gets the log odds that it is on a boundary and near one, the same with twins, that it
    is second phase, that it is in a void and that there are grains about; then their size, in
    octaves from the usual.
    """

    def __init__(self) -> None:
        super().__init__()
        half, steps = WIDTHS[0], [*pairwise(WIDTHS)]
        self.first = nn.Sequential(layer(3, half, 4, 2), layer(half, half))
        self.down = nn.ModuleList(nn.Sequential(layer(a, b, 2, 2), Residual(b)) for a, b in steps)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.up = nn.ModuleList(layer(a, a) if a == half else Residual(a) for a, _ in steps)
        self.fine = nn.Conv2d(half, 4 * FINE_OUTPUTS, 3, padding=1)
        self.coarse = nn.Sequential(layer(WIDTHS[-1], 32), nn.Conv2d(32, 2, 1))

    def heads(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        levels = [self.first(inputs)]
        for down in self.down:
            levels.append(down(levels[-1]))
        found = levels.pop()
        coarse = self.coarse(found)
        for narrow, up in reversed([*zip(self.narrow, self.up, strict=True)]):
            found = up(levels.pop() + functional.interpolate(narrow(found), scale_factor=2))
        return functional.pixel_shuffle(self.fine(found), 2), coarse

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


def orthogonalised(update: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Muon (Jordan and others 2024), for a wide matrix."""
    matrix = update.flatten(1) / (update.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.view(update.shape)


def train(network: GrainNetwork, steps: int) -> Iterator[Tensor]:
    """Muon for the inner convolutions and Adam for the rest. Yields each step's losses."""
    outer = {network.fine.weight, network.coarse[1].weight}
    inner = [at for at in network.parameters() if at.ndim == 4 and at not in outer]
    momenta = {at: torch.zeros_like(at) for at in inner}
    adam = torch.optim.Adam([at for at in network.parameters() if at not in momenta])
    for step, (inputs, *truth) in zip(range(steps), batches(), strict=False):
        pace = min((step + 1) / 50, 1, 2 * (1 - step / steps))
        network.train(step < 0.85 * steps)  # at the end, normalise as it will in use
        loss = losses(*network.heads(inputs), *truth)
        network.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        adam.param_groups[0]["lr"] = 3e-3 * pace
        adam.step()
        with torch.no_grad():
            for weights, momentum in momenta.items():
                momentum.lerp_(weights.grad, 0.07)
                update = orthogonalised(weights.grad.lerp(momentum, 0.93))
                weights.mul_(1 - 3e-4 * pace).sub_(update, alpha=0.012 * pace)
        yield loss.detach()


def export(network: GrainNetwork, path: Path) -> None:
    sizes = {name: {2: "height", 3: "width"} for name in ("contrast", "found")}
    names = {"input_names": ["contrast"], "output_names": ["found"], "dynamic_axes": sizes}
    some = torch.zeros(1, 3, CROP, CROP)
    torch.onnx.export(network, (some,), path, opset_version=13, dynamo=False, **names)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    network, recent = GrainNetwork().to(memory_format=torch.channels_last), torch.zeros(8)
    for step, loss in enumerate(train(network, STEPS), 1):
        recent += loss / 250
        if step % 250 == 0:
            print(step, recent.numpy().round(3), flush=True)
            recent.zero_()
            export(network, resource("models", "grains.onnx"))
    export(network, resource("models", "grains.onnx"))


if __name__ == "__main__":
    main()
