"""The Fusion tab's work. It runs off the GUI thread."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from sparsegui import engine
from sparsegui.analysis.fusion.handwork import AlignmentPoints
from sparsegui.analysis.fusion.settings import THERMAL_SETTINGS
from sparsegui.arrays import Array, Colour
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.gui.look import auto_range
from sparsegui.gui.picture import Picture, colours_for, overlay_of, picture_of, veil_of
from sparsegui.imaging.colours import DISTINCT
from sparsegui.progress import Progress, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.settings import FileFusionSettings

DOUBT_COLOUR, VEIL_ALPHA = (255, 0, 200), 50  # a colour that few scenes have
RIMS_ACROSS = 300  # so that an outline still shows when the picture is fitted
STEADY = 0.15  # seconds for which a slider must rest


class Asked(NamedTuple):
    """The fields of a `FusionRequest`, which is too slow to import for the GUI thread."""

    settings: FileFusionSettings
    points: Sequence[engine.PointPair]
    dictionary: Dictionary | None

    def differs_only_in(self, names: Collection[str], other: Asked) -> bool:
        settings = replace(self.settings, **{at: getattr(other.settings, at) for at in names})
        return self != other and self._replace(settings=settings) == other


@dataclass(frozen=True)
class ResultOverlay:
    picture: Picture
    to_view: Array
    legend: list[tuple[str, Colour]]


@dataclass(frozen=True)
class Fused:
    """`marks` show where the frames disagree, if they do."""

    files: engine.FusionFiles
    result: engine.FusionResult
    picture: Picture
    request: engine.FusionRequest
    thermal: engine.MarkedResult
    marks: ResultOverlay | None = None
    touches: engine.Touches = ()

    @property
    def thermogram(self) -> engine.Thermogram | None:
        return self.thermal.thermogram

    @property
    def has_depth(self) -> bool:
        return self.result.scene.mode.picks_sharpest

    @property
    def live_settings(self) -> tuple[str, ...]:
        """Those that are quick enough to apply as they are changed."""
        if self.result.mode == "infrared":
            return THERMAL_SETTINGS
        return ("smoothness",) if self.has_depth else ()

    @property
    def asked(self) -> Asked:
        return Asked(self.request.settings, self.request.points, self.request.dictionary)

    def provenance(self) -> Provenance:
        made = self.request.provenance(self.files.hashed)
        strokes = [{"source": source + 1} | asdict(touch) for source, touch in self.touches]
        return made | ({"retouching": strokes} if strokes else {})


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


def fuse_once_steady(
    files: engine.FusionFiles, request: engine.FusionRequest, progress: Progress
) -> Fused:
    """While a slider moves, each job is cancelled by the next before it has begun."""
    time.sleep(STEADY)
    progress(0, "Fusing")
    return fuse(files, request, progress)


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


def depth_picture(fused: Fused, step: float | None, progress: Progress) -> Picture:
    """In µm if the `step` is known, or else in frames."""
    image = fused.files.height_image(fused.result, step or 1)
    window = auto_range(image.pixels, saturated=0)
    tags = replace(image.tags, window=window, unit=image.tags.unit if step else "frames")
    return picture_of(replace(image, tags=tags), palette="viridis")


def _marks(result: engine.FusionResult) -> ResultOverlay | None:
    """A faint veil, through which the fault can be seen, in a firm outline."""
    if result.doubtful is None or not result.doubtful.any():
        return None
    rim = engine.rim_of(result.doubtful, max(1, max(result.doubtful.shape) // RIMS_ACROSS))
    strength = np.where(rim, np.uint8(255), result.doubtful * np.uint8(VEIL_ALPHA))
    legend = [("The frames disagree here", DOUBT_COLOUR)]
    return ResultOverlay(veil_of(strength, DOUBT_COLOUR), engine.zoom(result.cell), legend)


def _for_screen(
    files: engine.FusionFiles, result: engine.FusionResult, request: engine.FusionRequest
) -> Fused:
    like = files.pan.recorded() if result.sharpening else None
    picture = picture_of(files.image_of(result), like)
    thermal = engine.MarkedResult.of(files, result)
    return Fused(files, result, picture, request, thermal, _marks(result))
