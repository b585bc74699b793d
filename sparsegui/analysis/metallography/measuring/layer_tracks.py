"""Following a layer along its middle, round bends and over gaps."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from sparsegui.analysis.metallography.measuring.layer_body import (
    CANDIDATES,
    Piece,
    depths_in,
    pieces_of,
)
from sparsegui.arrays import Array
from sparsegui.progress import Progress

MOST_PIECES = 200
SMALL = 0.05  # of the main piece: a smaller one counts only if it is in line with it
STUBBY = 2.5  # a piece of less elongation has no direction of its own
TURNS = np.radians(np.linspace(-100, 100, 41))  # that a step may take
GENTLE = np.abs(TURNS) < np.radians(62)
CORNER = 0.8  # of the depth, which a sharper turn must keep
MOST_TRACKS = 12
NECK = 0.45  # a step that keeps less of the depth has come to an end
ALIKE = 0.35  # pieces of one layer differ in width by no more than this ratio
CONE = np.tan(np.radians(12))  # within which a layer goes on beyond a gap


@dataclass(frozen=True)
class Track:
    """A rough centre line as x, y, and the layer's width at each point."""

    points: Array
    widths: Array
    closed: bool


def tracks_in(body: Array, field: Array, progress: Progress) -> tuple[list[Track], Array]:
    """The layer's tracks, and the mask of the pieces that they run through."""
    labels, areas, pieces = pieces_of(body, MOST_PIECES)
    pieces.sort(key=lambda each: -each.likeness)
    main = pieces[0]
    pieces = [each for each in pieces if _alike(each, main)]
    walker = _Walker(labels, depths_in(body | ~field) * body, field, pieces)
    tracks, rest = [walker.track_from(main)], body.astype(np.uint8)
    while len(tracks) < MOST_TRACKS:
        progress(len(tracks) / MOST_TRACKS, "Following the layer")
        for point, width in zip(tracks[-1].points, tracks[-1].widths, strict=True):
            _stamp(rest, point, max(width, main.width / 2) + 2, 0)
        others = [
            each
            for each in pieces_of(rest.view(bool), CANDIDATES)[2]
            if _alike(each, main) and each.elongation > STUBBY and each.area > SMALL * main.area
        ]
        if not others:
            break
        tracks.append(walker.track_from(others[0]))
    return tracks, np.isin(np.arange(len(areas)), [*walker.visited - {0}])[labels]


def _alike(piece: Piece, other: Piece) -> bool:
    return ALIKE < piece.width / other.width < 1 / ALIKE


def _pixel(point: Array) -> tuple[int, int]:
    return round(point[1]), round(point[0])


def _stamp(picture: Array, point: Array, radius: float, value: int) -> None:
    cv2.circle(picture, _pixel(point)[::-1], int(radius), (value,), -1)


class _Walker:
    """Walks the ridge of the `depths`. The field's edge is no surface, so it lessens no depth."""

    def __init__(self, labels: Array, depths: Array, field: Array, pieces: list[Piece]) -> None:
        self.labels, self.depths, self.field, self.pieces = labels, depths, field, pieces
        self.visited: set[int] = set()
        self.trail = np.zeros(field.shape, np.uint8)
        self.longest_step = max(2, min(field.shape) / 12)

    def track_from(self, piece: Piece) -> Track:
        self.visited.add(int(self.labels[_pixel(piece.centre)]))
        heading = self._heading(piece)
        ahead, closed = self._walk([piece.centre], heading)
        if not closed:
            ahead, closed = self._walk(ahead[::-1], -heading)
        points = np.array(ahead)
        return Track(points, 2 * self._depths_at(points), closed)

    def _heading(self, piece: Piece) -> Array:
        others = [each.centre - piece.centre for each in self.pieces if each is not piece]
        if piece.elongation < STUBBY and others:
            nearest = min(others, key=lambda each: float(each @ each))
            return nearest / np.hypot(*nearest)
        angles = np.linspace(0, np.pi, 90, endpoint=False)
        ways = np.column_stack([np.cos(angles), np.sin(angles)])
        ends = piece.centre + max(2, 0.45 * piece.width) * np.array([ways, -ways])
        return ways[self._depths_at(ends).sum(axis=0).argmax()]

    def _walk(self, points: list[Array], heading: Array) -> tuple[list[Array], bool]:
        """Go on from the last point; also says whether that led back to the first."""
        marked = 0
        while True:
            here = points[-1]
            depth = float(self._depths_at(here[None])[0])
            step = min(max(depth, 3), self.longest_step)
            onward = self._next(points, heading, step)
            if onward is None:
                onward = self._beyond_gap(points, heading, depth, step)
            if onward is None:
                return points, False
            if self.trail[_pixel(onward)]:
                return points, len(points) > 8 and math.dist(onward, points[0]) < 3 * step + depth
            # The last point is not yet on the trail, or the next step might cross it.
            for old in points[marked:-1]:
                _stamp(self.trail, old, 0.7 * step, 1)
                marked += 1
            self.visited.add(int(self.labels[_pixel(onward)]))
            points.append(onward)
            heading = (onward - here) / math.dist(onward, here)

    def _next(self, points: list[Array], heading: Array, step: float) -> Array | None:
        here = points[-1]
        if not self._is_within(here + step * heading):
            return None
        angles = np.arctan2(heading[1], heading[0]) + TURNS
        ahead = here + step * np.column_stack([np.cos(angles), np.sin(angles)])
        depths = self._depths_at(ahead)
        # Into a piece's blunt corner the depth falls, and out of it the way leads back.
        earlier = np.reshape(points[-6:-1], (-1, 1, 2))
        fresh = (np.linalg.norm(ahead - earlier, axis=2) > 1.05 * step).all(axis=0)
        usual = np.median(self._depths_at(np.array(points[-3:])))
        allowed = fresh & (depths > np.maximum(np.where(GENTLE, NECK, CORNER) * usual, 0.5))
        best = (depths * np.cos(TURNS / 3) * allowed).argmax()
        return ahead[best] if allowed[best] else None

    def _beyond_gap(
        self, points: list[Array], heading: Array, depth: float, step: float
    ) -> Array | None:
        """The middle of the next stretch of layer that lies ahead."""
        if len(points) > 4:  # the last step may have strayed towards a corner
            course = points[-2] - points[max(0, len(points) - 7)]
            heading = course / np.hypot(*course)
        width = self.pieces[0].width
        known = [each.number for each in self.pieces]
        stride, found = max(1, width / 8), None
        for distance in np.arange(step + depth / 2, np.hypot(*self.field.shape), stride):
            if not self._is_within(ahead := points[-1] + distance * heading):
                break
            aside = np.linspace(-1, 1, 41)[:, None] * (width / 2 + CONE * distance)
            row = ahead + aside * (-heading[1], heading[0])
            depths = self._depths_at(row)
            deepest = int(depths.argmax())
            if found is not None and depths[deepest] < found[0] + stride / 2:
                break
            if depths[deepest] > ALIKE * width / 2 and self._is_within(row[deepest]):
                at = _pixel(row[deepest])
                if self.labels[at] in known and not self.trail[at]:
                    found = depths[deepest], row[deepest]
        return None if found is None else found[1]

    def _is_within(self, point: Array) -> bool:
        height, width = self.field.shape
        return bool(0 <= point[0] <= width - 1 and 0 <= point[1] <= height - 1)

    def _depths_at(self, points: Array) -> Array:
        return ndimage.map_coordinates(self.depths, [points[..., 1], points[..., 0]], order=1)
