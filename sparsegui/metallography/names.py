"""The names that users give to classes and phases."""

from collections.abc import Collection

from sparsegui.errors import InputError


def checked_name(name: str, taken: Collection[str], kind: str) -> str:
    if not (name := " ".join(name.split())):
        raise InputError(f"A {kind} needs a name.")
    if name in taken:
        raise InputError(f"There is a {kind} called “{name}” already.")
    return name


def unused_name(stem: str, taken: Collection[str]) -> str:
    numbered = (f"{stem} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in numbered if name not in taken)
