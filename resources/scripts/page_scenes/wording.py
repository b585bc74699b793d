"""What is written: numbers of many formats, and words."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
from dice import Random, chance, pick

FREQUENCIES = np.array(
    [8, 2, 3, 4, 11, 2, 2, 4, 7, 1, 1, 5, 3, 7, 8, 2, 1, 6, 6, 8, 3, 1, 2, 1, 2, 1]
)
LETTERS = "".join(np.repeat([*ascii_lowercase], FREQUENCIES))


def digits(random: Random, count: int) -> str:
    text = ""
    for _ in range(count):
        again = text[-1:] if chance(random, 0.1) else ""
        text += again or pick(random, "0001123456789234567892457")
    round_off = int(random.integers(1, 4)) * (count > 2 and chance(random, 0.17))
    return text[: count - round_off] + "0" * round_off


def number_format(random: Random, longest: int = 9) -> Callable[[], str]:
    """Gives numbers that might share a column."""
    kind, signed = random.random(), chance(random, 0.15)
    whole, decimals = pick(random, [0, 0, 1, 1, 1, 2, 2, 3]), pick(random, [1, 1, 2, 2, 2, 3])
    point, length = (
        pick(random, "...,"),
        min(longest, pick(random, [1, 1, 2, 2, 3, 3, 3, 4, 5, 6, 9])),
    )
    between = pick(random, "/:-/.")

    def number() -> str:
        sign = pick(random, ["-", "+", "-", ""]) if signed else ""
        if kind < 0.42:
            return sign + digits(random, max(1, length - chance(random, 0.25)))
        if kind < 0.82 or longest < 9:
            before = max(
                point == "," or (signed and chance(random, 0.9)), whole - chance(random, 0.25)
            )
            return sign + digits(random, before) + point + digits(random, decimals)
        if kind < 0.96:
            cents = ".,"[point == "."] + digits(random, 2) if decimals == 1 else ""
            return digits(random, max(1, whole)) + point + digits(random, 3) + cents
        return between.join(
            digits(random, 2) for _ in range(2 if between == ":" else 2 + whole % 2)
        )

    return number


def word(random: Random, longest: int = 10) -> str:
    if chance(random, 0.05):
        return str(pick(random, "aAcCdeEfFhHkKmMnNpPrRtTuUvVwWxXyY"))
    text = "".join(pick(random, LETTERS) for _ in range(random.integers(2, max(2, longest) + 1)))
    case = random.random()
    return text.upper() if case < 0.15 else text.title() if case < 0.55 else text
