"""Opening and saving a project without a window."""

from dataclasses import make_dataclass
from typing import get_type_hints

from sparsegui.gui.tabs.table import TABS
from sparsegui.saved.container import save_container
from sparsegui.workflows.project.saving import Project


def opened(path, scratch):
    """The project, and each tab's state with just the pieces that were understood."""
    project, types = Project.read(path, scratch), {key: at.widget.State for key, at in TABS.items()}
    for key, pieces in project.unpack(types).items():
        hints = get_type_hints(types[key])
        project.as_opened[key] = make_dataclass(key, [(at, hints[at]) for at in pieces])(**pieces)
    return project, project.as_opened


def rewrite(path, kind, change):
    """As another version might have saved it. `change` edits the container in place."""
    saved = kind.read(path)
    change(saved)
    save_container(path, saved)
