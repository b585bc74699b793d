"""Focus stacks as a lens and a microscope make them, with each frame's true movement."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage import data

GAMMA = 2.2
PHOTOGRAPHS = ("coffee", "astronaut", "chelsea", "brick", "grass", "gravel", "camera", "rocket")
SUBJECTS = ("slope", "bright", "backlit", "glints", "cell")
MOVEMENTS = ("still", "shift", "breathing", "handheld", "tilt")


@dataclass(frozen=True)
class Stack:
    """`transforms` take the scene's pixels to each frame's. `sharp` is where a frame is needed."""

    frames: list
    transforms: list
    sharp: list

    def in_order(self, order):
        return Stack(*([each[at] for at in order] for each in vars(self).values()))

    def errors(self, placement):
        """For each frame that is sharp somewhere, how many pixels it is misplaced there (RMS)."""
        to_scene = np.linalg.inv(self.transforms[placement.reference])
        to_scene = to_scene @ placement.transforms[placement.reference]
        errors = []
        for true, found, sharp in zip(
            self.transforms, placement.transforms, self.sharp, strict=True
        ):
            if sharp.any():
                points = np.argwhere(sharp)[None, ::7, ::-1].astype(float)
                placed = cv2.perspectiveTransform(points, found @ np.linalg.inv(to_scene))
                gaps = placed - cv2.perspectiveTransform(points, true)
                errors.append(np.sqrt(np.mean(np.sum(gaps**2, axis=2))))
        return np.array(errors)


def draw_stack(subject, movement, seed=0, count=7, shape=(240, 320), blur=8.0, noise=1.5):
    """`blur` is the radius in pixels of the disc from one end of the stack to the other."""
    random = np.random.default_rng(seed)
    layers = _layers(subject, shape, random)
    frames, sharp, transforms = [], [], _movements(movement, count, shape, random)
    for focus, transform in zip(np.linspace(0, 1, count), transforms, strict=True):
        light, needed = np.zeros(shape, np.float32), np.zeros(shape, bool)
        for depth, emitted, cover in layers:
            radius = blur * abs(depth - focus)
            if subject in ("bright", "backlit"):
                light *= 1 - _defocused(cover, radius)
            light += _defocused(emitted * cover, radius)
            needed |= (cover > 0.5) & (abs(depth - focus) <= 0.5 / (count - 1) < 2 - depth)
        light = cv2.warpPerspective(
            light, transform, shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
        )
        values = 255 * light.clip(0) ** (1 if subject == "cell" else 1 / GAMMA)
        frames.append(np.rint(random.normal(values, noise)).clip(0, 255).astype(np.uint8))
        sharp.append(needed)
    return Stack(frames, transforms, sharp)


def _defocused(light, radius):
    reach = int(radius) + 1
    disc = (radius + 0.5 - np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])).clip(0, 1)
    return cv2.filter2D(light.astype(np.float32), -1, disc / disc.sum())


def _smooth(shape, sigma, random):
    field = cv2.GaussianBlur(random.normal(size=shape).astype(np.float32), None, sigma)
    return (field - field.mean()) / field.std()


def _layers(subject, shape, random):
    """From back to front: a depth between 0 and 1, the light there, and how much it covers."""
    photograph = np.atleast_3d(getattr(data, random.choice(PHOTOGRAPHS))())[..., 0]
    texture = (cv2.resize(photograph, shape[::-1], interpolation=cv2.INTER_AREA) / 255) ** GAMMA
    y, x = np.mgrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    angle = random.uniform(0, 2 * np.pi)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    rough = _smooth(shape, min(shape) / 25, random)
    body = np.hypot(along / 0.8, across / random.uniform(0.35, 0.7)) + 0.12 * rough < 0.85
    if subject == "cell":  # a tilted, glowing slab, with other grains at each depth
        depths = np.linspace(0.25, 0.75, 9)
        slab = [body & (abs(0.5 + 0.2 * along - depth) < 0.13) for depth in depths]
        grains = [(0.13 + 0.05 * _smooth(shape, 2, random)).clip(0) for _ in depths]
        return list(zip(depths, grains, slab, strict=True))
    slope = (along - along.min()) / np.ptp(along)
    if subject == "glints":
        texture = 0.2 * texture + 60 * (random.random(shape) < 3e-4)
    if subject in ("slope", "glints"):
        return [(at / 11, texture, np.rint(11 * slope) == at) for at in range(12)]
    thickness = random.choice([0, 0.4, 0.9])
    ground, light = (0.002, 0.5 + 0.4 * texture) if subject == "bright" else (1.5, 0.04 * texture)
    parts = [body & (np.rint(4 * slope) <= at) for at in reversed(range(5))]
    depths = 0.5 + thickness * np.linspace(0.5, -0.5, 5)
    if not thickness:
        parts, depths = parts[:1], depths[:1]
    fronts = [(depth, light, part) for depth, part in zip(depths, parts, strict=True)]
    return [(2, ground, np.ones(shape)), *fronts]


def _movements(movement, count, shape, random):
    radius = max(shape) / 2
    outward = np.array([[radius, 0, shape[1] / 2], [0, radius, shape[0] / 2], [0, 0, 1]])
    breath, transforms = random.uniform(0.015, 0.04) * random.choice([-1, 1]), [np.eye(3)]
    for focus in np.linspace(0, 1, count)[1:]:
        change = np.eye(3)
        if movement in ("shift", "handheld", "tilt"):
            change[:2, 2] = random.normal(0, 0.012, 2)
        if movement in ("breathing", "handheld", "tilt"):
            change[:2, :2] *= 1 + breath * focus
        if movement in ("handheld", "tilt"):
            change[:2, :2] += random.normal(0, 0.008) * np.array([[0, -1], [1, 0]])
        if movement == "tilt":
            change[2, :2] = random.normal(0, 0.01, 2)
        transforms.append(outward @ change @ np.linalg.inv(outward))
    return transforms
