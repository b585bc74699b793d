"""The mode `medical`: CT or PET, and MRI."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sparsegui.analysis.fusion.alignment.sensors import Policy, place_sensors
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.volumes.overlay import UPTAKE_PALETTE, Overlay
from sparsegui.analysis.fusion.volumes.placing import check_one_patient
from sparsegui.analysis.fusion.volumes.scales import scale_words
from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.analysis.fusion.volumes.slices import place_slices
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair, warp
from sparsegui.imaging.alignment.likeness import is_one_body
from sparsegui.imaging.image import Tags
from sparsegui.imaging.scanners import MOST_SCANS, SCANNERS
from sparsegui.progress import Progress


def suits(clues: Clues) -> str:
    """Fluorescence and dark-field stacks lie on black too, but are long or scattered."""
    if len(clues.sources) > MOST_SCANS or all(each.dyes for each in clues.stated):
        return ""
    if any(each.radiometric for each in clues.stated):
        return ""
    scanners = sorted({each.modality for each in clues.stated if each.modality})
    if len(scanners) > 1:
        return f"Fused as medical scans: the files are {' and '.join(scanners)} scans."
    if all(each.modality in SCANNERS for each in clues.stated) and any(
        tags.position or (tags.scan and any(tags.scan.patient)) for tags in _tags_of(clues.sources)
    ):
        return f"Fused as medical scans: the files are {scanners[0]} scans."
    if all(each.stops is not None for each in clues.stated):  # photographs
        return ""
    if clues.differ_on_black and any(map(is_one_body, clues.small)):
        return "Fused as medical scans: the images are different scans on a black ground."
    if scanners and len(clues.sources) == 2 and clues.strangers:
        return "Fused as medical scans: the images differ, and come from a scanner."
    return ""


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    """By the user's points, by recorded positions, or else by pixel sizes and the pictures."""
    tags, comparable = _tags_of(sources), True
    for (one, name), (other, other_name) in combinations(zip(tags, sources.names, strict=True), 2):
        check_one_patient(one, other, names := f"{name} and {other_name}")
        if one.scan and other.scan and one.scan.is_other_frame(other.scan):
            comparable = False
            if not (points or settings.align_sensors):
                raise InputError(
                    f"{names} have different frames of reference, so their positions cannot be "
                    "compared. If they show the same place, align them by points or choose "
                    "“Always align sensors” (--align-sensors)."
                )
    shapes = [facts.shape for facts in sources.facts]
    if comparable and not points and (placement := place_slices(tags, shapes, sources.names)):
        return placement
    policy = Policy(settings.align, settings.align_sensors, scans=True)
    return place_sensors(sources, policy, points, progress)


def fuse(
    scene: Scene, settings: FusionSettings, coder: PatchCoder, notes: list[str], progress: Progress
) -> Blend:
    if (tracer := scene.sources.tracer) is not None:
        return _overlaid(scene, tracer, notes)
    modalities = [each.modality for each in _tags_of(scene.sources)[:2]]
    bone = modalities.index("CT") if "CT" in modalities else 0
    role = "scan whose highlights are kept" if set(modalities) == {"MR"} else "CT or PET scan"
    return fuse_with_highlights(bone, role, scene, settings, coder, notes, progress)


def _overlaid(scene: Scene, tracer: int, notes: list[str]) -> Blend:
    """As a slice of the two volumes would look. A blend of detail would lift any uptake."""
    sources, anatomy = scene.sources, 1 - tracer
    under, over = (
        (scanned.shown if (scanned := sources.stated(at).scanned) else None)
        or sources.facts[at].levels
        for at in (anatomy, tracer)
    )
    overlay = Overlay(under, over, UPTAKE_PALETTE, VolumeSettings.overlay_opacity)
    values = _values(scene, anatomy), _values(scene, tracer)
    tags = _tags_of(sources)[tracer]
    notes.append(
        f"{SCANNERS[tags.modality or '']} in {UPTAKE_PALETTE}, {scale_words(over, tags)}: one "
        "scale for all of its series in that folder."
    )
    source_map = np.where(values[1] > over.high / 2, tracer, anatomy).astype(np.uint16)
    return Blend(overlay.render(*values).astype(np.float32), source_map, 1)


def _values(scene: Scene, index: int) -> Array:
    """In its unit. A sharper filter than the linear one would ring around a hot spot."""
    pixels = scene.sources[index].pixels.astype(np.float32)
    laid = warp(pixels, scene.placement.transforms[index], scene.shape)
    values, opacity = (
        _tags_of(scene.sources)[index].scale_of(0).of(laid),
        scene.frame(index).opacity,
    )
    return np.asarray(values if opacity is None else np.where(opacity > 0, values, np.nan))


def _tags_of(sources: Sources) -> list[Tags]:
    stated = map(sources.stated, range(len(sources)))
    return [each.scanned.tags if each.scanned else Tags() for each in stated]
