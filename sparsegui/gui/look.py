"""How values become colours on the screen. It changes nothing that is measured or saved."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyqtgraph as pg

from sparsegui.arrays import Array, Colour
from sparsegui.imaging.channels import BLUE, GREEN, GREY, RED, UNSEEN
from sparsegui.imaging.colours import BRIGHTER, DARKER
from sparsegui.parallel import chunks

PALETTES = {
    "": "The channel's colour",
    "inverted": "Inverted grey",
    "viridis": "Viridis",
    "inferno": "Inferno",
    "cividis": "Cividis",
    "turbo": "Turbo",
    "signed": "Blue, white, orange",
}
STOPS = {"inverted": [GREY, UNSEEN], "signed": [DARKER, (245, 245, 245), BRIGHTER]}
SATURATED = 0.002  # the share of pixels at each end that Auto gives up
MOST_OVERLAP = 2  # channels that may add up in one primary before all are dimmed
STRIP_VALUES = 100_000


@dataclass(frozen=True)
class Band:
    name: str
    colour: Colour
    black: float
    white: float
    on: bool = True


@dataclass(frozen=True)
class Look:
    """A `palette` applies while only one band is on."""

    bands: tuple[Band, ...]
    palette: str = ""

    @property
    def lone(self) -> Band | None:
        shown = [band for band in self.bands if band.on]
        return shown[0] if len(shown) == 1 else None

    def with_band(self, number: int, band: Band) -> "Look":
        return replace(self, bands=(*self.bands[:number], band, *self.bands[number + 1 :]))

    def widened(self, other: "Look") -> "Look":
        pairs = zip(self.bands, other.bands, strict=True)
        bands = (
            replace(a, black=min(a.black, b.black), white=max(a.white, b.white)) for a, b in pairs
        )
        return replace(self, bands=tuple(bands))

    def ramp(self, band: Band) -> Array:
        """The 256 colours from a band's black to its white."""
        return _ramp(self.palette if band is self.lone else "", band.colour)

    def render(self, values: Array) -> Array:
        """8-bit grey or RGB, of H×W×C values."""
        numbers = [number for number, band in enumerate(self.bands) if band.on]
        bands = [self.bands[number] for number in numbers]
        colours = [band.colour for band in bands]
        grey = colours == [GREY] and not self.palette
        mixing = np.array(colours, np.float32).reshape(-1, 3) / 255
        mixing /= max(1, mixing.sum(axis=0).max() / MOST_OVERLAP)
        black = np.array([band.black for band in bands], np.float32)
        gain = np.array([255 / ((band.white - band.black) or 1e-30) for band in bands], np.float32)
        shown = np.empty(values.shape[:2] if grey else (*values.shape[:2], 3), np.uint8)
        for rows in chunks(len(values), max(1, STRIP_VALUES // values[0].size)):
            part = values[rows] if len(numbers) == len(self.bands) else values[rows, :, numbers]
            with np.errstate(over="ignore", invalid="ignore"):
                levels = np.fmin(np.fmax((part - black) * gain + np.float32(0.5), 0), 255)
            if grey:
                shown[rows] = levels[..., 0]
            elif self.lone:
                shown[rows] = self.ramp(self.lone)[levels[..., 0].astype(np.uint8)]
            else:
                shown[rows] = (
                    levels if colours == [RED, GREEN, BLUE] else np.minimum(levels @ mixing, 255)
                )
        return shown


def auto_range(sample: Array, saturated: float = SATURATED) -> tuple[float, float]:
    black, white = (
        np.quantile(sample, [saturated, 1 - saturated]).tolist() if sample.size else (0, 0)
    )
    return black, white if white > black else black + max(abs(black), 1)


@cache
def _ramp(palette: str, colour: Colour) -> Array:
    if palette and palette not in STOPS:
        return pg.colormap.get(palette).getLookupTable(nPts=256, alpha=False)
    stops = np.array(STOPS.get(palette, [UNSEEN, colour]))
    places = np.linspace(0, 255, len(stops))
    return np.column_stack([np.interp(range(256), places, each) for each in stops.T]).astype(
        np.uint8
    )
