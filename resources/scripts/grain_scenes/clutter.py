"""What is not a boundary. Unless it says otherwise, a function gives a cover from 0 to 1."""

import numpy as np
from dice import Random, chance, spread

from grain_scenes.canvas import (
    COLUMNS,
    ROWS,
    SIDE,
    blank,
    discs,
    fractal,
    noise,
    step,
    strokes,
    warped,
)
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur


def each_grain(random: Random, labels: Array) -> Array:
    """A normal number for each grain."""
    return random.standard_normal(labels.max() + 1, np.float32)[labels]


def streaks(random: Random, labels: Array, size: float, stretch: float) -> Array:
    """Noise that runs its own way in each grain."""
    ways = np.array([noise(random, size * spread(random, 0.7, 1.4), stretch) for _ in range(5)])
    return np.take_along_axis(ways, random.integers(5, size=labels.max() + 1)[labels][None], 0)[0]


def mottle(random: Random, labels: Array, size: float) -> Array:
    """Specks, laths and stains inside the grains; about 0.3 where it is dark."""
    fine, kind = spread(random, 0.6, 2.6), random.random()
    if kind < 0.4:
        texture = fractal(random, fine, max(fine, size / 8), random.uniform(-0.6, 0.3))
    elif kind < 0.6:
        texture = 0.8 * noise(random, fine, spread(random, 1.5, 5)) + 0.6 * noise(random, fine)
    else:
        texture = streaks(random, labels, fine, spread(random, 1.5, 8))
        texture = 0.8 * texture + 0.6 * noise(random, fine)
    texture += noise(random, size * spread(random, 0.2, 1.2)) * random.uniform(0, 0.7)
    texture += each_grain(random, labels) * random.uniform(0, 0.6) ** 2
    return 0.25 * np.maximum(texture + random.uniform(-1, 1.2), 0)


def stains(random: Random, size: float) -> Array:
    patches = fractal(random, size / 10, size * spread(random, 0.3, 1.5), 0.8)
    patches = step((patches - random.uniform(0.7, 1.8)) * spread(random, 0.5, 3))
    return (patches * (0.6 + random.uniform(0, 0.4) * fractal(random, 0.7, 3, 0))).clip(0, 1)


def pits(random: Random, size: float) -> Array:
    count = int(min(1500, spread(random, 0.1, 12) * (SIDE / size) ** 2)) + 1
    points = random.uniform(0, SIDE - 1, (count, 2))
    typical = spread(random, 0.6, max(0.7, size / 25 if count > 100 else size / 16))
    radii = np.minimum(typical * np.exp(random.normal(0, 0.45, count)), size / 6)
    cover = discs(points, radii, random.uniform(0.3, 1.3, count).clip(0, 1))
    if chance(random, 0.3):
        cover *= 1 - discs(points, radii - 1.3, random.uniform(-0.5, 1, count))
    return warped(random, cover, 2, random.uniform(0, 1.2))


def scratches(random: Random) -> Array:
    angles = random.uniform(0, np.pi, random.choice([1, 2, 30]))
    angles = np.repeat(angles, 8) + random.normal(0, 0.03, 8 * len(angles))
    count, length = int(spread(random, 1, 30)), SIDE * spread(random, 0.3, 3)
    cover = strokes(random, count, length, spread(random, 0.1, 1.6), angles)
    return (cover * (1 + random.uniform(0, 0.5) * noise(random, spread(random, 1, 20)))).clip(0, 1)


def nodules(random: Random, size: float, share: float) -> Array:
    """Graphite or pores."""
    radius = size * spread(random, 0.12, 0.7)
    count = int(share * SIDE**2 / (np.pi * radius**2)) + 1
    radii = radius * np.exp(random.normal(-0.15, 0.4, count))
    cover = discs(random.uniform(0, SIDE, (count, 2)), radii, 1)
    cover = warped(random, cover, radius / 2, radius * spread(random, 0.03, 0.45))
    return warped(random, cover, 1.5, random.uniform(0, 1.3))


def flakes(random: Random, size: float, width: float, density: float) -> Array:
    count = int(min(300, density * spread(random, 0.3, 2) * (SIDE / size) ** 2)) + 1
    cover = strokes(random, count, size, width, random.uniform(0, np.pi, 50), taper=True)
    return step((warped(random, cover, size / 3, size / 10) - 0.15) * 6)


def lamellae(random: Random, labels: Array) -> Array:
    """Pearlite, coarse in some colonies and unresolved in others."""
    count = labels.max() + 1
    angles = random.uniform(0, np.pi, count)
    periods = spread(random, 1.3, 6) * np.exp(random.normal(0, 0.5, count))
    down, across = (np.array([np.cos(angles), np.sin(angles)]) * 2 * np.pi / periods).astype("f4")
    bend = fractal(random, 1.5, 16, 0.8) * spread(random, 1, 6)
    shown = ((periods - 2) / 4).clip(0.1, 1).astype(np.float32)[labels]
    shown *= step(noise(random, spread(random, 4, 20)) * 0.5 + random.uniform(0, 1))
    waves = np.sin(ROWS * down[labels] + COLUMNS * across[labels] + bend)
    waves += noise(random, spread(random, 0.7, 1.5)) * random.uniform(0, 1)
    tones = random.uniform(0.45, 0.9) + each_grain(random, labels) * random.uniform(0.03, 0.14)
    tones -= shown * random.uniform(0, 0.25)
    grit = fractal(random, 0.7, 8, random.uniform(-0.4, 0.4)) * random.uniform(0.03, 0.16)
    return (tones + waves * shown * random.uniform(0.15, 0.5) + grit).clip(0, 1)


def needles(random: Random, labels: Array) -> Array:
    """Martensite, bainite or Widmanstätten plates."""
    fine, cover = spread(random, 0.7, 3.5), blank() + random.uniform(0.1, 0.5)
    cover += streaks(random, labels, fine, spread(random, 3, 12)) * random.uniform(0.03, 0.2)
    cover += fractal(random, 1, 10, 0) * random.uniform(0.02, 0.12)
    angles = random.uniform(0, np.pi, random.choice([3, 40, 40]))
    plates = strokes(random, int(spread(random, 15, 300)), fine * 16, fine * 2.5, angles, True)
    return blur(cover + plates * random.uniform(0.1, 0.6), 0.6).clip(0, 1)


def ghosts(random: Random, size: float) -> Array:
    """Worms and rings of a substructure or of dried etchant, which close no grains."""
    fine = max(1, size * spread(random, 0.03, 0.09))
    worms = step(1 - np.abs(noise(random, fine, spread(random, 1, 2.5))) * fine)
    return worms * step(noise(random, fine * spread(random, 1, 6)) - random.uniform(0, 1.5))
