"""Laying one volume on another, or saying why they do not belong together."""

from dataclasses import replace

import numpy as np

from sparsegui.analysis.fusion.volumes.refining import agree_better_elsewhere, rigid_motion
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.image import Tags
from sparsegui.imaging.volume import Grid, Volume
from sparsegui.progress import Progress

LEAST_OVERLAP = 0.05  # of the smaller volume
WELL_COVERED = 0.9
PROBES = 24  # along each axis
REFINE = "“Refine the alignment” (--refine)"
NOT_REFINED = "No shift and turn makes them agree clearly, so nothing was moved."
MOVED = f"They agree better elsewhere, as if the patient moved: try {REFINE}."


def check_one_patient(first: Tags, second: Tags, names: str) -> None:
    if first.scan and second.scan and first.scan.is_other_patient(second.scan):
        raise InputError(
            f"{names} are of different patients: their IDs, names or dates of birth differ."
        )


def placed(
    fixed: Volume, moving: Volume, refine: bool, progress: Progress
) -> tuple[Volume, list[str]]:
    """`moving` where it belongs, and sentences that say how it got there."""
    names = f"{fixed.name} and {moving.name}"
    check_one_patient(fixed.tags, moving.tags, names)
    doubt = _why_not_placed(fixed, moving)
    if doubt and not refine:
        raise InputError(f"{names} {doubt}. If they show the same part, choose {REFINE}.")
    start = moving
    if doubt and not _overlap(fixed.grid, moving.grid):
        start = _moved(moving, _shift(fixed.grid.centre - moving.grid.centre))
    motion = rigid_motion(fixed, start, progress) if refine else None
    if motion is not None:
        result = _moved(start, motion)
        notes = [_describe(moving, result, motion)]
    elif doubt:
        raise InputError(f"{names} {doubt}, and no shift and turn makes them agree clearly.")
    else:
        result, notes = moving, ["Placed by their recorded positions."]
        if refine:
            notes.append(NOT_REFINED)
        elif agree_better_elsewhere(fixed, moving):
            notes.append(MOVED)
    if not all(each.tags.scan and any(each.tags.scan.patient) for each in (fixed, moving)):
        notes.append("The files do not both name a patient, so that could not be checked.")
    if (covered := _share_inside(fixed.grid, result.grid)) < WELL_COVERED:
        notes.append(f"{moving.title} covers {covered:.0%} of {fixed.title}.")
    return result, notes


def _why_not_placed(fixed: Volume, moving: Volume) -> str:
    """Refuses outright where the scanner itself says that they show different places."""
    one, other = fixed.tags.scan, moving.tags.scan
    if not (one and other and one.placed and other.placed):
        return "do not both record where they lie in the patient"
    if one.is_other_frame(other):
        return "have different frames of reference, so their positions cannot be compared"
    if _overlap(fixed.grid, moving.grid):
        return ""
    distance = np.linalg.norm(fixed.grid.centre - moving.grid.centre)
    reason = (
        f"show different places: they barely overlap, if at all, and lie {distance:.0f} mm apart"
    )
    if one.frame_of_reference and other.frame_of_reference:
        raise InputError(f"{fixed.name} and {moving.name} {reason}.")
    return reason


def _overlap(one: Grid, other: Grid) -> bool:
    return max(_share_inside(one, other), _share_inside(other, one)) >= LEAST_OVERLAP


def _share_inside(grid: Grid, other: Grid) -> float:
    probes = grid.coarser(np.divide(grid.shape, PROBES))
    indices = other.index(probes.point(np.indices(probes.shape).reshape(3, -1).T)) + 0.5
    return float(((indices >= 0) & (indices <= other.shape)).all(axis=1).mean())


def _shift(offset: Array) -> Array:
    return Grid.of(np.eye(3), offset, ()).matrix


def _moved(volume: Volume, motion: Array) -> Volume:
    return replace(volume, grid=volume.grid.moved(motion))


def _describe(before: Volume, after: Volume, motion: Array) -> str:
    shift = np.linalg.norm(after.grid.centre - before.grid.centre)
    if not shift:
        return "They agree where they lie, so nothing was moved."
    turn = np.degrees(np.arccos(np.clip((np.trace(motion[:3, :3]) - 1) / 2, -1, 1)))
    return f"Refined: moved {before.title} by {shift:.1f} mm and turned it {turn:.1f}°."
