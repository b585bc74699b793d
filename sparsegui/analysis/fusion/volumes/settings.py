"""What a user can choose about two volumes. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass
from typing import Any

from sparsegui.analysis.fusion.modes import AUTO
from sparsegui.imaging.scanners import CT_WINDOWS
from sparsegui.settings import Settings, setting

GREY = "grey"
PALETTES = (GREY, "inferno", "viridis", "cividis", "turbo")
WINDOWS = {title.lower().replace(" ", "-"): title for title in CT_WINDOWS}


def _end(label: str, help: str) -> Any:
    return setting(None, label, f"{help}, in its own unit.", bounds=(-1e30, 1e30), unset=AUTO)


@dataclass(frozen=True)
class VolumeSettings(Settings):
    ct_window: str = setting(
        AUTO,
        "CT window",
        "Which tissues a CT volume shows. Left to decide, it is the file's own window, or else "
        "soft tissue.",
        choices={AUTO: "Decide for me"} | WINDOWS,
    )
    base_from: float | None = _end("Black at", "The value of the grey base that is black")
    base_to: float | None = _end("White at", "The value of the grey base that is white")
    overlay_from: float | None = _end("Overlay from", "The value at the foot of the palette")
    overlay_to: float | None = _end("Overlay to", "The value at the top of the palette")
    overlay_palette: str = setting(
        AUTO,
        "Palette",
        "The overlay's colours. Left to decide, they are Inferno for PET and SPECT, and grey for "
        "anatomy.",
        choices={AUTO: "Decide for me"} | {each: each.capitalize() for each in PALETTES},
    )
    overlay_opacity: float = setting(
        0.5, "Opacity", "0 shows only the base, and 1 only the overlay.", bounds=(0, 1), slider=True
    )
    swap: bool = setting(
        False, "Swap base and overlay", "Lay the other volume on top, and show this one in grey."
    )
    refine: bool = setting(
        False,
        "Refine the alignment",
        "Shift and turn the coarser volume until the two agree best, as after the patient moved.",
    )
