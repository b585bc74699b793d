"""The third-party notices for the files that an installer ships."""

import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from inner_libraries import LIBRARIES, is_under_the_gpl

LICENCES = Path(__file__).parent / "licences"
CHECKOUT = Path(__file__).parent.parent
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
NOT_TEXT = {".docx", ".rtf"}
COPYLEFT = re.compile(r"\bA?GPL|GNU (Affero )?General Public|EUPL|European Union Public")
# Their wheels hold no licence text; the section on Qt stands for them.
QT_WHEELS = {"pyside6_essentials", "shiboken6"}
# What they put in a program is under Apache 2.0, or an exception that frees it from the GPL.
PACKERS = {"pyinstaller", "pyinstaller-hooks-contrib"}
DINOV2 = (
    "Copyright Meta Platforms, Inc. and affiliates. From facebook/dinov2-small at huggingface.co,\n"
    "changed only by rounding to half precision."
)


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    texts: list[str]


def notices(shipped: Iterable[Path], sites: list[Path], python: Path) -> str:
    """`shipped` are the files where they came from: wheels in `sites`, the conda environment
    `python`, or the system."""
    files = {file.resolve() for file in shipped}
    if barred := sorted(file.name for file in files if is_under_the_gpl(file)):
        raise SystemExit(f"These are under the GPL, and may not ship: {', '.join(barred)}.")
    wheels = [wheel for site in sites for wheel in _wheels(files, site)]
    qt = next(each.version for each in wheels if each.name.lower() in QT_WHEELS)
    components = [
        _qt(qt, files),
        Component("DINOv2-small", "weights", [DINOV2, *_read([LICENCES / "Apache-2.txt"])]),
        *_resources(files),
        *_inner_libraries(files),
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


def _resources(files: set[Path]) -> Iterator[Component]:
    """A licence file among the resources covers its folder."""
    for file in files:
        _, inside, name = file.as_posix().partition("/sparsegui/resources/")
        if inside and LICENCE_NAME.search(file.stem) and file.suffix in {"", ".md", ".txt"}:
            yield Component("sparsegui's resources:", name, _read([file]))


def _inner_libraries(files: set[Path]) -> Iterator[Component]:
    for library in LIBRARIES:
        if own := library.among(files):
            texts = _read(LICENCES / f"{name}.txt" for name in library.licences)
            yield Component(library.name, "(inside a wheel)", [library.preface(own), *texts])


def _wheels(files: set[Path], site: Path) -> Iterator[Component]:
    """A wheel's licence files also cover the native libraries inside it."""
    for wheel in distributions(path=[str(site)]):
        own = [site.resolve() / file for file in wheel.files or []]
        if files.intersection(own):
            if _is_copyleft(wheel) and wheel.name.lower() not in PACKERS:
                raise SystemExit(f"{wheel.name} is under the GPL or the EUPL, and may not ship.")
            licences = (
                file
                for file in own
                if (LICENCE_NAME.search(file.name) or ".dist-info/licenses/" in file.as_posix())
                and file.suffix not in {".py", ".pyc"}
            )
            texts = [*_read(licences), *_rust_crates(own)]
            yield Component(wheel.name.replace("-", "_"), wheel.version, texts)


def _rust_crates(files: list[Path]) -> Iterator[str]:
    """From the bill of materials in a wheel that was built from Rust."""
    for bill in (file for file in files if file.name.endswith(".cyclonedx.json")):
        lines = ["Built from these crates, whose source and licence texts are at crates.io:"]
        for crate in json.loads(bill.read_bytes())["components"]:
            if crate.get("purl", "").startswith("pkg:cargo/"):
                terms = ", ".join(each.get("expression", "") for each in crate["licenses"])
                lines.append(f"{crate['name']} {crate['version']}: {terms}")
        if lines[1:]:
            yield "\n".join(lines)


def _is_copyleft(wheel: Distribution) -> bool:
    """By what it declares. A choice of licences that offers the LGPL is not."""
    fields = ("License-Expression", "License", "Classifier")
    lines = (each.partition("\n")[0] for at in fields for each in wheel.metadata.get_all(at, []))
    return any(COPYLEFT.search(line) and not re.search("LGPL.* OR ", line) for line in lines)


def _conda_packages(files: set[Path], python: Path) -> Iterator[Component]:
    for record in python.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if files.intersection(python.resolve() / file for file in package["files"]):
            licences = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            texts = _read(sorted(file for file in licences if file.suffix.lower() not in NOT_TEXT))
            supplied = _read([LICENCES / f"{package['name']}.txt"])
            yield Component(package["name"], package["version"], texts or supplied)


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
