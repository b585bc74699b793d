"""The printed rules inside a template's fields."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from sparsegui.analysis.digits.form.template import MOST_LINES, FormField, Template
from sparsegui.arrays import Array

LEAST_DARK, RULED = 0.12, 0.6  # of the paper's brightness; and of a box's side, that a rule runs
SLIVER = 0.4  # of the usual row: a narrower strip is the margin of a loosely drawn box
NARROWEST_BOX, WIDEST_BOX = 0.45, 1.3  # of its height, for one digit
SHORTEST_RULE = 0.08  # of the picture's longer side, which no digit's stroke is


def wiped(template: Template) -> Template:
    """Without what was written in its fields. Their rules stay."""
    long = round(SHORTEST_RULE * max(template.picture.shape)) | 1
    picture = template.picture.copy()
    for each in template.fields:
        part = template.picture[each.window]
        across, down = (min(long, 2 * side + 1) for side in part.shape[::-1])
        shapes = (1, across), (down, 1)
        rules = (cv2.morphologyEx(part, cv2.MORPH_CLOSE, np.ones(shape)) for shape in shapes)
        picture[each.window] = np.minimum(*rules)
    return replace(template, picture=picture)


def ruled(template: Template, field: FormField) -> FormField:
    """With as many rows and columns as its rules part it into, but a row of boxes is one field."""
    rows, columns = (min(MOST_LINES, len(each) - 1) for each in _rules(template, field))
    if rows == 1 and NARROWEST_BOX < field.box[2] / columns / field.box[3] < WIDEST_BOX:
        return field
    return replace(field, rows=rows, columns=columns)


def cell_edges(template: Template, field: FormField) -> tuple[Array, Array]:
    """The ys of its rows and the xs of its columns: its rules, if they are as many, or even."""
    left, top, width, height = field.box
    down, across = (
        rules if 1 < count == len(rules) - 1 else np.linspace(0, side, count + 1)
        for rules, count, side in zip(
            _rules(template, field), (field.rows, field.columns), (height, width), strict=True
        )
    )
    return top + down, left + across


def _rules(template: Template, field: FormField) -> tuple[Array, Array]:
    part = template.picture[field.window]
    return _rules_across(part), _rules_across(part.T)


def _rules_across(part: Array) -> Array:
    """The edges of the strips between them."""
    paper = cv2.morphologyEx(part, cv2.MORPH_CLOSE, np.ones((11, 1)))
    dark = cv2.dilate((part < (1 - LEAST_DARK) * paper).view(np.uint8), np.ones((5, 1)))
    steps = np.diff(np.pad(dark.mean(axis=1) > RULED, 1).astype(int))
    middles = (np.flatnonzero(steps > 0) + np.flatnonzero(steps < 0)) / 2
    edges = [0, *middles, len(part)]
    least = SLIVER * np.quantile(np.diff(edges), 0.5, weights=np.diff(edges), method="inverted_cdf")
    strips = [(start, stop) for start, stop in pairwise(edges) if stop - start > least]
    return np.array([start for start, _ in strips] + [strips[-1][1]])
