"""Projects on disk (`.sgproj`). Each piece of a tab's state opens on its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from sparsegui.errors import require
from sparsegui.progress import Progress, silent
from sparsegui.saved import kinds
from sparsegui.saved.container import Container, save_container
from sparsegui.saved.kinds import DAMAGE, cause_of, checking
from sparsegui.saved.places import Beside
from sparsegui.saved.values import typed
from sparsegui.settings import Settings
from sparsegui.workflows.project.links import Links
from sparsegui.workflows.project.packing import Packer

States = Mapping[str, Any]
"""Each tab's state, a dataclass, by the tab's key."""
Address = tuple[str, ...]  # a tab's key, perhaps a piece of its state, and perhaps a key in that


@dataclass(frozen=True)
class Project:
    """What a window knows of the file that it opened, and so must carry into the next save.

    `unread` says why each place could not be understood. What lies there is saved again as it is;
    once the state differs from that `as_opened`, in the list `set_aside`.
    """

    saved: Container = field(default_factory=lambda: Container(kinds.PROJECT.name, {}))
    links: Links = field(default_factory=lambda: Links(Beside(Path())))
    unread: dict[Address, str] = field(default_factory=dict)
    as_opened: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, pasted: Path, progress: Progress = silent) -> "Project":
        """Its images are looked for. Missing ones may be searched for before it is unpacked."""
        saved = kinds.PROJECT.read(path)
        with checking(path, kinds.PROJECT):
            for key in ("home", "home_sha256", "shown"):
                require(
                    "\0" not in (typed(str | None, saved.provenance.get(key)) or ""),
                    f"its {key} is impossible",
                )
            typed(list[dict[str, Any]], saved.provenance.get("set_aside", []))
            return cls(saved, Links.resolved(saved, path, pasted, progress))

    def searched(self, folder: Path, progress: Progress = silent) -> "Project":
        return replace(self, links=self.links.searched(folder, progress))

    def unpack(
        self, types: Mapping[str, type], progress: Progress = silent
    ) -> dict[str, dict[str, Any]]:
        """The pieces that are understood, by tab and name. The others are added to `unread`."""
        packer = Packer(self.links, self.saved.arrays, progress)

        def each(place: Address, saved: Any, unpack: Callable[[str, Any], Any]) -> dict[str, Any]:
            found = {}
            for key, value in saved.items():
                try:
                    found[key] = unpack(key, value)
                except DAMAGE as error:
                    self.unread[(*place, key)] = cause_of(error)
            return found

        def tab(key: str, saved: Any) -> dict[str, Any]:
            hints = get_type_hints(_known(types, key))
            return each((key,), saved, lambda name, at: piece((key, name), _known(hints, name), at))

        def piece(place: Address, kind: Any, saved: Any) -> Any:
            if get_origin(kind) is dict:
                return each(place, saved, lambda _, at: packer.unpack(at, get_args(kind)[1]))
            if isinstance(kind, type) and issubclass(kind, Settings):
                settings = kind.declarations()
                valid = each(place, saved, lambda name, at: _known(settings, name).check(at))
                return kind(**{name: saved[name] for name in valid})
            return packer.unpack(saved, kind)

        return each((), self.saved.settings, tab)

    def save(
        self, path: Path, states: States, about: Mapping[str, Any], progress: Progress = silent
    ) -> None:
        unread = {place: _at(self.saved.settings, place) for place in sorted(self.unread)}
        aside = list(self.saved.provenance.get("set_aside", []))
        leaves = list(_leaves([*unread.values(), *aside]))
        numbers = {
            at for key, at in leaves if key == "file" and at in range(len(self.links.entries))
        }
        names = {at for _, at in leaves if at in self.saved.arrays}
        links = self.links.for_saving(path, set(map(int, numbers)))
        packer = Packer(links, {name: self.saved.arrays[name] for name in sorted(names)}, progress)
        tabs = {key: packer.pack(state) for key, state in states.items()}
        for place, saved in unread.items():
            if _at(states, place) == _at(self.as_opened, place):
                _at(tabs, place[:-1])[place[-1]] = deepcopy(saved)
            else:
                aside.append({"place": place, "saved": saved})
        arrays = packer.arrays
        about = self.saved.provenance | dict(about, set_aside=aside)
        about["files"] = links.described(arrays, progress)
        save_container(
            path, Container(kinds.PROJECT.name, arrays, tabs, about, kinds.PROJECT.version)
        )


def _known(things: Mapping[str, Any], name: str) -> Any:
    require(name in things, "this sparsegui has no such thing")
    return things[name]


def _at(holder: Any, place: Sequence[str]) -> Any:
    for key in place:
        holder = holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)
    return holder


def _leaves(saved: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value in some JSON, with its key."""
    if isinstance(saved, dict | list):
        for name, each in saved.items() if isinstance(saved, dict) else product([""], saved):
            yield from _leaves(each, name)
    else:
        yield key, saved
