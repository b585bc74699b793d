"""Draws the Volumes sample: a CT of a trunk made of ellipsoids, and a PET on oblique slices."""

from pathlib import Path

import nibabel
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from sparsegui.arrays import Array

FOLDER = Path(__file__).parents[1] / "samples" / "volumes"
# Centres and half-axes in mm to the right, front and head; then Hounsfield units and uptake.
PARTS = [
    ((0, 0, 0), (160, 110, 900), -90, 0.3),  # fat
    ((0, 0, 0), (145, 96, 900), 40, 0.8),
    ((68, 0, 75), (55, 68, 95), -820, 0.3),  # lungs
    ((-68, 0, 70), (52, 66, 100), -820, 0.3),
    ((-18, 28, 25), (46, 40, 44), 110, 2.0),  # heart
    ((52, 4, -62), (78, 68, 52), 85, 2.3),  # liver
    ((-88, -28, -66), (30, 38, 40), 70, 1.8),  # spleen
    *(((0, -66, z), (20, 18, 13), 650, 1.2) for z in range(-120, 121, 30)),  # spine
    ((70, -10, 60), (13, 13, 13), 45, 13.0),  # a lesion
]


def drawn(
    shape: tuple[int, ...], spacing: tuple[float, ...], tilt: float, column: int
) -> tuple[Array, Array]:
    steps = Rotation.from_euler("xz", (tilt, tilt / 2), degrees=True).as_matrix() * spacing
    affine = nibabel.affines.from_matvec(steps, -steps @ (np.array(shape) - 1) / 2)
    points = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    values = np.full(shape, (-1000.0, 0.0)[column])
    for centre, axes, *levels in PARTS:
        values[np.linalg.norm((points - centre) / axes, axis=-1) < 1] = levels[column]
    return values, affine


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    ct, affine = drawn((176, 128, 64), (2, 2, 4), 0, 0)
    image = nibabel.Nifti1Image(gaussian_filter(ct, 0.5).round(-1).astype(np.int16), affine)
    image.to_filename(FOLDER / "synthetic_ct.nii.gz")
    pet, affine = drawn((76, 64, 60), (5, 5, 5), 12, 1)
    image = nibabel.Nifti1Image(gaussian_filter(pet, 0.8).round(1).astype(np.float32), affine)
    image.to_filename(FOLDER / "synthetic_pet.nii.gz")


if __name__ == "__main__":
    main()
