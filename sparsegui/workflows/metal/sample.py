"""The synthetic sample: fields, a library and strokes."""

from dataclasses import dataclass, replace

from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.bundled import resource
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import ImageRef
from sparsegui.progress import Progress, silent
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.labels import pair_labels, with_labels
from sparsegui.workflows.metal.libraries import library_from

ABOUT = "Synthetic pictures, drawn by a program. They show no real material."


@dataclass(frozen=True)
class MetalSample:
    frames: list[ImageRef]
    library: Library
    work: PhaseWork


def metal_sample(progress: Progress) -> MetalSample:
    folder = resource("samples", "metal")
    frames = list_inputs([folder / "fields"])
    library, _ = library_from(folder / "library", progress)
    pairs, _ = pair_labels([Field(frame) for frame in frames], images_in(folder))
    work = PhaseWork(with_labels(Painting(), pairs, silent))
    return MetalSample(frames, replace(library, about=ABOUT), work)
