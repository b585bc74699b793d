"""The mode `infrared`: a photograph, and a thermal or near-infrared image."""

from collections.abc import Sequence
from functools import partial

from sparsegui.analysis.fusion.alignment.sensors import Search, place_sensors
from sparsegui.analysis.fusion.clues import FOCUS_LIKENESS, Clues
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair
from sparsegui.imaging.alignment.likeness import edge_likeness
from sparsegui.progress import Progress

RELATED_EDGES = 0.1
SEARCH = Search(largest_scale=2, scales=29, information_weight=0)

fuse = partial(fuse_with_highlights, 1, "infrared image")


def suits(clues: Clues) -> str:
    """Dim infrared pairs share few edges too, so refuse only what is unlikely to be one."""
    sources = clues.sources
    if clues.likeness >= FOCUS_LIKENESS or len(sources) != 2 or clues.differ_on_black:
        return ""
    if clues.will_be_aligned or edge_likeness(*clues.small) >= RELATED_EDGES:
        return "Chose infrared: the images differ as those of two cameras do."
    first, second = sources.facts
    if first.colourful == second.colourful and (first.colourful or first.shape != second.shape):
        raise InputError(
            f"{sources.names[1]}: does not seem to show the same scene as {sources.names[0]}. If "
            "they come from different sensors, choose infrared or medical."
        )
    return "Chose infrared, but the images share few edges: check that they show one scene."


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    return place_sensors(sources, SEARCH if settings.align_sensors else None, points, progress)
