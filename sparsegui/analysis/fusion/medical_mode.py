"""The mode `medical`: CT or PET, and MRI."""

from collections.abc import Sequence
from functools import partial

from sparsegui.analysis.fusion.alignment.sensors import Policy, place_sensors
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.imaging.alignment.geometry import Placement, PointPair
from sparsegui.imaging.alignment.likeness import is_one_body
from sparsegui.progress import Progress

MOST_SCANS = 4

fuse = partial(fuse_with_highlights, 0, "CT or PET scan")


def suits(clues: Clues) -> str:
    """Fluorescence and dark-field stacks lie on black too, but are long or scattered."""
    if len(clues.sources) > MOST_SCANS or all(each.dyes for each in clues.stated):
        return ""
    scanners = sorted({each.modality for each in clues.stated if each.modality})
    if len(scanners) > 1:
        return f"Chose medical: the files are {' and '.join(scanners)} scans."
    if all(each.stops is not None for each in clues.stated):  # photographs
        return ""
    if clues.differ_on_black and any(map(is_one_body, clues.small)):
        return "Chose medical: the images are different scans on a black ground."
    if scanners and len(clues.sources) == 2 and clues.strangers:
        return "Chose medical: the images differ, and come from a scanner."
    return ""


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    """Scanners differ in field of view, so their pixel sizes count."""
    policy = Policy(settings.align, settings.align_sensors, scans=True)
    return place_sensors(sources, policy, points, progress)
