"""The self-test's check that nothing which a job imports late is missing from this install."""

import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

PACKAGE = Path(__file__).parent.parent
LAYERS = ("workflows", "saved", "analysis", "files", "descriptors", "imaging", "sparse")


def deferred_names() -> set[str]:
    """Each `module:function` of a library that is named only as text, where no packer sees it."""
    sources = (file.read_text("utf-8") for file in _sources())
    names = {name for text in sources for name in re.findall(r'deferred\(\s*"([\w.:]+)"', text)}
    return {name for name in names if not name.startswith("sparsegui.")}


def check_libraries(_: Path) -> tuple[bool, str]:
    for file in (files := _sources()):
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        import_module(".".join(parts).removesuffix(".__init__"))
    for name in deferred_names():
        resolve_name(name)
    return bool(files), f"{len(files)} modules load, with all that they use"


def _sources() -> list[Path]:
    return [file for layer in LAYERS for file in (PACKAGE / layer).rglob("*.py")]
