"""The mode `focus`: frames of one camera, sharp in different places."""

from collections.abc import Sequence

import numpy as np

from sparsegui.analysis.fusion.alignment.focus import align_stack
from sparsegui.analysis.fusion.alignment.sensors import Policy, place_sensors
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.focus import fuse_focus
from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair
from sparsegui.imaging.scanners import SCANNERS
from sparsegui.progress import Progress

MUCH_FINER = 1.4


def suits(clues: Clues) -> str:
    if clues.strangers:
        return ""
    longest = [max(facts.shape) for facts in clues.sources.facts]
    bands = all(at.mapped for at in clues.stated) or len({at.dyes for at in clues.stated}) > 1
    colours = [facts.colour for facts in clues.sources.facts]
    bands |= any(colours) and not colours[np.argmax(longest)]
    if bands and max(longest) >= MUCH_FINER * min(longest):
        raise InputError(
            "These look like a fine band and coarser ones of one scene. To sharpen them, choose "
            "“Pan + multispectral” (--mode pansharpen); otherwise choose the kind yourself."
        )
    return "Fused as a focus stack: the images show the same thing, sharp in different places."


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    if points:
        return place_sensors(sources, Policy(), points, progress)
    # A scanner's slices show different things, each where it belongs.
    if settings.align and not all(
        sources.stated(at).modality in SCANNERS for at in range(len(sources))
    ):
        return sources.remember("focus", lambda: align_stack(sources, progress))
    height, width = shape = sources.facts[0].shape
    for name, facts in zip(sources.names, sources.facts, strict=True):
        if facts.shape != shape:
            raise InputError(
                f"{name}: is {facts.shape[1]}×{facts.shape[0]} pixels and {sources.names[0]} is "
                f"{width}×{height}; frames of different sizes need alignment."
            )
    return Placement(0, (0, 0), shape, (np.eye(3),) * len(sources))


def fuse(
    scene: Scene, settings: FusionSettings, coder: PatchCoder, notes: list[str], progress: Progress
) -> Blend:
    return fuse_focus(scene, coder, settings.smoothness, notes, progress)
