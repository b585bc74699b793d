"""The Fusion tab's work. Runs, and is first imported, off the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array, Colour
from sparsegui.features.block_classes import BlockClass
from sparsegui.features.colours import DISTINCT
from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.images.model import Image
from sparsegui.files.images.reader import ImageRef
from sparsegui.fusion.alignment.geometry import PointPair, zoom
from sparsegui.fusion.comparison import Trial, compare_methods
from sparsegui.fusion.evidence import block_class_map
from sparsegui.fusion.pipeline import FusionResult, fuse_sources
from sparsegui.gui.colours import colours_for
from sparsegui.gui.picture import overlay_of, picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.progress import Progress
from sparsegui.workflows.fusion import FusionFiles
from sparsegui.workflows.settings import FileFusionSettings

Request = tuple[FileFusionSettings, Sequence[PointPair], Dictionary | None]


@dataclass(frozen=True)
class Fused:
    files: FusionFiles
    result: FusionResult
    picture: Picture


@dataclass(frozen=True)
class Overlay:
    picture: Picture
    to_view: Array
    legend: list[tuple[str, Colour]]


def files_for(frames: Sequence[ImageRef], earlier: FusionFiles | None) -> FusionFiles:
    """The earlier ones, with their alignment, unless the list or a file on disk has changed."""
    current = [frame.refreshed() for frame in frames]
    return earlier if earlier and earlier.images.frames == current else FusionFiles(current)


def fuse(files: FusionFiles, request: Request, progress: Progress) -> Fused:
    sources, progress = files.prepare(request[0], progress)
    return _for_screen(files, fuse_sources(sources, *request, progress))


def compare(files: FusionFiles, request: Request, progress: Progress) -> list[tuple[Fused, Trial]]:
    sources, progress = files.prepare(request[0], progress)
    trials = compare_methods(sources, *request, progress)
    return [(_for_screen(files, trial.result), trial) for trial in trials]


def overlay(result: FusionResult, kind: str, progress: Progress) -> Overlay:
    if kind == "classes":
        labels, colours = block_class_map(result, progress), DISTINCT[4:1:-1]
        legend = [(each.name.capitalize(), colours[each]) for each in BlockClass]
    else:
        labels, colours = result.source_map, colours_for(len(result.scene))
        named = np.unique(np.linspace(0, len(colours) - 1, len(DISTINCT)).round().astype(int))
        legend = [(str(index + 1), colours[index]) for index in named]
    return Overlay(overlay_of(labels, colours), zoom(result.cell), legend)


def _for_screen(files: FusionFiles, result: FusionResult) -> Fused:
    return Fused(
        files, result, picture_of(Image(result.image, result.alpha, files.tags_for(result)))
    )
