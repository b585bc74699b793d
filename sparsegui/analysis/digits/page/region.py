"""The part of a form that is to be read."""

from dataclasses import dataclass

from sparsegui.arrays import Box
from sparsegui.errors import require

SAME_FORM = 0.05  # pages whose proportions differ by less are one form at two resolutions


@dataclass(frozen=True)
class Region:
    """`shape` is the height and width of the page that `box` was drawn on, if that is known."""

    box: Box
    shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        require(min(self.box) >= 0 and min(self.shape or [1]) > 0, "a region is impossible")

    def on(self, shape: tuple[int, ...]) -> Box:
        down, across = (new / old for new, old in zip(shape, self.shape or shape[:2], strict=False))
        if abs(down / across - 1) > SAME_FORM:
            return self.box
        left, top, width, height = self.box
        return round(left * across), round(top * down), round(width * across), round(height * down)
