"""Image analysis by sparse representation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparsegui.version import __version__

if TYPE_CHECKING:
    from sparsegui.denoising.pipeline import denoise
    from sparsegui.digits.classifier import classify_digits
    from sparsegui.errors import Cancelled, InputError
    from sparsegui.files.dictionaries import load_dictionary
    from sparsegui.files.images.reader import read_image
    from sparsegui.fusion.pipeline import fuse
    from sparsegui.sparse.omp import omp

__all__ = [
    "Cancelled",
    "InputError",
    "__version__",
    "classify_digits",
    "denoise",
    "fuse",
    "load_dictionary",
    "omp",
    "read_image",
]

# Imported on first use, so that the window and `--help` do not wait for numba.
_HOMES = {
    "Cancelled": "errors",
    "InputError": "errors",
    "classify_digits": "digits.classifier",
    "denoise": "denoising.pipeline",
    "load_dictionary": "files.dictionaries",
    "fuse": "fusion.pipeline",
    "omp": "sparse.omp",
    "read_image": "files.images.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
