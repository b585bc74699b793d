"""What a TIFF's header says of its grid, without decoding any pixel."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.images.formats import TIFF, format_of
from sparsegui.files.images.reader import ImageRef
from sparsegui.imaging.position import Georeference
from sparsegui.lazy import deferred

MOST_FILES = 32  # a band each; a deep stack should not wait for all its headers


@dataclass(frozen=True)
class Outline:
    shape: tuple[int, int]
    bands: int
    georeference: Georeference | None


def outline_of(frame: ImageRef) -> Outline | None:
    """A frame's size, bands and place, from its header.

    None unless it is a TIFF's only frame. Damage is left for the reader to report.
    """
    with suppress(InputError), reading(frame.path, "image") as stream:
        if frame.frames_in_file == 1 and not frame.developed and format_of(stream) is TIFF:
            return Outline(*deferred("sparsegui.files.images.geotiff:outline")(stream))
    return None


def are_unlike_tiffs(frames: Sequence[ImageRef]) -> bool:
    """Whether all are TIFFs, not all on one grid, and one of them has a single band."""
    outlines = []
    for frame in frames if len(frames) <= MOST_FILES else ():
        if not (outline := outline_of(frame)):
            return False
        outlines.append(outline)
    grids = {(at.shape, at.georeference and at.georeference.transform) for at in outlines}
    return len(grids) > 1 and any(each.bands == 1 for each in outlines)
