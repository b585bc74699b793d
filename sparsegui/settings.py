"""One declaration a setting: its form field, flag, check and record all come from it."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeVar, cast

from sparsegui.errors import InputError

Value = TypeVar("Value", bool, int, float, str, None)


@dataclass(frozen=True)
class Setting:
    """A choice among named values, a switch, or a number within bounds.

    It `applies` only while each of the other settings named there has one of the listed values.
    """

    default: bool | int | float | str | None
    label: str
    help: str
    choices: Mapping[str, str] | None = None  # value → what the window calls it
    bounds: tuple[float, float] = (0, 0)
    unit: str = ""
    expert: bool = False
    slider: bool = False
    unset: str = ""  # what None means, for a number that defaults to it; or else the lowest value
    applies: Mapping[str, Collection[object]] | None = None

    def applies_to(self, values: Mapping[str, Any]) -> bool:
        return all(values[name] in wanted for name, wanted in (self.applies or {}).items())

    def wording(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value is None:
            return self.unset
        return self.choices[value] if self.choices else f"{value} {self.unit}".rstrip()

    def check(self, value: object) -> None:
        low, high = self.bounds
        if self.choices is not None:
            valid, expected = value in list(self.choices), "one of " + ", ".join(self.choices)
        elif isinstance(self.default, bool):
            valid, expected = value in (True, False), "on or off"
        else:
            whole = isinstance(self.default, int)
            valid = isinstance(value, Integral if whole else Real)
            valid = valid and low <= cast(float, value) <= high
            valid = valid or (value is None and self.default is None)
            expected = f"a {'whole ' if whole else ''}number from {low:g} to {high:g}"
        if not valid:
            raise InputError(f"“{self.label}” must be {expected}, not {value!r}.")


def setting(default: Value, label: str, help: str, **details: Any) -> Value:
    """Declare a field of a `Settings` dataclass. `details` are the other fields of `Setting`."""
    declaration = Setting(default, label, help, **details)
    return dataclasses.field(default=default, metadata={Setting: declaration})


@dataclass(frozen=True)
class Settings:
    """Base of each job's settings. An instance is always valid."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            declaration.check(getattr(self, name))

    @classmethod
    def declarations(cls) -> dict[str, Setting]:
        return {field.name: field.metadata[Setting] for field in dataclasses.fields(cls)}

    def in_force(self) -> dict[str, Any]:
        """The values of those that apply."""
        values, declared = self.record(), self.declarations()
        return {name: value for name, value in values.items() if declared[name].applies_to(values)}

    def changes(self) -> list[str]:
        """In the window's words, those that apply and are not at their defaults."""
        declared = self.declarations()
        return [
            f"{declared[name].label}: {declared[name].wording(value)}"
            for name, value in self.in_force().items()
            if value != declared[name].default
        ]

    def record(self) -> dict[str, Any]:
        return dataclasses.asdict(self)
