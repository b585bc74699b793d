"""What the tab as a whole does off the GUI thread, where this is also first imported."""

from dataclasses import dataclass, replace
from pathlib import Path

from sparsegui.arrays import Box
from sparsegui.files.access import digest_of
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.picture import picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.metallography.mapping.painting import Painting
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.micrograph import prepare, size_in
from sparsegui.metallography.recognition.library import Library
from sparsegui.progress import Progress, silent
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.labels import pair_labels, with_labels
from sparsegui.workflows.metal.libraries import library_from


@dataclass(frozen=True)
class Shown:
    picture: Picture
    shape: tuple[int, int]
    crop: Box
    tagged_size: float | None
    digest: str


@dataclass(frozen=True)
class Sample:
    frames: list[ImageRef]
    library: Library
    work: PhaseWork


def show(field: Field) -> Shown:
    image = field.frame.refreshed().read()
    micrograph, tagged = prepare(image, field.name, field.adjustment), size_in(image.tags)
    picture = replace(picture_of(image), pixel_size=micrograph.pixel_size)
    return Shown(
        picture,
        micrograph.shape,
        micrograph.crop,
        tagged[0] if tagged else None,
        digest_of(field.frame.path),
    )


def sample(folder: Path, progress: Progress) -> Sample:
    frames = list_inputs([folder / "fields"])
    library, _ = library_from(folder / "library", progress)
    pairs, _ = pair_labels([Field(frame) for frame in frames], images_in(folder))
    library = replace(
        library, about="Synthetic pictures, drawn by a program. They show no real material."
    )
    return Sample(frames, library, PhaseWork(with_labels(Painting(), pairs, silent)))
