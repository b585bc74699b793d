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
        "Compare by",
        "What pictures are compared by. Left to decide, it tests each on your examples. A table "
        "is compared by its columns.",
        choices={"auto": "Decide for me"} | DESCRIBED_AS,
    )
    method: str = setting(
        "auto",
        "Method",
        "Left to decide, it tests the first three on your examples. Block rotation is for "
        "pictures that may lie any way up.",
        choices=METHODS,
    )
    projection: str = setting(
        "none",
        "Reduce first",
        "Boil the measurements down to fewer before classifying. It is seldom needed.",
        choices=PROJECTIONS,
    )
    dimensions: int = setting(
        100,
        "Most dimensions",
        "How many measurements are left after reducing.",
        bounds=(1, 1000),
        expert=True,
    )
    kernel: str = setting(
        "laplacian",
        "Kernel",
        "How the likeness of two samples is measured, in Kernel SRC and Block rotation.",
        choices=KERNELS,
        expert=True,
    )
    penalty: float = setting(
        0.01,
        "Penalty",
        "A larger one explains each sample by fewer examples.",
        bounds=(0.001, 0.5),
        expert=True,
    )
    concentration: float = setting(
        0.05,
        "Reject under",
        "SRC, MOD and E-MOD give no answer if the examples used lean less than this toward one "
        "class.",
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
        5,
        "Repeats",
        "How often the examples are split at random into some to learn from and some to test.",
        bounds=(2, 100),
    )
    per_class: int = setting(
        0,
        "Examples per class",
        "How many of each class are learned from. The rest are tested. 0 is half.",
        bounds=(0, 100_000),
        unset="Half",
    )
