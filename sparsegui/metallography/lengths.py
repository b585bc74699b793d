"""Lengths as people write them."""

import math
import re

from sparsegui.errors import InputError

MICRONS = {"nm": 1e-3, "µm": 1.0, "μm": 1.0, "um": 1.0, "": 1.0, "mm": 1e3, "cm": 1e4}


def microns_in(text: str) -> float:
    """Of a number with a decimal point or comma, and a unit, which is µm if left out."""
    found = re.fullmatch(r"(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(\D*)", text.strip().lower())
    if found and re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1]):
        raise InputError(f"“{text}” can be read in two ways; write it without the comma.")
    if found and found[2] in MICRONS:
        microns = float(found[1].replace(",", ".")) * MICRONS[found[2]]
        if 0 < microns < math.inf:
            return microns
    raise InputError(f"“{text}” is no length; write one such as 20 µm, 500 nm or 0.2 mm.")
