"""A writer with a pen. Lengths are in digit heights, and y is 0 halfway up a digit."""

from dataclasses import dataclass

import numpy as np
from dice import Random, chance, pick, spread

from page_scenes import shapes
from page_scenes.shapes import pieces_of
from sparsegui.arrays import Array

DESCENDING, RISING = "79", "68"
SIGNS = ".,-+/:"
LEAST_GAPS = -0.14, 0.02, 0.18  # between two digits, by how many are ones
ALONG = np.linspace(0, 1, 9)[:, None]


@dataclass(frozen=True)
class Writing:
    """`pieces` are x, y, x, y, radius, darkness. `boxes` are the symbols' x, y, x, y."""

    pieces: Array
    boxes: Array


def curve(
    start: Array | tuple[float, float], end: Array | tuple[float, float], bow: float
) -> Array:
    first, last = np.asarray(start), np.asarray(end)
    return pieces_of(first + ALONG * (last - first) + ALONG * (1 - ALONG) * [0, 4 * bow])


class Hand:
    def __init__(self, random: Random, crowded: bool = False) -> None:
        self.random, self.old = random, chance(random, 0.45)
        self.slant = float(np.clip(random.normal(0.34 if self.old else 0.1, 0.21), -0.35, 0.9))
        self.width = float(np.exp(random.normal(-0.05 if crowded else 0.1, 0.23)))
        self.gap = random.uniform(-0.06, 0.28 if crowded else 0.42) + 0.12 * abs(self.slant)
        if not crowded and chance(random, 0.14):
            self.gap = random.uniform(0.4, 1)
        self.tail = random.uniform(0.15, 0.9) * chance(random, 0.6 if self.old else 0.15)
        self.point = (
            random.uniform(-0.25, 0.25) if chance(random, 0.4) else random.normal(0.44, 0.06)
        )
        self.point_room = random.uniform(0.04, 0.3)
        self.joins = random.uniform(0.1, 0.8) * chance(random, 0.25)
        self.shake = random.uniform(0.4, 1.8)
        self.hooks = random.uniform(0.1, 0.6) * chance(random, 0.4)
        self.radius, self.darkness = spread(random, 0.022, 0.085), random.uniform(0.45, 1)
        if chance(random, 0.15):
            self.darkness = spread(random, 0.18, 0.5)
        self.shading = random.uniform(0.2, 0.8) * chance(random, 0.65 if self.old else 0.15)
        self.pressure = random.uniform(0.02, 0.3)
        self.skips = random.uniform(0.9, 1.7) if chance(random, 0.2) else 9
        self.font = pick(random, shapes.WRITTEN[:6] if chance(random, 0.25) else shapes.WRITTEN)

    def write(self, text: str) -> Writing:
        """From x = 0. Whatever is neither a digit nor a sign has no box."""
        random, x, parts, boxed = self.random, 0.0, list[Array](), []
        before, size = "", 1.0
        for symbol in text:
            if symbol == " ":
                x += 0.3
                continue
            if symbol in ".," and chance(random, 0.08):  # the decimals are written smaller
                size = random.uniform(0.7, 0.95)
            shape = size * self._shape(symbol)
            low, high = shape[:, ::2].min(), shape[:, ::2].max()
            x += self._room(before, symbol)
            shape[:, ::2] += x - low
            x += high - low
            joins = self.joins + 0.15 * (before + symbol == "00")
            if (before + symbol).isdigit() and before and chance(random, joins):
                parts.append(self._ligature(parts[-1], shape, before + symbol))
            if symbol.isdigit() or symbol in SIGNS:
                boxed.append((len(parts), symbol))
            parts.append(shape)
            before = symbol
        for part in parts:
            part[:, ::2] -= self.slant * part[:, 1::2]
        pieces = self.inked(np.vstack(parts))
        starts, boxes = np.cumsum([0, *map(len, parts)]), []
        for number, symbol in boxed:
            points, own = parts[number].reshape(-1, 2), pieces[starts[number] : starts[number + 1]]
            boxes.append([*points.min(axis=0) - self.radius, *points.max(axis=0) + self.radius])
            if symbol in ".,:":
                own[:, 4] = max(self.radius, 0.035) * spread(random, 0.75, 2.1)
                own[:, 5] = self.darkness * random.uniform(0.6, 1)
        return Writing(pieces, np.reshape(boxes, (-1, 4)))

    def inked(self, pieces: Array) -> Array:
        """A pointed nib is broad on the way down. Any pen's pressure wavers, and some skip."""
        random, (x, y, across, down) = (
            self.random,
            (pieces - np.pad(pieces[:, :2], [(0, 0), (2, 0)])).T,
        )
        lean = np.abs(down - self.slant * across) / np.hypot(1, self.slant)
        fine = self.shading * (1 - (lean / (np.hypot(across, down) + 1e-9)) ** 3)
        waves = random.normal(0, 3, (4, 3))
        first, second, third, fourth = np.sin(waves @ [x, 1.5 * y, np.ones_like(x)])
        radii = self.radius * (1 + self.shading / 2) * (1 - fine) * (1 + self.pressure * first)
        darkness = self.darkness * np.exp(self.pressure * (first + second - 1) - 0.7 * fine**2)
        darkness *= np.where(third + fourth * np.sin(9 * (x + y)) > self.skips, 0.15, 1)
        return np.column_stack([pieces, radii, (darkness * random.uniform(0.8, 1.1)).clip(0, 1)])

    def _room(self, before: str, symbol: str) -> float:
        random = self.random
        if not before:
            return 0
        if before.isalpha() and symbol.isalpha():
            return random.normal(shapes.spacing(self.font), 0.02)
        if before in ".,:" or symbol in ".,:":
            return max(0.02, self.gap / 3 + self.point_room * random.uniform(0.3, 1.5))
        if before in SIGNS or symbol in SIGNS:
            return random.uniform(-0.1 if "/" in (before, symbol) else 0.04, 0.35)
        gap = self.gap + random.normal(0, 0.05 + 0.12 * abs(self.gap))
        if before + symbol == "00" and chance(random, 0.25):
            gap = random.uniform(-0.12, 0.05)
        return max(gap, LEAST_GAPS[(before + symbol).count("1")])

    def _shape(self, symbol: str) -> Array:
        random = self.random
        if symbol.isdigit():
            return self._digit(symbol)
        if symbol not in SIGNS:
            return self._bent(shapes.letters(self.font)[symbol] * ([self.width, 1] * 2))
        shake = random.normal(0, 0.05, 4)
        if symbol == ".":
            return np.array([[0, 0, *shake[:2] * 0.8]]) + [0, self.point + shake[2]] * 2
        if symbol == ":":
            return np.array([[0, -0.2] * 2, [shake[0], 0.3] * 2]) + [0, shake[1]] * 2
        if symbol == ",":
            top = np.array([0, 0.38 + shake[0]])
            return curve(top, top + [shake[1] - 0.05, random.uniform(0.18, 0.5)], 0)
        if symbol == "/":
            return curve(
                (0, 0.7 + 2 * shake[0]), (random.uniform(0.35, 0.7), 2 * shake[1] - 0.7), 0
            )
        length, y = random.uniform(0.33, 0.85), random.normal(0.07, 0.1)
        bar = curve((0, y), (length, y + shake[0]), shake[1] / 3)
        if symbol == "-":
            return bar
        x, reach = length * random.uniform(0.4, 0.65), random.uniform(0.2, 0.4)
        return np.vstack([bar, curve((x, y - reach), (x + shake[2], y + reach + shake[3]), 0)])

    def _digit(self, symbol: str) -> Array:
        random, source = self.random, self.random.random()
        bank = shapes.styled() if source < (0.58 if self.old else 0.4) else shapes.mnist()
        shape = pick(random, (shapes.lettered() if source > 0.78 else bank)[int(symbol)])
        if bank is shapes.styled() and source <= 0.78 and chance(random, self.hooks):
            shape = self._hooked(shape)
        tall, y = np.exp(random.normal(0, 0.08 * self.shake)), random.normal(0, 0.05 * self.shake)
        if symbol in DESCENDING or (symbol in "345" and chance(random, 0.35)):
            tall += (longer := self.tail * random.uniform(0.4, 1))
            y += longer * random.uniform(0.4, 0.75)
        elif symbol in RISING:
            tall += (longer := self.tail * random.uniform(0, 0.7))
            y -= longer / 2
        elif symbol == "0" and chance(random, 0.4):
            tall *= random.uniform(0.55, 1)
        elif symbol == "1" and chance(random, 0.2):
            tall *= random.uniform(1, 1.45)
        wide = self.width * np.exp(random.normal(0, 0.12))
        if symbol == "0" and chance(random, 0.35):  # round
            wide = max(wide, tall * random.uniform(0.75, 1.15) / np.ptp(shape[:, 0]))
        lean, turn = random.normal(0, 0.09 * self.shake), random.normal(0, 0.06 * self.shake)
        linear = np.array([[wide, turn], [lean, tall]])
        return self._bent((shape.reshape(-1, 2) @ linear + [0, y]).reshape(-1, 4))

    def _hooked(self, shape: Array) -> Array:
        """The pen lands early or leaves late, on a curl."""
        random = self.random
        first, last = shape[[0, -1]].reshape(2, 2, 2)
        inner, end = first[::-1] if chance(random, 0.4) else last
        bend, curl = random.normal(0, [0.9, 1.6])
        angle = np.arctan2(*(end - inner)[::-1]) + bend + curl * ALONG[:, 0]
        steps = np.column_stack([np.cos(angle), np.sin(angle)]) * random.uniform(0.01, 0.035)
        return np.vstack([shape, pieces_of(end + steps.cumsum(axis=0))])

    def _bent(self, shape: Array) -> Array:
        points, waves = shape.reshape(-1, 2), self.random.normal(0, 3.5, (3, 4))
        moves = np.sin(points @ waves[:2] + waves[2])
        return (points + 0.025 * self.shake * (moves[:, :2] + moves[:, 2:])).reshape(-1, 4)

    def _ligature(self, first: Array, second: Array, pair: str) -> Array:
        """The pen stays down, from where one digit ends to near the top of the next."""
        end = first[:, 2:][np.argmax(first[:, 2] + first[:, 3] * (1 if pair[0] in "124" else -1))]
        start = second[:, :2][np.argmin(0.6 * second[:, 0] + second[:, 1])]
        return curve(end, start, self.random.normal(0.05, 0.06))
