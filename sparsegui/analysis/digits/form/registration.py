"""Laying a photo or scan of a form on its template."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np

from sparsegui.analysis.digits.form.rules import wiped
from sparsegui.analysis.digits.form.template import Template
from sparsegui.analysis.digits.page.darkness import darkness_of
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import apply, centre, corners, tangent
from sparsegui.imaging.filters import blur, zoomed
from sparsegui.progress import Progress

FORM_SIDE, PAGE_SIDE, PRINT_HEIGHT = 900, 1200, 14  # pixels; a photo has room round the form
KEYPOINTS, DISTINCT, FEWEST_MATCHES = 2500, 0.8, 8
INKED, SLACK = 0.1, 5  # a darkness; and pixels within which print counts as met
LEAST_MET, WELL_MET = 0.75, 0.95  # of the template's print, by lines of either direction
PRINTED, FAINT = 0.4, 0.15  # of the page's darkest ink
REACH = 5  # pixels of a coarse picture, by which a guess can be mended
LEAST_PRINT = 1e-3  # of the template's pixels
REFINED = 4  # of the rough guesses


class _Print:
    """The dark lines of a page, small."""

    def __init__(self, levels: Array, side: int) -> None:
        small, self.back = zoomed(levels.astype(np.float32), side / max(levels.shape))
        darkness = darkness_of(small, PRINT_HEIGHT).clip(0)
        self.ink = np.minimum(darkness / max(INKED, np.quantile(darkness, 0.99)), 1).astype(
            np.float32
        )
        grey = (255 * self.ink).astype(np.uint8)
        keys, self.descriptors = cv2.SIFT.create(KEYPOINTS).detectAndCompute(grey, None)
        self.points = np.array([each.pt for each in keys])

    def frame(self) -> Array:
        """The corners of its largest ruled figure, clockwise."""
        outlines = cv2.findContours(
            (self.ink > 2 * FAINT).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )[0]
        hulls = [hull for each in outlines if len(hull := cv2.convexHull(each)) >= 4]
        if not hulls:
            return corners(self.ink.shape)
        quad = cv2.approxPolyN(max(hulls, key=cv2.contourArea), 4).reshape(-1, 2).astype(float)
        return quad[np.argsort(np.angle((quad - quad.mean(axis=0)) @ [1, 1j]))]


@lru_cache(2)
def _print_of(template: Template) -> _Print:
    return _Print(wiped(template).picture, FORM_SIDE)


def registered(
    levels: Array, template: Template, progress: Progress, opposite: Array | None = None
) -> Array | None:
    """The homography from the page's pixels to the template's, if the page is of that form.

    With an `opposite` one, only those are tried that turn the page the other way up.
    """
    progress(0, "Finding the form")
    form, page = _print_of(template), _Print(levels, PAGE_SIDE)
    if np.mean(form.ink > PRINTED) < LEAST_PRINT:
        raise InputError("the template has no print or rules to lay it on. Read a region instead.")
    best, met = np.eye(3), 0.0
    for start in _starts(form, page):
        progress(0.5, "Finding the form")
        if (
            opposite is not None
            and np.trace(tangent(opposite @ start, centre(form.ink.shape))[:2, :2]) > 0
        ):
            continue
        for each in (start, _refined(form, page, start)):
            if (share := _met(form, page, each)) >= met - 0.005:
                best, met = each, share
        if met > WELL_MET:
            break
    return form.back @ np.linalg.inv(page.back @ best) if met >= LEAST_MET else None


def _starts(form: _Print, page: _Print) -> Iterator[Array]:
    """From the form to the page: by like details or, as bare rules have none, by outlines."""
    if min(len(form.points), len(page.points)) >= FEWEST_MATCHES:
        pairs = cv2.BFMatcher().knnMatch(form.descriptors, page.descriptors, 2)
        good = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < DISTINCT * b.distance]
        if len(good) >= FEWEST_MATCHES:
            own, other = np.transpose(good)
            found = cv2.findHomography(form.points[own], page.points[other], cv2.USAC_MAGSAC, 3)[0]
            if found is not None and _is_a_view(found, form):
                yield found
    outlines = (form.frame(), page.frame()), (corners(form.ink.shape), corners(page.ink.shape))
    rough = [
        cv2.getPerspectiveTransform(own.astype("f"), np.roll(other, turn, axis=0).astype("f"))
        for own, other in outlines
        for turn in range(4)
    ]
    views = [each for each in rough if _is_a_view(each, form)]
    yield from sorted(views, key=lambda each: -_met(form, page, each))[:REFINED]


def _is_a_view(to_page: Array, form: _Print) -> bool:
    own = corners(form.ink.shape)
    if (own @ to_page[2, :2] + to_page[2, 2]).min() * to_page[2, 2] <= 0:
        return False
    seen = apply(to_page, own)
    scales = np.hypot(*(seen - np.roll(seen, 1, 0)).T) / np.hypot(*(own - np.roll(own, 1, 0)).T)
    return bool(
        np.linalg.det(to_page / to_page[2, 2]) > 0 and 0.1 < scales.max() < 1.8 * scales.min() < 9
    )


def _refined(form: _Print, page: _Print, to_page: Array) -> Array:
    """Only ink near the form's print counts, or the handwriting would pull it away."""
    for zoom in (0.2, 0.5):
        reach = np.ones((round(REACH / zoom) | 1,) * 2)
        seen = _seen(form, page, to_page) * cv2.dilate((form.ink > PRINTED).view(np.uint8), reach)
        (own, back), (other, _) = (zoomed(blur(at, 1 / zoom), zoom) for at in (form.ink, seen))
        with suppress(cv2.error):  # it does not converge
            limits = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3
            start = np.eye(3, dtype=np.float32)
            found = cv2.findTransformECC(own, other, start, cv2.MOTION_HOMOGRAPHY, limits)[1]
            if _is_a_view(better := to_page @ back @ found @ np.linalg.inv(back), form):
                to_page = better
    return to_page


def _seen(form: _Print, page: _Print, to_page: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(page.ink, to_page, form.ink.shape[::-1], flags=flags)


def _met(form: _Print, page: _Print, to_page: Array) -> float:
    """The share of the form's print that the page has too, beyond what any busy page would.

    It is the less of two, for lines of each direction, since a shift along rules spoils only one.
    """
    shares, seen = [], _seen(form, page, to_page)
    for thin in ((7, 1), (1, 7)):
        own, other = (
            cv2.morphologyEx(at, cv2.MORPH_TOPHAT, np.ones(thin)) for at in (form.ink, seen)
        )
        near = cv2.dilate(other, np.ones((SLACK, SLACK))) > FAINT
        met, chance = near[own > PRINTED], near.mean()
        shares.append((met.mean() - chance) / max(1 - chance, 0.1) if met.size else 0)
    return float(min(shares))
