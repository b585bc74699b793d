"""The printed rules inside a template's fields."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from sparsegui.analysis.digits.form.template import MOST_LINES, FormField, Template
from sparsegui.analysis.digits.table.ruling import rules_in
from sparsegui.arrays import Array

LEAST_DARK, RULED = 0.12, 0.6  # of the paper's brightness; and of a box's side, that a rule runs
SLIVER = 0.4  # of the usual cell: a narrower strip is the margin of a loosely drawn box
NARROWEST_BOX, WIDEST_BOX = 0.45, 1.3  # of its height, for one digit
SHORTEST_RULE = 0.08  # of the picture's longer side, which no digit's stroke is


def wiped(template: Template) -> Template:
    """The template without what was written in its fields. Their rules stay."""
    long = round(SHORTEST_RULE * max(template.picture.shape)) | 1
    picture = template.picture.copy()
    for each in template.fields:
        part = template.picture[each.window]
        across, down = (min(long, 2 * side + 1) for side in part.shape[::-1])
        shapes = (1, across), (down, 1)
        rules = (cv2.morphologyEx(part, cv2.MORPH_CLOSE, np.ones(shape)) for shape in shapes)
        picture[each.window] = np.minimum(*rules)
    return replace(template, picture=picture)


def with_rules(template: Template, field: FormField) -> FormField:
    part = template.picture[field.window]
    edges = _rules_across(part), _rules_across(part.T)
    usual = min(
        np.quantile(at, 0.5, weights=at, method="inverted_cdf") for at in map(np.diff, edges)
    )
    down, across = (_without_slivers(each, SLIVER * usual) for each in edges)
    return replace(field, rules=(down, across))


def ruled(template: Template, field: FormField) -> FormField:
    """The field with the rows and columns that its rules make, but a row of boxes stays one."""
    field = with_rules(template, field)
    rows, columns = (min(MOST_LINES, len(each) - 1) for each in field.rules)
    if rows == 1 and NARROWEST_BOX < field.box[2] / columns / field.box[3] < WIDEST_BOX:
        return field
    return replace(field, rows=rows, columns=columns)


def _rules_across(part: Array) -> list[float]:
    """With its own top and bottom."""
    paper = cv2.morphologyEx(part, cv2.MORPH_CLOSE, np.ones((11, 1)))
    dark = cv2.dilate((part < (1 - LEAST_DARK) * paper).view(np.uint8), np.ones((5, 1)))
    return [0, *rules_in(dark.mean(axis=1) > RULED), len(part)]


def _without_slivers(edges: list[float], least: float) -> tuple[float, ...]:
    strips = [(start, stop) for start, stop in pairwise(edges) if stop - start > least]
    return *(start for start, _ in strips), strips[-1][1]
