# PyInstaller's recipe for Linux and macOS. It freezes the installed wheel, not the checkout.
import re
import sys
import sysconfig
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from sparsegui.version import __version__
from sparsegui.workflows.library_check import deferred_names

sys.path.append(SPECPATH)
from macos.documents import BUNDLE_ID, document_types
from notices import notices
from trimming import UNUSED_MODULES, is_wanted

# Qt needs these and some desktops lack them. Other system libraries must be the system's own,
# to match its graphics drivers and fonts.
SELDOM_INSTALLED = re.compile(
    r"libxcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)\.|libxkbcommon"
)
ON_MACOS = sys.platform == "darwin"


def from_python(name, source, kind):
    """Where Python and the system both have a library, Python's modules need their own."""
    own = Path(sys.base_prefix, "lib", name)
    return name, str(own) if kind == "BINARY" and own.is_file() else source, kind


def is_shipped(name, source, _kind):
    if source.startswith(("/lib", "/usr/lib")):
        return bool(SELDOM_INSTALLED.match(name))
    return is_wanted(Path(name)) and not name.startswith(("libstdc++", "libgcc_s.so"))


analysis = Analysis(
    ["launch.py"],
    hiddenimports=[
        *collect_submodules("sparsegui", on_error="raise"),
        *(name.partition(":")[0] for name in deferred_names()),
        *collect_submodules("chardet"),
        *collect_submodules("imagecodecs", lambda name: name not in UNUSED_MODULES),
    ],
    datas=[*collect_data_files("sparsegui"), *collect_data_files("chardet")],
    excludes=UNUSED_MODULES,
    # Without their source, numba keys the kernels' cache on the working directory.
    module_collection_mode={"sparsegui": "py"},
)
found = (from_python(*entry) for entry in analysis.binaries + analysis.datas)
files = [entry for entry in found if is_shipped(*entry)]

entries = files + analysis.pure + analysis.scripts
sources = [Path(source) for _, source, kind in entries if source and kind != "SYMLINK"]
text = notices(sources, [Path(sysconfig.get_path("purelib"))], Path(sys.base_prefix))
written = Path(workpath, "NOTICES.txt")
written.write_text(text, encoding="utf-8")
files.append(("sparsegui/resources/NOTICES.txt", str(written), "DATA"))

program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    name="sparsegui",
    exclude_binaries=True,
    console=not ON_MACOS,
)
folder = COLLECT(program, files, name="sparsegui")

if ON_MACOS:
    BUNDLE(
        folder,
        name="sparsegui.app",
        icon=str(Path("build/icons/sparsegui.icns").resolve()),
        bundle_identifier=BUNDLE_ID,
        version=__version__,
        info_plist={"LSMinimumSystemVersion": "14.0", **document_types()},
    )
