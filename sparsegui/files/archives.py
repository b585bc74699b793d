"""Zips of `.npy` arrays, read without believing the sizes that they claim."""

import math
import os
import zipfile
from typing import BinaryIO

import numpy as np

from sparsegui.arrays import Array
from sparsegui.errors import InputError

MAX_UNPACKED_BYTES = 4 << 30
MOST_DEFLATION = 1032  # the format's own limit
HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError("it would unpack to more than the limit of 4 GB.")


def open_archive(stream: BinaryIO) -> zipfile.ZipFile:
    packed, archive = stream.seek(0, os.SEEK_END), zipfile.ZipFile(stream)
    check_unpacked(size := sum(member.file_size for member in archive.infolist()))
    # zipfile unpacks the other kinds without a bound.
    if {each.compress_type for each in archive.infolist()} - {
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    }:
        raise InputError("it is not compressed as an ordinary zip is.")
    if size > MOST_DEFLATION * packed:
        raise ValueError("it is shorter than its listing says")
    return archive


def read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        shape, _, dtype = HEADER_READERS[np.lib.format.read_magic(member)](member)
        spare = archive.getinfo(name).file_size - member.tell() - math.prod(shape) * dtype.itemsize
    # numpy allocates whatever the header claims, and zipfile checks the sum only at the very end.
    if spare:
        raise ValueError(f"{name} is {'longer' if spare > 0 else 'shorter'} than its header says")
    if not dtype.itemsize:
        raise ValueError(f"{name} has values of no size")
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)
