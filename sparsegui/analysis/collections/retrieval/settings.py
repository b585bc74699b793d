"""What a user can choose about searching. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.errors import InputError
from sparsegui.settings import Settings, setting


@dataclass(frozen=True)
class SearchSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "Best also matches single details, however the picture is turned. The other is the "
        "paper's.",
        choices={"best": "Best", "pooled": "Pooled codes (paper)"},
    )
    top: int = setting(20, "Matches", "How many matches to give.", bounds=(1, 10_000))
    sift: float = setting(
        0.5, "Details", "How much distinct spots count (SIFT).", bounds=(0, 1), slider=True
    )
    lbp: float = setting(
        0.3, "Texture", "How much fine texture counts (LBP).", bounds=(0, 1), slider=True
    )
    hog: float = setting(
        0.2, "Shapes", "How much outlines count (HOG).", bounds=(0, 1), slider=True
    )
    pretrained: float = setting(
        0.5,
        "Subject",
        "How much it counts what the picture shows. This needs the pretrained descriptor.",
        bounds=(0, 1),
        slider=True,
        applies={"method": ["best"]},
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (any(self.weights) or (self.pretrained and self.method == "best")):
            raise InputError("At least one of the weights must be above 0.")

    @property
    def weights(self) -> tuple[float, float, float]:
        return self.sift, self.lbp, self.hog
