"""The overcomplete discrete cosine dictionary."""

import numpy as np

from sparsegui.arrays import Array


def overcomplete_dct(patch_size: int = 8, frequencies: int = 16) -> Array:
    """`frequencies`² unit atoms. The first is constant and all others have mean zero."""
    waves = np.cos(np.outer(np.arange(frequencies), np.arange(patch_size)) * np.pi / frequencies)
    waves[1:] -= waves[1:].mean(axis=1, keepdims=True)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves).astype(np.float32)
