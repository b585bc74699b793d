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
        "best joins samples that code each other, or fits a mixture to a table's mixed columns; "
        "subspace is the paper's, and suits very many.",
        choices=METHODS,
    )
    features: str = setting(
        "auto",
        "Features",
        "How pictures are described. auto takes the one that parts them most cleanly, and for the "
        "paper's method, pixels.",
        choices={"auto": "Decide for me"} | DESCRIBED_AS,
    )
