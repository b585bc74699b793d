"""Bringing a picture to the transformer, and its tokens to one description."""

import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.transformer import LAYERS, PATCH, transformer
from sparsegui.imaging.filters import resized
from sparsegui.progress import Progress, reporting, silent

PATCHES_A_SIDE = (4, 48)  # the least across a strip, and the most along it
USUAL_GREY, USUAL_CONTRAST = 114, 50  # about those of the photographs that it learned on


def on_patches(levels: Array, zoom: float) -> Array:
    """Resized by about `zoom`, to whole patches."""
    sides = np.rint(np.multiply(levels.shape[1::-1], zoom / PATCH)).clip(*PATCHES_A_SIDE)
    return resized(levels, *(PATCH * int(side) for side in sides))


def with_usual_contrast(levels: Array) -> Array:
    """So that a micrograph's exposure does not count."""
    return USUAL_GREY + (levels - levels.mean()) * (USUAL_CONTRAST / max(levels.std(), 1e-6))


def pooled_tokens(levels: Array, progress: Progress = silent) -> Array:
    """The class token, and the mean of the patches' tokens."""
    network = transformer()
    steps = zip(
        reporting(range(LAYERS), progress, "Describing"), network.layers(levels), strict=True
    )
    tokens = network.norm([*steps][-1][1])
    return np.array([tokens[0], tokens[1:].mean(axis=0)])
