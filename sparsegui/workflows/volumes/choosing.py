"""Telling a pair of scanner volumes from the pictures and stacks that are fused in the plane."""

from collections.abc import Sequence
from pathlib import Path

from sparsegui.analysis.fusion.modes import MODES
from sparsegui.analysis.fusion.settings import PROJECTIONS, FusionSettings
from sparsegui.errors import InputError
from sparsegui.files.images.grouping import FEWEST_SLICES, NO_PICTURE, Picks, picked
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.volumes.finding import (
    Series,
    holds_volume,
    is_medical,
    series_in,
    with_series_folders,
)
from sparsegui.names import first_and_more
from sparsegui.progress import Progress, silent
from sparsegui.workflows.inputs import list_readable

NAMED = 4  # volumes, in a message


def series_at(
    paths: Sequence[Path], picks: Picks | None = None, progress: Progress = silent
) -> list[Series]:
    """The series at these paths.

    Each path must hold some. Reports and outlines that lie among the slices are passed over.
    """
    frames, problems = list_readable(with_series_folders(paths), progress)
    for problem in (each for each in problems if not each.endswith(NO_PICTURE)):
        raise InputError(problem)
    found = list(series_in(picked(frames, picks or {})))
    used = {
        at
        for each in found
        for path in {at.path for at in each.frames}
        for at in (path, *path.parents)
    }
    folders = {each.frames[0].volume for each in found}
    for path in (path for path in paths if path not in used):
        # The slices of a folder may be given one by one, with a scout view among them.
        if not (path.parent in folders and is_medical(path)):
            raise InputError(f"{path}: this is no DICOM series or NIfTI volume.")
    return found


def volumes_at(paths: Sequence[Path], picks: Picks, settings: FusionSettings) -> list[Series]:
    """The two that a command is to fuse, or none if it was given other images."""
    if _flattens(settings) or ("plane" in picks and len(picks["plane"]) < FEWEST_SLICES):
        return []
    return _two_or_none(series_at(paths, picks)) if holds_volume(paths) else []


def volumes_among(frames: Sequence[ImageRef], settings: FusionSettings) -> list[Series]:
    """Two or none."""
    found = list(series_in(frames))
    if _flattens(settings) and found[1:]:
        raise InputError(
            f"{found[0].name} and {found[1].name} are two volumes; flatten one at a time."
        )
    return [] if _flattens(settings) else _two_or_none(found)


def refuse_volumes(frames: Sequence[ImageRef], settings: FusionSettings) -> None:
    if found := volumes_among(frames, settings):
        names = " and ".join(each.name for each in found)
        raise InputError(f"{names} are volumes; open them in the Volumes tab.")


def needs_partner(series: Series) -> str:
    return (
        f"{series.name} is a volume of {len(series.frames)} slices, and needs a partner: another "
        "series or NIfTI volume of the same patient."
    )


def _two_or_none(found: list[Series]) -> list[Series]:
    if len(found) == 1:
        raise InputError(needs_partner(found[0]))
    if len(found) > 2:
        names = first_and_more([f"“{each.name}”" for each in found], NAMED)
        raise InputError(
            f"There are {len(found)} volumes here: {names}. Give two, or choose with --series "
            "and --time."
        )
    return found


def _flattens(settings: FusionSettings) -> bool:
    """Whether the user has asked for one picture of a stack, such as its maximum projection."""
    mode = MODES.get(settings.mode)
    return settings.method in PROJECTIONS or bool(mode and mode.one_sensor)
