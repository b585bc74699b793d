"""Image analysis by sparse representation."""

from typing import TYPE_CHECKING

from sparsegui.lazy import exports
from sparsegui.version import __version__

if TYPE_CHECKING:
    from sparsegui.analysis.change.comparing.result import ChangedRegion, Comparison
    from sparsegui.analysis.denoising.pipeline import DenoiseResult, denoise
    from sparsegui.analysis.dictionaries.filling import Filled, fill
    from sparsegui.analysis.digits.classifier import Classified
    from sparsegui.analysis.digits.table.grid import Cell, Grid
    from sparsegui.analysis.fusion.keywords import FusionKeywords
    from sparsegui.analysis.fusion.pipeline import FusionResult, fuse
    from sparsegui.api.comparing import compare
    from sparsegui.api.dictionaries import learn_dictionary, load_dictionary, save_dictionary
    from sparsegui.api.grains import GrainSize, measure_grains
    from sparsegui.api.labels import LabelsLike
    from sparsegui.api.pages import read_table
    from sparsegui.api.phases import MappedPhases, PhaseMapper, map_phases
    from sparsegui.api.pictures import ImageLike
    from sparsegui.api.recognition import Microstructure, recognise_microstructure
    from sparsegui.errors import Cancelled, InputError
    from sparsegui.files.images.reader import read_image
    from sparsegui.files.stack import Stack, read_stack
    from sparsegui.imaging.image import Image
    from sparsegui.progress import Progress
    from sparsegui.sparse.codes import SparseCodes
    from sparsegui.sparse.dictionary import Dictionary
    from sparsegui.sparse.omp import omp
    from sparsegui.workflows.digits.examples import classify_digits
else:
    __getattr__ = exports(__name__)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Cancelled",
    "Cell",
    "ChangedRegion",
    "Classified",
    "Comparison",
    "DenoiseResult",
    "Dictionary",
    "Filled",
    "FusionKeywords",
    "FusionResult",
    "GrainSize",
    "Grid",
    "Image",
    "ImageLike",
    "InputError",
    "LabelsLike",
    "MappedPhases",
    "Microstructure",
    "PhaseMapper",
    "Progress",
    "SparseCodes",
    "Stack",
    "__version__",
    "classify_digits",
    "compare",
    "denoise",
    "fill",
    "fuse",
    "learn_dictionary",
    "load_dictionary",
    "map_phases",
    "measure_grains",
    "omp",
    "read_image",
    "read_stack",
    "read_table",
    "recognise_microstructure",
    "save_dictionary",
]
