"""Sorting and filtering atoms. Imports nothing heavy: the window lists these choices."""

from typing import TYPE_CHECKING

import numpy as np

from sparsegui.arrays import Array

if TYPE_CHECKING:
    from sparsegui.analysis.dictionaries.anatomy import Anatomy

ORDERS = {
    "stored": "In stored order",
    "use": "By use",
    "orientation": "By orientation",
    "frequency": "Coarse to fine",
    "class": "By class",
}
FILTERS = {
    "all": "All atoms",
    "used": "Used by the image",
    "dead": "Unused",
    "duplicate": "Duplicates",
    "level": "Level stripes",
    "rising": "Rising stripes",
    "upright": "Upright stripes",
    "falling": "Falling stripes",
    "coarse": "Coarse",
    "fine": "Fine",
}
FINE = 0.2  # cycles a pixel


def arrange(anatomy: "Anatomy", uses: Array | None, order: str, wanted: str | int) -> Array:
    """The atoms that pass a filter, or are of a class, in order. No atom is dead without `uses`."""
    numbers, classes = np.arange(len(anatomy.unit_atoms)), anatomy.dictionary.classes
    uses = np.ones_like(numbers) if uses is None else uses
    direction = np.rint(anatomy.orientations / 45) % 4
    filters: dict[str, Array] = {
        "all": numbers >= 0,
        "used": uses > 0,
        "dead": uses == 0,
        "duplicate": anatomy.duplicate,
        **{
            name: direction == at
            for at, name in enumerate(("level", "rising", "upright", "falling"))
        },
        "coarse": anatomy.frequencies < FINE,
        "fine": anatomy.frequencies >= FINE,
    }
    keys = {
        "stored": numbers,
        "use": -uses,
        "orientation": anatomy.orientations,
        "frequency": anatomy.frequencies,
        "class": numbers if classes is None else classes,
    }
    ordered = np.argsort(keys[order], kind="stable")
    passing = filters[wanted] if isinstance(wanted, str) else keys["class"] == wanted
    return ordered[passing[ordered]]
