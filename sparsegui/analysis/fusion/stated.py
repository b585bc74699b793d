"""What a source's file says of how it was taken."""

from dataclasses import dataclass, field

from sparsegui.arrays import Array
from sparsegui.imaging.image import Tags
from sparsegui.imaging.levels import Range
from sparsegui.imaging.radiometry import Radiometry


@dataclass(frozen=True)
class Scanned:
    """A medical scan's `tags`, and its whole series' `bulk` of pixels and `shown` values."""

    tags: Tags
    bulk: Range | None = None
    shown: Range | None = None


@dataclass(frozen=True)
class Stated:
    pixel_size: float | None = None  # µm
    on_stage: bool = False  # a microscope stepped through the planes, so they lie on each other
    stops: float | None = None  # the camera's exposure; one more is twice the light
    modality: str | None = None  # a scanner's
    dyes: bool = False  # its channels are a microscope's, and no photograph's
    mapped: bool = False  # georeferenced
    scanned: Scanned | None = None
    radiometric: bool = False  # a thermal camera's, whether or not it could be decoded
    celsius: Array | None = field(default=None, compare=False)  # NaN where it is not known
    radiometry: Radiometry | None = None  # from which those can be worked out anew
    with_own_photo: bool = False  # the other source is the photo in the same file
    # 3×3, from the pixel centres of the photo in the same file to this source's
    guess: Array | None = field(default=None, compare=False)
