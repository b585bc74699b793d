"""Whether some pieces make one whole character, and of what kind.

A small network, trained on synthetic lines by resources/scripts/make_digit_judge.py. It does not
say which digit it sees, so it serves any model.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import softmax

from sparsegui.analysis.digits.page.pieces import Candidate
from sparsegui.analysis.digits.strokes import describe
from sparsegui.arrays import Array
from sparsegui.bundled import bundled_arrays

# One digit; part of one, or more than one; a comma, dash or stray stroke; a letter.
DIGIT, MISCUT, MARK, FOREIGN = range(4)
STROKE_GAIN, PLACEMENT_GAIN = 8, 3  # how much each counts at the start of training


def evidence_of(candidates: Sequence[Candidate]) -> Array:
    strokes = describe(np.array([each.glyph for each in candidates]))
    return np.hstack(
        [STROKE_GAIN * strokes, [PLACEMENT_GAIN * each.placement for each in candidates]]
    )


def judge(candidates: Sequence[Candidate]) -> Array:
    """A row a candidate, of the probability of each kind."""
    values = evidence_of(candidates)
    *hidden, last = _layers()
    for weights, offsets in hidden:
        values = np.maximum(values @ weights + offsets, 0)
    return softmax(values @ last[0] + last[1], axis=1)


@cache
def _layers() -> list[tuple[Array, Array]]:
    members = bundled_arrays("models", "judge.sgmodel")
    arrays = [each.astype(np.float32) for name, each in members.items() if name != "manifest.json"]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
