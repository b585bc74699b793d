import re
import tomllib
from importlib import import_module
from pathlib import Path, PurePath

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sparsegui.files.images.formats import SUFFIXES


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
def test_the_locks_satisfy_the_dependencies(recipes: Path, system: str) -> None:
    pins = dict(line.split("==") for line in (recipes / f"locks/{system}.txt").read_text().split())
    project = tomllib.loads((recipes.parent / "pyproject.toml").read_text("utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier
    assert "distributed" not in pins


def test_nothing_that_the_program_imports_is_trimmed(recipes: Path) -> None:
    trimming = import_module("trimming")
    sources = "".join(file.read_text("utf-8") for file in recipes.parent.glob("sparsegui/**/*.py"))
    assert set(re.findall(r"PySide6(?:\.| import )Qt(\w+)", sources)) <= trimming.QT_MODULES
    imported = re.findall(r"^ *(?:from|import) ([\w.]+)", sources, re.MULTILINE)
    assert [name for name in imported if not trimming.is_wanted(PurePath(f"{name}.py"))] == []


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/plugins/platforms/qoffscreen.dll", True),
        ("PySide6/Qt/lib/QtSvg.framework/Versions/A/QtSvg", True),
        ("sklearn/datasets/data/wine_data.csv", True),
        ("imagecodecs/_jpegls.pyd", True),
        ("PySide6/plugins/imageformats/qsvg.dll", True),
        ("sparsegui/resources/icons/QtLogo.svg", True),
        ("PySide6/Qt6Quick.dll", False),
        ("libQt6Network.so.6", False),
        ("scipy/linalg/tests/test_blas.py", False),
    ],
)
def test_trimming_knows_each_system_s_names(recipes: Path, file: str, wanted: bool) -> None:
    assert import_module("trimming").is_wanted(PurePath(file)) == wanted


def test_every_system_declares_the_same_files(recipes: Path) -> None:
    own = set(import_module("macos.documents").KINDS)
    linux = (recipes / "linux/sparsegui.xml").read_text()
    windows = (recipes / "windows/associations.nsh").read_text()
    assert set(re.findall(r'pattern="\*\.(\w+)', linux)) == own
    assert set(re.findall(r"\}Own \.(\w+)", windows)) == own
    assert set(re.findall(r"\}Image (\.\w+)", windows)) == set(SUFFIXES) - {".nii.gz"}


def test_the_user_s_path_gains_one_entry_and_is_then_as_it_was(recipes: Path) -> None:
    edited = import_module("windows.user_path").edited
    path, folder = r"%USERPROFILE%\bin;;C:\Tools;", r"C:\Lab\bin"
    added = edited(edited(path, "add", folder.upper()), "add", folder)
    assert added == f"{path};{folder}"
    assert edited(added, "remove", folder) == path
