"""Lays out the Windows program: python -m windows.stage PYTHON SITE FOLDER."""

import compileall
import io
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path
from py_compile import PycInvalidationMode

from notices import notices
from trimming import is_wanted

HERE = Path(__file__).parent
TOOLS = Path(sysconfig.get_path("purelib"))
LAUNCHER = TOOLS / "distlib/t64.exe"
# Windows 10 and later use their own ucrtbase.dll; numpy needs Microsoft's under Wine.
INTERPRETER = [
    *("python*.exe", "python3*.dll", "zlib.dll", "ucrtbase.dll"),
    *("concrt140.dll", "msvcp140*.dll", "vcruntime140*.dll"),
    *(f"Library/bin/{name}*.dll" for name in ("ffi", "libbz2", "libexpat", "liblzma")),
    *(f"Library/bin/{name}*.dll" for name in ("libcrypto", "libssl", "sqlite3")),
]
# A ._pth file fixes the search path, and has Python ignore its variables and the user's site.
SEARCH_PATH = "DLLs\nLib\npackages\n"


def stage(python: Path, site: Path, app: Path) -> None:
    shipped = {
        **{file: app / file.name for pattern in INTERPRETER for file in python.glob(pattern)},
        **_wanted(python / "DLLs", app / "DLLs"),
        **_wanted(python / "Lib", app / "Lib"),
        **_wanted(site, app / "packages"),
    }
    for source, target in shipped.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    shutil.rmtree(app / "packages/bin")  # the libraries' own commands, made for this system
    shutil.copy(HERE.parent / "launch.py", app / "packages")
    shutil.copy(HERE / "user_path.py", app / "packages")
    (app / "python311._pth").write_text(SEARCH_PATH)
    _write_command(app / "bin/sparsegui.exe")
    text = notices([*shipped, LAUNCHER], [site, TOOLS], python)
    for folder in (app, app / "packages/sparsegui/resources"):
        (folder / "NOTICES.txt").write_text(text, encoding="utf-8", newline="\r\n")
    # Compiled now and run with -B, the program never adds a file that the uninstaller would miss.
    mode = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(app, quiet=1, workers=0, stripdir=app, invalidation_mode=mode):
        raise SystemExit("Some modules did not compile.")


def _wanted(source: Path, target: Path) -> dict[Path, Path]:
    names = (file.relative_to(source) for file in source.rglob("*") if file.is_file())
    return {source / name: target / name for name in names if is_wanted(name)}


def _write_command(command: Path) -> None:
    """As pip makes one: distlib's launcher, the interpreter to start, and a zipped script."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(HERE.parent / "launch.py", "__main__.py")
    interpreter = b"#!<launcher_dir>\\..\\python.exe -I -B\r\n"
    command.parent.mkdir()
    command.write_bytes(LAUNCHER.read_bytes() + interpreter + script.getvalue())


if __name__ == "__main__":
    stage(*map(Path, sys.argv[1:]))
