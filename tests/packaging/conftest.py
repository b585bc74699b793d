from pathlib import Path

import pytest


@pytest.fixture
def recipes(monkeypatch: pytest.MonkeyPatch, pytestconfig: pytest.Config) -> Path:
    """The folder `packaging`, whose modules can then be imported."""
    folder = pytestconfig.rootpath / "packaging"
    monkeypatch.syspath_prepend(folder)
    return folder
