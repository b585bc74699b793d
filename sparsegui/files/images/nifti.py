"""NIfTI volumes. Slices lie as DICOM shows them, and a fourth axis is time."""

import threading
from functools import partial
from typing import Any, BinaryIO

import nibabel
import numpy as np
from nibabel.arrayproxy import ArrayProxy

from sparsegui.arrays import Array
from sparsegui.errors import InputError, require
from sparsegui.files.archives import MOST_DEFLATION
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.planes import Plane, check_count, places_in
from sparsegui.files.unpacking import Unpacking
from sparsegui.imaging.channels import channels_of
from sparsegui.imaging.image import Tags, check_size
from sparsegui.imaging.lengths import SECONDS
from sparsegui.imaging.position import Position, Scan

MICRONS = {"meter": 1e6, "micron": 1}  # and otherwise it is in millimetres
TO_PATIENT = np.diag([-1.0, -1, 1, 1])  # NIfTI's x runs to the right and y to the front


def planes(stream: BinaryIO) -> list[Plane]:
    file = _unpacked(stream)
    header, lock, packed = _header(file), threading.Lock(), file is not stream
    shape = [*header.get_data_shape(), 1, 1, 1, 1][: max(5, len(header.get_data_shape()))]
    if header.get_data_dtype().kind == "c" or max(shape[5:], default=1) > 1:
        raise NotImplementedError("it has complex numbers, or more than five axes")
    require(min(shape) > 0, "its size is impossible")
    check_size(shape[0], shape[1], shape[4])
    check_count(shape[2] * shape[3])
    volume = ArrayProxy(file, header, mmap=False).reshape(shape[:5])
    end = volume.offset + np.prod(shape, dtype=float) * volume.dtype.itemsize
    require(end <= stream.seek(0, 2) * (MOST_DEFLATION if packed else 1), "its pixels end early")
    unit = MICRONS.get(header.get_xyzt_units()[0], 1000)
    matrix = (TO_PATIENT @ header.get_best_affine())[:3] * unit
    require(np.isfinite(matrix).all(), "its position is impossible")
    # Left to right, front to back and head to foot, whichever of them the slice has.
    nearest = np.abs(matrix[:, :2]).argmax(axis=0).tolist()
    across, down = sorted((0, 1), key=nearest.__getitem__)
    ways = [
        1 if matrix[nearest[at], at] * (-1 if nearest[at] == 2 else 1) >= 0 else -1 for at in (0, 1)
    ]
    steps = np.linalg.norm(matrix[:, :3], axis=0)
    directions = [
        tuple((ways[at] * matrix[:, at] / (steps[at] or 1)).tolist()) for at in (across, down)
    ]
    window = float(header["cal_min"]), float(header["cal_max"])
    on_stage = unit == MICRONS["micron"]
    scan = None if on_stage else Scan(placed=bool(header["sform_code"] or header["qform_code"]))

    def read(plane: int, time: int) -> Decoded:
        with lock:
            values = volume[:, :, plane, time]
        if values.dtype.names:  # RGB, perhaps with alpha
            values = np.dstack([values[name] for name in values.dtype.names])
        elif values.dtype == np.float64 != volume.dtype.newbyteorder("="):  # by its slope
            values = values.astype(np.float32)
        first = [(shape[at] - 1) * (ways[at] < 0) for at in (0, 1)]
        tags = Tags(
            plane_step=float(steps[2]) or None,
            position=Position(tuple((matrix @ [*first, plane, 1]).tolist()), *directions),
            scan=scan,
            channels=channels_of(shape[4]) if shape[4] > 1 else (),
            window=window if window[0] < window[1] else None,
        ).sized((float(steps[across]), float(steps[down])))
        tags = tags.timed(header["pixdim"][4] * SECONDS.get(header.get_xyzt_units()[1], 0))
        return Decoded(values[:: ways[0], :: ways[1]].transpose(down, across, 2), tags)

    places = (place for _, place in places_in({"T": shape[3], "Z": shape[2]}, 0, ""))
    return [Plane(number, partial(read, at.plane, at.time), at) for number, at in enumerate(places)]


def stored_axes(stream: BinaryIO) -> Array:
    """Which way each axis of the file's own array runs, as nibabel's orientation."""
    return nibabel.io_orientation(_header(_unpacked(stream)).get_best_affine())


def _unpacked(stream: BinaryIO) -> Any:
    return Unpacking(stream) if stream.read(2) == b"\x1f\x8b" else stream


def _header(file: BinaryIO) -> Any:
    file.seek(0)
    start = file.read(nibabel.Nifti2Header.sizeof_hdr)
    for kind in (nibabel.Nifti1Header, nibabel.Nifti2Header):
        if kind.may_contain_header(start):
            return kind(start[: kind.sizeof_hdr])
    raise InputError("this is a packed file with no NIfTI volume in it; unpack it first.")
