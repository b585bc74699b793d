"""What a user can choose about fusion. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.analysis.fusion.modes import AUTO, MODES
from sparsegui.imaging import EDGE_COHERENCE, SMOOTH_VARIANCE
from sparsegui.settings import Settings, setting

METHODS = {
    "best": "Best",
    "block-sparse": "Block sparse (paper)",
    "sparse": "Single dictionary",
    "dwt": "Wavelet (DWT)",
    "contourlet": "Contourlet",
}
PROJECTIONS = {"max": "Maximum projection", "mean": "Mean projection"}
ALL_METHODS = METHODS | PROJECTIONS
PRESENTATIONS = {"auto": "Decide for me", "palette": "Palette and edges", "blend": "Blend"}
THERMAL_PALETTES = {
    "inferno": "Inferno",
    "turbo": "Turbo (rainbow)",
    "viridis": "Viridis",
    "cividis": "Cividis",
    "white-hot": "White is hot",
    "black-hot": "Black is hot",
}
TEMPERATURES = (-273, 5000)  # °C
# The settings that matter only to some infrared pairs.
FOR_INFRARED, FOR_PALETTES = ("thermal", "presentation"), ("edges", "palette")
FOR_TEMPERATURES = ("coldest", "hottest", "emissivity", "reflected", "colour_bar")
THERMAL_SETTINGS = (*FOR_INFRARED, *FOR_PALETTES, *FOR_TEMPERATURES)

# When a setting applies. Left to decide, the kind may turn out to be any.
PICTURES = {"mode": [AUTO, *(key for key, mode in MODES.items() if not mode.keeps_bands)]}
_TWO_SENSORS = {"mode": [AUTO, *(at for at in PICTURES["mode"][1:] if not MODES[at].one_sensor)]}
_FOCUS = {"mode": [AUTO, *(key for key, mode in MODES.items() if mode.picks_sharpest)]}
_INFRARED = {"mode": [AUTO, "infrared"]}
_PRESENTED = _INFRARED | {"method": ["best"]}
_IN_PALETTE = _PRESENTED | {"presentation": ["auto", "palette"]}
_PATCH_METHODS = PICTURES | {"method": ["block-sparse", "sparse"]}
_BLOCK_SPARSE = PICTURES | {"method": ["block-sparse"]}


@dataclass(frozen=True)
class FusionSettings(Settings):
    mode: str = setting(
        AUTO,
        "Kind",
        "How the images differ. Medical takes CT or PET first.",
        choices={AUTO: "Decide for me"} | {key: mode.title for key, mode in MODES.items()},
    )
    method: str = setting(
        "best",
        "Method",
        "Best gives the best pictures. The others are published methods to compare it with, and "
        "each pixel's brightest or mean value.",
        choices=ALL_METHODS,
        applies=PICTURES,
    )
    align: bool = setting(
        True,
        "Align",
        "Undo shift, turn and change of scale between the images, where the evidence is clear.",
        applies=PICTURES,
    )
    align_sensors: bool = setting(
        False,
        "Always align sensors",
        "Move one sensor's image onto the other's even if they nearly agree, or else refuse.",
        applies=_TWO_SENSORS,
        expert=True,
    )
    match_exposure: bool = setting(
        True,
        "Match exposure",
        "Bring focus frames to one brightness and colour balance.",
        applies=_FOCUS,
        expert=True,
    )
    max_atoms: int = setting(
        32,
        "Atoms allowed",
        "Block sparse and Single dictionary build a patch from at most this many atoms.",
        bounds=(1, 64),
        applies=_PATCH_METHODS,
        expert=True,
    )
    error_bound: float = setting(
        1.5,
        "Error allowed",
        "Block sparse and Single dictionary add atoms until a patch is matched this closely (RMS).",
        bounds=(0, 50),
        applies=_PATCH_METHODS,
        unit="levels",
        expert=True,
    )
    stride: int = setting(
        1,
        "Patch step",
        "The distance between patches in Block sparse and Single dictionary. Larger is quicker.",
        bounds=(1, 8),
        applies=_PATCH_METHODS,
        unit="px",
        expert=True,
    )
    smooth_variance: float = setting(
        SMOOTH_VARIANCE,
        "Smooth up to",
        "A patch is smooth if its variance, on a 0–255 scale, is at most this in every source.",
        bounds=(0, 1000),
        applies=_BLOCK_SPARSE,
        expert=True,
    )
    edge_coherence: float = setting(
        EDGE_COHERENCE,
        "Edge from",
        "A patch is an edge if its gradients agree in direction more than this, from 0 to 1.",
        bounds=(0, 1),
        applies=_BLOCK_SPARSE,
        expert=True,
    )
    smoothness: float = setting(
        0.5,
        "Smoothness",
        "Lower keeps every faint detail, with its noise. Higher gives calmer backgrounds.",
        bounds=(0, 1),
        slider=True,
        applies=_FOCUS | {"method": ["best"]},
    )
    thermal: str = setting(
        "auto",
        "Thermal image",
        "Which of the two is the thermal or infrared one.",
        choices={"auto": "Decide for me", "first": "The first", "second": "The second"},
        applies=_INFRARED,
    )
    presentation: str = setting(
        "auto",
        "Presentation",
        "A thermal image in its palette, with only the photograph's edges; or a blend of the two. "
        "Left to decide, temperatures and false colour keep their palette.",
        choices=PRESENTATIONS,
        applies=_PRESENTED,
    )
    edges: float = setting(
        0.7,
        "Edges",
        "How strongly the photograph's edges are drawn on the palette, from 0 to 1.",
        bounds=(0, 1),
        slider=True,
        applies=_IN_PALETTE,
    )
    palette: str = setting(
        "inferno",
        "Palette",
        "The colours of a thermal image that has none of its own.",
        choices=THERMAL_PALETTES,
        applies=_IN_PALETTE,
    )
    coldest: float | None = setting(
        None,
        "Coldest, °C",
        "Fix the palette's cold end at this temperature in °C.",
        bounds=TEMPERATURES,
        unset="automatic",
        applies=_IN_PALETTE,
    )
    hottest: float | None = setting(
        None,
        "Hottest, °C",
        "Fix the palette's hot end at this temperature in °C.",
        bounds=TEMPERATURES,
        unset="automatic",
        applies=_IN_PALETTE,
    )
    emissivity: float | None = setting(
        None,
        "Emissivity",
        "How well the surface radiates: about 0.95 for paint, and far less for bare metal.",
        bounds=(0.01, 1),
        unset="the file's",
        applies=_INFRARED,
    )
    reflected: float | None = setting(
        None,
        "Reflected, °C",
        "The apparent temperature in °C of the surroundings that the surface mirrors.",
        bounds=TEMPERATURES,
        unset="the file's",
        applies=_INFRARED,
    )
    colour_bar: bool = setting(
        False,
        "Save with a colour bar",
        "Add a scale of temperatures beside the saved picture, and draw any spots and boxes.",
        applies=_IN_PALETTE,
    )

    @property
    def uses_dictionary(self) -> bool:
        return self.in_force().get("method") in ("best", *_PATCH_METHODS["method"])
