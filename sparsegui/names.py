"""Checking, comparing and sorting the names that users give."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import PurePath

from sparsegui.errors import InputError


def checked_name(name: str, taken: Collection[str], kind: str) -> str:
    if not (name := " ".join(name.split())):
        raise InputError(f"A {kind} needs a name.")
    if name in taken:
        raise InputError(f"There is a {kind} called “{name}” already.")
    return name


def plain_name(name: str) -> str:
    """As it looks: accents in one encoding, every space an ordinary one, and nothing unseen."""
    return " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", name)).split())


def unused_name(stem: str, taken: Collection[str]) -> str:
    numbered = (f"{stem} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in numbered if name not in taken)


def folded(name: str) -> str:
    """The same for names that some file system takes for one: case and accents' encoding aside."""
    return unicodedata.normalize("NFC", name).casefold()


def counting_key(name: str) -> tuple[str, str]:
    """Sorts frame2 before frame10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name


def first_and_more(names: Sequence[str], shown: int = 1) -> str:
    listed = ", ".join(names[:shown])
    return f"{listed} and {len(names) - shown} more" if len(names) > shown else listed


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def telling_tails(paths: Collection[PurePath]) -> list[str]:
    """Of distinct paths: as many of their last parts as it takes to tell them apart."""
    for depth in range(1, max((len(each.parts) for each in paths), default=0) + 1):
        if len(set(tails := ["/".join(each.parts[-depth:]) for each in paths])) == len(paths):
            return tails
    return [*map(str, paths)]
