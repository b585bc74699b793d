"""What a report draws: micrographs with a labelled scale bar and what was found, and histograms."""

from collections.abc import Sequence

import cv2
import numpy as np

from sparsegui.analysis.metallography.markup import Ruler
from sparsegui.analysis.metallography.measuring.measurement import Measurement
from sparsegui.analysis.metallography.measuring.overlay import OUTLINE, outlines, tinted
from sparsegui.analysis.metallography.measuring.survey import Histogram
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.files.report import Figure, Lettering
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.image import UNLABELLED
from sparsegui.imaging.lengths import length_text, round_length
from sparsegui.imaging.levels import LUMA

WIDTH = 1100  # pixels, of the longer side
TEXT = 34  # pixels tall: about 7.5 points on paper
TINT = 0.65
BLACK, WHITE, GREY, LINES = (0, 0, 0), (255, 255, 255), (135, 145, 190), DISTINCT[1]


def plain_picture(micrograph: Micrograph) -> Figure:
    return _with_scale_bar(_reduced(micrograph), micrograph)


def measured_picture(
    micrograph: Micrograph, measured: Measurement, rulers: Sequence[Ruler]
) -> Figure:
    """What is left out is grey."""
    picture, found, window = _reduced(micrograph), measured.subject.found, micrograph.window
    if measured.tints:  # which a colour etch would hide
        picture = np.dstack([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)] * 3)
    size, corner = picture.shape[1::-1], micrograph.crop[:2]
    zoom = np.divide(size, micrograph.crop[2:])
    table = np.zeros((UNLABELLED + 1, 4), np.uint8)
    for place, colour in enumerate([*(each.colour for each in measured.tints), GREY]):
        table[place] = *colour, 255
    left_out = found.classes.labels[window] == UNLABELLED
    places = np.where(left_out, np.uint8(len(measured.tints)), tinted(measured)[window])
    colours = cv2.LUT(cv2.merge([places] * 4), table[None])
    tints = cv2.resize(colours, size, interpolation=cv2.INTER_AREA).astype(np.float32) * TINT
    picture = (picture * (1 - tints[..., 3:] / 255) + tints[..., :3]).astype(np.uint8)
    if found.objects:
        objects = found.objects.labels[window].astype(np.int32)
        picture[outlines(cv2.resize(objects, size, interpolation=cv2.INTER_NEAREST_EXACT))] = (
            OUTLINE
        )

    def placed(points: object) -> Array:
        return ((np.reshape(np.array(points), (-1, 2)) - corner) * zoom).astype(np.int32)

    segments = list(placed(measured.lines.segments).reshape(-1, 2, 2))
    cv2.polylines(picture, segments, False, LINES if not measured.tints else WHITE, 2, cv2.LINE_AA)
    for x, y in placed(measured.lines.crossings).tolist():
        cv2.circle(picture, (x, y), 3, BLACK, -1)
    readings = []
    for ruler in rulers:
        ends = placed(ruler.points)
        cv2.polylines(picture, list(ends.reshape(-1, 2, 2)), False, DISTINCT[6], 4, cv2.LINE_AA)
        x, y = ends.mean(axis=0).tolist()
        readings.append(
            Lettering(ruler.reading(micrograph.pixel_size), x, y - TEXT, TEXT, WHITE, BLACK)
        )
    return _with_scale_bar(picture, micrograph, readings)


def histogram_picture(histogram: Histogram, title: str) -> Figure:
    width, height, left, top, bottom = WIDTH, WIDTH * 3 // 4, 4 * TEXT, 2 * TEXT, 3 * TEXT
    picture, floor = np.full((height, width, 3), 255, np.uint8), height - bottom
    counts, step = histogram.counts, (width - left - TEXT) / len(histogram.counts)
    tall, wide = (floor - top) / max(1, counts.max()), step / histogram.width
    lettering = [
        Lettering(f"{title}, {histogram.unit}", (left + width) / 2, height - TEXT * 0.7, TEXT),
        Lettering("Number", left / 2, TEXT * 0.7, TEXT),
    ]
    for tick in _ticks(counts.max(), 1):
        y = round(floor - tick * tall)
        picture[y - 1 : y + 1, left - 10 :] = 215 if tick else 0
        lettering.append(Lettering(f"{tick:.0f}", left / 2, y, TEXT))
    for tick in _ticks(len(counts) * histogram.width):
        x = round(left + tick * wide)
        picture[floor : floor + 12, x - 1 : x + 1] = 0
        lettering.append(Lettering(f"{tick:g}", x, floor + TEXT, TEXT))
    for number, count in enumerate(counts.tolist()):
        start, end = (round(left + at * step) for at in (number, number + 1))
        picture[round(floor - count * tall) : floor - 1, start + 2 : end - 2] = DISTINCT[1]
    return Figure(picture, lettering)


def _ticks(most: float, least_step: float = 0) -> list[float]:
    step = max(least_step, round_length(max(most, 1e-12) / 3))
    return np.arange(0, most * 1.0001, step).tolist()


def _with_scale_bar(
    picture: Array, micrograph: Micrograph, lettering: Sequence[Lettering] = ()
) -> Figure:
    """Under the picture, where it hides nothing."""
    if micrograph.pixel_size is None:
        return Figure(picture, lettering)
    microns, (height, width) = micrograph.pixel_size[0] * micrograph.crop[2], picture.shape[:2]
    length = round_length(microns / 4)
    strip, bar = np.full((TEXT * 3 // 2, width, 3), 255, np.uint8), round(width * length / microns)
    strip[TEXT // 2 : TEXT, :bar] = 0
    label = Lettering(length_text(length), bar + 2.2 * TEXT, height + TEXT * 0.75, TEXT)
    return Figure(np.vstack([picture, strip]), [*lettering, label])


def _reduced(micrograph: Micrograph) -> Array:
    return in_colour(micrograph, np.s_[:, :], WIDTH)


def in_colour(micrograph: Micrograph, part: tuple[slice, slice], longer_side: int) -> Array:
    """A part of a micrograph as 8-bit RGB."""
    levels = micrograph.levels[part]
    zoom = longer_side / max(levels.shape)
    size = [max(1, round(side * zoom)) for side in levels.shape[::-1]]
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    colours: Array = np.dstack([cv2.resize(levels, size, interpolation=how)] * 3)
    if micrograph.tints is not None:
        tints: Array = cv2.resize(micrograph.tints[part], size, interpolation=how)
        colours -= (tints @ LUMA[::2])[..., None]
        colours[..., ::2] += tints
    return colours.clip(0, 255).astype(np.uint8)
