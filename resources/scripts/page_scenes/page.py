"""A page that is being filled in. Its layout is in digit heights, and is turned as it is drawn."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from dice import Random, chance, pick, spread
from numba import njit

from page_scenes import shapes
from page_scenes.hands import Hand, Writing, curve
from page_scenes.shapes import pieces_of
from sparsegui.analysis.digits.page.entries import Entry, EntryKind
from sparsegui.analysis.digits.page.outputs import STRUCK, WORD
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

Point = tuple[float, float]
TYPE_SIZE = 40


@dataclass(frozen=True)
class Truth:
    """`boxes` are the symbols' corners in pixels: symbols × 4 × x, y."""

    entry: Entry
    text: str
    boxes: Array


@njit(cache=True)
def stroke(canvas: Array, pieces: Array) -> None:
    for x0, y0, x1, y1, radius, darkness in pieces:
        reach, ink = max(radius, 0.5) + 0.5, darkness * min(1, 2 * radius)
        across, down = x1 - x0, y1 - y0
        square = across * across + down * down + 1e-9
        top, bottom = int(min(y0, y1) - reach), int(max(y0, y1) + reach) + 1
        left, right = int(min(x0, x1) - reach), int(max(x0, x1) + reach) + 1
        for y in range(max(0, top), min(canvas.shape[0], bottom)):
            for x in range(max(0, left), min(canvas.shape[1], right)):
                along = min(1.0, max(0.0, ((x - x0) * across + (y - y0) * down) / square))
                away = np.sqrt((x - x0 - along * across) ** 2 + (y - y0 - along * down) ** 2)
                canvas[y, x] = max(canvas[y, x], ink * min(1.0, reach - away))


class RuleStyle:
    def __init__(self, random: Random) -> None:
        self.radius, self.darkness = spread(random, 0.015, 0.075), spread(random, 0.15, 1)
        self.period = spread(random, 0.16, 0.6) if chance(random, 0.22) else 0
        self.duty = random.uniform(0.05, 0.55)
        self.waver = spread(random, 0.01, 0.1) * chance(random, 0.2)
        self.wear = random.uniform(0, 0.7) ** 2


class Page:
    """`writing` holds the numbers' ink, and `clutter` all other. `rules` are across and down."""

    def __init__(self, random: Random, shape: tuple[int, int], height: float, angle: float) -> None:
        self.random, self.height, self.truths = random, height, list[Truth]()
        self.writing, self.clutter = np.zeros((2, *shape), np.float32)
        self.rules = np.zeros((2, *shape), np.float32)
        cosine, sine, shear = np.cos(angle), np.sin(angle), random.normal(0, 0.02)
        self.linear = height * np.array([[cosine, shear - sine], [sine, cosine]])
        self.size = np.abs(np.linalg.inv(self.linear)) @ shape[::-1]
        self.origin = np.divide(shape[::-1], 2) - self.linear @ self.size / 2
        self.font, self.print_darkness = pick(random, shapes.PRINTED), random.uniform(0.45, 1)

    def pixels(self, points: Array) -> Array:
        return points @ self.linear.T + self.origin

    def draw(self, pieces: Array, canvas: Array | None = None) -> None:
        ends = self.pixels(pieces[:, :4].reshape(-1, 2)).reshape(-1, 4)
        drawn = np.column_stack([ends, pieces[:, 4] * self.height, pieces[:, 5]])
        stroke(self.clutter if canvas is None else canvas, drawn)

    def rule(self, start: Point, end: Point, style: RuleStyle, counts: bool = True) -> None:
        """Unless it `counts`, it parts no cells."""
        random, step = self.random, np.subtract(end, start)
        length = float(np.hypot(*step))
        shares = np.linspace(0, 1, max(2, round(length / (style.period or 0.6)) + 1))[:, None]
        points = start + shares * step
        points += style.waver * np.sin(
            shares * length * random.normal(0, 0.5, 2) + random.random(2) * 7
        )
        pieces = pieces_of(points)
        inks = style.darkness * (1 - style.wear * random.random(len(pieces)))
        radii = np.full(len(pieces), style.radius * np.exp(random.normal(0, 0.15)))
        if counts:
            mask = np.column_stack([pieces, 0 * radii + 1.6 / self.height, 0 * radii + 1])
            self.draw(mask, self.rules[int(abs(step[1]) > abs(step[0]))])
        if style.period:
            pieces[:, 2:] += (pieces[:, :2] - pieces[:, 2:]) * (1 - style.duty)
            radii, inks = radii.clip(0.03, style.period / 4), inks**0.5
        self.draw(np.column_stack([pieces, radii, inks]))

    def box(self, left: float, top: float, right: float, bottom: float, style: RuleStyle) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        for number, corner in enumerate(corners):
            self.rule(corners[number - 1], corner, style)

    def put(
        self, writing: Writing, text: str, kind: EntryKind, x: float, y: float, size: float = 1
    ) -> None:
        """With its left end at `x`."""
        slope = self.random.normal(0, 0.035) / max(1, width_of(writing) / 4)
        linear, left = size * np.array([[1, slope], [0, 1]]), writing.pieces[:, :4:2].min()
        shift = np.array([x, y]) - [left, 0] @ linear - [0, slope * size * width_of(writing) / 2]
        pieces = writing.pieces * [1, 1, 1, 1, size**0.5, 1]
        pieces[:, :4] = (pieces[:, :4].reshape(-1, 2) @ linear + shift).reshape(-1, 4)
        self.draw(pieces, self.writing if kind == EntryKind.NUMBER else None)
        boxes, middle, tall = writing.boxes, 0.0, 1.0
        ends = left, left + width_of(writing)
        if kind == EntryKind.NUMBER:
            ends, own = (boxes[:, 0].min(), boxes[:, 2].max()), boxes[[*map(str.isdigit, text)]]
            middle, tall = 0.6 * own[:, 1::2].mean(), np.median(own[:, 3] - own[:, 1]) ** 0.6
        line = np.array([[ends[0], middle], [ends[1], middle]]) @ linear + shift
        self._note(kind, text, line, size * tall, _corners(boxes) @ linear + shift)

    def scribble(self, hand: Hand, text: str, x: float, y: float, size: float = 1) -> None:
        self.put(hand.write(text), WORD, EntryKind.SCRIBBLE, x, y, size)

    def strike(self, hand: Hand, writing: Writing, x: float, y: float, size: float) -> None:
        random, left, width = self.random, writing.pieces[:, :4:2].min(), width_of(writing)
        lines = [
            curve(
                (left - random.uniform(0, 0.5), a),
                (left + width + random.uniform(0, 0.5), b),
                c / 3,
            )
            for a, b, c in random.normal(0, 0.14, (pick(random, [1, 1, 2, 3, 6]), 3))
        ]
        pieces = np.vstack([writing.pieces, hand.inked(np.vstack(lines))])
        self.put(Writing(pieces, np.zeros((0, 4))), STRUCK, EntryKind.SCRIBBLE, x, y, size)

    def dash(self, hand: Hand, x: float, y: float, length: float) -> None:
        line = curve((0, 0), (length, self.random.normal(0, 0.05)), self.random.normal(0, 0.025))
        self.put(Writing(hand.inked(line), np.zeros((0, 4))), "-", EntryKind.DASH, x, y)

    def print(
        self, text: str, x: float, y: float, size: float, room: float = 99, seen: bool = True
    ) -> float:
        """Gives its width. What is not `seen` is a watermark."""
        ink, baseline = shapes.typeset(text, self.font, TYPE_SIZE)
        unit = 0.7 * TYPE_SIZE / size  # pixels of type to a digit height
        if (width := (ink.shape[1] - 4) / unit) > room:
            return self.print(text[:-1], x, y, size, room, seen) if len(text) > 2 else 0
        corner = np.array([x - 2 / unit, y + size / 2 - baseline / unit])
        outline = self.pixels(corner + _corners(np.array([[0, 0, *ink.shape[::-1]]]))[0] / unit)
        low = np.floor(outline.min(axis=0)).clip(0).astype(int)
        high = np.minimum(np.ceil(outline.max(axis=0)), self.writing.shape[::-1]).astype(int)
        if (high <= low).any():
            return float(width)
        number = seen and not any(map(str.isalpha, text))
        matrix = np.column_stack([self.linear / unit, self.pixels(corner) - low])
        soft = blur(ink.astype(np.float32), max(0.3, 0.35 * unit / self.height))
        drawn = cv2.warpAffine(soft, matrix, (high - low).tolist())
        place = (self.writing if number else self.clutter)[low[1] : high[1], low[0] : high[0]]
        np.maximum(place, drawn * (self.print_darkness / 255 * (1 if seen else 0.13)), out=place)
        if seen:
            face = shapes.font(self.font, TYPE_SIZE)
            stops = np.array([face.getlength(text[:at]) for at in range(len(text) + 1)])
            stops = (x + width * stops / stops[-1])[: len(text) * number + 1]
            edges = stops[:-1], y - size / 2, stops[1:], y + size / 2
            boxes = _corners(np.column_stack(np.broadcast_arrays(*edges)))
            kind = EntryKind.PRINTED_NUMBER if number else EntryKind.PRINTED_WORD
            line = np.array([[x, y], [x + width, y]])
            self._note(kind, text if number else WORD, line, size, boxes)
        return float(width)

    def join_last(self, count: int) -> None:
        """These were the digits of one number, each in its own box."""
        parts, self.truths = self.truths[-count:], self.truths[:-count]
        first, last = parts[0].entry, parts[-1].entry
        slope = self.linear[1, 0] / self.linear[0, 0]
        length = np.hypot(last.x - first.x, last.y - first.y)
        shift = (last.width - first.width) / 4 / np.hypot(1, slope)
        entry = replace(
            first,
            x=(first.x + last.x) / 2 + shift,
            y=(first.y + last.y) / 2 + shift * slope,
            width=length + (first.width + last.width) / 2,
            height=float(np.mean([each.entry.height for each in parts])),
            slope=slope,
        )
        text, boxes = "".join(each.text for each in parts), [each.boxes for each in parts]
        self.truths.append(Truth(entry, text, np.concatenate(boxes)))

    def _note(self, kind: EntryKind, text: str, line: Array, size: float, boxes: Array) -> None:
        start, end = self.pixels(line)
        (x, y), (across, down) = (start + end) / 2, end - start
        entry = Entry(x, y, np.hypot(across, down), size * self.height, down / across, kind)
        self.truths.append(Truth(entry, text, self.pixels(boxes)))


def width_of(writing: Writing) -> float:
    return float(np.ptp(writing.pieces[:, :4:2])) + 0.05


def _corners(boxes: Array) -> Array:
    return boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
