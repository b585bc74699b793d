"""Fusion from start to end: check, choose the mode, align, fuse, and say what was done."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.coders import Coders, coders_for
from sparsegui.analysis.fusion.keywords import FusionKeywords
from sparsegui.analysis.fusion.modes import MODES, PANSHARPEN, Mode
from sparsegui.analysis.fusion.pairwise import PairMethod, fuse_pairwise
from sparsegui.analysis.fusion.projections import project
from sparsegui.analysis.fusion.scene import Blend, Depth, Scene
from sparsegui.analysis.fusion.settings import PROJECTIONS, FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair, similarity
from sparsegui.lazy import deferred
from sparsegui.parallel import kept_threads
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening

_sharpen_arrays = deferred("sparsegui.analysis.fusion.pansharpen_result:of_arrays")


@dataclass(frozen=True)
class FusionResult:
    """The fused `image`, with `alpha` if some pixel is transparent in every source.

    `source_map` holds the number of the source that gave most, for cells of `cell` pixels a side.
    Cells are `doubtful` where the sources disagree, as where something moved.
    A focus stack has a `depth`. `notes` say in sentences what was chosen and changed. Sources with
    channels other than grey or RGB have a result for each of those in `channels`. Pan-sharpened
    bands come from their `sharpening`, and of a large scene `image` is only a preview.
    """

    image: Array
    alpha: Array | None
    source_map: Array
    cell: int
    notes: tuple[str, ...]
    settings: FusionSettings
    scene: Scene
    coders: Coders
    doubtful: Array | None = None
    depth: Depth | None = None
    painted: Array | None = None  # the cells that were retouched
    channels: tuple[FusionResult, ...] = ()
    sharpening: Sharpening | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The height and width that are saved."""
        return (self.sharpening or self.image).shape[:2]

    @property
    def to_saved(self) -> Array:
        """From the pixels of a preview to those that are saved."""
        (left, top), transforms = self.origin, self.scene.placement.transforms
        return np.asarray(similarity(x=-left, y=-top) @ transforms[self.reference])

    @property
    def mode(self) -> str:
        """The key of the mode that was used, also when `auto` chose it."""
        return self.scene.mode.key

    @property
    def reference(self) -> int:
        """The source whose pixel grid the result lies on."""
        return self.scene.placement.reference

    @property
    def origin(self) -> tuple[int, int]:
        """The (x, y) of the result's first pixel in that source."""
        return self.scene.placement.origin


def fuse(
    arrays: Sequence[Array],
    mode: str = "auto",
    method: str = "best",
    align: bool = True,
    *,
    points: Sequence[PointPair] = (),
    dictionary: Dictionary | None = None,
    progress: Progress = silent,
    **settings: Unpack[FusionKeywords],
) -> FusionResult:
    """Fuse two or more images of one scene. `settings` are further fields of `FusionSettings`."""
    chosen = FusionSettings(mode, method, align, **settings)
    if mode == PANSHARPEN.key:
        return _sharpen_arrays(arrays, chosen, points, progress)
    return fuse_sources(Sources(arrays), chosen, points, dictionary, progress)


@kept_threads()
def fuse_sources(
    sources: Sources,
    settings: FusionSettings,
    points: Sequence[PointPair] = (),
    dictionary: Dictionary | None = None,
    progress: Progress = silent,
) -> FusionResult:
    """As `fuse`. Reading and alignment are not repeated for `sources` that were fused before."""
    if len(points) and len(sources) != 2:
        raise InputError("Aligning by points works on two images.")
    if len(points) and np.shape(points)[1:] != (2, 2):
        raise InputError("Each of the points must be ((xa, ya), (xb, yb)).")
    pairs, coders = (
        tuple((tuple(one), tuple(other)) for one, other in points),
        coders_for(dictionary),
    )
    sources.survey(span(progress, 0, 0.15))
    notes = [f"Fused {len(sources)} images."] if len(sources) > 2 else []
    if not (mode := MODES.get(settings.mode)):
        clues = Clues(sources, bool(pairs) or settings.align_sensors, span(progress, 0.15, 0.15))
        mode, reason = sources.remember(
            ("auto", clues.will_be_aligned), lambda: _choose_mode(clues)
        )
        notes.append(reason)
    placement = mode.place(sources, settings, pairs, span(progress, 0.15, 0.35))
    notes += placement.notes
    return _fuse_placed(sources, placement, mode, settings, coders, notes, span(progress, 0.35, 1))


def fuse_channel(whole: FusionResult, channel: Sources, progress: Progress) -> FusionResult:
    """One channel of the same sources, placed as they were, but with its own choice among them."""
    channel.survey(span(progress, 0, 0.2))
    chosen = whole.scene.placement, whole.scene.mode, whole.settings, whole.coders
    return _fuse_placed(channel, *chosen, [], span(progress, 0.2, 1))


def _fuse_placed(
    sources: Sources,
    placement: Placement,
    mode: Mode,
    settings: FusionSettings,
    coders: Coders,
    notes: list[str],
    progress: Progress,
) -> FusionResult:
    matching = (
        mode.picks_sharpest and settings.match_exposure and settings.method not in PROJECTIONS
    )
    scene = Scene(
        sources, placement, mode, matching and not sources.stated(0).dyes, span(progress, 0, 0)
    )
    blend = _blend(scene, settings, coders, notes, progress)
    if changes := scene.exposure_changes:
        largest = max(map(abs, changes.values()))
        which = sources.names[min(changes)] if len(changes) == 1 else f"{len(changes)} frames"
        notes.append(f"Matched the exposure of {which} (by up to {max(largest, 0.01):.0%}).")
    if specks := len(scene.dust.specks):
        notes.append(f"Removed the shadows of dust on the sensor ({specks} found).")
    image, alpha = scene.to_output(blend.levels), None
    source_map, cell, found = blend.source_map, blend.cell, (blend.doubtful, blend.depth)
    del blend  # transparency needs its room
    if (opacity := scene.opacity()) is not None:
        image[opacity == 0] = 0
        alpha = (opacity * float(full_scale(image.dtype))).astype(image.dtype)
    return FusionResult(
        image, alpha, source_map, cell, tuple(notes), settings, scene, coders, *found
    )


def _choose_mode(clues: Clues) -> tuple[Mode, str]:
    """Also returns a sentence that says why."""
    clues.check_one_channel()
    for mode in reversed(MODES.values()):
        if not mode.keeps_bands and (why := mode.suits(clues)):
            return mode, why
    raise InputError(clues.why_nothing_fits())


def _blend(
    scene: Scene, settings: FusionSettings, coders: Coders, notes: list[str], progress: Progress
) -> Blend:
    if settings.method == "best":
        return scene.mode.fuse(scene, settings, coders.for_best(scene.mode), notes, progress)
    if settings.method in PROJECTIONS:
        return project(scene, settings.method == "max", progress)
    by_patches = deferred("sparsegui.analysis.fusion.block_sparse:PatchFusion")(coders, settings)
    methods: dict[str, PairMethod] = {
        "block-sparse": by_patches.block_sparse,
        "sparse": by_patches.sparse,
        "dwt": deferred("sparsegui.analysis.fusion.multiscale:fuse_dwt"),
        "contourlet": deferred("sparsegui.analysis.fusion.multiscale:fuse_contourlet"),
    }
    return fuse_pairwise(scene, methods[settings.method], progress)
