"""A collection from a folder, from image files, from a table or from a matrix."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors.pictures import view_of
from sparsegui.descriptors.samples import Samples
from sparsegui.errors import InputError, require_some
from sparsegui.files import DATA_SUFFIXES, MATRIX_SUFFIXES
from sparsegui.files.data_matrices import read_data_matrix
from sparsegui.files.data_tables import table_of
from sparsegui.files.folders import images_under
from sparsegui.files.images.reader import ImageRef, frame_record, frame_source
from sparsegui.files.provenance import Provenance, file_source, provenance_of
from sparsegui.files.sheets import Sheet, read_sheet
from sparsegui.files.table_choices import IGNORED, NUMBER, TableChoices
from sparsegui.files.variables import Variable
from sparsegui.imaging.levels import Range, ends_of
from sparsegui.imaging.pixels import colour_levels
from sparsegui.names import counted, first_and_more
from sparsegui.progress import Progress, silent, span
from sparsegui.settings import Settings
from sparsegui.workflows.inputs import distinctly_named, list_readable
from sparsegui.workflows.many import several_at_once

Ranges = Mapping[str, tuple[float, float]]  # black and white, by the type of pixel

MOST_IMAGES = 20_000  # their views and descriptions then take up to 5 GB


@dataclass(frozen=True, eq=False)
class Collection:
    """`labels` has "" for a sample without a class. `frames` is empty unless they are image files.

    `problems` name the files that were left out. `roles` has each column of a table or matrix by
    its title, and `variables` those that count.
    """

    paths: Sequence[Path]
    samples: Samples
    names: list[str]
    labels: list[str]
    sources: list[dict[str, Any]]
    frames: Sequence[ImageRef] = ()
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    label_title: str = ""
    ranges: Ranges = field(default_factory=dict)
    variables: Sequence[Variable] = ()

    @cached_property
    def classes(self) -> Variable | None:
        title = self.label_title or "Class"
        return Variable.of_words(title, self.labels) if any(self.labels) else None

    @property
    def has_rows(self) -> bool:
        """Whether it is a table, and not pictures."""
        return bool(self.samples.columns)

    @property
    def files(self) -> list[Path]:
        return [frame.path for frame in self.frames] or list(self.paths)

    def __str__(self) -> str:
        classes, width = len(set(self.labels) - {""}), len(self.variables)
        what = f"rows of {counted(width, 'column')}" if width else "images"
        return f"{len(self.names):,} {what}" + (f" in {classes} classes" if classes else "")

    def labelled(self) -> tuple[Array, list[str]]:
        """The rows that have a class, and those classes."""
        rows = np.flatnonzero([bool(label) for label in self.labels])
        if len({self.labels[row] for row in rows}) < 2:
            need = "a sub-folder of images" if self.frames else "labels"
            raise InputError(f"{self.paths[0]}: this needs {need} for each of two or more classes.")
        return rows, [self.labels[row] for row in rows]

    def class_notes(self) -> list[str]:
        counts = Counter(self.labels)
        lone = [name for name, count in counts.items() if name and count == 1]
        unclassed = f"{counts['']} samples have no class, and are not trained on."
        notes = [unclassed] if "" in counts else []
        named = first_and_more([f"“{name}”" for name in lone], 5)
        if lone:
            notes.append(f"Only one sample, which is trained on but not tested: {named}.")
        return notes

    def provenance(self, job: str, *settings: Settings, **chosen: object) -> Provenance:
        records = {name: value for each in settings for name, value in each.record().items()}
        return provenance_of(job, records | chosen, self.sources)

    def record(self, row: int) -> dict[str, Any]:
        """Names a sample for a script."""
        if not self.frames:
            return {"file": str(self.paths[0]), "row": row + 1, "name": self.names[row]}
        return frame_record(self.frames[row])


def load_collection(
    paths: Sequence[Path],
    progress: Progress = silent,
    label: str | None = None,
    features: Sequence[str] | None = None,
    ranges: Ranges | None = None,
    choices: TableChoices = TableChoices(),
) -> Collection:
    """Read a folder, image files, a table or a matrix as a collection.

    In a folder, each sub-folder is a class. `features` and `ranges` are a model's. Pictures share
    one scale of brightness, since that may be what tells them apart.
    """
    data = [path for path in paths if path.suffix.lower() in DATA_SUFFIXES and not path.is_dir()]
    if data and len(paths) > 1:
        raise InputError(f"{data[0]}: open a table or matrix on its own.")
    if not data:
        return _from_images(paths, ranges or {}, progress)
    if data[0].suffix.lower() in MATRIX_SUFFIXES:
        return _from_matrix(data[0], ranges or {}, choices)
    sheet = read_sheet(data[0], label, choices, features, span(progress, 0, 0.5))
    return collection_of(data[0], sheet, choices, span(progress, 0.5, 1), features)


def collection_of(
    path: Path,
    sheet: Sheet,
    choices: TableChoices,
    progress: Progress,
    features: Sequence[str] | None = None,
) -> Collection:
    """The collection in a `sheet` that was read from `path` with these `choices`."""
    table = table_of(path, sheet, features, progress)
    return Collection(
        [path],
        Samples.of(table.values, table.columns),
        table.names,
        table.labels or [""] * len(table.names),
        [file_source(path) | {"classes": table.label_title} | choices.record()],
        notes=table.notes,
        roles=sheet.roles,
        variables=table.variables,
        label_title=table.label_title,
    )


def check_folder(folder: Path, progress: Progress) -> None:
    """Check that one of a folder's images can be read, without reading them all."""
    problems: list[str] = []
    for file in images_under(folder, progress, problems):
        frames, refused = list_readable([file], progress)
        if frames:
            return
        problems += refused
    require_some([], problems)


def view_of_frame(frame: ImageRef) -> Array:
    return view_of(colour_levels(frame.read().with_alpha(), str(frame.path))[0])


def _from_images(paths: Sequence[Path], ranges: Ranges, progress: Progress) -> Collection:
    """Several folders together are a class each."""
    problems, places = list[str](), dict[Path, tuple[str, str]]()
    for path in paths:
        root = path.parent if len(paths) > 1 else path
        for file in images_under(path, progress, problems) if path.is_dir() else [path]:
            parts = file.relative_to(root).parts if path.is_dir() else (file.name,)
            places[file] = parts[0] if len(parts) > 1 else "", "/".join(parts[:-1])
    listed, refused = list_readable(list(places), span(progress, 0, 0.2))
    problems += refused
    if len(listed) > MOST_IMAGES:
        raise InputError(f"{paths[0]}: only Search takes more than {MOST_IMAGES:,} images.")

    def view(frame: ImageRef, _: Progress) -> tuple[Array, str, Range, dict[str, Any]]:
        pixels = frame.read().with_alpha()
        levels, ends = colour_levels(pixels, str(frame.path))
        return view_of(levels), pixels.dtype.name, ends, frame_source(frame)

    found = dict(several_at_once(listed, view, span(progress, 0.2, 1), problems))
    require_some(found, problems)
    widest: dict[str, Range] = {}
    for _, kind, ends, _ in found.values():
        widest[kind] = ends | widest.get(kind, ends)
    ranges = {kind: (ends.low, ends.high) for kind, ends in widest.items()} | dict(ranges)
    views = [_on_scale(each, ends, Range(*ranges[kind])) for each, kind, ends, _ in found.values()]
    frames = distinctly_named(
        [replace(at, name=f"{places[at.path][1]}/{at.name}".lstrip("/")) for at in found]
    )
    sources = [
        at[3] | {"file": frame.name} for frame, at in zip(frames, found.values(), strict=True)
    ]
    names, labels = [frame.name for frame in frames], [places[frame.path][0] for frame in frames]
    listing = Samples.of(views), names, labels, sources, frames
    return Collection(paths, *listing, problems=problems, ranges=ranges)


def _on_scale(view: Array, own: Range, shared: Range) -> Array:
    if own == shared:
        return view
    return view_of(shared.to_levels(view * own.unit + own.low))


def _from_matrix(path: Path, ranges: Ranges, choices: TableChoices) -> Collection:
    data, labels = read_data_matrix(path)
    names, notes = [f"row {number + 1}" for number in range(len(data))], []
    roles, variables = dict[str, str](), list[Variable]()
    if data.ndim == 2:
        roles = _matrix_roles(path, data.shape[1], choices)
        counts = [role == NUMBER for role in roles.values()]
        values = np.where(np.isfinite(data), data, np.nan)[:, counts].astype(float)
        samples = Samples.of(values, [*compress(roles, counts)])
        variables = [*map(Variable, samples.columns, values.T)]
    else:
        known = np.nan_to_num(data.astype(np.float32), posinf=0, neginf=0)
        ends = ends_of(known.reshape(len(known), -1))
        ranges = {"matrix": (ends.low, ends.high)} | dict(ranges)
        ends = Range(*ranges["matrix"])
        levels = known if data.dtype == np.uint8 else ends.to_levels(known)
        pictures = levels[..., 0] if levels.shape[3:] == (1,) else levels
        samples = Samples.of([*map(view_of, pictures)])
        height, width = data.shape[1:3]
        notes.append(f"Each sample is taken as a picture of {width}×{height} pixels.")
    labels, sources = labels or [""] * len(data), [file_source(path) | choices.record()]
    listing = samples, names, labels, sources
    return Collection(
        [path], *listing, notes=notes, roles=roles, ranges=ranges, variables=variables
    )


def _matrix_roles(path: Path, width: int, choices: TableChoices) -> dict[str, str]:
    """Its columns are numbers, unless they are left out."""
    left_out = {at.removeprefix("column ") for at, role in choices.roles if role == IGNORED}
    numbers = map(str, range(1, width + 1))
    roles = {f"column {at}": IGNORED if at in left_out else NUMBER for at in numbers}
    if NUMBER not in roles.values():
        raise InputError(f"{path}: all of its columns are left out.")
    return roles
