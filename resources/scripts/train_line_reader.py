"""Trains the network that reads a number, on drawn pages.

It needs the `train` extra and the fonts that page_scenes/shapes.py names.
python resources/scripts/train_line_reader.py
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import torch
from dice import Random, chance, spread
from learning import Residual, begin, export, layer, train
from page_scenes.page import Truth
from page_scenes.scenes import Scene, draw, draw_nothing
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.digits.page.darkness import (
    MARGIN,
    STRETCH,
    STRIP_DIGIT,
    STRIP_HEIGHT,
    strip_planes,
    to_page,
)
from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.outputs import (
    ALPHABET,
    EDGES,
    FRAME,
    POSES,
    READER_OUTPUTS,
    STRUCK,
    WORD,
)
from sparsegui.arrays import Array

STEPS, ROWS, WIDTH = 60_000, 6, 768  # a batch has so many rows of strips side by side
POOL, USES = 6000, 2  # of strips that wait to be learned from; and of each entry
FLIPS = (), (1, 2), (2,), (1,)  # the axes that each pose reverses
KEPT = {EntryKind.PRINTED_WORD: 0.25, EntryKind.PRINTED_NUMBER: 0.5, EntryKind.DASH: 0.35}


@dataclass(frozen=True)
class Strip:
    """`boxes` are the symbols' x, y, x, y."""

    planes: Array
    text: str
    boxes: Array
    pose: int


class LineReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(2, 32, 4, 2),
            layer(32, 32),
            layer(32, 64, 2, 2),
            Residual(64),
            layer(64, 96, (2, 3), (2, 1)),
            layer(96, 96),
            nn.Conv2d(96, 192, (STRIP_HEIGHT // 8, 1), bias=False),
            nn.BatchNorm2d(192),
            nn.ReLU(inplace=True),
            Residual(192, (1, 3)),
            Residual(192, (1, 3)),
        )
        self.last = nn.Conv2d(192, 2 * READER_OUTPUTS, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """Each column of the answer has two frames."""
        return self.last(self.layers(planes))


def misplaced(random: Random, truth: Truth) -> Entry:
    """As the finder may give it, which can miss a point or a sign in front."""
    entry, slip = truth.entry, spread(random, 0.5, 2)
    left, right, down = random.normal(0, slip * entry.height, 3) * [0.11, 0.11, 0.07]
    if len(truth.boxes) > 1 and truth.text[0] in ".-+" and chance(random, 0.25):
        left += min(truth.boxes[1, 0, 0] - truth.boxes[0, 0, 0], 0.65 * entry.height)
    return replace(
        entry,
        x=entry.x + (left + right) / 2,
        y=entry.y + down,
        width=max(entry.width + right - left, 0.4 * entry.height),
        height=entry.height * float(np.exp(random.normal(0, 0.09 * slip))),
        slope=entry.slope + random.normal(0, 0.08 * min(0.6, entry.height / entry.width)),
    )


def strips_of(random: Random, scene: Scene, height: float) -> Iterator[Strip]:
    places = random.random((2, 3)) * len(scene.darkness)
    blanks = [
        Truth(Entry(x, y, wide, height), "", np.zeros((0, 4, 2)))
        for x, y, wide in zip(*places, height * np.exp(random.normal(0, 0.7, 3)), strict=True)
    ]
    blanks = [at for at in blanks if not any(at.entry.meets(each.entry) for each in scene.truths)]
    for truth in scene.whole * USES + blanks:
        if truth.entry.width > 16 * height or not chance(random, KEPT.get(truth.entry.kind, 1)):
            continue
        entry = misplaced(random, truth)
        matrix = to_page(entry)[0]
        corners = (truth.boxes - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T
        boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        pose = int(random.integers(1, 4)) * (chance(random, 0.09) and truth.text not in ("", "-"))
        planes = np.flip(strip_planes(scene.darkness, entry), FLIPS[pose])
        yield Strip(planes, truth.text, boxes[: len(boxes) * (not pose)], pose)


def strips(seed: int) -> Iterator[Strip]:
    random, pool = np.random.default_rng(seed), list[Strip]()
    while True:
        height = spread(random, 11, 18) if chance(random, 0.2) else spread(random, 17, 27)
        side, expected = round(20 * height), height * spread(random, 0.8, 1.25)
        if chance(random, 0.04):
            scene = draw_nothing(random, side, expected)
        else:
            scene = draw(random, side, height, random.normal(0, 0.015), expected)
        pool += strips_of(random, scene, height)
        while len(pool) > POOL:
            at = random.integers(len(pool))
            pool[at], pool[-1] = pool[-1], pool[at]
            yield pool.pop()


def batches(seed: int) -> Iterator[tuple[Array, list[tuple[int, Strip]]]]:
    """Each strip comes with its first frame, counted through all rows."""
    waiting, source = list[Strip](), strips(seed)
    while True:
        planes, placed = np.zeros((ROWS, 2, STRIP_HEIGHT, WIDTH), np.float32), []
        for row in range(ROWS):
            left = 0
            while True:
                waiting += [next(source) for _ in range(8 - len(waiting))]
                fitting = (
                    at for at, it in enumerate(waiting) if it.planes.shape[2] <= WIDTH - left
                )
                if (at := next(fitting, None)) is None:
                    break
                strip = waiting.pop(at)
                planes[row, ..., left : left + strip.planes.shape[2]] = strip.planes
                placed.append(((row * WIDTH + left) // FRAME, strip))
                left += strip.planes.shape[2]
        yield planes, placed


def losses(network: LineReader, seed: int = 0) -> Iterator[Tensor]:
    """CTC; and, so that symbols are found where they are, their middles and edges; and the pose."""
    for step, (planes, placed) in zip(count(), batches(seed)):
        with torch.autocast("cpu"):
            found = network(torch.from_numpy(planes).contiguous(memory_format=torch.channels_last))
        frames = found.float().permute(0, 2, 3, 1).reshape(-1, READER_OUTPUTS)
        symbols = frames[:, : len(ALPHABET)].log_softmax(1)
        upright = [(start, each) for start, each in placed if not each.pose]
        lengths = [each.planes.shape[2] // FRAME for _, each in upright]
        spans = np.arange(max(lengths))[:, None] + [start for start, _ in upright]
        texts = [[*map(ALPHABET.index, each.text)] for _, each in upright]
        wanted = torch.tensor([symbol for text in texts for symbol in text])
        reading = functional.ctc_loss(
            symbols[spans.clip(None, len(frames) - 1)],
            wanted,
            lengths,
            [*map(len, texts)],
            0,
            "sum",
            True,
        )
        boxes = np.vstack([each.boxes + [FRAME * start, 0] * 2 for start, each in upright])
        named = [
            at for (_, it), text in zip(upright, texts, strict=True) for at in text[: len(it.boxes)]
        ]
        middles = (boxes[:, ::2].mean(axis=1) // FRAME).astype(int)
        near = (middles + np.array([[-1], [0], [1]])).clip(0, len(frames) - 1)
        middle = -symbols[near, named].logsumexp(0).mean() * max(0.15, 2 - step / 500)
        origins = np.stack([FRAME * near + 0.5, 0 * near + (STRIP_HEIGHT - 1) / 2] * 2, axis=2)
        edges = torch.from_numpy((boxes - origins) / ([STRIP_DIGIT * STRETCH, STRIP_DIGIT] * 2))
        extent = functional.smooth_l1_loss(frames[near][..., EDGES], edges.float(), beta=0.05)
        means = [frames[at : at + it.planes.shape[2] // FRAME, POSES].mean(0) for at, it in placed]
        pose = functional.cross_entropy(
            torch.stack(means), torch.tensor([it.pose for _, it in placed])
        )
        # All along a word, or a digit that looks like a letter would vanish without a trace.
        margin = round(MARGIN * STRIP_DIGIT * STRETCH / FRAME)
        wordy = [
            symbols[
                at + margin : at + it.planes.shape[2] // FRAME - margin, ALPHABET.index(it.text)
            ]
            for at, it in upright
            if it.text in (WORD, STRUCK)
        ]
        word = -sum((each.mean() for each in wordy), torch.zeros(())) / len(upright)
        yield torch.stack([reading / len(upright), middle, 2 * extent, 0.7 * pose, 3 * word])


def main() -> None:
    begin()
    network = LineReader()
    for _ in train(network, [network.last], losses(network), STEPS):
        export(network, "line_reader.onnx", 2, STRIP_HEIGHT, 64)


if __name__ == "__main__":
    main()
