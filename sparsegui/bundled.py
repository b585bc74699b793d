"""Finds the files that ship with the program."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """A path under `resources/`, which a build puts inside the package and a checkout beside it."""
    package = Path(__file__).parent
    root = package if (package / "resources").is_dir() else package.parent
    return root.joinpath("resources", *parts)
