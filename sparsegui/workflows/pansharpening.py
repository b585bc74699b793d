"""Pan-sharpening files, and saving the result a tile at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sparsegui.analysis.fusion.modes import AUTO, PANSHARPEN
from sparsegui.analysis.fusion.pansharpening.grids import Grid, Unrelated, are_mapped
from sparsegui.analysis.fusion.pansharpening.rasters import Band, bands_of
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.formats import writer_for
from sparsegui.files.images.geotiff import system_name
from sparsegui.files.images.outlines import Outline, outline_of
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import write_image, write_in_tiles
from sparsegui.files.provenance import Provenance
from sparsegui.imaging.alignment.geometry import Placement, PointPair, similarity
from sparsegui.imaging.channels import Scale, channels_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.levels import Range
from sparsegui.imaging.missing import marked
from sparsegui.imaging.tones import whole_levels
from sparsegui.lazy import deferred
from sparsegui.parallel import chunks, meanwhile
from sparsegui.progress import Progress, reporting, span
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

if TYPE_CHECKING:
    from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening
    from sparsegui.analysis.fusion.pipeline import FusionResult

PREVIEW_VALUES = 40_000_000  # in all the bands
PICTURE_VALUES = 200_000_000  # formats other than TIFF are written from memory
SHOWN = 0.001, 0.995  # the quantiles that are black and white in a picture
_check_request = deferred("sparsegui.analysis.fusion.pansharpen_result:check_request")
_result_of = deferred("sparsegui.analysis.fusion.pansharpen_result:result_of")
_load_kernels = deferred("sparsegui.analysis.fusion.pansharpen_result:load_kernels")


@dataclass(frozen=True)
class _Raster:
    grid: Grid
    bands: tuple[Band, ...]
    tags: Tags


@dataclass(frozen=True)
class _Sharpened:
    sharpening: Sharpening
    placement: Placement
    tags: Tags


class PanFiles:
    """Keep one while the files stay the same, and they are read and measured only once."""

    def __init__(self, frames: Sequence[ImageRef], sources: Sources) -> None:
        self._frames, self._sources = frames, sources
        self._found: _Sharpened | None = None
        self._declined = False

    def suits(self, progress: Progress) -> bool:
        """For `auto`. What could be another kind of pair must also show the same detail."""
        if self._declined or not self._reason:
            return False
        in_colour = sorted(grid.bands for grid in self._outlined) == [1, 3]
        doubtful = in_colour or not are_mapped(self._outlined)
        try:
            trusted = self._sharpened(progress).sharpening.calibration.trusted
        except Unrelated:
            if not doubtful:
                raise
            self._declined = True
        else:
            self._declined = doubtful and not trusted
        return not self._declined

    def fuse(
        self,
        settings: FileFusionSettings,
        points: Sequence[PointPair],
        dictionary: Dictionary | None,
        shown: bool,
        progress: Progress,
    ) -> FusionResult:
        found = self._sharpened(span(progress, 0, 0.2))
        _check_request(settings, points)
        if settings.in_force().get("denoise") or (dictionary and settings.uses_dictionary):
            raise InputError(
                "Pan-sharpening uses neither denoising nor a dictionary; leave them out."
            )
        step = _preview_step(found.sharpening.shape)
        made = found.sharpening, self._sources, found.placement, settings, step if shown else None
        result = _result_of(*made, span(progress, 0.2, 1))
        chose = [self._reason] if settings.mode == AUTO else []
        return replace(result, notes=(*chose, *result.notes))

    def image_of(self, values: Array, to_whole: Array) -> Image:
        """Of values whose pixels `to_whole` takes to the whole result's."""
        assert self._found
        tags, alpha = _moved(self._found.tags, to_whole), None
        if tags.no_data is not None and (absent := marked(values, tags.no_data)).any():
            alpha = np.where(absent, 0, values.dtype.type(full_scale(values.dtype)))
        return Image.of(values, alpha, tags)

    def recorded(self) -> Image:
        """The bands as they came, or some of their pixels: what a result should look like."""
        assert self._found
        sharpening = self._found.sharpening
        step = _preview_step((*sharpening.pair.cells, sharpening.shape[2]))
        parts = [band.part(np.s_[::step, ::step]) for band in sharpening.pair.bands]
        values = np.dstack([each.values for each in parts]).astype(sharpening.dtype)
        for number, part in enumerate(parts):
            if part.missing is not None:
                values[part.missing, number] = sharpening.no_data
        return self.image_of(values, np.eye(3))

    def close_up(
        self, result: FusionResult, values: Array, left: int, top: int
    ) -> tuple[Image, Array]:
        """Of saved `values` from this pixel on. Also returns where they lie on the preview."""
        to_whole = similarity(x=left, y=top)
        return self.image_of(values, to_whole), np.linalg.solve(result.to_saved, to_whole)

    def save(
        self, path: Path, provenance: Provenance, export: ExportSettings, progress: Progress
    ) -> list[str]:
        """Returns a sentence for each thing that was changed or left out."""
        assert self._found
        sharpening, holds = self._found.sharpening, writer_for(path).holds
        if holds and holds.measurements:
            pixel = np.zeros((1, 1, sharpening.shape[2]), sharpening.dtype)
            like = replace(Image.of(pixel, None, self._found.tags), provenance=provenance)
            tiles, size = _tiles(sharpening, progress), sharpening.shape[:2]
            write_in_tiles(path, like, size, tiles, sharpening.tile, export.compress)
            return []
        if math.prod(sharpening.shape) > PICTURE_VALUES:
            raise InputError(f"{path}: a scene this large can be saved only as a TIFF.")
        image = self.image_of(sharpening.whole(progress), np.eye(3))
        notes = []
        if image.pixels.dtype != np.uint8:  # a satellite's counts would look black
            image, notes = (
                _stretched(image),
                ["The picture is stretched for viewing; a TIFF keeps the values."],
            )
        return notes + write_image(path, replace(image, provenance=provenance), **export.record())

    @cached_property
    def _outlined(self) -> list[Grid]:
        return [_grid(frame.name, at) for frame in self._frames if (at := outline_of(frame))]

    @cached_property
    def _reason(self) -> str:
        return PANSHARPEN.suits(self._outlined) if len(self._outlined) == len(self._frames) else ""

    def _sharpened(self, progress: Progress) -> _Sharpened:
        if self._found is None:
            with meanwhile(_load_kernels):
                read = reporting(self._frames, span(progress, 0, 0.7), "Reading")
                rasters = [_read(frame) for frame in read]
            placement = PANSHARPEN.place([each.grid for each in rasters])
            tags, sources = _tags_for(rasters, placement), [each.bands for each in rasters]
            sharpening = PANSHARPEN.fuse(sources, placement, tags.no_data, span(progress, 0.7, 1))
            self._found = _Sharpened(
                sharpening, placement, replace(tags, no_data=sharpening.no_data)
            )
        return self._found


def _stretched(image: Image) -> Image:
    there = None if image.alpha is None else image.alpha > 0
    sample = image.pixels[::3, ::3] if there is None else image.pixels[::3, ::3][there[::3, ::3]]
    low, high = np.nanquantile(sample, SHOWN).tolist() if sample.size else (0, 1)
    pixels = whole_levels(np.nan_to_num(Range(low, max(high, low + 1e-9)).to_levels(image.pixels)))
    return Image(pixels, None if there is None else there * np.uint8(255), image.tags.geometry())


def _preview_step(shape: Sequence[int]) -> int:
    return math.ceil(math.sqrt(math.prod(shape) / PREVIEW_VALUES))


def _read(frame: ImageRef) -> _Raster:
    """The mark for no data is left to `bands_of`, which takes it band by band."""
    no_data = (decoded := frame.decoded()).tags.no_data
    values, alpha, tags = replace(decoded, tags=replace(decoded.tags, no_data=None)).parts()
    grid = _grid(frame.name, Outline(values.shape[:2], values.shape[2], tags.georeference))
    return _Raster(grid, bands_of(values, alpha, no_data), replace(tags, no_data=no_data))


def _grid(name: str, outline: Outline) -> Grid:
    if not ((where := outline.georeference) and where.transform):
        return Grid(name, outline.shape, outline.bands)
    from_corner = np.reshape([*where.transform, 0, 0, 1], (3, 3))
    to_map = from_corner @ similarity(x=0.5, y=0.5)
    return Grid(name, outline.shape, outline.bands, to_map, system_name(where))


def _tags_for(rasters: Sequence[_Raster], placement: Placement) -> Tags:
    """The place is the pan band's, and the meaning of the values is the bands'."""
    coarse = [each for at, each in enumerate(rasters) if at != placement.reference]
    places = [
        _moved(rasters[at].tags, placement.transforms[at])
        for at in (placement.reference, int(placement.reference == 0))
    ]
    place = max(places, key=lambda at: (bool(at.georeference), bool(at.physical_size)))
    tags = replace(place.geometry(), one_page=True)
    marks = (each.tags.no_data for each in coarse if each.tags.no_data is not None)
    tags = replace(tags, no_data=next(marks, None))
    if len(coarse) == 1:
        own = coarse[0].tags
        meaning = {
            name: getattr(own, name) for name in ("channels", "unit", "rescale", "icc_profile")
        }
        return replace(tags, **meaning)
    named = [each for raster in coarse for each in _named_bands(raster)]
    channels = channels_of(len(named), [name for name, _ in named])
    scaled = any(scale != Scale() for _, scale in named)
    pairs = zip(channels, named, strict=True)
    return replace(
        tags,
        channels=tuple(replace(at, scale=scale if scaled else None) for at, (_, scale) in pairs),
    )


def _named_bands(raster: _Raster) -> Iterator[tuple[str, Scale]]:
    """A band that has no name of its own goes by its file's."""
    stem, channels, count = Path(raster.grid.name).stem, raster.tags.channels, len(raster.bands)
    for number in range(count):
        name = channels[number].name if channels else ""
        yield name or (stem if count == 1 else f"{stem} {number + 1}"), raster.tags.scale_of(number)


def _moved(tags: Tags, to_source: Array) -> Tags:
    """Of a picture whose pixels this upright transform takes to the present one's."""
    size, (across, down) = tags.pixel_size, np.abs(to_source.diagonal()[:2]).tolist()
    return replace(
        tags,
        pixel_size=size and (size[0] * across, size[1] * down),
        georeference=tags.georeference and tags.georeference.resampled(to_source),
    )


def _tiles(sharpening: Sharpening, progress: Progress) -> Iterator[Array]:
    for _, block in sharpening.blocks(progress):
        for columns in chunks(block.shape[1], sharpening.tile):
            yield block[:, columns] if block.shape[2] > 1 else block[:, columns, 0]
