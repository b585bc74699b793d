"""What the user can choose in each of the three steps."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

METHODS = {"best": "Best", "paper": "The paper's, literally"}
REDUCTIONS = {"fine": 1, "medium": 2, "coarse": 4}


@dataclass(frozen=True)
class RecognitionSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "best compares texture statistics, wherever and however the texture lies; paper compares "
        "maps of filter responses place by place.",
        choices=METHODS,
    )


@dataclass(frozen=True)
class MapSettings(Settings):
    texture: str = setting(
        "fine",
        "Texture",
        "fine judges a pixel by some 50 pixels around it, medium by 100 and coarse by 200. The "
        "coarser ones are faster, and miss small particles.",
        choices={name: name.capitalize() for name in REDUCTIONS},
    )
    even_light: bool = setting(
        True,
        "Even out the light",
        "Shading from the lamp or the detector is taken out before the phases are told apart.",
        expert=True,
    )


@dataclass(frozen=True)
class MeasureSettings(Settings):
    boundaries: bool = setting(
        False,
        "It is the grain boundaries",
        "The measured phase is the etched lines between grains, not the grains themselves.",
    )
    smallest: int = setting(
        4,
        "Smallest particle",
        "Specks and holes of fewer pixels count neither as particles nor in intercepts.",
        bounds=(1, 100_000),
        unit="px",
    )
