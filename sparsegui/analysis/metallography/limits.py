"""The limits that a specification sets on a measured quantity."""

import math
import re
from dataclasses import dataclass

from sparsegui.errors import InputError


@dataclass(frozen=True)
class Limit:
    """On the quantity with this `key`. Lengths are in µm, and the limits themselves pass."""

    key: str
    least: float | None = None
    most: float | None = None

    def __post_init__(self) -> None:
        if not all(math.isfinite(each) for each in (self.least, self.most) if each is not None):
            raise InputError("A limit must be a number.")
        if self.least is not None and self.most is not None and self.least > self.most:
            raise InputError(f"The lower limit, {self.least:g}, is above the upper, {self.most:g}.")

    def __str__(self) -> str:
        if self.least is None:
            return f"at most {self.most:g}"
        return (
            f"at least {self.least:g}" if self.most is None else f"{self.least:g} to {self.most:g}"
        )

    def allows(self, value: float) -> bool:
        too_low = self.least is not None and value < self.least
        return not (too_low or (self.most is not None and value > self.most))


def limit_in(text: str) -> Limit:
    """The limit that is written as `g=7..9`, `g=7..` or `g=..9`."""
    number = r"(-?\d+(?:\.\d+)?)?"
    found = re.fullmatch(rf"(.+)={number}\.\.{number}", text)
    if not (found and any(found.groups()[1:])):
        raise InputError(f"“{text}” is no limit; write one such as g=7..9, g=7.. or g=..9.")
    return Limit(found[1], *(float(each) if each else None for each in found.groups()[1:]))
