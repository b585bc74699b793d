"""The next points of a count, each with a close view and the map's answer there."""

from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from sparsegui.analysis.metallography.markup import CountedPoint
from sparsegui.analysis.metallography.measuring.point_count import spread_points
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.identity import PictureId
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.measuring import Inquiry, Measurements
from sparsegui.workflows.metal.report_pictures import in_colour

GOLDEN = 0.618034
SHEET, TILE = 50, 95  # points; and pixels a side
BEYOND = 190, 215, 235  # the colour of no phase, past the edge of a field
VIEWS_ACROSS, LEAST_REACH = 14, 12  # a view is about this share of the field, or reaches so far


@dataclass(frozen=True, eq=False)
class Sighting:
    field: Field
    picture: PictureId
    point: CountedPoint
    view: Array


def next_sheet(inquiry: Inquiry, measured: Measurements, progress: Progress) -> list[Sighting]:
    """The fields with the fewest points get them, so that all weigh alike, as in the mean."""
    done = {each: inquiry.markup_on(each).counted for each in measured}
    wanted, listed = dict.fromkeys(measured, 0), list(measured)
    # With more fields than points, they are taken from all over the list.
    fields = [listed[at] for at in np.argsort(np.arange(len(listed)) * GOLDEN % 1)]
    for _ in range(SHEET):
        wanted[min(fields, key=lambda each: len(done[each]) + wanted[each])] += 1
    subject, sheet = inquiry.question.subject(inquiry.settings), []
    for field in reporting([at for at in measured if wanted[at]], progress, "Choosing points"):
        found, micrograph, picture = (
            measured[field].subject.found,
            field.load(),
            field.frame.identify(),
        )
        classes, taken = found.classes.labels, {(at.x, at.y) for at in done[field]}
        fresh = (at for at in spread_points(classes) if at not in taken)
        for x, y in islice(fresh, wanted[field]):
            point = CountedPoint(subject, x, y, found.phases[classes[y, x]].number)
            sheet.append(Sighting(field, picture, point, _view(micrograph, x, y)))
    return sorted(sheet, key=lambda each: each.point.phase)  # so that an odd one stands out


def _view(micrograph: Micrograph, x: int, y: int) -> Array:
    """With cross hairs that leave the point itself bare."""
    x, y = x - micrograph.crop[0], y - micrograph.crop[1]
    height, width = micrograph.levels.shape
    reach = max(LEAST_REACH, min(height, width) // (2 * VIEWS_ACROSS))
    top, left = max(0, y - reach), max(0, x - reach)
    part = np.s_[top : y + reach + 1, left : x + reach + 1]
    near, zoom = (
        in_colour(micrograph, part, max(micrograph.levels[part].shape)),
        TILE / (2 * reach + 1),
    )
    middle = TILE // 2
    to_tile = np.array(
        [[zoom, 0, middle - (x - left) * zoom], [0, zoom, middle - (y - top) * zoom]]
    )
    view = cv2.warpAffine(near, to_tile, (TILE, TILE), borderValue=BEYOND)
    for arm in (np.s_[middle - 18 : middle - 4], np.s_[middle + 5 : middle + 19]):
        for thick, colour in ((np.s_[middle - 1 : middle + 2], 0), (middle, DISTINCT[6])):
            view[thick, arm] = view[arm, thick] = colour
    return view
