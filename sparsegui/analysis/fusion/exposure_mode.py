"""The mode `exposure`: frames of one camera, some darker and some brighter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sparsegui.analysis.fusion import focus_mode
from sparsegui.analysis.fusion.brackets.ghosts import Movement
from sparsegui.analysis.fusion.brackets.order import dark_to_bright
from sparsegui.analysis.fusion.brackets.placing import align_bracket
from sparsegui.analysis.fusion.brackets.pyramid import BandMeans
from sparsegui.analysis.fusion.brackets.recognising import FEWEST_STOPS, is_bracket, stated_stops
from sparsegui.analysis.fusion.brackets.room import make_room
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.imaging.alignment.geometry import Placement, PointPair, Shape
from sparsegui.progress import Progress, span

MAP_SIDE, GHOST_SIDE = 1024, 400  # cells along the longer side, at most


def suits(clues: Clues) -> str:
    if not is_bracket(clues):
        return ""
    if (stops := stated_stops(clues.sources) or 0) >= FEWEST_STOPS:
        return f"Fused as an exposure bracket: the camera's settings differ by {stops:.1f} stops."
    return "Fused as an exposure bracket: they show one scene, some darker and some brighter."


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    if points or not settings.align:
        return focus_mode.place(sources, settings, points, progress)
    return sources.remember("exposure", lambda: align_bracket(sources, progress))


def fuse(
    scene: Scene, settings: FusionSettings, coder: PatchCoder, notes: list[str], progress: Progress
) -> Blend:
    order, side = dark_to_bright(scene.sources), 1 << _halvings(scene.shape, GHOST_SIDE)
    movement = Movement(scene, order, side, span(progress, 0, 0.2))
    octave = _halvings(scene.shape, MAP_SIDE)
    means = BandMeans(scene.shape, scene.colour, octave)
    for number, index in enumerate(order):  # so that the order given cannot change a sum
        pause = partial(progress, 0.2 + 0.75 * number / len(order), "Blending")
        frame = movement.frames.get(index) or scene.frame(index)
        means.add(index, movement.stilled(index, frame), frame.opacity, pause)
    progress(0.95, "Blending")
    blend = Blend(means.collapse(), means.leader, 1 << octave)
    make_room(blend.levels)
    if not movement.frames:
        return blend
    owners = movement.owners
    names = " or ".join(scene.sources.names[index] for index in movement.frames)
    notes.append(
        f"Something moved in {max(np.mean(owners >= 0), 0.001):.1%} of the picture, which was "
        f"taken from {names} alone."
    )
    height, width = means.leader.shape
    owners = owners.repeat(side >> octave, 0).repeat(side >> octave, 1)[:height, :width]
    source_map = np.where(owners >= 0, owners, means.leader).astype(np.uint16)
    return replace(blend, source_map=source_map, doubtful=owners >= 0)


def _halvings(shape: Shape, longest: int) -> int:
    return max(0, int(np.ceil(np.log2(max(shape) / longest))))
