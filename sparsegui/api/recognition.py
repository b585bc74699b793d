"""Naming a microstructure, as `sparsegui metal classify` does."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.analysis.metallography.recognition.recognition import Verdict
from sparsegui.analysis.metallography.settings import RecognitionSettings
from sparsegui.api.micrographs import micrograph_of
from sparsegui.api.pictures import ImageLike, PathLike, path_of
from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.files.access import digest_of
from sparsegui.progress import Progress, silent, span
from sparsegui.saved import kinds
from sparsegui.workflows.metal.answers import library_notes, recogniser_for


@dataclass(frozen=True)
class Microstructure:
    """`label` is the class of least residual even if the `verdict` is "uncertain" or "unlike".

    `answer` says both in words. `margin` is the share by which that residual undercuts the next.
    `nearest` has the name and class of the nearest references.
    """

    label: str
    verdict: Verdict
    answer: str
    margin: float
    residuals: dict[str, float] = field(repr=False)
    nearest: list[tuple[str, str]] = field(repr=False)
    used: str
    notes: list[str]


def recognise_microstructure(
    image: ImageLike,
    library: PathLike | None = None,
    *,
    pixel_size: float | None = None,
    crop: Box | None = None,
    method: str = "best",
    progress: Progress = silent,
) -> Microstructure:
    """Name the structure in a micrograph: a file, an `Image`, or an H×W or H×W×C array.

    `library` is the path of a saved one. The default knows only high-carbon steel under the SEM.
    `pixel_size` and `crop` are as in `measure_grains`.
    """
    settings, micrograph = RecognitionSettings(method), micrograph_of(image, pixel_size, crop)
    references = kinds.starter_library() if library is None else _opened(library)
    recogniser = recogniser_for(references, method, span(progress, 0, 0.5))
    progress(0.5, "Recognising")
    found = recogniser.recognise_micrograph(micrograph, span(progress, 0.5, 1))
    return Microstructure(
        found.label,
        found.verdict,
        str(found),
        found.decision.margin,
        found.residuals,
        [(each.name, each.label) for each, _ in found.nearest],
        found.used,
        library_notes(references, settings),
    )


def _opened(library: PathLike) -> Library:
    if (path := path_of(library, "a saved library")).is_dir():
        raise InputError(f"{path}: make a library of this folder first, with `metal train`.")
    return _loaded(path, digest_of(path))


@lru_cache(1)  # so that a loop over images prepares its library once
def _loaded(path: Path, digest: str) -> Library:
    return kinds.LIBRARY.load(path)
