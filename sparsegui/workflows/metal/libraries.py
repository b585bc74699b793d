"""Building reference libraries from folders and tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.recognition.descriptors import (
    describe,
    picture_to_keep,
    size_in_view,
)
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.errors import InputError
from sparsegui.files import TABLE_SUFFIXES
from sparsegui.files.access import digest_of
from sparsegui.files.folders import contents_of, images_among, walk
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import encode_image
from sparsegui.files.outputs import is_unchanged
from sparsegui.files.tables import read_columns
from sparsegui.imaging.identity import FrameKey
from sparsegui.imaging.image import Image
from sparsegui.names import counted, folded, plain_name
from sparsegui.progress import Progress, silent, span
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.many import several_at_once
from sparsegui.workflows.metal.fields import Field

COLUMNS = {
    "file": ("file", "filename", "path", "image", "imagename", "micrograph", "name"),
    "specimen": ("specimen", "specimenid", "sample", "sampleid"),
}

Filing = tuple[str, str]  # a class and a specimen
Adjusting = Callable[[FrameKey], Adjustment | None]  # the crop and scale that the user set, if any


def library_from(
    folder: Path,
    progress: Progress = silent,
    adjusting: Adjusting = lambda _: None,
    pretrained: bool = True,
) -> tuple[Library, list[str]]:
    """One sub-folder a class. A table beside those may give the specimens. Also returns notes.

    Without `pretrained`, that description is left until a picture is to be recognised.
    """
    loose, folders = contents_of(folder)
    if not folders:
        raise InputError(f"{folder}: it needs a sub-folder of images for each class, and has none.")
    placements = {
        path: place for each in folders for path, place in class_images(each, each.name).items()
    }
    references, notes = references_from(placements, progress, adjusting, pretrained)
    library = Library(tuple(each.name for each in folders)).with_references(references)
    filled = library.used_classes
    notes += [f"The class “{at}” has no images." for at in library.classes if at not in filled]
    if loose:
        notes.append(f"Images outside the class folders, such as {loose[0].name}, were left out.")
    for table in sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLE_SUFFIXES):
        try:
            library, note = with_specimens(library, table)
        except InputError as error:
            note = f"No specimens were taken from {error}"
        notes.append(note)
    return library, notes


def class_images(path: Path, label: str) -> dict[Path, Filing]:
    """A file, or the images under a folder, where each sub-folder is a specimen."""
    if not path.is_dir():
        return {path: (label, "")}
    images = (file for files, _ in walk(path) for file in images_among(files))
    return {file: (label, "".join(file.relative_to(path).parent.parts[:1])) for file in images}


def references_from(
    placements: Mapping[Path, Filing],
    progress: Progress,
    adjusting: Adjusting,
    pretrained: bool = True,
) -> tuple[list[Reference], list[str]]:
    """A reference for each readable frame, and a sentence for each file that was left out."""

    def reference(frame: ImageRef, part: Progress) -> Reference:
        field = Field(frame, adjusting(frame.key) or Adjustment())
        return _reference(field, *placements[frame.path], pretrained, part)

    frames, problems = list_readable(list(placements), span(progress, 0, 0))
    references = [each for _, each in several_at_once(frames, reference, progress, problems)]
    return references, [f"Left out {each}" for each in problems]


def readjusted(
    library: Library, fields: Sequence[Field], progress: Progress
) -> tuple[Library, list[str]]:
    """The library with these fields' references cropped and scaled as they now are, and notes."""

    def again(field: Field, part: Progress) -> Reference:
        old = known[field.key]
        return replace(_reference(field, old.label, old.specimen, True, part), name=old.name)

    known, problems = {(each.path, each.page): each for each in library.references}, list[str]()
    own = [at for at in fields if at.key in known and is_unchanged(at.key[0], known[at.key].digest)]
    changed = {
        known[field.key]: new
        for field, new in several_at_once(own, again, progress, problems)
        if (new.picture, new.pixel_size) != (known[field.key].picture, known[field.key].pixel_size)
    }
    if not changed:
        return library, problems
    references = tuple(changed.get(each, each) for each in library.references)
    note = f"Updated the crop and scale of {counted(len(changed), 'reference')} in the library."
    return replace(library, references=references), [note, *problems]


def _reference(
    field: Field, label: str, specimen: str, pretrained: bool, progress: Progress
) -> Reference:
    micrograph = field.load()
    description = describe(micrograph, pretrained=pretrained and has_weights(), progress=progress)
    picture = encode_image(Image(picture_to_keep(micrograph)))
    source = *field.key, digest_of(field.frame.path), picture, size_in_view(micrograph)
    return Reference(field.name, label, description, specimen, *source)


def with_specimens(library: Library, table: Path) -> tuple[Library, str]:
    """The table may name a file with or without its folders and its suffix."""
    rows: dict[tuple[str, ...], set[str]] = {}
    for file, specimen in read_columns(table, COLUMNS):
        if specimen:
            parts = PureWindowsPath(_spelling(file)).parts[-3:]
            rows.setdefault(parts, set()).add(specimen)
            if len(parts) == 3:  # the library's folder may have been renamed
                rows.setdefault(parts[1:], set()).add(specimen)
    references, matched = [], 0
    for each in library.references:
        ways = [path for path in (each.path, Path(each.label, each.name)) if path]
        ways += [path.with_suffix("") for path in ways]
        spellings = [tuple(map(_spelling, way.parts)) for way in ways]
        endings = (parts[-length:] for length in (3, 2, 1) for parts in spellings)
        found = next((rows[ending] for ending in endings if ending in rows), set())
        if len(found) > 1:
            raise InputError(
                f"{table}: it gives {each.name} several specimens; name its folder too."
            )
        references.append(replace(each, specimen=min(found, default=each.specimen)))
        matched += len(found)
    if not matched:
        raise InputError(f"{table}: it names none of the library's images.")
    note = f"{table.name} gave the specimens of {matched} of {len(references)} images."
    return replace(library, references=tuple(references)), note


def _spelling(name: str) -> str:
    return folded(plain_name(name))
