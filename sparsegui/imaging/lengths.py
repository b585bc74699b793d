"""Units of length and time, and lengths in the one that suits them."""

import math

UNITS = {"km": 1e9, "m": 1e6, "mm": 1e3, "µm": 1, "nm": 1e-3, "pm": 1e-6}  # in µm
SECONDS = {"µs": 1e-6, "usec": 1e-6, "ms": 1e-3, "msec": 1e-3, "s": 1, "sec": 1, "min": 60}
SECONDS |= dict.fromkeys(["h", "hr", "hour"], 3600)
MICRONS_AN_INCH = 25_400
_PREFIXES = {"pico": 1e-6, "nano": 1e-3, "micro": 1, "milli": 1e3, "centi": 1e4, "": 1e6}
# As files and people write them.
MICRONS = {
    **UNITS,
    **dict.fromkeys(["um", "μm", "\\u00B5m", "micron", "microns"], 1.0),
    **dict.fromkeys(["Å", "\u212b", "\\u00C5", "Angstrom", "angstrom"], 1e-4),
    **dict.fromkeys(["in", "inch", "inches"], MICRONS_AN_INCH),
    **{
        prefix + word: size
        for prefix, size in _PREFIXES.items()
        for word in ("meter", "meters", "metre", "metres")
    },
    "cm": 1e4,
}


def unit_for(microns: float) -> str:
    """The largest that leaves a number of at least 1."""
    return next((name for name, size in UNITS.items() if microns >= size * 0.9999), "pm")


def length_text(microns: float) -> str:
    return f"{microns / UNITS[unit_for(microns)]:.4g} {unit_for(microns)}"


def round_length(longest: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no longer."""
    power = 10.0 ** math.floor(math.log10(longest))
    return next(each * power for each in (5, 2, 1, 0.5) if each * power <= longest)
