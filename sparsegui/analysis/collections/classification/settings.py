"""What a user can choose about classifying. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.descriptors import DESCRIBED_AS
from sparsegui.settings import Settings, setting

METHODS = {
    "auto": "Decide for me",
    "ridge": "Kernel ridge code",
    "src": "SRC",
    "kernel": "Kernel SRC",
    "rotation": "Block rotation",
    "mod": "MOD dictionaries",
    "emod": "E-MOD dictionaries",
}
PROJECTIONS = {"none": "None"} | {
    name: name.upper() for name in ("pca", "lda", "lpp", "spp", "lifospd")
}
KERNELS = {"laplacian": "Laplacian", "gaussian": "Gaussian", "rational": "Rational quadratic"}


@dataclass(frozen=True)
class ClassifySettings(Settings):
    features: str = setting(
        "auto",
        "Features",
        "How pictures are described. auto tries each by cross-validation. A table has its columns.",
        choices={"auto": "Decide for me"} | DESCRIBED_AS,
    )
    method: str = setting(
        "auto",
        "Method",
        "auto tries ridge, src and kernel by cross-validation. rotation is for turned pictures.",
        choices=METHODS,
    )
    projection: str = setting(
        "none", "Projection", "Reduce the features before classifying.", choices=PROJECTIONS
    )
    dimensions: int = setting(
        100, "Most dimensions", "That a projection keeps.", bounds=(1, 1000), expert=True
    )
    kernel: str = setting(
        "laplacian", "Kernel", "Of kernel SRC and block rotation.", choices=KERNELS, expert=True
    )
    penalty: float = setting(
        0.01, "Penalty", "A larger one gives sparser codes.", bounds=(0.001, 0.5), expert=True
    )
    concentration: float = setting(
        0.05,
        "Reject under",
        "SRC, MOD and E-MOD reject a code that is less concentrated in one class than this.",
        bounds=(0, 1),
        expert=True,
    )
    turns: int = setting(
        24, "Turns", "Block rotation turns each block this often.", bounds=(1, 72), expert=True
    )
    scales: int = setting(
        3, "Scales", "Block rotation cuts 1×1, 2×2 and 4×4 blocks.", bounds=(1, 3), expert=True
    )


@dataclass(frozen=True)
class SplitSettings(Settings):
    splits: int = setting(
        5, "Splits", "How many random splits a comparison averages over.", bounds=(2, 100)
    )
    per_class: int = setting(
        0,
        "Examples a class",
        "How many of each class a split trains on. 0 is half.",
        bounds=(0, 100_000),
        unset="Half",
    )
