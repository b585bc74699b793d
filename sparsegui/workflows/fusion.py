"""Fusing image files and saving the result with their tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparsegui.files.dictionaries import Dictionary
from sparsegui.files.images.model import Image, Tags
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance, frame_source, provenance_of
from sparsegui.files.spool import Spool
from sparsegui.fusion.alignment.geometry import PointPair, scale_of
from sparsegui.fusion.depth import depth_map
from sparsegui.fusion.pipeline import FusionResult, fuse_sources
from sparsegui.fusion.sources import Sources
from sparsegui.progress import Progress, span
from sparsegui.workflows.inputs import ImageFiles, protect_sources
from sparsegui.workflows.settings import FileFusionSettings

DENOISING_SHARE = 0.9  # of the progress, when sources are denoised first


@dataclass(frozen=True)
class FusionRequest:
    settings: FileFusionSettings
    points: Sequence[PointPair] = ()
    dictionary: Dictionary | None = None

    def provenance(self, sources: Iterable[Mapping[str, Any]]) -> Provenance:
        dictionary = self.dictionary and self.dictionary.fingerprint
        chosen = {"points": self.points, "dictionary": dictionary}
        return provenance_of("fuse", self.settings.record() | chosen, sources)


class FusionFiles:
    """Keep one while the files stay the same, and they are aligned and denoised only once."""

    def __init__(self, frames: Sequence[ImageRef]) -> None:
        self.images = ImageFiles(frames)
        self.names = [frame.name for frame in frames]
        self.hashed = [frame_source(frame) for frame in frames]
        self.contents = [(each["sha256"], each.get("page", 1)) for each in self.hashed]
        self._sources = {False: Sources(self.images, self.names, self._pixel_size)}

    def prepare(self, settings: FileFusionSettings, progress: Progress) -> tuple[Sources, Progress]:
        """The sources to fuse, and the progress that is left for that."""
        if settings.denoise not in self._sources:
            from sparsegui.denoising.pipeline import denoise  # slow to import, seldom used

            denoised = Spool()
            for index, name in enumerate(self.names):
                stage = span(
                    progress, *(DENOISING_SHARE * at / len(self.names) for at in (index, index + 1))
                )
                denoised.append(denoise(self.images[index], name=name, progress=stage).image)
            self._sources[True] = Sources(denoised, self.names, self._pixel_size)
            progress = span(progress, DENOISING_SHARE, 1)
        return self._sources[settings.denoise], progress

    def fuse(self, request: FusionRequest, progress: Progress) -> FusionResult:
        sources, progress = self.prepare(request.settings, progress)
        return fuse_sources(sources, request.settings, request.points, request.dictionary, progress)

    def tags_for(self, result: FusionResult) -> Tags:
        """Each tag comes from the source it is most true of, or else the next that has it."""
        tags, transforms = self.images.tags, result.scene.placement.transforms
        order = sorted(range(len(tags)), key=lambda index: index != result.reference)
        exif = next((tags[index].exif for index in order if tags[index].exif), None)
        measured = next((index for index in order if tags[index].physical_size), result.reference)
        size, scale = tags[measured].pixel_size, scale_of(transforms[measured])
        size = (size[0] * scale, size[1] * scale) if size else None
        return Tags(tags[result.scene.colour_source].icc_profile, exif, size)

    def save(self, result: FusionResult, path: Path, provenance: Provenance) -> list[str]:
        """Returns a sentence for each thing that the file's format changed or left out."""
        return self._write(
            path, Image(result.image, result.alpha, self.tags_for(result), provenance)
        )

    def save_depth(self, result: FusionResult, path: Path, provenance: Provenance) -> list[str]:
        tags = Tags(pixel_size=self.tags_for(result).pixel_size)
        return self._write(
            path, Image(depth_map(result), None, tags, provenance | {"job": "depth map"})
        )

    def _write(self, path: Path, image: Image) -> list[str]:
        protect_sources(path, (frame.path for frame in self.images.frames))
        return write_image(path, image)

    def _pixel_size(self, index: int) -> float | None:
        size = self.images.tags[index].physical_size
        return size[0] if size else None
