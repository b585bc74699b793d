"""Fusion from start to end: check, choose the mode, align, fuse, and say what was done."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.dictionaries import Dictionary
from sparsegui.fusion.alignment.focus import align_stack
from sparsegui.fusion.alignment.geometry import Placement, PointPair
from sparsegui.fusion.alignment.sensors import place_sensors
from sparsegui.fusion.blend import Blend
from sparsegui.fusion.block_sparse import PatchFusion
from sparsegui.fusion.coders import Coders, coders_for
from sparsegui.fusion.focus import fuse_focus
from sparsegui.fusion.mode import choose_mode, highlighted_source
from sparsegui.fusion.multiscale import fuse_contourlet, fuse_dwt
from sparsegui.fusion.pairwise import PairMethod, fuse_pairwise
from sparsegui.fusion.scene import Scene
from sparsegui.fusion.sensors import fuse_sensors, keep_highlights
from sparsegui.fusion.settings import FusionSettings
from sparsegui.fusion.sources import Sources
from sparsegui.progress import Progress, silent, span


@dataclass(frozen=True)
class FusionResult:
    """The fused `image`, with `alpha` if some pixel is transparent in every source.

    `source_map` holds the number of the source that gave most, for cells of `cell` pixels a side.
    `notes` say in sentences what was chosen and changed.
    """

    image: Array
    alpha: Array | None
    source_map: Array
    cell: int
    notes: tuple[str, ...]
    settings: FusionSettings
    scene: Scene
    coders: Coders

    @property
    def mode(self) -> str:
        """`focus`, `infrared` or `medical`, also when `auto` chose it."""
        return self.scene.mode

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
    **settings: Any,
) -> FusionResult:
    """Fuse two or more images of one scene. `settings` are further fields of `FusionSettings`."""
    chosen = FusionSettings(mode, method, align, **settings)
    return fuse_sources(Sources(arrays), chosen, points, dictionary, progress)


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
    mode, notes = settings.mode, [f"Fused {len(sources)} images."] * (len(sources) > 2)
    if mode == "auto":
        mode, reason = choose_mode(sources, will_be_aligned=bool(pairs) or settings.align_sensors)
        notes.append(reason)
    placement = _place(sources, mode, settings, pairs, span(progress, 0.15, 0.35))
    scene = Scene(sources, placement, mode, matching=mode == "focus" and settings.match_exposure)
    notes += placement.notes
    blend = _blend(scene, settings, coders, notes, span(progress, 0.35, 1))
    if changes := scene.exposure_changes:
        largest = max(map(abs, changes.values()))
        which = sources.names[min(changes)] if len(changes) == 1 else f"{len(changes)} frames"
        notes.append(f"Matched the exposure of {which} (by up to {max(largest, 0.01):.0%}).")
    image, alpha = scene.to_output(blend.levels), None
    source_map, cell = blend.source_map, blend.cell
    del blend  # transparency needs its room
    if (opacity := scene.opacity()) is not None:
        image[opacity == 0] = 0
        alpha = (opacity * float(full_scale(image.dtype))).astype(image.dtype)
    return FusionResult(image, alpha, source_map, cell, tuple(notes), settings, scene, coders)


def _place(
    sources: Sources, mode: str, settings: FusionSettings, points: Any, progress: Progress
) -> Placement:
    if mode != "focus" or points:
        request = mode, settings.align_sensors, points
        return sources.remember(request, lambda: place_sensors(sources, *request, progress))
    if settings.align:
        return sources.remember("focus", lambda: align_stack(sources, progress))
    height, width = shape = sources.facts[0].shape
    for name, facts in zip(sources.names, sources.facts, strict=True):
        if facts.shape != shape:
            raise InputError(
                f"{name}: is {facts.shape[1]}×{facts.shape[0]} pixels and {sources.names[0]} is "
                f"{width}×{height}; frames of different sizes need alignment."
            )
    return Placement(0, (0, 0), shape, (np.eye(3),) * len(sources))


def _blend(
    scene: Scene, settings: FusionSettings, coders: Coders, notes: list[str], progress: Progress
) -> Blend:
    if settings.method == "best" and scene.mode == "focus":
        return fuse_focus(scene, coders.general, progress)
    methods: dict[str, PairMethod] = {
        "best": lambda first, second, _, stage: fuse_sensors(first, second, coders.general, stage),
        "block-sparse": PatchFusion(coders, settings).block_sparse,
        "sparse": PatchFusion(coders, settings).sparse,
        "dwt": fuse_dwt,
        "contourlet": fuse_contourlet,
    }
    if settings.method != "best":
        return fuse_pairwise(scene, methods[settings.method], progress)
    hot = highlighted_source(scene.sources, scene.mode, guess=settings.mode == "auto")
    role = "infrared image" if scene.mode == "infrared" else "CT or PET scan"
    notes.append(f"Took {scene.sources.names[hot]} as the {role}.")

    def finish(grey: Array) -> Array:
        frame = scene.frame(hot)
        present = frame.grey() if frame.opacity is None else frame.grey() * frame.opacity
        del frame
        return keep_highlights(grey, present)

    return fuse_pairwise(scene, methods["best"], progress, finish)
