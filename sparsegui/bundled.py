"""Finds the files that ship with the program."""

from pathlib import Path
from typing import Any

import numpy as np


def resource(*parts: str) -> Path:
    return _root().joinpath("resources", *parts)


def bundled_arrays(*parts: str) -> dict[str, Any]:
    """The members of a bundled model. It is our own, so it needs none of a user's file's checks."""
    with np.load(resource(*parts)) as members:
        return dict(members)


def manual_page(name: str) -> Path:
    return _root() / "docs" / f"{name}.md"


def _root() -> Path:
    """A build puts `resources/` and `docs/` inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    return package if (package / "resources").is_dir() else package.parent
