"""What a user can choose about denoising. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

METHODS = {
    "best": "Best",
    "clustered": "Clustered (paper)",
    "ksvd": "K-SVD on this image",
    "global": "Ready dictionary",
    "dct": "Fixed DCT",
}
TAKE_A_DICTIONARY = ("global", "ksvd")


@dataclass(frozen=True)
class DenoiseSettings(Settings):
    method: str = setting(
        "best",
        "Method",
        "Best gives the best pictures. The others are the paper's method and its comparisons.",
        choices=METHODS,
    )
    sigma: float | None = setting(
        None,
        "Noise level",
        "The standard deviation of the noise, in the image's own units. Raise it to smooth more.",
        bounds=(0, 1e12),
        unset="estimate",
    )
