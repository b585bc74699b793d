"""What a user can choose about change. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.errors import InputError
from sparsegui.settings import Settings, setting

MATRICES = {
    "optimal": "Optimal",
    "wdpc": "WDPC",
    "wpc": "WPC",
    "dpc": "DPC",
    "pc": "PC",
    "gaussian": "Gaussian",
}
ESTIMATORS = {
    "best": "Best",
    "l2": "L2 (paper)",
    "l1": "Sparse difference",
    "tv": "TV, isotropic",
    "tv-anisotropic": "TV, anisotropic",
    "bpdn": "BPDN",
}
NOISELESS = 200  # dB


@dataclass(frozen=True)
class CompareSettings(Settings):
    sensitivity: int = setting(
        5,
        "Sensitivity",
        "From 1 to 9. Higher finds fainter changes, but raises more false alarms.",
        bounds=(1, 9),
    )
    least_area: int = setting(
        0,
        "Smallest area",
        "Smaller regions are left out. Automatic, or 0, suits the pictures' size.",
        bounds=(0, 10_000_000),
        unit="px",
        unset="Automatic",
    )
    align: bool = setting(
        True, "Align", "Lay B on A. Without it, they are taken to lie on each other already."
    )
    match_light: bool = setting(
        True,
        "Match the light",
        "Ignore differences of exposure, white balance and soft shadow.",
    )
    pixel_size: float | None = setting(
        None,
        "Pixel size, µm",
        "The width of one of A's pixels in µm, for areas in physical units.",
        bounds=(1e-6, 1e12),
        unset="From the file",
    )


@dataclass(frozen=True)
class EstimateSettings(Settings):
    estimator: str = setting(
        "best",
        "Method",
        "How the change is worked out from the measurements. Best predicts each block from what "
        "moved into it. The others are the paper's.",
        choices=ESTIMATORS,
    )
    snr: float = setting(
        40.0,
        "Signal to noise",
        f"The scene's mean square over the noise's variance. From {NOISELESS} there is no noise.",
        bounds=(0, NOISELESS),
        unit="dB",
    )
    threshold: float = setting(
        20.0,
        "Counts as change",
        "A pixel has changed if its difference is larger than this, where white is 255.",
        bounds=(0, 255),
        unit="levels",
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "snr", min(self.snr, float(NOISELESS)))
        super().__post_init__()

    def noise(self, mean_square: float) -> float:
        """Its standard deviation."""
        return 0 if self.snr >= NOISELESS else (mean_square / 10 ** (self.snr / 10)) ** 0.5


@dataclass(frozen=True)
class ChangeSettings(EstimateSettings):
    measurements: int = setting(
        16,
        "Measurements",
        "How many numbers the sensor records for each block. An 8×8 block has 64 pixels.",
        bounds=(1, 256),
    )
    matrix: str = setting(
        "optimal",
        "Matrix",
        "Leave it on Optimal unless you design sensors. "
        "The patterns that the sensor measures with. PC suits the pictures and DPC their "
        "differences; WPC and WDPC also share out the light well.",
        choices=MATRICES,
    )
    lag: int = setting(
        1, "Frames apart", "Each frame is compared with the one this many later.", bounds=(1, 100)
    )
    closed_loop: bool = setting(
        False,
        "Only the first frame is whole",
        "Build on each estimate in turn, as a sensor must that never takes another whole picture.",
    )
    block: str = setting(
        "8", "Block", "Pixels a side.", choices={"8": "8×8", "16": "16×16"}, expert=True
    )
    learn: int = setting(
        20,
        "Learn on at most",
        "The method learns what the scene is like from these first frames, and from at most half. "
        "With 0 it uses what it learned from other scenes.",
        bounds=(0, 1000),
        unit="frames",
        expert=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.measurements > self.side**2:
            raise InputError(
                f"“Measurements” must be at most {self.side**2}, the pixels of a block."
            )

    @property
    def side(self) -> int:
        return int(self.block)


@dataclass(frozen=True)
class SweepSettings(Settings):
    against: str = setting(
        "measurements",
        "Vary",
        "What varies along the curves.",
        choices={"measurements": "Measurements", "snr": "Signal to noise"},
    )
    curves: str = setting(
        "matrix",
        "One curve for each",
        "What differs between the curves. The other settings stay as they are.",
        choices={"matrix": "Matrix", "estimator": "Method"},
    )

    @property
    def axis(self) -> str:
        return "Measurements" if self.against == "measurements" else "Signal to noise, dB"
