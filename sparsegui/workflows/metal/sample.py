"""The synthetic samples: fields, a library and strokes."""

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
FOLDERS = {  # of the fields, and of any strokes
    "grains": ("grains", None),
    "fractions": ("fields", ""),
    "particles": ("pores", None),
    "graphite": ("iron", None),
    "layer": ("layer", "layer strokes"),
}


@dataclass(frozen=True)
class MetalSample:
    frames: list[ImageRef]
    library: Library
    work: PhaseWork | None


def sample_fields(question: str) -> tuple[list[ImageRef], PhaseWork | None]:
    """Those that suit a question, with any strokes that it needs."""
    folder, (pictures, strokes) = resource("samples", "metal"), FOLDERS[question]
    frames = list_inputs([folder / pictures])
    if strokes is None:
        return frames, None
    pairs, _ = pair_labels([Field(frame) for frame in frames], images_in(folder / strokes))
    return frames, PhaseWork(with_labels(Painting(), pairs, silent))


def metal_sample(progress: Progress, question: str = "fractions") -> MetalSample:
    frames, work = sample_fields(question)
    library, _ = library_from(resource("samples", "metal", "library"), progress, pretrained=False)
    return MetalSample(frames, replace(library, about=ABOUT), work)
