"""Finds the files that ship with the program."""

from pathlib import Path


def resource(*parts: str) -> Path:
    return _root().joinpath("resources", *parts)


def manual_page(name: str) -> Path:
    return _root() / "docs" / f"{name}.md"


def _root() -> Path:
    """A build puts `resources/` and `docs/` inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    return package if (package / "resources").is_dir() else package.parent
