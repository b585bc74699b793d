"""All that is saved of phase mapping."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping.painting import Painting
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.imaging.identity import FrameKey

if TYPE_CHECKING:
    from sparsegui.analysis.metallography.mapping.model import PhaseModel


@dataclass(frozen=True)
class PhaseWork:
    """The strokes, the images' crops and scales, and what was learned, if anything yet."""

    painting: Painting = field(default_factory=Painting)
    settings: MapSettings = field(default_factory=MapSettings)
    model: "PhaseModel | None" = None
    adjustments: Mapping[FrameKey, Adjustment] = field(default_factory=dict)

    def moved(self, places: Mapping[FrameKey, FrameKey]) -> "PhaseWork":
        adjustments = {places.get(key, key): each for key, each in self.adjustments.items()}
        return replace(self, painting=self.painting.moved(places), adjustments=adjustments)
