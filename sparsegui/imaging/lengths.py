"""Lengths in the unit that suits them."""

UNITS = {"km": 1e9, "m": 1e6, "mm": 1e3, "µm": 1, "nm": 1e-3, "pm": 1e-6}  # in µm


def unit_for(microns: float) -> str:
    """The largest that leaves a number of at least 1."""
    return next((name for name, size in UNITS.items() if microns >= size * 0.9999), "pm")


def length_text(microns: float) -> str:
    return f"{microns / UNITS[unit_for(microns)]:.4g} {unit_for(microns)}"
