"""What a source's file says of how it was taken."""

from dataclasses import dataclass

from sparsegui.imaging.image import Tags
from sparsegui.imaging.levels import Range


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
    scanned: Scanned | None = None
