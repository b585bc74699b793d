"""One range of temperatures for a batch, so that a colour means the same in all its pictures."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from sparsegui.analysis.fusion.settings import TEMPERATURES
from sparsegui.analysis.fusion.thermal.thermogram import chosen_range, own_range
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.imaging.levels import Range
from sparsegui.workflows.settings import FileFusionSettings
from sparsegui.workflows.thermal_sources import celsius_of


def on_one_range(settings: FileFusionSettings, frames: Iterable[ImageRef]) -> FileFusionSettings:
    """The settings with any open end of the palette fixed, to span the frames' temperatures."""
    if "coldest" not in settings.in_force():
        return settings
    fixed = None not in (settings.coldest, settings.hottest)
    ranges = [] if fixed else [at for frame in frames if (at := _range_of(frame, settings))]
    if not (fixed or ranges):
        return settings
    shown = chosen_range(reduce(or_, ranges or [Range(0, 1)]), settings)
    coldest, hottest = np.clip([shown.low, shown.high], *TEMPERATURES).tolist()
    return replace(settings, coldest=coldest, hottest=hottest)


def _range_of(frame: ImageRef, settings: FileFusionSettings) -> Range | None:
    with suppress(InputError):  # which fusing it will report
        celsius = celsius_of(image := frame.read())
        if radiometry := image.tags.radiometry:
            celsius = radiometry.of_surface(settings.emissivity, settings.reflected).temperatures()
        if celsius is not None and np.isfinite(celsius).any():
            return own_range(celsius)
    return None
