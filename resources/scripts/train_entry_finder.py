"""Trains the network that finds the numbers, words and rules on a page, on drawn pages.

It needs the `train` extra and the fonts that page_scenes/shapes.py names.
python resources/scripts/train_entry_finder.py
"""

from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from dice import Random, chance, pick, spread
from learning import UNet, begin, export, train
from page_scenes.scenes import Scene, draw, draw_nothing
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.analysis.digits.page.darkness import page_planes
from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.outputs import (
    ACROSS,
    ANGLE,
    CORE,
    FINDER_OUTPUTS,
    INSET,
    OCTAVES,
    USUAL_HEIGHT,
)
from sparsegui.arrays import Array

STEPS, BATCH, CROP, SIDE = 34_000, 6, 160, 256
FIRST_SCENES, KEPT_SCENES = 150, 2000  # one more is drawn at each step
FRACTION = 4  # bits of a pixel, in drawing


class EntryFinder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features, self.last = UNet(2, (24, 40, 64, 80)), nn.Conv2d(24, FINDER_OUTPUTS, 3, 1, 1)

    def forward(self, planes: Tensor) -> Tensor:
        return self.last(self.features(planes)[0])


def core_of(entry: Entry, more: float = 0) -> Array:
    """At half the page's size."""
    along = np.array([1, entry.slope]) / np.hypot(1, entry.slope)
    length = max(entry.width / 2 - INSET * entry.height, INSET * entry.height) + more * entry.height
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [
        length - 0.7,
        CORE * entry.height - 0.7,
    ]
    places = corners @ [along, [-along[1], along[0]]] + [entry.x, entry.y]
    return np.rint((places - 0.5) / 2 * 2**FRACTION).astype(np.int32)


def targets_of(scene: Scene) -> Array:
    """The kind, a weight, octaves, the angle, the rules both ways, and the numbers' ink."""
    half = len(scene.darkness) // 2
    maps, crowd = np.zeros((half, half, 4), np.float32), np.zeros((half, half), np.uint8)
    for entry in (each.entry for each in scene.truths):
        sizes = np.log2(entry.height / USUAL_HEIGHT), np.arctan(entry.slope)
        small = np.clip(2.5 * entry.height / entry.width, 1, 2.5)
        cv2.fillConvexPoly(maps, core_of(entry), (float(entry.kind), small, *sizes), 8, FRACTION)
        crowd += cv2.fillConvexPoly(0 * crowd, core_of(entry, 1), (1,), 8, FRACTION) > 0
    # A gap between neighbours matters most.
    maps[..., 1] = np.where(maps[..., 0], maps[..., 1], np.where(crowd > 1, 3, 0.6))
    cells = (
        scene.masks.reshape(3, half, 2, half, 2).transpose(0, 2, 4, 1, 3).reshape(3, 4, half, half)
    )
    return np.concatenate([np.moveaxis(maps, 2, 0), cells[:2].mean(axis=1), cells[2]], dtype="f2")


def page(random: Random) -> tuple[Array, Array]:
    """Some are too small, too large or askew, as on a first look; what lies sideways is nothing."""
    height = USUAL_HEIGHT * float(np.exp(random.normal(0, 0.2)))
    height = spread(random, 6.5, 42) if chance(random, 0.2) else height
    angle = random.uniform(-0.8, 0.8) if chance(random, 0.14) else random.normal(0, 0.025)
    if chance(random, 0.08):
        scene = draw_nothing(random, SIDE, USUAL_HEIGHT)
    else:
        scene = draw(random, SIDE, height, angle, USUAL_HEIGHT)
    if abs(angle) < 0.3 and chance(random, 0.07):
        turns = pick(random, [1, 3])
        masks = np.rot90(scene.masks[[1, 0, 2]], turns, (1, 2)) * [[[1]], [[1]], [[0]]]
        scene = Scene(np.rot90(scene.darkness, turns).copy(), masks, [], [])
    return page_planes(scene.darkness).astype("f2"), targets_of(scene)


def example(random: Random, planes: Array, targets: Array) -> tuple[Array, Array]:
    top, left = random.integers((SIDE - CROP) // 2 + 1, size=2)
    planes = planes[:, 2 * top : 2 * top + CROP, 2 * left : 2 * left + CROP]
    targets = targets[:, top : top + CROP // 2, left : left + CROP // 2]
    if chance(random, 0.06):  # upside down, which the reader will notice
        return planes[:, ::-1, ::-1], targets[[0, 1, 2, 3, 4, 5, 9, 8, 7, 6], ::-1, ::-1]
    return planes, targets


def losses(network: EntryFinder, seed: int = 0) -> Iterator[Tensor]:
    random = np.random.default_rng(seed)
    pages = deque((page(random) for _ in range(FIRST_SCENES)), KEPT_SCENES)
    while True:
        pages.append(page(random))
        chosen = (example(random, *pages[at]) for at in random.integers(len(pages), size=BATCH))
        planes, wanted = (
            torch.from_numpy(np.array(at)).float() for at in zip(*chosen, strict=True)
        )
        with torch.autocast("cpu"):
            found = network(planes.contiguous(memory_format=torch.channels_last))
        found, kinds = found.float().contiguous(), wanted[:, 0].long()
        surprise = functional.cross_entropy(found[:, : len(EntryKind)], kinds, reduction="none")
        errors = (found[:, OCTAVES : ANGLE + 1] - wanted[:, 2:4]).abs() * (kinds > 0)[:, None]
        masks = functional.binary_cross_entropy_with_logits(found[:, ACROSS:], wanted[:, 4:])
        yield torch.stack([3 * (surprise * wanted[:, 1]).mean(), 6 * errors.mean(), 3 * masks])


def main() -> None:
    begin()
    network = EntryFinder()
    for _ in train(network, [network.last], losses(network), STEPS):
        export(network, "entry_finder.onnx", 2, CROP, CROP)


if __name__ == "__main__":
    main()
