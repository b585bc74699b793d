"""Colours that colour-blind readers can tell apart."""

import numpy as np

from sparsegui.arrays import Colour

# Okabe and Ito's palette, with grey for its black, which a dark theme would hide.
DISTINCT: list[Colour] = [
    (230, 159, 0),
    (0, 114, 178),
    (0, 158, 115),
    (204, 121, 167),
    (86, 180, 233),
    (213, 94, 0),
    (240, 228, 66),
    (140, 140, 140),
]
DARKER, BRIGHTER = DISTINCT[1], DISTINCT[5]  # the two signs of a difference
CHANGED, NOT_COMPARED = (0, 205, 255), DISTINCT[7]  # the first is too vivid for most scenes to have


def class_colours(count: int) -> list[Colour]:
    """For groups with no order: past the distinct colours come paler and darker ones."""
    shades = [np.array(DISTINCT), (np.array(DISTINCT) + 400) / 2.6, np.array(DISTINCT) * 0.55]
    table = np.resize(np.concatenate(shades).astype(int), (count, 3))
    return [(red, green, blue) for red, green, blue in table.tolist()]
