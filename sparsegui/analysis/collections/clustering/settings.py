"""What a user can choose about clustering. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.descriptors import DESCRIBED_AS
from sparsegui.settings import Settings, setting

METHODS = {"best": "Best", "subspace": "Probabilistic subspaces (paper)"}


@dataclass(frozen=True)
class ClusterSettings(Settings):
    groups: int = setting(
        0,
        "Groups",
        "How many groups to make. Without a number, the data suggest one.",
        bounds=(0, 200),
        unset="Suggest",
    )
    method: str = setting(
        "best",
        "Method",
        "Best groups samples that explain each other, and takes tables of mixed columns. The "
        "paper's method suits very many samples.",
        choices=METHODS,
    )
    features: str = setting(
        "auto",
        "Compare by",
        "What pictures are compared by. Left to decide, it takes what parts them most cleanly, "
        "and for the paper's method, pixels.",
        choices={"auto": "Decide for me"} | DESCRIBED_AS,
    )
