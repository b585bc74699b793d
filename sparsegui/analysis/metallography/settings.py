"""What the user can choose in recognising, mapping and measuring."""

from dataclasses import dataclass
from typing import Any

from sparsegui.settings import Settings, setting

METHODS = {"best": "Best", "paper": "The paper's, literally"}
REDUCTIONS = {"fine": 1, "medium": 2, "coarse": 4}


def _evening() -> bool:
    about = "Even out light that falls off across the picture."
    return setting(True, "Even out the light", about, expert=True)


def _splitting() -> bool:
    return setting(True, "Split touching ones", "Split particles that meet at a neck.", expert=True)


def _threshold(what: str, **more: Any) -> float | None:
    about = f"{what}, as a brightness from 0 to 255, in every field."
    return setting(
        None, "Threshold", about, bounds=(0, 255), slider=True, unset="automatic", **more
    )


@dataclass(frozen=True)
class RecognitionSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "Best compares the texture, wherever and however it lies. The paper's method compares the "
        "pictures place by place.",
        choices=METHODS,
    )


@dataclass(frozen=True)
class MapSettings(Settings):
    texture: str = setting(
        "fine",
        "Texture",
        "Fine judges a pixel by some 50 pixels around it, Medium by 100 and Coarse by 200. The "
        "coarser ones are faster, and miss small particles.",
        choices={name: name.capitalize() for name in REDUCTIONS},
    )
    even_light: bool = _evening()
    pretrained: bool = setting(
        True,
        "Use the pretrained descriptor",
        "Use it where it is on this computer, for phases that differ only in texture.",
        expert=True,
    )


@dataclass(frozen=True)
class MeasureSettings(Settings):
    """For painted phases."""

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
    split: bool = _splitting()


@dataclass(frozen=True)
class GrainSettings(Settings):
    twins: bool = setting(
        False, "Count twins", "Count the straight twin lines inside a grain as boundaries."
    )
    skip_second_phase: bool = setting(
        False,
        "Skip a second phase",
        "Measure only the main phase's grains, without islands such as pearlite or graphite.",
    )
    even_light: bool = _evening()


@dataclass(frozen=True)
class FractionSettings(Settings):
    """For phases that differ in brightness."""

    phases: int = setting(2, "Phases", "How many phases differ in brightness.", bounds=(2, 4))
    threshold: float | None = _threshold("Where the dark phase ends", applies={"phases": [2]})
    even_light: bool = _evening()


@dataclass(frozen=True)
class ParticleSettings(Settings):
    bright: bool = setting(False, "They are bright", "Find bright particles on a darker ground.")
    threshold: float | None = _threshold("Where the particles end")
    smallest: float | None = setting(
        None,
        "Least size, µm",
        "Particles shorter than this are in the area, but are not counted. Without a pixel size it "
        "is in pixels.",
        bounds=(0, 1e6),
        unset="automatic",
    )
    split: bool = _splitting()
    even_light: bool = _evening()


@dataclass(frozen=True)
class GraphiteSettings(Settings):
    threshold: float | None = _threshold("Where the graphite ends")
    smallest: float = setting(
        10.0,
        "Least size",
        "Graphite shorter than this is in the area, but in no count.",
        bounds=(0, 1000),
        unit="µm",
    )
    roundness: float = setting(
        0.6,
        "A nodule's roundness",
        "The least roundness of a nodule: its area over that of the circle on its longest chord.",
        bounds=(0.1, 1),
    )
    split: bool = _splitting()
    even_light: bool = _evening()


@dataclass(frozen=True)
class LayerSettings(Settings):
    """A layer is a painted phase, and there is nothing more to choose."""
