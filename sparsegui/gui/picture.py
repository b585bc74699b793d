"""Images made ready for the screen. Building one is slow and needs no Qt, so jobs do it."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg

from sparsegui import engine
from sparsegui.arrays import Array, Colour
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.look import Band, Look, auto_range
from sparsegui.imaging.channels import BLUE, GREEN, GREY, RED, UNSEEN
from sparsegui.imaging.colours import DISTINCT
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image, PixelSize, Tags

SMALLEST_SIDE = 256
OVERLAY_ALPHA = 120
SAMPLED_PIXELS = 100_000
STRAY = 1e-4  # the share of pixels at each end that may be dead or hot
DIM = 1 / 3  # of the range from black to white
RESIZABLE = (np.uint8, np.uint16, np.int16, np.float32)


@dataclass(frozen=True, eq=False)
class Measured:
    """H×W×C values that the user may show in another way than their own `look`.

    `sample` is some of the pixels that are there, a row each. Those of one `kind` are comparable.
    """

    values: Array
    look: Look
    sample: Array
    kind: Hashable
    tags: Tags = field(default_factory=Tags)
    profile: bytes | None = None
    opacity: Array | None = None

    @property
    def photograph(self) -> bool:
        """Whether its channels are red, green and blue, which share their black and white."""
        return self.values.shape[2] == 3 and not self.tags.channels

    @cached_property
    def halvings(self) -> list[Array]:
        planes = []
        for plane, band in zip(np.moveaxis(self.values, 2, 0), self.look.bands, strict=True):
            plane = plane if plane.dtype in RESIZABLE else plane.astype(np.float32)
            if self.opacity is not None:
                plane = np.where(self.opacity > 0, plane, np.array(band.black).astype(plane.dtype))
            planes.append(_halvings(plane)[1:])
        return [self.values, *(np.dstack(level) for level in zip(*planes, strict=True))]


@dataclass(frozen=True)
class Picture:
    """`levels` are 8-bit grey, RGB or RGBA copies, each half the size of the one before.

    `values` are the true pixels, and `pixel_size` is in µm. A `crisp` picture is never smoothed.
    """

    levels: list[Array]
    values: Array
    pixel_size: tuple[float, float] | None = None
    crisp: bool = False
    identity: PictureId = PictureId()  # if it is a file's
    measured: Measured | None = None

    def level_for(self, zoom: float) -> int:
        """The smallest copy that needs no enlarging, at so many screen pixels an image pixel."""
        return max(0, min(math.floor(-math.log2(zoom)), len(self.levels) - 1))

    def is_ready(self, look: Look | None) -> bool:
        """Whether `levels` are already what the screen is to show."""
        return not self.measured or (
            look in (None, self.measured.look) and not self.measured.profile
        )

    def shown(self, level: int = -1, window: Any = ..., look: Look | None = None) -> Array:
        """A part of one of the `levels`, in this look and in the screen's colours."""
        plain, measured = self.levels[level][window], self.measured
        if not measured or self.is_ready(look):
            return plain
        colours = plain if measured.opacity is None else plain[..., :3]
        if look and look != measured.look:
            colours = look.render(measured.halvings[level][window])
        if measured.profile and not (look and look.palette and look.lone):
            colours = engine.in_srgb(colours, measured.profile)
        return np.ascontiguousarray(
            _with_alpha(colours, None if measured.opacity is None else plain[..., 3])
        )


def load_picture(frame: ImageRef) -> Picture:
    image = (frame := frame.refreshed()).read()
    return replace(picture_of(image), identity=frame.glance(image))


def thumbnail_of(image: Image) -> Array:
    step = max(1, max(image.pixels.shape[:2]) // (2 * SMALLEST_SIDE))
    alpha = None if image.alpha is None else image.alpha[::step, ::step]
    return picture_of(Image.of(image.values[::step, ::step], alpha, image.tags)).shown()


def picture_of(image: Image, like: Image | None = None, palette: str = "") -> Picture:
    """It gets its own black and white, or those that `like` would."""
    values, tags, opacity = image.values, image.tags, engine.opacity_of(image.values, image.alpha)
    look = (
        _own_look(like, engine.opacity_of(like.values, like.alpha))
        if like
        else _own_look(image, opacity)
    )
    look = replace(look, palette=palette)
    profile, kind = (
        engine.profile_of(image),
        (values.dtype, values.shape[2], tags.unit, tags.channels),
    )
    profile = None if tags.channels or b"sRGB" in (profile or b"").replace(b"\0", b"") else profile
    measured = Measured(values, look, _sample(values, opacity), kind, tags, profile, opacity)
    as_stored = values.dtype == np.uint8 and not (tags.channels or tags.window or palette)
    alpha = None if opacity is None else (opacity * engine.WHITE).astype(np.uint8)
    shown = _with_alpha(image.pixels if as_stored else look.render(values), alpha)
    return Picture(_halvings(shown), image.pixels, tags.physical_size, measured=measured)


def _own_look(image: Image, opacity: Array | None) -> Look:
    """The file's window, or else as the jobs see it, but never so dim that nothing shows."""
    values, channels = image.values, image.tags.channels

    def ends(part: Array) -> tuple[float, float]:
        usual = engine.ends_of(part, opacity)
        low, high = (
            auto_range(_sample(part, opacity), STRAY) if part.dtype != np.uint8 else (0, 255)
        )
        # A map's bands are stretched alike, or their own ranges would tint the picture.
        stretched = high - low < DIM * usual.span or (channels and image.tags.georeference)
        return image.tags.window or ((low, high) if stretched else (usual.low, usual.high))

    if not channels:
        return Look(_plain_bands(values, *ends(values)))
    bands = []
    for number, each in enumerate(channels):
        name, seen = each.name or f"Channel {number + 1}", each.colour != UNSEEN
        bands.append(
            Band(name, each.colour if seen else GREY, *ends(values[..., number, None]), seen)
        )
    return Look(tuple(bands))


def _sample(values: Array, opacity: Array | None) -> Array:
    step = max(1, int(np.sqrt(values[..., 0].size / SAMPLED_PIXELS)))
    some = values[::step, ::step]
    return some.reshape(-1, some.shape[2]) if opacity is None else some[opacity[::step, ::step] > 0]


def _with_alpha(colours: Array, alpha: Array | None) -> Array:
    return (
        colours
        if alpha is None
        else np.dstack([colours] * (3 if colours.ndim == 2 else 1) + [alpha])
    )


def overlay_of(
    labels: Array, colours: Sequence[tuple[int, int, int]], alpha: int = OVERLAY_ALPHA
) -> Picture:
    """Labels past the colours, up to 255, stay clear."""
    table = np.zeros((max(256, len(colours)), 4), np.uint8)
    table[: len(colours)] = [(*colour, alpha) for colour in colours]
    return Picture(_halvings(table[labels]), labels)


def veil_of(strength: Array, colour: tuple[int, int, int]) -> Picture:
    """One colour, as opaque as the 8-bit `strength`."""
    table = np.array([(*colour, alpha) for alpha in range(256)], np.uint8)
    return Picture(_halvings(table[strength]), strength)


def drawing_of(lines: Array, colour: tuple[int, int, int]) -> Picture:
    """A mask of thin lines, which stay as strong however far the view is zoomed out."""
    masks = [lines]
    while max(masks[-1].shape) > SMALLEST_SIDE:
        even = np.pad(masks[-1], [(0, side % 2) for side in masks[-1].shape])
        masks.append(even[::2, ::2] | even[1::2, 1::2] | even[::2, 1::2] | even[1::2, ::2])
    table = np.array([(*colour, 0), (*colour, 255)], np.uint8)
    return Picture([table[each.view(np.uint8)] for each in masks], lines)


def _halvings(shown: Array) -> list[Array]:
    levels = [np.ascontiguousarray(shown)]
    while max(levels[-1].shape[:2]) > SMALLEST_SIDE:
        levels.append(engine.shrink(levels[-1], 2))
    return levels


def difference_picture(first: Array, second: Array) -> Picture:
    """Mid-grey where the two are equal, with the contrast stretched to show the rest."""
    with np.errstate(invalid="ignore"):
        difference = np.nan_to_num(np.subtract(first, second, dtype=np.float32), copy=False)
    spread = 4 * float(difference[::3, ::3].std(dtype=float)) or 1
    return _between(difference, -spread, spread, "difference")


def signed_picture(values: Array, reach: float, pixel_size: PixelSize | None) -> Picture:
    """Pale where it is 0, and of full colour at ± `reach`."""
    return replace(_between(values, -reach, reach, "difference", "signed"), pixel_size=pixel_size)


def levels_picture(levels: Array) -> Picture:
    return _between(levels, 0, engine.WHITE, "levels")


def _between(pixels: Array, black: float, white: float, kind: str, palette: str = "") -> Picture:
    values = np.atleast_3d(pixels)
    look = Look(_plain_bands(values, black, white), palette)
    measured = Measured(values, look, _sample(values, None), (kind, values.shape[2]))
    return Picture(_halvings(look.render(values)), pixels, measured=measured)


def _plain_bands(values: Array, black: float, white: float) -> tuple[Band, ...]:
    named = {"Red": RED, "Green": GREEN, "Blue": BLUE} if values.shape[2] == 3 else {"Grey": GREY}
    return tuple(Band(name, colour, black, white) for name, colour in named.items())


def colours_for(count: int) -> list[Colour]:
    """Distinct colours for a few things; a ramp for a long series."""
    if count <= len(DISTINCT):
        return DISTINCT[:count]
    ramp = pg.colormap.get("viridis").map(np.linspace(0, 1, count), mode="byte")
    return [(red, green, blue) for red, green, blue, _ in ramp.tolist()]
