"""Which frames are a scanner's volume. A microscope's z-stack is none."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.folders import images_among, walk
from sparsegui.files.images.formats import ImageFormat, format_of
from sparsegui.files.images.grouping import FEWEST_SLICES, as_volumes, by_source, stacks_in
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.imaging.scanners import SCANNERS

MEDICAL_FORMATS = ("DICOM", "NIfTI")
GLANCED_AT = 30  # files of a folder, and folders of a study


@dataclass(frozen=True)
class Series:
    """The slices of one volume in their order, and a name that tells it from its neighbours."""

    name: str
    frames: tuple[ImageRef, ...]


def series_in(frames: Sequence[ImageRef]) -> Iterator[Series]:
    """Each series and time that is a volume. Scout views and single pictures are passed over."""
    return (
        Series(", ".join(filter(None, [source.absolute().name, title])), tuple(stack))
        for source, own in by_source(dict.fromkeys(frames)).items()
        if len(own) >= FEWEST_SLICES and is_medical(own[0].path)
        for title, stack in stacks_in(own).items()
        if _is_volume(stack)
    )


def holds_volume(paths: Sequence[Path]) -> bool:
    """Whether these paths hold a volume, by a glance quick enough for the window's thread."""
    loose = [path for path in paths if not path.is_dir()]
    for files in [loose, *(_first_images(path) for path in paths if path.is_dir())]:
        frames = []
        for file in filter(is_medical, files[:GLANCED_AT]):
            with suppress(InputError):
                frames += list_frames(file)
        with suppress(InputError):
            if any(series_in(as_volumes(frames))):
                return True
    return False


def is_medical(path: Path) -> bool:
    with suppress(InputError):
        return format_at(path).title in MEDICAL_FORMATS
    return False


def format_at(path: Path) -> ImageFormat:
    with reading(path, "image") as stream:
        return format_of(stream)


def with_series_folders(paths: Iterable[Path]) -> list[Path]:
    """A study's folder, which has no images itself, stands for the folders under it that do."""
    found = []
    for path in paths:
        folders = (
            images[0].parent
            for files, _ in (walk(path) if path.is_dir() else ())
            if (images := images_among(files))
        )
        first = next(folders, path)
        found += [path] if first == path else [first, *folders]
    return found


def _first_images(folder: Path) -> list[Path]:
    with suppress(InputError):
        listed = (images_among(files[:GLANCED_AT]) for files, _ in islice(walk(folder), GLANCED_AT))
        return next(filter(None, listed), [])
    return []


def _is_volume(stack: Sequence[ImageRef]) -> bool:
    if len({each.place.plane for each in stack}) < FEWEST_SLICES:
        return False
    decoded = stack[0].decoded()
    tags, grey = decoded.tags, decoded.parts()[0].shape[2] == 1
    return bool(grey and tags.scan and (tags.position or tags.modality in SCANNERS))
