"""Laying pictures from different sensors on each other: as they are, by search, or by points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sparsegui.analysis.fusion.alignment.sensor_search import BEYOND_CHANCE, BEYOND_DOUBT, Search
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.edges import Fit, distance
from sparsegui.imaging.alignment.geometry import Placement, PointPair
from sparsegui.progress import Progress

# As shares of the longer side. Pictures of one size were most often registered by someone, and are
# left alone if they are `NEAR`, or `FAIRLY_NEAR` with half of their edges meeting.
SAME, NEAR, FAIRLY_NEAR = 0.005, 0.015, 0.025
AS_STATED = 0.04  # a fit this near the camera's own figure bears it out
USE_POINTS = "Check the result, and align by points if they do not lie on each other."


@dataclass(frozen=True)
class Policy:
    """To `insist` is to move a source by however little, and to refuse if no place is found.

    `scans` go by their pixel sizes and by mutual information.
    """

    search: bool = False
    insist: bool = False
    scans: bool = False


def place_sensors(
    sources: Sources, policy: Policy, points: Sequence[PointPair], progress: Progress
) -> Placement:
    """Lay every source on the one with the most pixels."""
    return sources.remember((policy, points), lambda: _place(sources, policy, points, progress))


def share_edges(sources: Sources, progress: Progress) -> bool:
    """Whether a pair does, anywhere."""
    search = _search(sources, 1 - _largest(sources), scans=False)
    pause = partial(progress, 0, "Comparing the images")
    return search.nearby.strength >= BEYOND_CHANCE or search.anywhere(pause) is not None


def step_by_edges(sources: Sources) -> Array | None:
    """From a pair's first source to its second, if they clearly lie about on each other."""
    index = 1 - _largest(sources)
    if (fit := _search(sources, index, scans=False).nearby).strength < BEYOND_CHANCE:
        return None
    return fit.transform if index else np.linalg.inv(fit.transform)


def _place(
    sources: Sources, policy: Policy, points: Sequence[PointPair], progress: Progress
) -> Placement:
    reference, transforms, notes, unsure = _largest(sources), [], list[str](), False
    shape, base = sources.facts[reference].shape, sources.names[reference]
    for index, name in enumerate(sources.names):
        (usual, how), found, doubt = _usual(sources, index, policy.scans), None, ""
        if index != reference and points:
            found = geometry.from_points([each[::-1] if reference else each for each in points])
        elif index != reference and (policy.search or policy.insist):
            found, doubt = _searched(sources, index, policy, progress)
        if found is not None:
            shift, turn, scale = geometry.describe(np.linalg.inv(usual) @ found, shape)
            notes.append(
                f"Aligned {name} to {base} {'by the points' if points else 'automatically'} "
                f"({shift:.1f} px shift, {turn:.1f}° turn, {scale:.1f}% scale)."
            )
        elif not np.allclose(usual, np.eye(3)):
            notes.append(f"Laid {name} on {base}, {how}.")
        notes += filter(None, [doubt])
        unsure |= doubt.endswith(USE_POINTS)
        transforms.append(usual if found is None else found)
        if not geometry.footprint(sources.facts[index].shape, transforms[-1], shape).any():
            raise InputError(f"{name}: placed by these points, it does not overlap {base}.")
    return Placement(reference, (0, 0), shape, tuple(transforms), tuple(notes), False, unsure)


def _searched(
    sources: Sources, index: int, policy: Policy, progress: Progress
) -> tuple[Array | None, str]:
    """Its transform, unless it stays where it is, and what the user should know."""
    search, reference = _search(sources, index, policy.scans), _largest(sources)
    name, base = sources.names[index], sources.names[reference]
    shape = sources.facts[reference].shape
    usual, one_size = _usual(sources, index, policy.scans)[0], sources.facts[index].shape == shape

    def share_moved(fit: Fit) -> float:
        return distance(usual, fit.transform, shape) / max(shape)

    def stays(fit: Fit) -> bool:
        lenient = policy.scans or search.nearby.unmoved >= 0.5
        limit = SAME / 5 if not one_size else FAIRLY_NEAR if lenient else NEAR
        return not policy.insist and share_moved(fit) <= limit

    # Scans have fewer edges, and their outlines meet by chance: less keeps them, more moves them.
    to_stay, to_move = (BEYOND_DOUBT, BEYOND_CHANCE)[:: -1 if policy.scans else 1]
    fit: Fit | None = search.nearby
    if not stays(search.nearby) or search.nearby.strength < to_stay:
        pause = partial(progress, index / len(sources), "Aligning")
        fit = search.by_information(pause) if policy.scans else search.anywhere(pause)
    if fit is None or not (policy.insist or stays(fit) or fit.strength >= to_move):
        if policy.insist:
            raise InputError(
                f"{name}: shares too few edges with {base} to be aligned automatically; align by "
                "points instead."
            )
        return None, f"{name} shares too few edges with {base} to be aligned. {USE_POINTS}"
    if not policy.scans and search.repeats(fit):
        return None if stays(
            fit
        ) else fit.transform, f"Other places fit about as well. {USE_POINTS}"
    if not stays(fit):
        firm = fit.strength >= BEYOND_DOUBT and fit.spread <= SAME * max(shape)
        stated = any(sources.stated(at).guess is not None for at in (reference, index))
        firm |= stated and share_moved(fit) <= AS_STATED
        return fit.transform, "" if firm else f"Few edges meet. {USE_POINTS}"
    if policy.scans or share_moved(fit) <= SAME:
        return None, ""
    return None, (
        f"{name} seems to lie about {share_moved(fit) * max(shape):.0f} px off, and was left so; "
        "“Always align sensors” would move it."
    )


def _search(sources: Sources, index: int, scans: bool) -> Search:
    usual = _usual(sources, index, scans)[0]
    key = "search", index, usual.tobytes()
    return sources.remember(key, lambda: Search(sources, _largest(sources), index, usual))


def _usual(sources: Sources, index: int, scans: bool) -> tuple[Array, str]:
    """Where a source lies before any search, and that in words."""
    pair = reference, _ = _largest(sources), index
    back, guess = (sources.stated(each).guess for each in pair)
    if index != reference and (guess := guess if back is None else np.linalg.inv(back)) is not None:
        return guess, "where the camera says that it lies"
    sizes = [sources.stated(each).pixel_size for each in pair]
    ratio = sizes[0] / sizes[1] if scans and sizes[0] and sizes[1] else None
    how = "by their pixel sizes" if ratio else "as large as fits"
    shapes = sources.facts[reference].shape, sources.facts[index].shape
    return geometry.fitted(*shapes, ratio), f"centre on centre and {how}"


def _largest(sources: Sources) -> int:
    return int(np.argmax([np.prod(facts.shape) for facts in sources.facts]))
