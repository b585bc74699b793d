"""Comparing two files, and the table and pictures that are saved of it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sparsegui.analysis.change.comparing.pipeline import compare_sources
from sparsegui.analysis.change.comparing.result import Comparison
from sparsegui.analysis.change.comparing.views import ComparedImage
from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.arrays import Array, full_scale
from sparsegui.errors import InputError
from sparsegui.files.images.grouping import Picks, picked, with_one_balance
from sparsegui.files.images.reader import ImageRef, frame_source, list_frames
from sparsegui.files.images.writer import write_image
from sparsegui.files.outputs import Guard, make_folder
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.files.tables import save_table
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.lengths import UNITS, unit_for
from sparsegui.imaging.missing import opacity_of
from sparsegui.progress import Progress, reporting, span
from sparsegui.tables import Table
from sparsegui.workflows.change.marked_picture import marked_pair
from sparsegui.workflows.inputs import distinctly_named

TABLE, MARKED, NUMBERED, ALIGNED = "regions.csv", "changes.png", "regions.tif", "aligned.tif"
USUAL_REGION = 30  # pixels across: its width picks the unit of area


@dataclass(frozen=True)
class ComparedFiles:
    """`before` is A as it was read, with any pixel size that the user gave."""

    frames: list[ImageRef]
    before: Image
    result: Comparison
    settings: CompareSettings

    @property
    def after(self) -> Image:
        """B on A's grid, transparent where it was not compared."""
        pixels, compared, tags = self.result.aligned, self.result.compared, self.before.tags
        alpha = None if compared.all() else compared * pixels.dtype.type(full_scale(pixels.dtype))
        if np.atleast_3d(pixels).shape != self.before.values.shape:
            tags = replace(tags.geometry(), rescale=tags.rescale, unit=tags.unit)
        return Image.of(np.atleast_3d(pixels), alpha, replace(tags, exif=None))

    def provenance(self) -> Provenance:
        return provenance_of(
            "change compare", self.settings.record(), map(frame_source, self.frames)
        )

    def summary(self) -> str:
        if not (regions := self.result.regions):
            return "No change was found."
        area = sum(each.area_px for each in regions)
        physical = f" or {area * unit[1]:.4g} {unit[0]}" if (unit := self._area_unit()) else ""
        share = 100 * area / np.count_nonzero(self.result.compared)
        count = "1 region" if len(regions) == 1 else f"{len(regions):,} regions"
        part = f"{share:.1f}%" if share >= 0.1 else "under 0.1%"
        return f"{count} changed: {area:,} px{physical}, {part} of what was compared."

    def table(self) -> Table:
        units = [unit] if (unit := self._area_unit()) else []
        header = ["Region", "Area, px", *(f"Area, {name}" for name, _ in units), "Kind", "Strength"]
        rows = [
            [
                number,
                at.area_px,
                *(at.area_px * size for _, size in units),
                at.kind,
                at.strength,
                *at.box,
            ]
            for number, at in enumerate(self.result.regions, 1)
        ]
        return Table([*header, "Left", "Top", "Width", "Height"], rows)

    def _area_unit(self) -> tuple[str, float] | None:
        """Its name, and a pixel's area in it."""
        if not (size := self.before.tags.physical_size):
            return None
        unit = unit_for(USUAL_REGION * size[0])
        return f"{unit}²", size[0] * size[1] / UNITS[unit] ** 2


def compare_files(
    a: Path, b: Path, settings: CompareSettings, progress: Progress, picks: Picks | None = None
) -> ComparedFiles:
    """Compare two files. Of one with several frames, the first that is picked is taken."""
    listed = [picked(list_frames(path), picks or {}) for path in (a, b)]
    frames = distinctly_named(with_one_balance([each[0] for each in listed]))
    notes = [f"Of several frames, {each[0].name} was taken." for each in listed if len(each) > 1]
    if all(frame.layers for frame in frames):  # temperatures, not the camera's screenshots
        frames = [frame.layers[0] for frame in frames]
    before, after = (frame.read() for frame in reporting(frames, span(progress, 0, 0.1), "Reading"))
    names = frames[0].name, frames[1].name
    result, before, settings = compare_images(
        before, after, names, settings, span(progress, 0.1, 1)
    )
    return ComparedFiles(frames, before, replace(result, notes=notes + result.notes), settings)


def compare_images(
    before: Image,
    after: Image,
    names: tuple[str, str],
    settings: CompareSettings,
    progress: Progress,
) -> tuple[Comparison, Image, CompareSettings]:
    """Compare two images. Also returns A with its pixel size, and the settings as used."""
    if size := settings.pixel_size:
        before = replace(before, tags=before.tags.sized((size, size)))
    values, notes = after.values, []
    if (unit := before.tags.unit) and unit == after.tags.unit:
        notes.append(f"Both are in {unit}, so their values were compared as they are.")
        settings, values = replace(settings, match_light=False), _rescaled(after, before.tags)
    sources = _source(names[0], before, before.values), _source(names[1], after, values)
    result = compare_sources(*sources, settings, before.tags.physical_size, progress)
    return replace(result, notes=notes + result.notes), before, settings


def _source(name: str, image: Image, values: Array) -> ComparedImage:
    opacity = opacity_of(image.values, image.alpha)
    if opacity is not None and not opacity.any():
        raise InputError(f"{name}: every pixel is transparent or missing.")
    return ComparedImage(name, values, opacity)


def _rescaled(image: Image, like: Tags) -> Array:
    """Its values as a file with those tags would store them."""
    (slope, intercept), (own_slope, own_intercept) = like.rescale, image.tags.rescale
    if like.rescale == image.tags.rescale:
        return image.values
    return (image.values * np.float32(own_slope) + (own_intercept - intercept)) / slope


def comparison_outputs(folder: Path) -> list[Path]:
    return [folder / name for name in (MARKED, NUMBERED, ALIGNED, TABLE)]


def export_comparison(
    compared: ComparedFiles, folder: Path, guard: Guard, progress: Progress
) -> None:
    guard.check(*comparison_outputs(folder))
    make_folder(folder)
    result, made, after = compared.result, compared.provenance(), compared.after
    numbers = result.labels.astype(np.uint16 if len(result.regions) < 1 << 16 else np.uint32)
    pictures = {
        MARKED: Image(marked_pair(compared.before, after, result)),
        NUMBERED: Image(numbers, None, compared.before.tags.geometry()),
        ALIGNED: after,
    }
    for name in reporting(pictures, progress, "Saving"):
        write_image(folder / name, replace(pictures[name], provenance=made))
    save_table(compared.table(), folder / TABLE, made)
