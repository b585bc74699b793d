"""One stroke of the retouching brush. Imports nothing heavy: the window keeps these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Touch:
    """In its source's own pixels, so it stays in place however the result is aligned or cropped.

    A stroke that `restores` brings back the fused pixels instead.
    """

    points: tuple[tuple[float, float], ...]
    width: float
    restores: bool = False


Content = tuple[str, int]  # a source file's SHA-256, and the page in it
Strokes = tuple[tuple[Content, Touch], ...]
