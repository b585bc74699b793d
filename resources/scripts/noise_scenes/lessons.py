"""Batches of exposures, as the denoiser's planes."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
import torch
from dice import Random
from torch import Tensor

from noise_scenes.sensors import exposure
from sparsegui.arrays import Array
from sparsegui.imaging.levels import OPPONENT

SIDE, POOL, USES = 128, 2000, 3  # drawing takes as long as learning, so each is used again later
Lesson = Callable[[Random, Array, Array], tuple[Array, ...]]


def planes_of(picture: Array) -> Array:
    if picture.ndim == 3:
        return cv2.transform(picture, OPPONENT)
    return np.pad(picture[..., None], [(0, 0), (0, 0), (0, 2)])


def batches(lesson: Lesson, size: int, noiseless_share: float, seed: int) -> Iterator[list[Tensor]]:
    """A `lesson` makes the network's input and its targets from the clean and the noisy planes."""
    random, pool = np.random.default_rng(seed), list[tuple[Array, ...]]()
    while True:
        while len(pool) < POOL:
            pool += [
                lesson(random, *map(planes_of, exposure(random, SIDE, noiseless_share)))
            ] * USES
        chosen = [pool.pop(random.integers(len(pool))) for _ in range(size)]
        inputs, *rest = (
            torch.from_numpy(np.array(at, np.float32)) for at in zip(*chosen, strict=True)
        )
        yield [inputs.contiguous(memory_format=torch.channels_last), *rest]
