"""The tables name code by text, which neither the type checker nor import-linter can follow."""

import ast
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import sparsegui
from sparsegui import engine
from sparsegui.analysis.fusion.modes import MODES
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.files.images.formats import FORMATS
from sparsegui.gui.tabs.table import TABS
from sparsegui.saved import kinds
from sparsegui.workflows.batch.jobs import JOBS


@pytest.mark.parametrize("module", [sparsegui, engine])
def test_every_lazy_name_is_there(module):
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    for name in (
        at.name for node in nodes if isinstance(node, ast.ImportFrom) for at in node.names
    ):
        assert hasattr(module, name), name


def test_every_deferred_function_is_there():
    texts = (path.read_text("utf-8") for path in Path(sparsegui.__file__).parent.rglob("*.py"))
    names = [name for text in texts for name in re.findall(r'deferred\(\s*"(.+?)"', text)]
    names += [
        f"sparsegui.analysis.fusion.{key}_mode:{at}"
        for key in MODES
        for at in ("suits", "place", "fuse")
    ]
    for key, each in QUESTIONS.items():
        steps = ["measure"] if each.painted else ["segment", "measure"]
        names += [f"sparsegui.analysis.metallography.questions.{key}:{at}" for at in steps]
    for each in FORMATS:
        reading, writing = (
            ["planes", *["is_picture"] * each.doubtful],
            ["write", "record"] * bool(each.holds),
        )
        names += [f"sparsegui.files.images.{each.module}:{at}" for at in reading]
        names += [f"sparsegui.files.images.{each.writer or each.module}:{at}" for at in writing]
    for kind in vars(kinds).values():
        if isinstance(kind, kinds.SavedKind) and kind.module:
            names += [f"sparsegui.saved.{kind.module}:{at}" for at in ("pack", "unpack")]
    assert all(callable(resolve_name(name)) for name in names)


def test_every_batch_job_has_a_tab_that_offers_it():
    assert all("batch_offer" in vars(TABS[job.tab].widget) for job in JOBS.values())
