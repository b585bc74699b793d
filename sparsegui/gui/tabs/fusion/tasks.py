"""The Fusion tab's work. Runs, and is first imported, off the GUI thread."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from sparsegui.arrays import Array, Colour
from sparsegui.features.block_classes import BlockClass
from sparsegui.features.colours import DISTINCT
from sparsegui.files.images.model import Image
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.fusion.alignment.geometry import zoom
from sparsegui.fusion.comparison import Trial, compare_methods
from sparsegui.fusion.evidence import block_class_map
from sparsegui.fusion.pipeline import FusionResult
from sparsegui.fusion.retouch import Touches, retouch
from sparsegui.gui.colours import colours_for
from sparsegui.gui.picture import overlay_of, picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.progress import Progress
from sparsegui.workflows.fusion import FusionFiles, FusionRequest


@dataclass(frozen=True)
class Fused:
    files: FusionFiles
    result: FusionResult
    picture: Picture
    request: FusionRequest
    touches: Touches = ()

    def provenance(self) -> Provenance:
        made = self.request.provenance(self.files.hashed)
        strokes = [{"source": source + 1} | asdict(touch) for source, touch in self.touches]
        return made | ({"retouching": strokes} if strokes else {})


@dataclass(frozen=True)
class Overlay:
    picture: Picture
    to_view: Array
    legend: list[tuple[str, Colour]]


def files_for(frames: Sequence[ImageRef], earlier: FusionFiles | None) -> FusionFiles:
    """The earlier ones, with their alignment, unless the list or a file on disk has changed."""
    current = [frame.refreshed() for frame in frames]
    return earlier if earlier and earlier.images.frames == current else FusionFiles(current)


def fuse(files: FusionFiles, request: FusionRequest, progress: Progress) -> Fused:
    return _for_screen(files, files.fuse(request, progress), request)


def compare(
    files: FusionFiles, request: FusionRequest, progress: Progress
) -> list[tuple[Fused, Trial]]:
    sources, progress = files.prepare(request.settings, progress)
    compared = []
    for trial in compare_methods(
        sources, request.settings, request.points, request.dictionary, progress
    ):
        settings = replace(request.settings, method=trial.result.settings.method)
        compared.append(
            (_for_screen(files, trial.result, replace(request, settings=settings)), trial)
        )
    return compared


def retouched(plain: Fused, latest: Fused, touches: Touches, progress: Progress) -> Fused:
    """Goes on from the `latest` one, if these strokes do."""
    start = latest if touches[: len(latest.touches)] == latest.touches else plain
    result = retouch(plain.result, touches[len(start.touches) :], progress, start.result)
    return replace(_for_screen(plain.files, result, plain.request), touches=touches)


def overlay(result: FusionResult, kind: str, progress: Progress) -> Overlay:
    if kind == "classes":
        labels, colours = block_class_map(result, progress), DISTINCT[4:1:-1]
        legend = [(each.name.capitalize(), colours[each]) for each in BlockClass]
    else:
        labels, colours = result.source_map, colours_for(len(result.scene))
        named = np.unique(np.linspace(0, len(colours) - 1, len(DISTINCT)).round().astype(int))
        legend = [(str(index + 1), colours[index]) for index in named]
    return Overlay(overlay_of(labels, colours), zoom(result.cell), legend)


def _for_screen(files: FusionFiles, result: FusionResult, request: FusionRequest) -> Fused:
    picture = picture_of(Image(result.image, result.alpha, files.tags_for(result)))
    return Fused(files, result, picture, request)
