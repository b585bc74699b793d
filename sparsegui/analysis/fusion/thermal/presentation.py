"""The thermal image in its palette, with the photograph's edges drawn in as fine lines."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.scene import Blend, Scene
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.thermal.roles import in_false_colour, thermal_source
from sparsegui.analysis.fusion.thermal.thermogram import Thermogram
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import footprint, warp
from sparsegui.imaging.filters import blur, fill_holes
from sparsegui.imaging.levels import WHITE, luma
from sparsegui.imaging.strips import for_strips
from sparsegui.progress import Progress

GREYS = {"white-hot": np.s_[:], "black-hot": np.s_[::-1]}
NEIGHBOURS = np.ones((3, 3), np.uint8)
LINE_SIDE = 1400  # pixels: lines are a pixel wide in such a picture, and grow with it
NOISE_TIMES, FAINTEST = 3.0, 0.008  # an edge must stand out from the noise, and by this contrast
STRONG = 99.5  # the percentile of contrast at which a line has three quarters of its strength
LEAST_STRONG = 0.04  # or the faint marks on a blank wall would be drawn black
HOTTEST = 99.9  # percentile
DIM = 40  # levels: contrast in what is darker is mostly noise
DARK_GROUND = 70  # levels: lines on what is darker are drawn light


def keeps_palette(scene: Scene, settings: FusionSettings) -> bool:
    if not scene.mode.thermal or settings.method != "best" or len(scene) != 2:
        return False
    if settings.presentation != "auto":
        return settings.presentation == "palette"
    hot = thermal_source(scene.sources, settings)
    return scene.sources.stated(hot).celsius is not None or in_false_colour(scene.sources, hot)


def colour_source(scene: Scene, settings: FusionSettings) -> int:
    """Whose colour profile is true of the result. The photograph's would change a palette."""
    return (
        thermal_source(scene.sources, settings)
        if keeps_palette(scene, settings)
        else scene.colour_source
    )


def palette_colours(palette: str) -> Array:
    """256 of them, from cold to hot."""
    levels = np.arange(256, dtype=np.uint8)[:, None]
    if palette in GREYS:
        return np.repeat(levels[GREYS[palette]], 3, axis=1)
    return cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{palette.upper()}"))[:, 0, ::-1]


def in_palette(
    scene: Scene, thermogram: Thermogram | None, settings: FusionSettings, progress: Progress
) -> Blend:
    """Where the thermal image does not reach, the photograph shows, in no colour of the palette."""
    hot = thermal_source(scene.sources, settings)
    progress(0, "Colouring")
    colours, present = _thermal_colours(scene, hot, thermogram, settings.palette)
    progress(0.4, "Finding edges")
    photo = scene.frame(1 - hot)
    grey = photo.grey()
    lines = _lines(grey, present, photo.opacity)
    if thermogram:  # a fault a pixel or two wide must not vanish under a line
        lines[thermogram.aligned() > np.nanpercentile(thermogram.celsius, HOTTEST)] = 0
    progress(0.8, "Drawing edges")
    levels = np.empty((*scene.shape, 3), np.float32)
    grey_palette = settings.palette in GREYS and not scene.sources.facts[hot].colourful

    def draw(rows: slice) -> None:
        around = photo.part(rows).levels() if grey_palette else grey[rows]
        drawn = _with_lines(colours[rows].astype(np.float32), settings.edges * lines[rows])
        levels[rows] = np.where(present[rows, :, None], drawn, np.atleast_3d(around))

    for_strips(draw, len(levels))
    return Blend(levels, np.where(present & (np.abs(lines) < 0.5), hot, 1 - hot).astype("u2"), 1)


def _thermal_colours(
    scene: Scene, hot: int, thermogram: Thermogram | None, palette: str
) -> tuple[Array, Array]:
    """8-bit RGB on the result's pixels, and where there is any."""
    source, facts = scene.sources[hot], scene.sources.facts[hot]
    placed = scene.placement.transforms[hot], scene.shape
    known = np.ones(facts.shape, bool) if source.opacity is None else source.opacity > 0
    if thermogram:
        known = np.isfinite(thermogram.celsius)
        levels = fill_holes(thermogram.shown.to_levels(thermogram.celsius), known)
    else:
        levels = facts.levels.to_levels(source.pixels.astype(np.float32))
        levels = levels if facts.colourful else luma(levels)
    own = np.rint(levels.clip(0, WHITE)).astype(np.uint8)
    # Cubic, but with no overshoot, which would draw a rim hotter than anything measured.
    ends = (
        warp(each(own, NEIGHBOURS), *placed, cv2.INTER_NEAREST) for each in (cv2.erode, cv2.dilate)
    )
    laid = warp(own, *placed, cv2.INTER_CUBIC).clip(*ends)
    present = footprint(facts.shape, *placed)
    present &= warp(known.view(np.uint8), *placed, cv2.INTER_NEAREST) > 0
    return laid if laid.ndim == 3 else palette_colours(palette)[laid], present


def _lines(grey: Array, present: Array, opacity: Array | None) -> Array:
    """From −1 on an edge's dark side to 1 on its light side, and exactly 0 away from edges."""
    width = max(0.7, max(grey.shape) / LINE_SIDE / 2)
    fine = blur(grey, width)
    ground = blur(fine, 1.5 * width)
    contrast = (fine - ground) / (np.abs(ground) + DIM)
    seen = present if opacity is None else present & (opacity > 0)
    some = np.abs(contrast[::3, ::3][seen[::3, ::3]])
    noise, strong = np.percentile(some, [50, STRONG]).tolist() if some.size else (0, 0)
    floor = max(FAINTEST, NOISE_TIMES * noise)
    contrast -= contrast.clip(-floor, floor)
    contrast *= seen / np.float32(max(LEAST_STRONG, strong))
    return np.tanh(contrast, out=contrast)


def _with_lines(colours: Array, lines: Array) -> Array:
    """A line is a shade of the colour under it, or a tint of a dark one, so its hue stays."""
    light = (1.5 - luma(colours) / DARK_GROUND).clip(0, 1)
    shade, tint = (1 - light) * (-lines).clip(min=0), 0.6 * light * lines.clip(min=0)
    return colours * (1 - shade - tint)[..., None] + WHITE * tint[..., None]
