"""Declaring what a project keeps of a tab.

A tab's `State` is a dataclass with a `kept` field for each piece. The field's name is its key in
the file, its type says how it is packed, and the pieces are restored in their order.
"""

from collections.abc import Iterator, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import Any

from sparsegui.files.images.reader import ImageRef


def kept(source: str, setter: str = "", view: bool = False) -> Any:
    """`source` leads from the tab to an attribute or a getter, and `setter` is a method by that;
    without one, the attribute is assigned. To change a `view` is no work that could be lost.
    """
    return field(compare=not view, metadata={"source": source, "setter": setter})


def kept_form(form: str) -> Any:
    return kept(f"{form}.last_valid", "set_value")


def kept_row(images: str) -> Any:
    return kept(f"{images}.list.currentRow", "setCurrentRow", view=True)


def kept_step() -> Any:
    return kept("bar.currentIndex", "setCurrentIndex", view=True)


def state_of(tab: Any) -> Any:
    """Quick, and equal to the last one unless something has changed."""
    return tab.State(*(_value(tab, each.metadata["source"]) for each in fields(tab.State)))


def restore(tab: Any, pieces: Mapping[str, Any]) -> list[str]:
    """On a new tab. Returns the names of those that it did not take, such as an unknown choice."""
    refused = []
    for each in (each for each in fields(tab.State) if each.name in pieces):
        (path, _, name), value = each.metadata["source"].rpartition("."), pieces[each.name]
        owner = _follow(tab, path) if path else tab
        if setter := each.metadata["setter"]:
            getattr(owner, setter)(value)
        else:
            setattr(owner, name, value)
        if not isinstance(value, int) and _value(owner, name) != value:
            refused.append(each.name)
    return refused


def paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path | ImageRef):
        yield value if isinstance(value, Path) else value.path
    elif isinstance(value, list | tuple):
        yield from (path for each in value for path in paths_in(each))


def _value(owner: object, source: str) -> Any:
    value = _follow(owner, source)
    return value() if callable(value) else value


def _follow(owner: Any, path: str) -> Any:
    """Through attributes, and the keys of dictionaries."""
    for name in path.split("."):
        owner = owner[name] if isinstance(owner, dict) else getattr(owner, name)
    return owner
