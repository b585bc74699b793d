"""From the frames' merits to their weights, as decisively as the user likes."""

import cv2
import numpy as np

from sparsegui.analysis.fusion.focus_views import HOPELESS
from sparsegui.analysis.fusion.focus_votes import Votes
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

SMOOTHNESS = 0, 0.5, 1
# At each of those, what merits are multiplied by: where a frame is sharp, and where none is.
FIRM, GENTLE = (8, 3, 1.5), (8, 1, 0.35)
CLEAR_LEAD = 0.03, 0.25, 0.9  # from which a place is treated as sharp
CALM_CELLS = 4.0  # over which merits are evened out where none is
SHARP_SURROUNDINGS = np.ones((3, 3), np.uint8)
# Added to the gain of a pixel's detail in a pair, and less in a stack, which has more rims to be
# misled by. It was set on every other public pair.
PAIR_DETAIL = 4
OUT = -12  # lags beyond this are all alike


class Weighing:
    def __init__(self, votes: Votes, smoothness: float) -> None:
        firm, gentle, clear = (
            float(np.exp(np.interp(smoothness, SMOOTHNESS, np.log(each))))
            for each in (FIRM, GENTLE, CLEAR_LEAD)
        )
        sharp = blur(cv2.dilate(np.minimum(votes.lead / clear, 1), SHARP_SURROUNDINGS), 1)
        self._votes, self._firm, self._gentle = votes, firm * sharp, gentle * (1 - sharp)

    def lags(self, index: int) -> Array:
        """The logarithm of a frame's weight in each cell, and the gains of a pixel's two clues."""
        votes = self._votes
        lags = votes.merits[index].copy()
        lags[0] -= votes.best
        lags[1] += PAIR_DETAIL / (len(votes.merits) - 1)
        calm = blur(np.maximum(lags[0], OUT), CALM_CELLS)
        lags *= self._firm
        lags[0] += self._gentle * calm
        if votes.movement:
            moved, own = votes.movement.frames >= 0, votes.movement.frames == index
            lags[:, moved] = 0
            lags[0, moved & ~own] = HOPELESS
        return lags
