"""The mode `infrared`: a photograph, and a thermal or near-infrared image."""

from collections.abc import Sequence

from sparsegui.analysis.fusion.alignment.sensors import Policy, place_sensors, share_edges
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.kinship import thumbnail
from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.thermal.notes import temperature_notes, unused_settings
from sparsegui.analysis.fusion.thermal.presentation import in_palette, keeps_palette
from sparsegui.analysis.fusion.thermal.roles import stated_thermal, thermal_source
from sparsegui.analysis.fusion.thermal.stuck_pixels import without_stuck_pixels
from sparsegui.analysis.fusion.thermal.thermogram import thermogram_of
from sparsegui.imaging.alignment.geometry import Placement, PointPair, fitted
from sparsegui.imaging.alignment.likeness import edge_likeness, thumbnails
from sparsegui.names import counted
from sparsegui.progress import Progress

MANY_EDGES = 0.2  # correlation, in thumbnails
ROLE = "infrared image"


def suits(clues: Clues) -> str:
    if len(clues.sources) != 2:
        return ""
    if any(each.with_own_photo for each in clues.stated):
        return "Fused as a thermal pair: the file holds temperatures and a photo."
    if sum(each.celsius is not None for each in clues.stated) == 1:
        return "Fused as a thermal pair: one of the files holds temperatures."
    if stated_thermal(clues.sources) is None and not clues.strangers:
        return ""
    sources = without_stuck_pixels(clues.sources, thermal_source(clues.sources))[0]
    if clues.will_be_aligned or _share_many_edges(sources) or share_edges(sources, clues.progress):
        return "Fused as a thermal pair: the images differ as those of two cameras do."
    return ""


def _share_many_edges(sources: Sources) -> bool:
    small = thumbnail(sources, 0), thumbnail(sources, 1)
    return edge_likeness(*thumbnails(*small, fitted(small[0].shape, small[1].shape))) >= MANY_EDGES


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    policy = Policy(settings.align, settings.align_sensors)
    mended, _ = without_stuck_pixels(sources, thermal_source(sources, settings))
    return place_sensors(mended, policy, points, progress)


def fuse(
    scene: Scene, settings: FusionSettings, coder: PatchCoder, notes: list[str], progress: Progress
) -> Blend:
    hot, thermogram = thermal_source(scene.sources, settings), thermogram_of(scene, settings)
    palette = keeps_palette(scene, settings)
    if palette:
        scene.use_full_scale()
    sources, stuck = without_stuck_pixels(scene.sources, hot)
    if stuck and not (palette and thermogram):  # temperatures are shown as they were measured
        notes.append(f"Mended {counted(stuck, 'stuck pixel')} of {sources.names[hot]}.")
        scene = Scene(sources, scene.placement, scene.mode)
    if palette:
        own = "its own colours" if sources.facts[hot].colourful else "a palette"
        notes.append(f"Showed {sources.names[hot]} in {own}, with the photograph's edges.")
        blend = in_palette(scene, thermogram, settings, progress)
    else:
        blend = fuse_with_highlights(hot, ROLE, scene, settings, coder, notes, progress, hot)
    notes += temperature_notes(thermogram) if thermogram else []
    notes += unused_settings(thermogram, settings)
    return blend
