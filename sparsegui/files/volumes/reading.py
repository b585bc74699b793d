"""A series, read whole and in its unit."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import file_source
from sparsegui.files.volumes.finding import Series
from sparsegui.imaging.image import Tags
from sparsegui.imaging.missing import ABSURD
from sparsegui.imaging.stacking import check_voxels, stacked
from sparsegui.imaging.volume import Volume
from sparsegui.progress import Progress, reporting


def read_volume(series: Series, progress: Progress) -> Volume:
    shape = len(series.frames), *read_slice(series.frames[0])[0].shape
    check_voxels(shape, series.name)
    values, tags = np.empty(shape, np.float32), []
    for number, frame in enumerate(reporting(series.frames, progress, "Reading")):
        plane, own = read_slice(frame)
        if plane.shape != shape[1:]:
            raise InputError(f"{series.name}: its slices differ in size.")
        values[number] = plane
        tags.append(own)
    scans = [each.scan for each in tags if each.scan]
    if any(each.is_other_patient(scans[0]) for each in scans):
        raise InputError(f"{series.name}: its slices are of different patients.")
    return stacked(values, tags, series.name)


def read_slice(frame: ImageRef) -> tuple[Array, Tags]:
    """A slice's values and tags.

    In its unit, also if it was stored to be shown inverted. What is missing is NaN.
    """
    stored, alpha, tags = frame.decoded().parts()
    with np.errstate(over="ignore"):
        values = np.asarray(tags.scale_of(0).of(stored[..., 0].astype(np.float32)), np.float32)
    absurd = np.abs(values) > ABSURD
    values[absurd if alpha is None else absurd | (alpha == 0)] = np.nan
    return values, tags


def nameless_source(frames: Sequence[ImageRef]) -> dict[str, Any]:
    """Stands for a scan in an export's provenance, since the name of its file can be the patient's.

    The hash of several files is that of their hashes, in the order of the slices.
    """
    digests = [file_source(at)["sha256"] for at in dict.fromkeys(each.path for each in frames)]
    whole = digests[0] if all(digests) else None
    if whole and digests[1:]:
        whole = hashlib.sha256("".join(digests).encode()).hexdigest()
    part = {"slices": len(frames)} if frames[1:] else frames[0].page_record
    chosen = {axis: at for axis, at in frames[0].numbers.items() if axis != "plane"}
    return {"file": "a scan", "sha256": whole} | chosen | part
