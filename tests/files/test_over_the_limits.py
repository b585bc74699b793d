"""Small files that claim to be huge are refused by a process that has little memory to spare."""

import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import PIL.Image
import pydicom
import pytest
import tifffile
from scipy.io import savemat
from scipy.sparse import csc_array

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds to RLIMIT_AS")

CAPPED = """
import json, pathlib, resource, sys
import psutil
import sparsegui.files.images.dicom
from sparsegui import load_dictionary, read_image
from sparsegui.files.data_matrices import read_data_matrix
from sparsegui.files.idx import read_idx
from sparsegui.files.matrices import import_matrix
from sparsegui.files.recordings import numbers_in

readers = {"dictionary": load_dictionary, "image": read_image, "samples": read_data_matrix}
readers |= {"idx": read_idx, "matrix": import_matrix, "recording": numbers_in}
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (200 << 20),) * 2)
answers = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        answers[path.name] = repr(readers[path.name.split()[0]](path))
    except Exception as error:
        answers[path.name] = f"{type(error).__name__}: {error}"
print(json.dumps(answers))
"""
GREY, WIDE, HIGH = np.zeros((17, 19), np.uint8), 30_000, 20_000
PIXELS, BYTES, DAMAGED = "limit of 500 megapixels", "limit of 4 GB", "damaged"


def swapped(content, layout, old, new):
    assert struct.pack(layout, *old) in content
    return content.replace(struct.pack(layout, *old), struct.pack(layout, *new), 1)


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def picture(kind, **options):
    return written(lambda stream: PIL.Image.fromarray(GREY).save(stream, kind, **options))


def png():
    content = swapped(picture("PNG"), ">II", (19, 17), (WIDE, HIGH))
    return content[:29] + struct.pack(">I", zlib.crc32(content[12:29])) + content[33:]


def webp():
    """Only the canvas of an animation can be so large."""
    content = picture("WEBP", save_all=True, append_images=[PIL.Image.fromarray(GREY + 99)])
    return content[:24] + b"".join(at.to_bytes(3, "little") for at in (WIDE, HIGH)) + content[30:]


def tiff(*tags, **options):
    tifffile.imwrite(stream := io.BytesIO(), GREY, **options)
    stream.seek(0)
    with tifffile.TiffFile(stream) as opened:
        for tag in tags:
            opened.pages.first.tags[tag].overwrite(64_000)
    return stream.getvalue()


def dicom():
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.CTImageStorage
    dataset.set_pixel_data(GREY, "MONOCHROME2", 8)
    dataset.update({"Rows": HIGH, "Columns": WIDE})
    return written(lambda stream: dataset.save_as(stream, enforce_file_format=True))


def npy(*shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return written(lambda stream: np.lib.format.write_array_header_1_0(stream, header))


def archive(array, listed=None, copies=1, provenance="{}", method=zipfile.ZIP_DEFLATED):
    """`listed` is the size that the zip's directory gives each copy of the array."""
    manifest = '{"kind": "dictionary", "format_version": 1, "settings": {}, "arrays": ["atoms"], '
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as opened:
        for name in ["atoms", *range(1, copies)]:
            opened.writestr(f"{name}.npy", array)
            opened.getinfo(f"{name}.npy").file_size = listed or len(array)
        opened.writestr("manifest.json", f'{manifest}"provenance": {provenance}}}')
    return stream.getvalue()


def mat(matrix, old=(), new=()):
    content = written(lambda stream: savemat(stream, {"D": matrix}))
    return swapped(content, "<ii", old, new) if old else content


def idx(*shape):
    return bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes() + bytes(99)


def nested(depth):
    return '{"a": ' * depth + "1" + "}" * depth


CELLS = np.empty((1, 1), object)
CELLS[0, 0] = np.full((3, 5), "a", object)
CASES = {
    "image .png": (png(), PIXELS),
    "image .jpg": (swapped(picture("JPEG"), ">HH", (17, 19), (HIGH, WIDE)), PIXELS),
    "image .bmp": (swapped(picture("BMP"), "<ii", (19, 17), (WIDE, HIGH)), PIXELS),
    "image .webp": (webp(), PIXELS),
    "image .pgm": (b"P5 30000 20000 65535 ab", PIXELS),
    "image .tif": (tiff("ImageWidth", "ImageLength"), PIXELS),
    "image tiles.tif": (tiff("TileWidth", "TileLength", tile=(32, 32), compression="zlib"), PIXELS),
    "image .dcm": (dicom(), PIXELS),
    "dictionary one.sgdict": (archive(npy(5 << 27), 5 << 30), BYTES),
    "dictionary many.sgdict": (archive(npy(1 << 27), 1 << 30, 5), BYTES),
    "dictionary header.sgdict": (archive(npy(WIDE, HIGH)), DAMAGED),
    "dictionary listing.sgdict": (archive(npy(1 << 28), (2 << 30) + 128), DAMAGED),
    "dictionary bzip2.sgdict": (archive(npy(0), method=zipfile.ZIP_BZIP2), "ordinary zip"),
    "dictionary deep.sgdict": (archive(npy(0), provenance=nested(500)), "nested too deeply"),
    "dictionary deeper.sgdict": (archive(npy(0), provenance=nested(100_000)), DAMAGED),
    "samples one.npz": (archive(npy(5 << 27), 5 << 30), BYTES),
    "samples header.npz": (archive(npy(WIDE, HIGH)), DAMAGED),
    "samples .mat": (mat(GREY, (17, 19), (WIDE, HIGH)), BYTES),
    "samples sparse.mat": (mat(csc_array((1 << 30, 4))), BYTES),
    "samples cells.mat": (mat(CELLS, (3, 5), (WIDE, HIGH)), DAMAGED),
    "samples length.mat": (mat(GREY, (2, GREY.size), (2, 2**31 - 1)), DAMAGED),
    "matrix .mat": (mat(GREY, (17, 19), (WIDE, HIGH)), "too large"),
    "matrix .npy": (npy(WIDE, HIGH), DAMAGED),
    "recording .npy": (npy(WIDE, HIGH, 9, 16), DAMAGED),
    "idx -ubyte": (idx(WIDE, HIGH, 28), BYTES),
    "idx -ubyte.gz": (gzip.compress(idx(5_000_000, 28, 28)), DAMAGED),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("huge")
    for name, (content, _) in CASES.items():
        (folder / name).write_bytes(content)
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, folder], timeout=120))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_before_it_claims_the_memory(answers, name):
    assert answers[name].startswith("InputError") and CASES[name][1] in answers[name]
