"""Building reference libraries from folders and tables."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sparsegui.analysis.metallography.recognition.descriptors import describe, picture_to_keep
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.errors import InputError
from sparsegui.files import TABLE_SUFFIXES
from sparsegui.files.access import digest_of
from sparsegui.files.folders import contents_of, images_among, walk
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.images.writer import encode_image
from sparsegui.files.tables import read_columns
from sparsegui.imaging.image import Image
from sparsegui.names import folded, plain_name
from sparsegui.progress import Progress, silent, span
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.many import several_at_once
from sparsegui.workflows.metal.fields import Field

COLUMNS = {
    "file": ("file", "filename", "path", "image", "imagename", "micrograph", "name"),
    "specimen": ("specimen", "specimenid", "sample", "sampleid"),
}

Filing = tuple[str, str]  # a class and a specimen


def library_from(folder: Path, progress: Progress = silent) -> tuple[Library, list[str]]:
    """One sub-folder a class. A table beside those may give the specimens. Also returns notes."""
    loose, folders = contents_of(folder)
    if not folders:
        raise InputError(f"{folder}: it needs one sub-folder of images a class, and has none.")
    placements = {
        path: place for each in folders for path, place in class_images(each, each.name).items()
    }
    references, notes = references_from(placements, progress)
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
    placements: Mapping[Path, Filing], progress: Progress
) -> tuple[list[Reference], list[str]]:
    """Also returns a sentence for each file that was left out."""

    def reference(frame: ImageRef) -> Reference:
        micrograph, (label, specimen) = Field(frame).load(), placements[frame.path]
        (pixels, size), digest = picture_to_keep(micrograph), digest_of(frame.path)
        source = *frame.key, digest, encode_image(Image(pixels)), size
        return Reference(frame.name, label, describe(micrograph), specimen, *source)

    frames, problems = list_readable(list(placements), span(progress, 0, 0))
    references = [each for _, each in several_at_once(frames, reference, progress, problems)]
    return references, [f"Left out {each}" for each in problems]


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
