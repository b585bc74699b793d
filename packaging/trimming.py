"""Which parts of the libraries the installers leave out."""

import re
from pathlib import PurePath

# The window's own modules, then those that pyqtgraph imports.
QT_MODULES = {"Core", "Gui", "Svg", "Widgets", "OpenGL", "OpenGLWidgets", "Test"}
QT_LIBRARIES = QT_MODULES | {"DBus", "WaylandClient", "WlShellIntegration", "XcbQpa"}
QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)"
    r"|imageformats/(lib)?q(ico|jpeg|svg)"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|(iconengines|platformthemes|styles|xcbglintegrations)/"
    r"|wayland-(decoration-client|graphics-integration-client|shell-integration)/"
)
UNUSED_QT_FOLDERS = {
    *("doc", "glue", "metatypes", "qml", "resources", "scripts", "translations", "typesystems"),
}
# Neither TIFF nor DICOM can hold these.
UNUSED_CODECS = {
    *("apng", "avif", "bcn", "blosc", "blosc2", "brunsli", "gif", "heif", "lzfse", "lzham"),
    *("meshopt", "pcodec", "qoi", "rgbe", "sperr", "sz3", "ultrahdr", "zfp", "zopfli"),
}
UNUSED_MODULES = [
    *(f"imagecodecs._{codec}" for codec in sorted(UNUSED_CODECS)),
    *("PIL._avif", "PIL._imagingtk", "pydicom.data.test_files", "pyqtgraph.examples"),
    *("_tkinter", "tkinter", "turtledemo", "idlelib", "ensurepip", "lib2to3", "test", "venv"),
    *("_curses", "curses", "setuptools", "pkg_resources"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),  # the kernels are serial
    # nd2 requires these, for ways of exporting that are not used.
    *("dask", "resource_backed_dask_array", "ome_types", "xsdata", "xsdata_pydantic_basemodel"),
    *("pydantic", "pydantic_core", "pydantic_extra_types", "fsspec", "partd", "nibabel.nicom"),
    *("annotated_types", "click", "locket", "tlz", "toolz", "typing_inspection", "yaml", "_yaml"),
    *(f"skimage.{name}" for name in ("feature", "filters.rank", "graph", "io", "restoration")),
    *("imageio", "networkx"),  # only those parts of scikit-image use these
    *("auxiliary", "docs", "man", "notes", "stubs"),  # strays at the top of wheels
    *("pydoc_data", "pypdfium2_cli", "scipy.io._fast_matrix_market._fmm_core"),
    "sparsegui.resources.scripts",
    "readline",  # which is under the GPL
]
FOR_DEVELOPERS = {".a", ".c", ".cpp", ".h", ".lib", ".pdb", ".pxd", ".pyx"}


def is_wanted(file: PurePath) -> bool:
    """For a file by its path from the folder that it is imported from."""
    if file.parts[:2] == ("sparsegui", "resources"):
        return file.parts[2:3] != ("scripts",)
    if file.suffix in FOR_DEVELOPERS or {"tests", "__pycache__"} & set(file.parts):
        return False
    module = ".".join(file.parts)
    if any(module.startswith(f"{unused}.") for unused in UNUSED_MODULES):
        return False
    if module.startswith("skimage.data.") and file.suffix not in {".py", ".pyi"}:
        return False
    if file.parts[0] == "PySide6" or re.match(r"(lib)?Qt", file.name):
        return _is_wanted_of_qt(file)
    return True


def _is_wanted_of_qt(file: PurePath) -> bool:
    _, is_plugin, plugin = file.as_posix().partition("/plugins/")
    if is_plugin:
        return bool(QT_PLUGINS.match(plugin))
    if UNUSED_QT_FOLDERS & set(file.parts[1:3]):
        return False
    if file.suffix in {".exe", ".pyi"} or file.name.startswith(("opengl32sw", "pyside6qml")):
        return False
    libraries = (re.match(r"(?:lib)?Qt6?([A-Z]\w+)", part) for part in file.parts)
    return all(library[1] in QT_LIBRARIES for library in libraries if library)
