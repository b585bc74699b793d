"""Deep focus stacks with their truth: discs of blur in linear light, occlusion, glints and noise.

They share no code and no photograph with those that the focus network was trained on.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage import data

from tests.scenes import to_bytes

PHOTOGRAPHS = "astronaut", "brick", "chelsea", "coffee", "gravel"
KINDS = "slope", "layers", "hairs", "glints", "dark ground"
SLABS_A_FRAME = 3


@dataclass(frozen=True)
class DeepStack:
    frames: list
    truth: np.ndarray
    depth: np.ndarray  # in frames


def encoded(light):
    return 255 * light.clip(0, 1) ** (1 / 2.2)


def defocused(image, radius):
    reach = int(radius) + 1
    disc = (radius + 0.75 - np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])).clip(0, 1)
    return cv2.filter2D(image, -1, disc / disc.sum()) if radius > 0.25 else image


def surface(random, side):
    picture = np.atleast_3d(getattr(data, random.choice(PHOTOGRAPHS))())[..., :3] * np.ones(3)
    picture = cv2.resize(picture[:300, :300], (side, side), interpolation=cv2.INTER_CUBIC)
    return np.float32(np.rot90(picture, random.integers(4)).clip(0, 255) / 255) ** 2.2


def rendered(layers, count, blur_step, noise, random):
    """`layers` are light, cover and depth, from the back. Each is cut into slabs of one depth."""
    side = len(layers[0][0])
    frames, depths = np.zeros((count + 1, side, side, 3), np.float32), np.zeros((side, side))
    for light, cover, depth in layers:
        slabs = np.rint(np.broadcast_to(depth, cover.shape) * SLABS_A_FRAME) / SLABS_A_FRAME
        both = cv2.GaussianBlur(
            np.float32(np.dstack([light * cover[..., None], cover])), (5, 5), 0.5
        )
        sheet = np.dstack([both, np.ones_like(cover, np.float32)])
        parts = [(at, sheet * (slabs == at)[..., None]) for at in np.unique(slabs)]
        for focus, frame in enumerate(frames):  # the last is as sharp as the stack can be
            away = (abs(at - (focus if focus < count else min(at, count - 1))) for at, _ in parts)
            seen = sum(map(defocused, dict(parts).values(), (blur_step * at for at in away)))
            seen /= np.maximum(seen[..., 4:], 1e-3)  # a layer has no gaps between its slabs
            frame[:] = seen[..., :3] + frame * (1 - seen[..., 3:4].clip(0, 1))
        depths = np.where(cover > 0.5, slabs, depths)
    *frames, truth = map(encoded, frames)
    noisy = [to_bytes(each + random.normal(0, noise, each.shape)) for each in frames]
    return DeepStack(noisy, to_bytes(truth), depths)


def deep_stack(kind, seed, side=256, count=12, blur_step=1.5, noise=1.5):
    random = np.random.default_rng(seed)
    rows, columns = np.indices((side, side)) / side
    whole, last = np.ones((side, side)), count - 1

    def blob():
        field = cv2.resize(random.normal(size=(4, 4)), (side, side), interpolation=cv2.INTER_CUBIC)
        return 1.0 * (field > np.quantile(field, 0.7))

    def hairs():
        canvas = np.zeros((side, side), np.uint8)
        for ends in random.integers(side, size=(5, 2, 2)).tolist():
            cv2.line(canvas, *ends, 255, int(random.integers(1, 3)), cv2.LINE_AA)
        return canvas / 255

    ground = surface(random, side)
    if kind == "slope":
        layers = [(ground, whole, last * (0.7 * rows + 0.3 * columns))]
    elif kind == "layers":
        layers = [(ground, whole, last - 2 * rows)]
        layers += [(surface(random, side), blob(), at * last + columns) for at in (0.5, 0.1)]
    elif kind == "hairs":
        layers = [(ground, whole, last + 3 * random.integers(2))]
        layers += [
            (np.full_like(ground, light), hairs(), at * last)
            for at, light in ((0.7, 0.8), (0.4, 0.02), (0.1, 0.6))
        ]
    elif kind == "glints":
        ground = 0.4 * ground
        for centre in random.integers(10, side - 10, size=(12, 2)).tolist():
            ground[np.hypot(rows * side - centre[0], columns * side - centre[1]) < 1.5] = 60
        layers = [(ground, whole, last // 2 + np.rint(columns))]
    else:
        layers = [(np.full_like(ground, 0.004), whole, last)]
        layers += [(0.4 + 0.6 * ground, blob(), last * (0.3 + 0.3 * rows))]
    return rendered(layers, count, blur_step, noise, random)
