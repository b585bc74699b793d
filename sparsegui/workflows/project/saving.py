"""Projects on disk (`.sgproj`)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparsegui.errors import InputError
from sparsegui.files.container import Container, checking, load_container, save_container
from sparsegui.files.saved_values import require, typed
from sparsegui.progress import Progress, silent
from sparsegui.workflows.project.layout import LAYOUTS
from sparsegui.workflows.project.links import Entry, Linker, Links
from sparsegui.workflows.project.parcels import Packer, Unpacker
from sparsegui.workflows.project.state import Workbench

KIND = "project"


def save_project(
    path: Path,
    workbench: Workbench,
    known: Mapping[Path, Entry] | None = None,
    progress: Progress = silent,
    home: Path | None = None,
) -> dict[Path, Entry]:
    """Returns what is `known` of the files by now. An autosave remembers the project's `home`."""
    pack = Packer(Linker(path, known or {}))
    tabs = {key: LAYOUTS[key].pack_state(state, pack) for key, state in workbench.tabs.items()}
    files = pack.places.entries(pack.arrays, progress)
    about = {"files": files, "shown": workbench.shown, "home": home and str(home.absolute())}
    save_container(path, Container(KIND, pack.arrays, tabs, about))
    return pack.places.known


@dataclass(frozen=True)
class SavedProject:
    """Read, with its images looked for. Missing ones may be searched for before it is unpacked."""

    path: Path
    saved: Container
    links: Links

    @property
    def home(self) -> Path | None:
        return Path(home) if (home := self.saved.provenance.get("home")) else None

    def searched(self, folder: Path, progress: Progress = silent) -> "SavedProject":
        return replace(self, links=self.links.searched(folder, progress))

    def workbench(self) -> Workbench:
        if set(self.saved.settings) - set(LAYOUTS):
            raise InputError(f"{self.path}: it has tabs that this sparsegui lacks; update it.")
        unpack = Unpacker(self.links, self.saved.arrays)
        with checking(self.path, KIND):
            tabs = {
                key: LAYOUTS[key].unpack_state(each, unpack)
                for key, each in self.saved.settings.items()
            }
            return Workbench(tabs, str(self.saved.provenance["shown"]))


def read_project(path: Path, pasted: Path, progress: Progress = silent) -> SavedProject:
    """Pasted images are put back into the folder `pasted`."""
    saved = load_container(path, KIND)
    with checking(path, KIND):
        files = typed(list[dict[str, Any]], saved.provenance["files"])
        require(
            "\0" not in (typed(str | None, saved.provenance.get("home")) or ""),
            "a path is impossible",
        )
        return SavedProject(
            path, saved, Links.resolved(files, saved.arrays, path, pasted, progress)
        )
