"""What befalls every field: dirt, the lamp and the camera."""

import cv2
import numpy as np
from dice import Random, chance, spread

from grain_scenes import clutter
from grain_scenes.canvas import noise
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink


def soiled(random: Random, light: Array, size: float, contrast: float) -> Array:
    if chance(random, 0.12):
        dashes = clutter.flakes(random, size * spread(random, 0.12, 0.35), 2.5, 0.05)
        light = light * (1 - contrast * dashes)
    if chance(random, 0.15):
        dirt = clutter.nodules(random, size * 0.2, spread(random, 0.003, 0.04))
        light = light * (1 - random.uniform(0.3, 0.9) * dirt * (1 + 0.2 * noise(random, 1))).clip(0)
    if chance(random, 0.7):
        light = light * (1 - random.uniform(0.3, 0.95) * clutter.pits(random, size))
    if chance(random, 0.35):
        light = light * (1 - contrast * random.uniform(-0.3, 0.9) * clutter.scratches(random))
    if chance(random, 0.15):
        light = light * (1 - contrast * random.uniform(0.1, 0.5) * clutter.ghosts(random, size))
    if chance(random, 0.3):
        light = light * (1 - contrast * random.uniform(0.2, 1) * clutter.stains(random, size))
    return light


def cast(random: Random, light: Array, parts: Array) -> Array:
    """Grey, or with a lamp's colour and faint tints."""
    if chance(random, 0.55):
        return cv2.merge([light] * 3)
    tints = clutter.each_grain(random, parts) * spread(random, 0.002, 0.04)
    tints += noise(random, spread(random, 3, 60)) * spread(random, 0.002, 0.03)
    gains, powers = random.normal(0, 0.13, (2, 3)).tolist()
    logs = np.log(light.clip(0.01))
    return cv2.merge(
        [np.exp(logs * (1 + powers[at]) + gains[at] + tints * (at - 1)) for at in range(3)]
    )


def photographed(random: Random, light: Array, size: float) -> Array:
    grey = np.array_equal(light[..., 0], light[..., 2])
    light = light * np.exp(noise(random, 150) * spread(random, 0.005, 0.15))[..., None]
    light = shrink(light.astype(np.float32), 2)
    if chance(random, 0.7):
        light = blur(light, spread(random, 0.35, max(0.5, min(size / 32, 1.8))))
    if chance(random, 0.25):
        light += (light - blur(light, random.uniform(0.8, 2))) * random.uniform(0.3, 1.5)
    light *= random.uniform(110, 265) / max(np.quantile(light[::3, ::3], 0.9), 0.05)
    grain = random.standard_normal(
        (*light.shape[:2], 1 if grey or chance(random, 0.4) else 3), "f4"
    )
    if chance(random, 0.4):
        grain = 2 * np.atleast_3d(blur(grain, random.uniform(0.5, 1)))
    level = min(10, float(light[..., 1].std()) * spread(random, 0.015, 0.35)) + 0.2
    pixels = (light + level * grain).round().clip(0, 255).astype(np.uint8)
    if chance(random, 0.25):
        packed = cv2.imencode(
            ".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(35, 95))]
        )
        return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_COLOR))
    return pixels
