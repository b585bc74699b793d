"""Fusing image files and saving the result with their tags."""

from collections.abc import Sequence
from pathlib import Path

from sparsegui.files.images.model import Image, Tags
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import write_image
from sparsegui.fusion.alignment.geometry import scale_of
from sparsegui.fusion.pipeline import FusionResult
from sparsegui.fusion.sources import Sources
from sparsegui.workflows.inputs import ImageFiles, protect_sources


class FusionFiles:
    """Keep one while the files stay the same, and their alignment is found only once."""

    def __init__(self, frames: Sequence[ImageRef]) -> None:
        self.images = ImageFiles(frames)
        self.sources = Sources(self.images, [frame.name for frame in frames])

    def tags_for(self, result: FusionResult) -> Tags:
        """Each tag comes from the source it is most true of, or else the next that has it."""
        tags, transforms = self.images.tags, result.scene.placement.transforms
        order = sorted(range(len(tags)), key=lambda index: index != result.reference)
        exif = next((tags[index].exif for index in order if tags[index].exif), None)
        measured = next((index for index in order if tags[index].physical_size), result.reference)
        size, scale = tags[measured].pixel_size, scale_of(transforms[measured])
        size = (size[0] * scale, size[1] * scale) if size else None
        return Tags(tags[result.scene.colour_source].icc_profile, exif, size)

    def save(self, result: FusionResult, path: Path) -> list[str]:
        """Returns a sentence for each thing that the file's format changed or left out."""
        protect_sources(path, self.images.frames)
        return write_image(path, Image(result.image, result.alpha, self.tags_for(result)))
