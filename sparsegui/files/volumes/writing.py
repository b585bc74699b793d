"""Saving a volume as NIfTI, or as a TIFF with a page a slice. No source's tag is copied."""

import gzip
import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import tifffile
from nibabel.orientations import ornt_transform

from sparsegui.arrays import Array
from sparsegui.files.access import reading
from sparsegui.files.images.formats import NIFTI
from sparsegui.files.images.nifti import TO_PATIENT, stored_axes
from sparsegui.files.images.tiff_writer import packing
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import Provenance, write_beside
from sparsegui.files.volumes import check_volume_name
from sparsegui.files.volumes.finding import format_at
from sparsegui.imaging.volume import MILLIMETRE, Grid

NIFTI_RGB = np.dtype([("R", "u1"), ("G", "u1"), ("B", "u1")])


def write_volume(
    path: Path, voxels: Array, grid: Grid, source: Path, provenance: Provenance, compress: bool
) -> list[str]:
    """Save a volume as TIFF or NIfTI.

    `voxels` are grey or RGB. NIfTI gets the order of axes of a `source` that is NIfTI too. Returns
    a sentence for each thing that was left out.
    """
    if check_volume_name(path).startswith(".nii"):
        _write_nifti(path, voxels, grid, source)
        write_beside(path, provenance)
        return []
    spacing = MILLIMETRE * grid.spacing
    apart = grid.voxel_volume / np.linalg.norm(np.cross(*grid.steps[1:]))
    about = {"spacing": MILLIMETRE * apart, "unit": "micron", "Info": json.dumps(provenance)}
    with replacing(path) as stream:
        tifffile.imwrite(
            stream,
            voxels,
            imagej=True,
            photometric="rgb" if voxels.ndim == 4 else "minisblack",
            resolution=(1 / spacing[2], 1 / spacing[1]),
            metadata={"axes": "ZYXS"[: voxels.ndim], **about},
            software="sparsegui",
            **(packing(voxels.dtype) if compress else {}),
        )
    lost = "the tilt of the slices" if grid.is_sheared else "the position in the patient"
    return [f"TIFF does not hold {lost}; NIfTI keeps it."]


def _write_nifti(path: Path, voxels: Array, grid: Grid, source: Path) -> None:
    values = voxels.view(NIFTI_RGB)[..., 0] if voxels.ndim == 4 else voxels
    image: Any = nibabel.Nifti1Image(values.T, TO_PATIENT @ grid.matrix[:, [2, 1, 0, 3]])
    if format_at(source) is NIFTI:
        with reading(source, "image") as stream:
            turn = ornt_transform(nibabel.io_orientation(image.affine), stored_axes(stream))
        image = image.as_reoriented(turn)
    image.set_sform(image.affine, "scanner")
    if not grid.is_sheared:  # which a quaternion cannot say
        image.set_qform(image.affine, "scanner")
    image.header.set_xyzt_units("mm")
    packed = path.suffix.lower() == ".gz"
    with (
        replacing(path) as stream,
        gzip.GzipFile("", "wb", 1, stream, mtime=0) if packed else nullcontext(stream) as content,
    ):
        image.to_stream(content)
