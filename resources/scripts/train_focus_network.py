"""Trains the network that weighs focus frames, on synthetic stacks. It needs the `train` extra.

python resources/scripts/train_focus_network.py
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from focus_scenes import draw
from learning import export
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.fusion.activity import CELL
from sparsegui.analysis.fusion.coders import coders_for
from sparsegui.analysis.fusion.focus_measures import (
    COMPARISONS,
    StackSummary,
    brightness_clue,
    detail_clue,
    measure,
    pixel_detail,
)
from sparsegui.imaging.filters import enlarge, shrink

STACKS, STEPS, STACKS_A_STEP = 6000, 14_000, 4
WIDTHS = 16, 24, 32, 32
PIXELS, CELLS = np.s_[..., 48:144, 48:144], np.s_[..., 11:37, 11:37]  # scored pixel by pixel
HARDNESS = 2


@dataclass(frozen=True)
class Example:
    """`errors` are each frame's RMS error in each cell, and `wanted` its ideal share there.

    `clues` and `misses` are those of the `PIXELS`.
    """

    inputs: Tensor
    errors: Tensor
    wanted: Tensor
    depth: Tensor
    moved: Tensor
    focus: Tensor
    clues: Tensor
    misses: Tensor


def example(seed: int) -> Example:
    scene, coder = draw(seed), coders_for(None).fine
    measures = [measure(frame, coder) for frame in scene.frames]
    summary = StackSummary(measures[0].shape)
    for each in measures:
        summary.add(each)
    inputs = np.array([*map(summary.comparer().compared, measures)])
    squares = np.array(
        [shrink((at - scene.truth).astype(np.float32) ** 2, CELL) for at in scene.clean]
    )
    # Frames that differ by less than their noise are best averaged.
    wanted = (squares + 0.1 + 0.2 * scene.noise**2).astype(float) ** -4
    depth = shrink(scene.depth.clip(0, len(measures) - 1).astype(np.float32), CELL)
    moved = shrink(scene.moved.astype(np.float32), CELL)
    arrays = inputs, np.sqrt(squares), wanted / wanted.sum(axis=0), depth, moved, scene.focus
    usual = enlarge(summary.sharp_brightness, CELL, scene.truth.shape)
    clues = np.array(
        [(detail_clue(pixel_detail(at)), brightness_clue(at, usual)) for at in scene.frames]
    )
    finer = clues[PIXELS], (scene.clean - scene.truth)[PIXELS]
    return Example(*(torch.from_numpy(at).half() for at in (*arrays, *finer)))


def layer(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, size, stride, (size - 1) // 2), nn.ReLU())


class FocusNetwork(nn.Module):
    """A small U-Net.

    A cell gets the frame's merit, how much each of a pixel's two clues adds to that, its nearness
    to focus, and the odds that something moved.
    """

    def __init__(self) -> None:
        super().__init__()
        self.first = layer(COMPARISONS, WIDTHS[0], 1)
        steps = [*pairwise(WIDTHS)]
        self.down = nn.ModuleList(nn.Sequential(layer(a, b, 2, 2), layer(b, b)) for a, b in steps)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.up = nn.ModuleList(layer(a, a) for a, _ in steps)
        self.last = nn.Sequential(layer(WIDTHS[0], WIDTHS[0], 1), nn.Conv2d(WIDTHS[0], 5, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        levels = [self.first(inputs)]
        for down in self.down:
            levels.append(down(levels[-1]))
        found = levels.pop()
        for narrow, up in reversed([*zip(self.narrow, self.up, strict=True)]):
            wide = functional.interpolate(narrow(found), scale_factor=2, mode="bilinear")
            found = up(levels.pop() + wide)
        return self.last(found)


def losses(found: Tensor, truth: Example) -> Tensor:
    errors, moved = truth.errors.float(), truth.moved.float()
    still = 1 - functional.max_pool2d(moved[None], 3, 1, 1)[0]
    regrets = errors - errors.amin(0)
    stakes = torch.log1p(regrets.mean(0))
    logs = found[:, 0].log_softmax(0)
    surprise = -(truth.wanted * logs).sum(0) * (0.3 + stakes)
    regret = (logs.exp() * regrets).sum(0)
    fine = functional.interpolate(found[:, :3][CELLS], scale_factor=CELL, mode="bilinear")
    fine = fine[..., CELL:-CELL, CELL:-CELL]
    shares = (HARDNESS * (fine[:, 0] + (fine[:, 1:] * truth.clues).sum(1))).softmax(0)
    misses = truth.misses.float()
    squares = 0.7 * (shares * misses).sum(0) ** 2 + 0.3 * (shares * misses**2).sum(0)
    miss = (functional.avg_pool2d(squares[None], 2 * CELL) + 0.1).sqrt()
    miss = (miss * functional.avg_pool2d(still[CELLS][None, 1:-1, 1:-1], 2)).mean()
    depth = (found[:, 3].softmax(0) * truth.focus[:, None, None]).sum(0)
    misfit = functional.smooth_l1_loss(depth, truth.depth.float(), reduction="none", beta=0.1)
    movement = functional.binary_cross_entropy_with_logits(found[:, 4].mean(0), moved)
    weighed = 0.6 * surprise, 0.1 * regret, 0.7 * misfit * stakes.clamp(0.1, 1)
    return torch.stack([*((each * still).mean() for each in weighed), 6 * movement, miss])


def train(
    network: FocusNetwork, examples: Sequence[Example], steps: int, rate: float = 4e-3
) -> None:
    random, recent = np.random.default_rng(0), torch.zeros(5)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.05)
    for step in range(steps):
        batch = [examples[at] for at in random.integers(len(examples), size=STACKS_A_STEP)]
        flips = [axis for axis in (2, 3) if random.random() < 0.5]
        inputs = torch.cat([each.inputs for each in batch]).flip(flips).float()
        found = network(inputs.contiguous(memory_format=torch.channels_last)).flip(flips)
        parts = found.contiguous().split([len(each.focus) for each in batch])
        loss = torch.stack([*map(losses, parts, batch)]).mean(0)
        optimiser.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        recent += loss.detach() / 500
        if step % 500 == 499:
            print(step + 1, recent.numpy().round(3), flush=True)
            recent.zero_()


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = FocusNetwork().to(memory_format=torch.channels_last)
    train(network, [*map(example, range(STACKS))], STEPS)
    export(network, "focus.onnx", COMPARISONS, 48, 48)


if __name__ == "__main__":
    main()
