"""Medical volumes: finding them among files, reading them whole, and writing them."""

from pathlib import Path

from sparsegui.errors import InputError

VOLUME_SUFFIXES = (".tif", ".tiff", ".nii", ".nii.gz")


def check_volume_name(path: Path) -> str:
    """Check that a volume can be saved under this name, and return its suffix."""
    for suffix in filter(path.name.lower().endswith, VOLUME_SUFFIXES):
        return suffix
    raise InputError(f"{path}: a volume's name must end in one of {', '.join(VOLUME_SUFFIXES)}.")
