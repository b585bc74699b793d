"""What a user can choose about learning. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.errors import InputError
from sparsegui.settings import Settings, setting

METHODS = {
    "online": "Mini-batches",
    "ksvd": "K-SVD",
    "mod": "MOD",
    "emod": "E-MOD (finds its size)",
    "clustered": "Clustered",
}
PATCHES_AN_ATOM = 4  # with fewer, atoms are mere copies of patches
PATCH_KINDS = {"all": "All with detail", "edge": "Edges only", "texture": "Texture only"}


@dataclass(frozen=True)
class LearningSettings(Settings):
    method: str = setting(
        "online",
        "Method",
        "Mini-batches is the quickest. It, K-SVD and MOD learn the atoms asked for. E-MOD drops "
        "those it does not need. Clustered groups the patches and shares the atoms out among them.",
        choices=METHODS,
    )
    atoms: int = setting(256, "Atoms", "How many small patterns to learn.", bounds=(2, 4096))
    patches: str = setting(
        "all", "Learn from", "Which small squares of the images to learn from.", choices=PATCH_KINDS
    )
    patch_size: int = setting(
        8,
        "Patch size",
        "The side of an atom. Fusion needs 8.",
        bounds=(4, 32),
        unit="px",
        expert=True,
    )
    sparsity: int = setting(
        4,
        "Atoms allowed",
        "How many atoms may be mixed to build one patch.",
        bounds=(1, 64),
        expert=True,
    )
    rounds: int = setting(
        30, "Rounds", "How often the atoms are improved.", bounds=(1, 1000), expert=True
    )
    samples: int = setting(
        60_000,
        "Most patches",
        "Beyond this many, patches are drawn at random.",
        bounds=(100, 500_000),
        expert=True,
    )
    clusters: int = setting(
        15, "Clusters", "The number of groups in the clustered method.", bounds=(2, 64), expert=True
    )
    seed: int = setting(
        0, "Random seed", "The same seed gives the same dictionary.", bounds=(0, 10**6), expert=True
    )
    colour: bool = setting(
        False, "Colour atoms", "Learn from the colours, not only the brightness."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples < (needed := PATCHES_AN_ATOM * self.atoms):
            raise InputError(f"“Most patches” must be at least {needed} for {self.atoms} atoms.")
        if self.sparsity > self.atoms_a_cluster:
            limit = "“Atoms” over “Clusters”" if self.method == "clustered" else "“Atoms”"
            raise InputError(
                f"“Atoms allowed” is {self.sparsity}, but cannot exceed {limit}, "
                f"{self.atoms_a_cluster}."
            )

    @property
    def atoms_a_cluster(self) -> int:
        return self.atoms // self.clusters if self.method == "clustered" else self.atoms
