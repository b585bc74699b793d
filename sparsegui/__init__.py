"""Image analysis by sparse representation."""

from typing import TYPE_CHECKING

from sparsegui.lazy import exports
from sparsegui.version import __version__

if TYPE_CHECKING:
    from sparsegui.analysis.change.comparing.pipeline import compare
    from sparsegui.analysis.denoising.pipeline import denoise
    from sparsegui.analysis.dictionaries.filling import fill
    from sparsegui.analysis.fusion.pipeline import fuse
    from sparsegui.errors import Cancelled, InputError
    from sparsegui.files.images.reader import read_image
    from sparsegui.files.stack import read_stack
    from sparsegui.sparse.omp import omp
    from sparsegui.workflows.dictionaries import learn_dictionary, load_dictionary
    from sparsegui.workflows.digits.examples import classify_digits
    from sparsegui.workflows.digits.pages import read_table
    from sparsegui.workflows.metal.arrays import measure_grains
else:
    __getattr__ = exports(__name__)

__all__ = [
    "Cancelled",
    "InputError",
    "__version__",
    "classify_digits",
    "compare",
    "denoise",
    "fill",
    "fuse",
    "learn_dictionary",
    "load_dictionary",
    "measure_grains",
    "omp",
    "read_image",
    "read_stack",
    "read_table",
]
