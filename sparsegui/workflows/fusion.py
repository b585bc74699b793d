"""Fusing image files and saving the result with their tags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sparsegui.analysis.fusion.depth import depth_map, depth_of
from sparsegui.analysis.fusion.modes import AUTO, PANSHARPEN
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.stated import Stated
from sparsegui.errors import InputError
from sparsegui.files.images.exif import stops_in
from sparsegui.files.images.outlines import are_unlike_tiffs
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.imaging.alignment.geometry import PointPair, scale_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.lazy import deferred
from sparsegui.parallel import kept_threads, meanwhile
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.spool import Spool
from sparsegui.workflows.inputs import ImageFiles, refuse_several_thermal, why_no_pair
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from sparsegui.workflows.thermal_sources import with_thermal
from sparsegui.workflows.volumes.choosing import refuse_volumes
from sparsegui.workflows.volumes.slices import scanned, sources_of

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.pipeline import FusionResult
    from sparsegui.workflows.pansharpening import PanFiles

MEANING = ("modality", "unit", "rescale", "no_data", "window")
READING_SHARE = 0.15
DENOISING_SHARE = 0.9  # of the progress, when sources are denoised first
_denoise = deferred("sparsegui.analysis.denoising.pipeline:denoise")  # slow to import, seldom used
# These load the kernels, which one core does while another reads the files.
_fuse_sources = deferred("sparsegui.analysis.fusion.pipeline:fuse_sources")
_fuse_channel = deferred("sparsegui.analysis.fusion.pipeline:fuse_channel")
_colour_source = deferred("sparsegui.analysis.fusion.thermal.presentation:colour_source")
_load_engine = deferred("sparsegui.analysis.fusion.pipeline:coders_for", None)
_pan_files = deferred("sparsegui.workflows.pansharpening:PanFiles")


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
        if reason := why_no_pair(frames):
            raise InputError(reason)
        self.images = ImageFiles(frames, identifying)
        self.names = [frame.name for frame in frames]
        self.hashed = sources_of(frames)
        # By whether they are denoised, and the channel if it is only one.
        self._sources: dict[tuple[bool, int | None], Sources] = {
            (False, None): Sources(self.images, self.names, self._stated)
        }

    @cached_property
    def pan(self) -> PanFiles:
        return _pan_files(self.images.frames, self._sources[False, None])

    def prepare(self, settings: FileFusionSettings, progress: Progress) -> tuple[Sources, Progress]:
        """The sources to fuse, and the progress that is left for that."""
        if self._is_pan(settings, progress):
            raise InputError("Pan-sharpening has only one method, so there is nothing to compare.")
        refuse_volumes(self.images.frames, settings)
        refuse_several_thermal(self.images.frames, settings.mode)
        if (settings.denoise, None) not in self._sources:
            self._spool([None], settings.denoise, span(progress, 0, DENOISING_SHARE))
            progress = span(progress, DENOISING_SHARE, 1)
        return self._sources[settings.denoise, None], progress

    @kept_threads()
    def fuse(self, request: FusionRequest, progress: Progress, shown: bool = True) -> FusionResult:
        """A pan-sharpened result that is not to be `shown` gets its pixels only as it is saved."""
        if self._is_pan(request.settings, span(progress, 0, READING_SHARE)):
            asked = request.settings, request.points, request.dictionary
            return self.pan.fuse(*asked, shown, span(progress, READING_SHARE, 1))
        sources, progress = self.prepare(request.settings, progress)
        with meanwhile(_load_engine):
            sources.survey(span(progress, 0, READING_SHARE))
        middle = READING_SHARE + (1 - READING_SHARE) / (1 + self._band_count())
        asked = request.settings, request.points, request.dictionary
        result = _fuse_sources(sources, *asked, span(progress, READING_SHARE, middle))
        undecoded = [at.why_no_temperatures for at in self.images.frames[:2] if at.undecoded]
        result = replace(result, notes=(*result.notes, *undecoded))
        return self.with_channels(result, request.settings, span(progress, middle, 1))

    def with_channels(
        self, result: FusionResult, settings: FileFusionSettings, progress: Progress
    ) -> FusionResult:
        """Sources with bands have been fused as the pictures that show them. This fuses each."""
        bands = range(self._band_count() if result.scene.mode.one_sensor else 0)
        if not bands:
            merged = [
                at for at, tags in zip(self.names, self.images.tags, strict=True) if tags.banded
            ]
            notes = [f"The channels of {name} were fused as one picture." for name in merged[:1]]
            return replace(result, notes=(*result.notes, *notes))
        if (settings.denoise, 0) not in self._sources:
            self._spool(bands, settings.denoise, span(progress, 0, 0.2))
        stages = in_stages(bands, span(progress, 0.2, 1))
        fused = [
            _fuse_channel(result, self._sources[settings.denoise, at], part) for at, part in stages
        ]
        result = replace(result, channels=tuple(fused))
        return replace(result, image=self.image_of(result).pixels)

    def image_of(self, result: FusionResult) -> Image:
        if result.sharpening:
            return self.pan.image_of(result.image, result.to_saved)
        tags = self.tags_for(result)
        if result.channels:
            return Image.of(np.dstack([each.image for each in result.channels]), result.alpha, tags)
        return Image(result.image, result.alpha, tags)

    def tags_for(self, result: FusionResult) -> Tags:
        """Each tag comes from the source it is most true of, or else the next that has it."""
        tags, transforms = self.images.tags, result.scene.placement.transforms
        order = sorted(range(len(tags)), key=lambda index: index != result.reference)
        measured = next((index for index in order if tags[index].physical_size), result.reference)
        size, scale = tags[measured].pixel_size, scale_of(transforms[measured], result.scene.shape)
        places = (
            place.resampled(transforms[at], result.scene.shape)
            for at in order
            if (place := tags[at].georeference)
        )
        colour = tags[_colour_source(result.scene, result.settings)]
        # What values mean stays true only where it is the same for all the sources.
        same = [name for name in MEANING if len({repr(getattr(at, name)) for at in tags}) == 1]
        same = same if result.scene.mode.one_sensor else []
        meaning = {
            name: getattr(tags[0], name) for name in same if name != "unit" or "rescale" in same
        }
        count = len(result.channels) or np.atleast_3d(result.image).shape[2]
        fits = len(colour.channels) == count and result.scene.mode.one_sensor
        return Tags(
            colour.icc_profile,
            next((tags[index].exif for index in order if tags[index].exif), None),
            (size[0] * scale, size[1] * scale) if size else None,
            tags[measured].calibrated,
            georeference=next(places, None),
            channels=colour.channels if fits and (result.channels or not colour.banded) else (),
            one_page=colour.one_page,
            gamma=colour.gamma,
            chromaticity=colour.chromaticity,
            **meaning,
        )

    def save(
        self,
        result: FusionResult,
        path: Path,
        provenance: Provenance,
        export: ExportSettings,
        progress: Progress = silent,
    ) -> list[str]:
        """Returns a sentence for each thing that was changed or left out."""
        if result.sharpening:
            return self.pan.save(path, provenance, export, progress)
        image = replace(self.image_of(result), provenance=provenance)
        return write_image(path, image, **export.record())

    @property
    def stated_step(self) -> float | None:
        """Between frames in µm, once they have been read, if their file says."""
        return self.images.tags[0].plane_step

    def height_image(self, result: FusionResult, step: float) -> Image:
        """In µm from the first frame's focus, toward the last's."""
        tags = replace(self.tags_for(result).geometry(), unit="µm")
        return Image(depth_of(result) * np.float32(step), None, tags)

    def save_depth(
        self, result: FusionResult, path: Path, provenance: Provenance, step: float | None = None
    ) -> list[str]:
        """With the `step` between frames, a height map."""
        if step is None:
            image = Image(depth_map(result), None, self.tags_for(result).geometry())
        else:
            image = self.height_image(result, step)
        made = {"job": "depth map"} if step is None else {"job": "height map", "step_um": step}
        return write_image(path, replace(image, provenance=provenance | made))

    def _is_pan(self, settings: FileFusionSettings, progress: Progress) -> bool:
        """Left to decide, only TIFFs on different grids are looked into."""
        if settings.mode == AUTO:
            return are_unlike_tiffs(self.images.frames) and self.pan.suits(progress)
        return settings.mode == PANSHARPEN.key

    def _band_count(self) -> int:
        """If every source has as many."""
        counts = {len(tags.channels) if tags.banded else 0 for tags in self.images.tags}
        return counts.pop() if len(counts) == 1 else 0

    def _spool(self, bands: Sequence[int | None], denoised: bool, progress: Progress) -> None:
        """Each source is read once, and kept on the disk band by band."""
        spool = Spool()
        for index, stage in in_stages(range(len(self.names)), progress):
            image = self.images.read(index)
            for band, part in in_stages(bands, stage):
                part(0, "Reading")
                values = (image if band is None else image.band(band)).with_alpha()
                name = self.names[index]
                spool.append(
                    _denoise(values, name=name, progress=part).image if denoised else values
                )
        for number, band in enumerate(bands):
            own = spool[number :: len(bands)]
            self._sources[denoised, band] = Sources(own, self.names, self._stated)

    def _stated(self, index: int) -> Stated:
        tags = self.images.tags[index]
        size, on_stage = tags.physical_size, bool(tags.plane_step or tags.banded)
        stops = stops_in(tags.exif) if tags.exif else None
        scan = scanned(self.images.frames, index, tags)
        stated = Stated(size and size[0], on_stage, stops, tags.modality, tags.banded, scanned=scan)
        return with_thermal(replace(stated, mapped=bool(tags.georeference)), self.images, index)
