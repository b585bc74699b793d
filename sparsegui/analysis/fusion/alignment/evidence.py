"""Which kind of motion a stack's matches show: the simplest that no richer one clearly beats.

The measure is the gain: how much a motion lowers the cost of a match, on average. Parallax and
defocus shift tiles too, but not as one, so they give little gain.
"""

from collections.abc import Sequence

import numpy as np

from sparsegui.imaging.alignment.motion import Motion
from sparsegui.imaging.alignment.refine import Fits

# Gains, chosen on the public pairs and stacks and on drawn ones.
SURE = 3.0  # of one link: pairs with parallax reach 2.7
DRIFT = 0.6  # of many links together: still stacks reach 0.5, and the ant's has 0.9
RICHER_ALONE, RICHER_TOGETHER = 1.5, 0.55  # once frames do move, a closer fit costs little
PERSPECTIVE_DOUBT = 1.7  # times those: it is supple enough to follow a swelling outline
FEW_MATCHES = 20  # any motion fits a handful
SHARP = 2.0  # precision a match: blurred planes of a nucleus have 1, sharp frames 10 to 50
VARIED = 500  # matches: those planes have 100 to 350, a soft photograph 450 or more

Group = Sequence[Fits]


def gain(fits: Fits, simpler: Motion, richer: Motion) -> float:
    """Discounted where the frames share only a blurred blob: that changes shape as if it moved."""
    saved = (fits.of[simpler].cost - fits.of[richer].cost) / (fits.count + FEW_MATCHES)
    detail = (fits.precision / max(fits.count, 1) / SHARP) ** 2 + (fits.count / VARIED) ** 6
    return saved * detail / (1 + detail)


def joint_gain(group: Group, simpler: Motion, richer: Motion) -> float:
    gains = [gain(fits, simpler, richer) for fits in group]
    return float(np.average(gains, weights=[fits.precision + 1e-9 for fits in group]))


def moved_for_sure(fits: Fits) -> bool:
    return gain(fits, Motion.NONE, Motion.PERSPECTIVE) >= SURE


def drift_gain(groups: Sequence[Group]) -> float:
    """How well links that are each too slight to be sure of show a movement together."""
    return max(joint_gain(group, Motion.NONE, Motion.SIMILARITY) for group in groups)


def simplest_motion(groups: Sequence[Group]) -> Motion:
    """For frames that did move."""

    def beats(richer: Motion, simpler: Motion, times: float = 1) -> bool:
        return any(
            joint_gain(group, simpler, richer) >= times * RICHER_TOGETHER
            or any(gain(fits, simpler, richer) >= times * RICHER_ALONE for fits in group)
            for group in groups
        )

    if beats(Motion.PERSPECTIVE, Motion.SIMILARITY, PERSPECTIVE_DOUBT):
        return Motion.PERSPECTIVE
    if beats(Motion.SIMILARITY, Motion.MAGNIFICATION):
        return Motion.SIMILARITY
    return Motion.MAGNIFICATION if beats(Motion.MAGNIFICATION, Motion.SHIFT) else Motion.SHIFT
