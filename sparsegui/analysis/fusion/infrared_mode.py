"""The mode `infrared`: a photograph, and a thermal or near-infrared image."""

from collections.abc import Sequence
from functools import partial

from sparsegui.analysis.fusion.alignment.sensors import Policy, place_sensors, share_edges
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.kinship import thumbnail
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.imaging.alignment.geometry import Placement, PointPair, fitted
from sparsegui.imaging.alignment.likeness import edge_likeness, thumbnails
from sparsegui.progress import Progress

MANY_EDGES = 0.2  # correlation, in thumbnails

fuse = partial(fuse_with_highlights, 1, "infrared image")


def suits(clues: Clues) -> str:
    sources = clues.sources
    if len(sources) != 2 or not clues.strangers:
        return ""
    if clues.will_be_aligned or _share_many_edges(sources) or share_edges(sources, clues.progress):
        return "Chose infrared: the images differ as those of two cameras do."
    return ""


def _share_many_edges(sources: Sources) -> bool:
    small = thumbnail(sources, 0), thumbnail(sources, 1)
    return edge_likeness(*thumbnails(*small, fitted(small[0].shape, small[1].shape))) >= MANY_EDGES


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    return place_sensors(sources, Policy(settings.align, settings.align_sensors), points, progress)
