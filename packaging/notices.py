"""The third-party notices for the files that an installer ships."""

import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

LICENCES = Path(__file__).parent / "licences"
CHECKOUT = Path(__file__).parent.parent
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
# Their wheels hold no licence text; the section on Qt stands for them.
QT_WHEELS = {"pyside6_essentials", "shiboken6"}


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    texts: list[str]


def notices(shipped: Iterable[Path], sites: list[Path], python: Path) -> str:
    """`shipped` are the files where they came from: wheels in `sites`, the conda environment
    `python`, or the system."""
    files = {file.resolve() for file in shipped}
    wheels = [wheel for site in sites for wheel in _wheels(files, site)]
    qt = next(each.version for each in wheels if each.name.lower() in QT_WHEELS)
    components = [
        _qt(qt, files),
        Component("DINOv2-small", "weights", _read([LICENCES / "Apache-2.txt"])),
        *(each for each in wheels if each.name.lower() not in {"sparsegui", *QT_WHEELS}),
        *_conda_packages(files, python),
        *_debian_packages(files),
    ]
    if bare := [each.name for each in components if not each.texts]:
        raise SystemExit(f"No licence text was found for {', '.join(bare)}.")
    components.sort(key=lambda each: each.name.lower())
    sections = [
        _section("sparsegui", _read([CHECKOUT / "LICENSE", CHECKOUT / "resources/CREDITS.txt"])),
        _section("Included", ["\n".join(f"{each.name} {each.version}" for each in components)]),
        *(_section(f"{each.name} {each.version}", each.texts) for each in components),
    ]
    return "\n\n".join(sections) + "\n"


def _qt(version: str, files: set[Path]) -> Component:
    names = ["Qt", "LGPL-3", "GPL-3"]
    if any(file.name.startswith("libicu") for file in files):
        names.append("ICU")
    preface, *licences = _read(LICENCES / f"{name}.txt" for name in names)
    return Component("Qt and PySide6", version, [preface.format(version=version), *licences])


def _wheels(files: set[Path], site: Path) -> Iterator[Component]:
    """A wheel's licence files also cover the native libraries inside it."""
    for wheel in distributions(path=[str(site)]):
        own = [site.resolve() / file for file in wheel.files or []]
        if files.intersection(own):
            licences = (
                file
                for file in own
                if (LICENCE_NAME.search(file.name) or ".dist-info/licenses/" in file.as_posix())
                and file.suffix not in {".py", ".pyc"}
            )
            yield Component(wheel.name.replace("-", "_"), wheel.version, _read(licences))


def _conda_packages(files: set[Path], python: Path) -> Iterator[Component]:
    for record in python.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if files.intersection(python.resolve() / file for file in package["files"]):
            licences = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            texts = _read(sorted(file for file in licences if file.suffix != ".rtf"))
            yield Component(package["name"], package["version"], texts)


def _debian_packages(files: set[Path]) -> Iterator[Component]:
    system = [file for file in files if file.is_relative_to("/usr/lib")]
    for name in {_dpkg_query("--search", str(file)).partition(":")[0] for file in system}:
        version = _dpkg_query("--show", "--showformat=${Version}\n", name).split()[0]
        yield Component(name, version, _read([Path("/usr/share/doc", name, "copyright")]))


def _dpkg_query(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def _read(files: Iterable[Path]) -> list[str]:
    texts = (file.read_text("utf-8", "replace").strip("\n") for file in files if file.is_file())
    return list(dict.fromkeys(texts))


def _section(title: str, texts: list[str]) -> str:
    return f"{'=' * 78}\n{title}\n{'=' * 78}\n\n" + f"\n\n{'-' * 40}\n\n".join(texts)
