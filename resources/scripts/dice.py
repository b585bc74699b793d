"""Random choices, for the scripts that draw what the networks learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sparsegui.arrays import Array

Random = np.random.Generator


def chance(random: Random, probability: float) -> bool:
    return random.random() < probability


def spread(random: Random, low: float, high: float) -> float:
    """Evenly on a logarithmic scale."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def pick(random: Random, choices: Sequence[Any] | Array) -> Any:
    """Many times as quick as `Generator.choice`."""
    return choices[int(random.random() * len(choices))]
