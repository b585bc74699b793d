"""Finding out what is wrong with a picture, once, before any of it is denoised."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sparsegui.analysis.denoising.bands import CELL
from sparsegui.analysis.denoising.channels import Channels
from sparsegui.analysis.denoising.estimation import cell_noise, pooled
from sparsegui.analysis.denoising.impulses import without_impulses
from sparsegui.analysis.denoising.profile import CellNoise, NoiseProfile
from sparsegui.analysis.denoising.stripes import stripes_of
from sparsegui.analysis.denoising.trust import trust_in
from sparsegui.arrays import Array, Window
from sparsegui.imaging.filters import shrink
from sparsegui.names import counted
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.progress import Progress

DIM = 100  # levels
SAMPLE, MOST_SAMPLES, CANDIDATES = 128, 32, 400  # pixels a side; and such squares


@dataclass(frozen=True)
class NoiseSurvey:
    """`channels` are without the hot pixels and stripes that the `notes` tell of.

    `trust` falls from 1 to 0 as the noise may well be texture. `step` is the least difference
    between two values, in levels.
    """

    name: str
    channels: Channels
    profile: NoiseProfile
    notes: tuple[str, ...]
    trust: float
    step: float

    @property
    def sigma(self) -> float:
        """The noise's standard deviation in one colour, in the image's own units."""
        return float(np.linalg.norm(self.profile.overall)) * self.channels.levels.unit

    @property
    def visible_sigma(self) -> float:
        """Likewise, in the noisiest twentieth of the picture: in steps, or as if made bright."""
        unit = max(1 / self.step, DIM / max(float(self.profile.brightness[-1]), 1))
        sigmas = np.linalg.norm(self.profile.sigmas, axis=0) * unit
        return float(np.quantile(sigmas, 0.95, weights=self.profile.shares, method="inverted_cdf"))


@serial_blas()
def survey(image: Array, name: str, mend: bool, progress: Progress) -> NoiseSurvey:
    progress(0, "Measuring the noise")
    channels, notes = Channels.of(image, name), []
    samples = _samples(channels)
    values = np.unique([channels.pixels[each][::4, ::4] for each in samples]).astype(float)
    step = float(np.diff(values / channels.levels.unit).min(initial=1))
    if mend:
        pixels, count = without_impulses(channels, samples)
        channels = replace(channels, pixels=pixels)
        progress(0.3, "Measuring the noise")
        channels = replace(channels, stripes=stripes_of(channels))
        if count:
            notes.append(f"Filled in {counted(count, 'stray pixel')}.")
        for lines, offsets in zip(("rows", "columns"), channels.stripes or (), strict=False):
            if offsets.any():
                notes.append(f"Evened out stripes along the {lines}.")

    def measure(window: Window) -> tuple[Array, CellNoise]:
        planes, known = channels.planes(window), channels.known(window)
        margins = [(0, -side % (2 * CELL)) for side in known.shape]
        planes = np.pad(planes, [*margins, (0, 0)], "reflect")
        return planes, cell_noise(planes, np.pad(known, margins, "reflect"))

    found = []
    for each in parallel_map(measure, samples):
        found.append(each)
        progress(0.5 + len(found) / len(samples) / 2, "Measuring the noise")
    squares, cells = zip(*found, strict=True)
    profile = pooled(cells, max(float(shrink(each[..., 0], 4).max()) for each in squares))
    trust = trust_in(profile, squares) if channels.colours == 1 else 1
    return NoiseSurvey(name, channels, profile, tuple(notes), trust, step)


def _samples(channels: Channels) -> list[Window]:
    """Squares that cover a small picture. In a large one, they cover its range of brightness."""
    shape = channels.pixels.shape[:2]
    apart = max(SAMPLE, np.sqrt(shape[0] * shape[1] / CANDIDATES))
    tops, lefts = (
        CELL
        * np.linspace(0, max(0, side - SAMPLE) // CELL, int(side / apart + 0.9) or 1, dtype=int)
        for side in shape
    )
    corners = product(tops.tolist(), lefts.tolist())  # on JPEG's grid
    squares = [np.s_[top : top + SAMPLE, left : left + SAMPLE] for top, left in corners]
    if len(squares) <= MOST_SAMPLES:
        return squares
    glances = [channels.pixels[each][::8, ::8] for each in squares]
    live = [
        at
        for at, glance in enumerate(glances)
        if np.ptp(glance, axis=(0, 1)).any() and channels.known(squares[at]).any()
    ] or [0]
    live.sort(key=lambda at: float(glances[at].mean()))
    # More from the bright end, since in fluorescence few squares have anything in them.
    ranks = np.unique(np.rint((1 - np.linspace(0, 1, MOST_SAMPLES) ** 1.3) * (len(live) - 1)))
    return [squares[live[int(rank)]] for rank in ranks]
