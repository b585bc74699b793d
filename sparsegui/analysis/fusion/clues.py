"""What `auto` goes by. Each clue is worked out when a mode first asks for it."""

from dataclasses import dataclass
from functools import cached_property

from sparsegui.analysis.fusion.alignment.focus import first_link
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import fitted
from sparsegui.imaging.alignment.likeness import black_rimmed, thumbnails

# Likeness after alignment: 0.89 or more for focus pairs, at most 0.67 for infrared and medical.
FOCUS_LIKENESS = 0.78
# Scans on black share their outline, so two MRI contrasts come closer.
FOCUS_LIKENESS_ON_BLACK = 0.93


@dataclass(frozen=True)
class Clues:
    sources: Sources
    will_be_aligned: bool

    @cached_property
    def small(self) -> tuple[Array, Array, Array]:
        """Thumbnails of the first two sources, and where they overlap."""
        first, second = self.sources.grey(0), self.sources.grey(1)
        return thumbnails(first, second, fitted(first.shape, second.shape))

    @cached_property
    def likeness(self) -> float:
        return first_link(self.sources).likeness

    @cached_property
    def differ_on_black(self) -> bool:
        return self.likeness < FOCUS_LIKENESS_ON_BLACK and all(map(black_rimmed, self.small[:2]))
