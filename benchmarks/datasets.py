"""Finds the public test sets and the independent scorer, which are not part of the project.

They are looked for in SPARSEGUI_SHARED, or in `shared` beside the checkout.
"""

import os
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from sparsegui.workflows.collections.loading import Collection, load_collection

SHARED = Path(os.environ.get("SPARSEGUI_SHARED", Path(__file__).parents[2] / "shared"))
FUSION = SHARED / "data" / "fusion"
DIGITS = SHARED / "data" / "digits"
COLLECTIONS = SHARED / "data" / "collections"
METAL = SHARED / "data" / "metal"


def pairs(name: str) -> list[tuple[Path, Path]]:
    firsts = sorted((FUSION / name).glob("*_A.*"))
    if not firsts:
        raise SystemExit(f"There are no pairs in {FUSION / name}; set SPARSEGUI_SHARED.")
    return [(first, sibling(first, "B")) for first in firsts]


def sibling(first: Path, ending: str) -> Path:
    return first.with_stem(first.stem.removesuffix("A") + ending)


@cache
def scorer() -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(SHARED / "tools" / "fusion_metrics.py")))


def collection(name: str) -> Collection:
    """A folder of classes, or the one table or matrix in it."""
    inside = [*(COLLECTIONS / name).glob("*.mat"), *(COLLECTIONS / name).glob("*.csv")]
    return load_collection(inside or [COLLECTIONS / name])
