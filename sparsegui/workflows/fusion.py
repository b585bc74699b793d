"""Fusing image files and saving the result with their tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparsegui.analysis.fusion.depth import depth_map
from sparsegui.analysis.fusion.pipeline import FusionResult, fuse_sources
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.files.spool import Spool
from sparsegui.imaging.alignment.geometry import PointPair, scale_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, in_stages, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.inputs import ImageFiles
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

DENOISING_SHARE = 0.9  # of the progress, when sources are denoised first
_denoise = deferred("sparsegui.analysis.denoising.pipeline:denoise")  # slow to import, seldom used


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

    def __init__(self, frames: Sequence[ImageRef], identifying: bool = False) -> None:
        self.images = ImageFiles(frames, identifying)
        self.names = [frame.name for frame in frames]
        self.hashed = [frame_source(frame) for frame in frames]
        self._sources = {False: Sources(self.images, self.names, self._pixel_size)}

    def prepare(self, settings: FileFusionSettings, progress: Progress) -> tuple[Sources, Progress]:
        """The sources to fuse, and the progress that is left for that."""
        if settings.denoise not in self._sources:
            denoised = Spool()
            stages = in_stages(self.names, span(progress, 0, DENOISING_SHARE))
            for index, (name, stage) in enumerate(stages):
                denoised.append(_denoise(self.images[index], name=name, progress=stage).image)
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

    def save(
        self, result: FusionResult, path: Path, provenance: Provenance, export: ExportSettings
    ) -> list[str]:
        """Returns a sentence for each thing that was changed or left out."""
        image = Image(result.image, result.alpha, self.tags_for(result), provenance)
        return write_image(path, image, export.keep_private)

    def save_depth(self, result: FusionResult, path: Path, provenance: Provenance) -> list[str]:
        tags = Tags(pixel_size=self.tags_for(result).pixel_size)
        made = provenance | {"job": "depth map"}
        return write_image(path, Image(depth_map(result), None, tags, made))

    def _pixel_size(self, index: int) -> float | None:
        size = self.images.tags[index].physical_size
        return size[0] if size else None
