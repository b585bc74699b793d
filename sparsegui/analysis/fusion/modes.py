"""The table of fusion modes. A mode's own code is imported when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from sparsegui.lazy import deferred

AUTO = "auto"


@dataclass(frozen=True)
class Mode:
    """How a kind of sources is known, placed and fused.

    `suits(clues)` says why the sources are of this kind, or nothing. `place(sources,
    settings, points, progress)` gives their `Placement`, and `fuse(scene, settings, coder, notes,
    progress)` the `Blend` of the method `best`. `words` in file names mark a first and a second.

    Sources of `one_sensor` share a scale of brightness, and their exposure can be matched. A mode
    that `picks_sharpest` has a depth map, and one that `mixes_exposures` has a score for that.
    `keeps` is what stays where brightness and colour do not both fit, unless the two always do.

    A mode that `keeps_bands` takes its sources as measurements, never as pictures: `suits` and
    `place` are given their grids alone, and it has no other method. A `thermal` mode takes a
    radiometric file for its temperatures, and can show them in a palette.
    """

    key: str
    title: str
    suits: Callable[[Any], str]
    place: Callable[..., Any]
    fuse: Callable[..., Any]
    words: tuple[str, str] = ("", "")
    one_sensor: bool = False
    picks_sharpest: bool = False
    mixes_exposures: bool = False
    keeps: Literal["both", "brightness", "colour"] = "both"
    keeps_bands: bool = False
    thermal: bool = False


def _mode(key: str, title: str, **traits: Any) -> Mode:
    """Its code is the functions `suits`, `place` and `fuse` of the module KEY_mode."""
    module = f"sparsegui.analysis.fusion.{key}_mode"
    suits, place, fuse = (deferred(f"{module}:{at}") for at in ("suits", "place", "fuse"))
    return Mode(key, title, suits, place, fuse, **traits)


# `auto` takes the last that suits.
MODES = {
    each.key: each
    for each in (
        _mode("focus", "Different focus", one_sensor=True, picks_sharpest=True),
        _mode("exposure", "Different exposure", one_sensor=True, mixes_exposures=True),
        _mode(
            "infrared",
            "Visible + infrared",
            words=("vis visible vi rgb", "ir infrared thermal nir lwir"),
            keeps="brightness",
            thermal=True,
        ),
        _mode(
            "medical",
            "CT or PET + MRI",
            words=("ct pet spect", "mri mr t1w t2w flair"),
            keeps="colour",
        ),
        _mode("pansharpen", "Pan + multispectral", words=("pan", "ms mul mss"), keeps_bands=True),
    )
}
PANSHARPEN = MODES["pansharpen"]
