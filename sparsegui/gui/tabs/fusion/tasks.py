"""The Fusion tab's work. It runs off the GUI thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from sparsegui import engine
from sparsegui.analysis.fusion.handwork import AlignmentPoints
from sparsegui.arrays import Array, Colour
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui.picture import Picture, colours_for, overlay_of, picture_of
from sparsegui.imaging.colours import DISTINCT
from sparsegui.progress import Progress, span


@dataclass(frozen=True)
class Fused:
    files: engine.FusionFiles
    result: engine.FusionResult
    picture: Picture
    request: engine.FusionRequest
    touches: engine.Touches = ()

    def provenance(self) -> Provenance:
        made = self.request.provenance(self.files.hashed)
        strokes = [{"source": source + 1} | asdict(touch) for source, touch in self.touches]
        return made | ({"retouching": strokes} if strokes else {})


@dataclass(frozen=True)
class ResultOverlay:
    picture: Picture
    to_view: Array
    legend: list[tuple[str, Colour]]


def files_for(
    frames: Sequence[ImageRef], points: AlignmentPoints, earlier: engine.FusionFiles | None
) -> engine.FusionFiles:
    """The earlier ones, with their alignment, unless the list or a file on disk has changed."""
    current = [frame.refreshed() for frame in frames]
    for frame, picture in zip(current, points.pictures if points.pairs else (), strict=False):
        if not frame.shows(picture):
            raise InputError(
                f"{frame.name} has changed since its points were picked; check or clear them."
            )
    if earlier and earlier.images.frames == current:
        return earlier
    return engine.FusionFiles(current, identifying=True)


def fuse(files: engine.FusionFiles, request: engine.FusionRequest, progress: Progress) -> Fused:
    return _for_screen(files, files.fuse(request, progress), request)


def compare(
    files: engine.FusionFiles, request: engine.FusionRequest, progress: Progress
) -> list[tuple[Fused, engine.MethodTrial]]:
    sources, progress = files.prepare(request.settings, progress)
    compared = []
    asked = sources, request.settings, request.points, request.dictionary
    for trial in engine.compare_methods(*asked, progress):
        settings = replace(request.settings, method=trial.result.settings.method)
        result = files.with_channels(trial.result, settings, span(progress, 1, 1))
        fused = _for_screen(files, result, replace(request, settings=settings))
        compared.append((fused, trial))
    return compared


def retouched(plain: Fused, latest: Fused, touches: engine.Touches, progress: Progress) -> Fused:
    """Goes on from the `latest` one, if these strokes do."""
    start = latest if touches[: len(latest.touches)] == latest.touches else plain
    result = engine.retouch(plain.result, touches[len(start.touches) :], progress, start.result)
    return replace(_for_screen(plain.files, result, plain.request), touches=touches)


def overlay(result: engine.FusionResult, kind: str, progress: Progress) -> ResultOverlay:
    if kind == "classes":
        labels, colours = engine.block_class_map(result, progress), DISTINCT[4:1:-1]
        legend = [(each.name.capitalize(), colours[each]) for each in engine.BlockClass]
    else:
        labels, colours = result.source_map, colours_for(len(result.scene))
        named = np.unique(np.linspace(0, len(colours) - 1, len(DISTINCT)).round().astype(int))
        legend = [(str(index + 1), colours[index]) for index in named]
    return ResultOverlay(overlay_of(labels, colours), engine.zoom(result.cell), legend)


def _for_screen(
    files: engine.FusionFiles, result: engine.FusionResult, request: engine.FusionRequest
) -> Fused:
    picture = picture_of(files.image_of(result))
    return Fused(files, result, picture, request)
