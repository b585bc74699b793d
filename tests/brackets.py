"""Drawn exposure brackets: light, a shutter, noise and a camera's tone curve."""

import numpy as np

from tests.scenes import photograph, to_bytes

WINDOW = np.s_[40:150, 170:290]


def room(name="coffee"):
    """Linear light: a photograph, of which a window is 32 times as bright."""
    light = 0.05 * (photograph(name) / 255) ** 2.2 + 0.001
    light[WINDOW] *= 32
    return light


def shot(light, stops, seed=0):
    level = 255 * (light * 2.0**stops).clip(0, 1) ** (1 / 2.2)
    return to_bytes(level + np.random.default_rng(seed).normal(0, 0.7, light.shape))


def bracket(light, stops=(-1, 2, 5)):
    return [shot(light, each, seed) for seed, each in enumerate(stops)]
