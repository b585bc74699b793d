"""Relearn the bundled dictionaries from scikit-image's photographs (see ../CREDITS.txt).

Run: python resources/scripts/learn_dictionaries.py [NAME…]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from skimage import color, data

from sparsegui.analysis.fusion.activity import ATOMS_A_PATCH, fine_detail
from sparsegui.arrays import Array
from sparsegui.imaging.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.saved import kinds
from sparsegui.sparse.dictionary import Dictionary, overcomplete_dct
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.patches import take_patches

PHOTOGRAPHS = ["astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket"]
PATCHES_A_PHOTOGRAPH = 20_000
ROUNDS = 60


@dataclass(frozen=True)
class Recipe:
    """For `frequencies`² atoms, of which a patch of what is `coded` takes `max_atoms`."""

    classes: list[BlockClass]
    frequencies: int = 16
    max_atoms: int = 6
    coded: Callable[[Array], Array] = np.asarray


RECIPES = {
    "edge": Recipe([BlockClass.EDGE]),
    "texture": Recipe([BlockClass.TEXTURE]),
    "general": Recipe([BlockClass.EDGE, BlockClass.TEXTURE]),
    "fine": Recipe([BlockClass.EDGE, BlockClass.TEXTURE], 8, ATOMS_A_PATCH, fine_detail),
}


def sample_patches(name: str, recipe: Recipe, random: np.random.Generator) -> Array:
    image = getattr(data, name)()
    grey = (color.rgb2gray(image) * 255 if image.ndim == 3 else image).astype(np.float32)
    corners = np.argwhere(np.isin(classify_patches([grey]), recipe.classes))
    tops, lefts = random.permutation(corners)[:PATCHES_A_PHOTOGRAPH].T.copy()
    return take_patches(recipe.coded(grey), tops, lefts, PATCH_SIZE)[0]


def main() -> None:
    for name in sys.argv[1:] or RECIPES:
        recipe, random = RECIPES[name], np.random.default_rng(0)
        patches = np.concatenate([sample_patches(photo, recipe, random) for photo in PHOTOGRAPHS])
        start = overcomplete_dct(frequencies=recipe.frequencies)
        *_, last = ksvd(patches, start, recipe.max_atoms, rounds=ROUNDS, order_recursive=False)
        settings = {"method": "ksvd", "max_atoms": recipe.max_atoms, "rounds": ROUNDS}
        provenance = {"images": PHOTOGRAPHS, "from": "scikit-image", "patches": len(patches)}
        path = Path(__file__).parents[1] / "dictionaries" / f"{name}.sgdict"
        kinds.DICTIONARY.save(path, Dictionary(last.atoms, settings, provenance))
        print(f"{name}: {len(patches)} patches, error {last.error:.2f} grey levels")


if __name__ == "__main__":
    main()
