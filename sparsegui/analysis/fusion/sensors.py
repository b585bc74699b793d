"""`best` for infrared and medical pairs: every scale of detail from whichever source has it.

The constants were set on every other pair of the benchmark sets.
"""

import cv2
import numpy as np

from sparsegui.analysis.fusion.activity import ATOMS_A_PATCH
from sparsegui.analysis.fusion.coders import PatchCoder
from sparsegui.analysis.fusion.modes import AUTO
from sparsegui.analysis.fusion.pairwise import fuse_pairwise
from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.skyline import calm_skyline
from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE
from sparsegui.imaging.filters import blur, collapse, enlarge, laplacian_pyramid, shrink
from sparsegui.imaging.levels import WHITE
from sparsegui.imaging.strips import for_strips, with_margin
from sparsegui.progress import Progress
from sparsegui.sparse.patches import patch_grid, take_patches

USUAL_SIDE = 600  # pixels: sizes below are for such an image, and double as it does
LEVELS = 4
LOW_BAND_POWER = 3
ENERGY_POWER = 4
# The percentiles between which highlights' lift fades in, and its blur. Bone is thin and sharp.
HOT_TARGETS, BONE = (97.5, 99, 2.5), (98.5, 99, 1.3)


def fuse_with_highlights(
    usual: int,
    role: str,
    scene: Scene,
    settings: FusionSettings,
    coder: PatchCoder,
    notes: list[str],
    progress: Progress,
    hot: int | None = None,
) -> Blend:
    """The source in this `role` keeps its highlights. Under `auto`, colour outranks the order."""
    first, second = (facts.colourful for facts in scene.sources.facts[:2])
    if hot is None:
        hot = 1 - usual if settings.mode == AUTO and second and not first else usual
    notes.append(f"Took {scene.sources.names[hot]} as the {role}.")

    def finish(grey: Array) -> Array:
        frame = scene.frame(hot)
        present = frame.grey() if frame.opacity is None else frame.grey() * frame.opacity
        del frame
        if scene.mode.keeps == "colour":
            return keep_highlights(grey, present, *BONE)
        if len(scene) == 2:
            calm_skyline(grey, scene.frame(1 - hot).grey(), present, _octaves(grey))
        return keep_highlights(grey, present, *HOT_TARGETS)

    return fuse_pairwise(
        scene, lambda a, b, _, stage: fuse_sensors(a, b, coder, stage), progress, finish
    )


def fuse_sensors(first: Array, second: Array, coder: PatchCoder, progress: Progress) -> Array:
    """Fuse two grey images in a Laplacian pyramid."""
    levels = LEVELS + _octaves(first)
    bands, low = laplacian_pyramid(first, levels)
    other_bands, other_low = laplacian_pyramid(second, levels)
    for level, (band, other) in enumerate(zip(bands, other_bands, strict=True)):
        progress(level / levels, "Fusing")
        bands[level] = _stronger(band, other, window=1.1 if level == 0 else 0.8)
    del other_bands
    odds = (_activity(other_low, coder) / _activity(low, coder)) ** LOW_BAND_POWER
    return collapse(bands, _mix(low, other_low, odds))


def keep_highlights(
    fused: Array, source: Array, start: float, end: float, softness: float
) -> Array:
    """Lift the hottest targets, or bone, back to their brightness; then make room for detail."""
    factor = 1 << _octaves(fused)
    small, small_source = shrink(fused, factor), shrink(source, factor)
    smooth = blur(small_source, 2)
    low, high = np.percentile(smooth, (start, end))
    bright = ((smooth - high) / (high - low + 2) + 1).clip(0, 1).astype(np.float32)
    lift = bright**2 * (3 - 2 * bright) * np.maximum(blur(small_source - small, softness), 0)
    # Detail that would be cut off at white or black is saved by moving its surroundings.
    lifted = small + lift
    too_bright, too_dark = np.maximum(lifted - WHITE, 0), np.maximum(-lifted, 0)
    room = (blur(lifted, 1) / 30).clip(0, 1)  # but a black ground stays black
    lift += 2.5 * (room * blur(too_dark, 5) - blur(too_bright, 5))
    result = enlarge(lift, factor, fused.shape)
    result += fused
    return result


def _octaves(image: Array) -> int:
    return max(0, round(float(np.log2(np.sqrt(image.size) / USUAL_SIDE))))


def _stronger(first: Array, second: Array, window: float) -> Array:
    mixed = np.empty_like(first)

    def mix(rows: slice) -> None:
        around, own = with_margin(rows, round(3 * window) + 1)
        energy, other = (blur(each[around] ** 2, window)[own] + 0.03 for each in (first, second))
        odds = (other / energy).clip(1e-6, 1e6) ** ENERGY_POWER
        mixed[rows] = _mix(first[rows], second[rows], odds)

    for_strips(mix, len(first))
    return mixed


def _mix(first: Array, second: Array, odds: Array) -> Array:
    return np.asarray(second + (first - second) / (1 + odds))


def _activity(low: Array, coder: PatchCoder) -> Array:
    """The L1 norm of the code of the patch around each pixel, its constant atom included."""
    before, after = PATCH_SIZE // 2 - 1, PATCH_SIZE // 2
    padded = cv2.copyMakeBorder(low, before, after, before, after, cv2.BORDER_REFLECT)
    corners = patch_grid(np.arange(low.shape[0]), np.arange(low.shape[1]))
    patches, means = take_patches(padded, *corners, PATCH_SIZE)
    codes = coder.code(patches, ATOMS_A_PATCH)
    norms = np.abs(codes.coefficients).sum(axis=1) + PATCH_SIZE * np.abs(means)
    return blur(norms.reshape(low.shape) + 1, 0.7)
