"""What a user can choose about denoising. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

METHODS = {
    "best": "Best",
    "finest": "Finest (slower)",
    "clustered": "Clustered (paper)",
    "ksvd": "K-SVD on this image",
    "global": "Ready dictionary",
    "dct": "Fixed DCT",
}
TAKE_A_DICTIONARY, IN_GROUPS = ("global", "ksvd"), ("best", "finest")


@dataclass(frozen=True)
class DenoiseSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "Finest gains a little on Best, and takes several times as long. The others are the "
        "paper's method and its comparisons.",
        choices=METHODS,
    )
    sigma: float | None = setting(
        None,
        "Noise level",
        "The standard deviation of the noise, in the image's own units, if you know it.",
        bounds=(0, 1e12),
        unset="estimate",
        expert=True,
    )
    strength: float = setting(
        1.0,
        "Strength",
        "1 removes the noise that was measured. Less leaves some of it, and more smooths harder.",
        bounds=(0, 2),
        slider=True,
    )
    mend: bool = setting(
        True,
        "Mend stray pixels and stripes",
        "Fill in hot pixels and salt and pepper, and even out scan lines, where they are found.",
        expert=True,
        applies={"method": IN_GROUPS},
    )

    @property
    def mends(self) -> bool:
        """The paper's methods stay as they were published, and nothing is done at nought."""
        return self.mend and self.method in IN_GROUPS and self.strength > 0 and self.sigma != 0
