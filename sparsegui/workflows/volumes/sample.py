"""The self-test's check of the synthetic sample."""

from pathlib import Path

import numpy as np

from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.bundled import resource
from sparsegui.files.volumes.reading import read_volume
from sparsegui.progress import silent
from sparsegui.workflows.volumes.choosing import series_at
from sparsegui.workflows.volumes.fusing import VolumeFiles

LESION = (-70, 10, 60)  # where it was drawn


def check_sample(folder: Path) -> tuple[bool, str]:
    files, settings = (
        VolumeFiles(series_at([resource("samples", "volumes")])),
        VolumeSettings(refine=True),
    )
    pair = files.pair(settings.refine, silent)
    files.save(pair, settings, folder / "fused.tif", True, silent)
    files.save_values(pair, settings, folder / "pet.nii.gz")
    pet = read_volume(series_at([folder / "pet.nii.gz"])[0], silent)
    hot = np.argwhere(pet.values > np.nanmax(pet.values) / 2)
    error = np.linalg.norm(pet.grid.point(hot.mean(axis=0)) - LESION)
    return bool(error < 1), f"a lesion on oblique slices lands {error:.1f} mm from its place"
