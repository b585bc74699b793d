"""What the user must know to read a thermal result."""

import numpy as np

from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.thermal.thermogram import Thermogram
from sparsegui.imaging.alignment.geometry import footprint

ROUNDING = 0.03  # the share of the thermal image that may be cut off without a word


def temperature_notes(thermogram: Thermogram) -> list[str]:
    low, high, _ = thermogram.reading(thermogram.whole())
    used, celsius = thermogram.radiometry, thermogram.celsius
    surface = used and f", at emissivity {used.emissivity:g} and {used.reflected:.1f} °C reflected"
    notes = [f"It reads {low:.1f} to {high:.1f} °C{surface or ''}."]
    if used and (lost := np.isnan(celsius).mean()):
        notes.append(f"With those, {max(lost, 0.01):.0%} of its pixels have no temperature.")
    inside = footprint(thermogram.shape, np.linalg.inv(thermogram.transform), celsius.shape)
    if not inside[celsius == np.nanmax(celsius)].any():
        notes.append("Its hottest spot lies outside the photograph, and is not in the result.")
    elif (outside := 1 - inside.mean()) > ROUNDING:
        notes.append(f"{outside:.0%} of it lies outside the photograph, and is not in the result.")
    return notes


def unused_settings(thermogram: Thermogram | None, settings: FusionSettings) -> list[str]:
    """A setting that cannot take effect must not seem to have."""
    names = ["emissivity", "reflected"] if not (thermogram and thermogram.radiometry) else []
    names += [] if thermogram else ["coldest", "hottest"]
    declared = settings.declarations()
    given = [f"“{declared[name].label}”" for name in names if getattr(settings, name) is not None]
    lacking = "calibration" if thermogram else "temperatures"
    return (
        [f"Not used, as the thermal image has no {lacking}: {', '.join(given)}."] if given else []
    )
