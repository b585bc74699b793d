"""Relearn the bundled dictionaries from scikit-image's photographs (see ../CREDITS.txt).

Run: python resources/scripts/learn_dictionaries.py
"""

from pathlib import Path

import numpy as np
from skimage import color, data

from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.saved import kinds
from sparsegui.sparse.dictionary import Dictionary, overcomplete_dct
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.patches import take_patches

PHOTOGRAPHS = ["astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket"]
CLASSES = {
    "edge": [BlockClass.EDGE],
    "texture": [BlockClass.TEXTURE],
    "general": [BlockClass.EDGE, BlockClass.TEXTURE],
}
PATCHES_A_PHOTOGRAPH = 20_000
MAX_ATOMS = 6
ROUNDS = 60


def sample_patches(name: str, classes: list[BlockClass], random: np.random.Generator) -> Array:
    image = getattr(data, name)()
    grey = (color.rgb2gray(image) * 255 if image.ndim == 3 else image).astype(np.float32)
    corners = np.argwhere(np.isin(classify_patches([grey]), classes))
    tops, lefts = random.permutation(corners)[:PATCHES_A_PHOTOGRAPH].T.copy()
    return take_patches(grey, tops, lefts, PATCH_SIZE)[0]


def main() -> None:
    for name, classes in CLASSES.items():
        random = np.random.default_rng(0)
        patches = np.concatenate([sample_patches(photo, classes, random) for photo in PHOTOGRAPHS])
        *_, last = ksvd(
            patches, overcomplete_dct(), MAX_ATOMS, rounds=ROUNDS, order_recursive=False
        )
        settings = {"method": "ksvd", "max_atoms": MAX_ATOMS, "rounds": ROUNDS}
        provenance = {"images": PHOTOGRAPHS, "from": "scikit-image", "patches": len(patches)}
        path = Path(__file__).parents[1] / "dictionaries" / f"{name}.sgdict"
        kinds.DICTIONARY.save(path, Dictionary(last.atoms, settings, provenance))
        print(f"{name}: {len(patches)} patches, error {last.error:.2f} grey levels")


if __name__ == "__main__":
    main()
