"""The sparse classifier's say in how a number is read."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.digits.table.formats import Texts
from sparsegui.analysis.digits.table.grid import figures_of
from sparsegui.arrays import Array

# Log odds against a digit whose residual is twice the least. Set on the tuning half of the cheques.
BUNDLED_SAY, OWN_SAY, WHOLE_SAY = 5.0, 25.0, 1e4
MOST_AGAINST = 2.0  # the bundled examples know few hands, so their say ends at these log odds
OVERLOOKED = 1e-3  # the chance of a digit that the reader did not think of


@dataclass(frozen=True)
class Opinion:
    """For each of a number's digits: the classes' residuals, and the user's share of its code."""

    residuals: Array
    own: Array

    def weighed(self, texts: Texts, alone: bool) -> Texts:
        """Those with as many digits share out their probability anew. `alone`, it names them."""
        ratios = self.residuals / (self.residuals.min(axis=1, keepdims=True) + 1e-9) - 1
        say = WHOLE_SAY if alone else OWN_SAY * self.own[:, None]
        against = np.minimum(BUNDLED_SAY * ratios, MOST_AGAINST) + (say + 1e-9) * ratios
        alike = {at: p for at, p in texts.items() if len(figures_of(at)) == len(against)}
        if not (alike and len(against)):
            return texts
        logs = defaultdict(lambda: -np.inf, {at: np.log(p + 1e-12) for at, p in alike.items()})
        for place, costs in enumerate(against):
            likeliest = sorted(logs, key=lambda at: -logs[at])[:8]
            for text in likeliest:
                other = _with_digit(text, place, int(costs.argmin()))
                logs[other] = max(logs[other], logs[text] + np.log(OVERLOOKED))
            for text in logs:
                logs[text] -= costs[int(figures_of(text)[place])]
        shares = np.exp(np.subtract([*logs.values()], max(logs.values())))
        shares *= sum(alike.values()) / shares.sum()
        return texts | dict(zip(logs, shares.tolist(), strict=True))


def _with_digit(text: str, place: int, digit: int) -> str:
    at = [number for number, each in enumerate(text) if each.isdigit()][place]
    return f"{text[:at]}{digit}{text[at + 1 :]}"
