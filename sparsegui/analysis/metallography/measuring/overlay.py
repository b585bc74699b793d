"""What is drawn on a measured field, as label images in which UNLABELLED is clear."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.measuring.measurement import Measurement
from sparsegui.arrays import Array, Colour
from sparsegui.imaging.image import UNLABELLED

OUTLINE = (213, 40, 0)


def tinted(measured: Measurement) -> Array:
    """Each pixel's place among the tints."""
    found, by_class = measured.subject.found, np.full(256, UNLABELLED, np.uint8)
    for place, tint in enumerate(measured.tints):
        if tint.place is not None:
            by_class[tint.place] = place
    places = cv2.LUT(found.classes.labels, by_class)
    if found.objects and any(tint.numbers is not None for tint in measured.tints):
        objects = found.objects.labels
        by_number = np.full(int(objects.max()) + 1, UNLABELLED, np.uint8)
        for place, tint in enumerate(measured.tints):
            if tint.numbers is not None:
                by_number[tint.numbers] = place
        own = by_number[objects]
        places = np.where(own == UNLABELLED, places, own)
    return places


def outlines(objects: Array, thin: bool = False) -> Array:
    """Where two grains or particles meet: one pixel wide, or one on each side."""
    edge = np.zeros(objects.shape, bool)
    for lines, marks in ((objects, edge), (objects.T, edge.T)):
        meeting = (lines[1:] != lines[:-1]) & (lines[1:] > 0) & (lines[:-1] > 0)
        marks[1:] |= meeting
        if not thin:
            marks[:-1] |= meeting
    return edge


def legend_of(measured: Measurement) -> list[tuple[str, Colour]]:
    entries = [(each.name, each.colour) for each in measured.tints]
    return entries if measured.particles is None else [*entries, ("Boundary", OUTLINE)]
