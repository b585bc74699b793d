"""Small files that claim to be huge are refused by a process that has little memory to spare."""

import gzip
import io
import json
import os
import re
import struct
import subprocess
import sys
import zipfile
import zlib

import nibabel
import numpy as np
import openpyxl
import PIL.Image
import pydicom
import pytest
import tifffile
from scipy.io import savemat
from scipy.sparse import csc_array

from sparsegui.workflows.format_samples import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds to RLIMIT_AS")

CAPPED = """
import json, pathlib, resource, sys
import psutil
import chardet, clevercsv, sparsegui.files.workbooks
from sparsegui.files.data_tables import read_data_table
from sparsegui.workflows.format_samples import FOLDER
from sparsegui import load_dictionary, read_image, read_stack
from sparsegui.files.data_matrices import read_data_matrix
from sparsegui.files.idx import read_idx
from sparsegui.files.matrices import import_matrix
from sparsegui.files.recordings import numbers_in

readers = {"dictionary": load_dictionary, "image": read_image, "samples": read_data_matrix}
readers |= {"idx": read_idx, "matrix": import_matrix, "recording": numbers_in}
readers |= {"table": read_data_table, "plane": lambda at: read_stack(at).plane(1999).shape}
[read_image(path) for path in FOLDER.iterdir()]  # which loads every decoder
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
FRAMES = "limit of 200,000"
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


def dicom(**tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.CTImageStorage
    dataset.set_pixel_data(GREY, "MONOCHROME2", 8)
    dataset.update(tags or {"Rows": HIGH, "Columns": WIDE})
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


def sample(name):
    return (FOLDER / f"synthetic {name}").read_bytes()


def sized(content, *texts):
    """Keeps the length, so that the offsets in the file stay true."""
    for old, new in texts:
        assert old in content and len(old) == len(new)
        content = content.replace(old, new)
    return content


def leica(old, new):
    content = sample("lif.lif")
    end = 13 + 2 * struct.unpack_from("<I", content, 9)[0]
    text = re.sub(old, new, content[13:end].decode("utf-16-le")).encode("utf-16-le")
    return struct.pack("<IIBI", 0x70, len(text) + 5, 42, len(text) // 2) + text + content[end:]


def negative():
    with tifffile.TiffFile(stream := io.BytesIO(sample("dng.dng"))) as opened:
        for tag in ("ImageWidth", "ImageLength"):
            opened.pages.first.tags[tag].overwrite(WIDE)
    return stream.getvalue()


def nifti(*shape):
    (header := nibabel.Nifti2Header()).set_data_shape(shape)
    header["vox_offset"] = 544
    return header.binaryblock + bytes(99)


def workbook(rows):
    (book := openpyxl.Workbook()).active.append([1, 2])
    old = zipfile.ZipFile(io.BytesIO(written(book.save)))
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return stream.getvalue()


def far_cell(row):
    return b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>' % (row, row)


def zeiss_size(axis, size):
    return [struct.pack("<4siifi", axis, 0, at, 0, at) for at in (size, WIDE)]


def nikon():
    sizes = [(b"Width", 40), (b"Height", 32)]
    old, new = b'<ui%s runtype="lx_uint32" value="%d"/>', b'<ui%s runtype="double" value="%d"/>'
    return sized(sample("nd2.nd2"), *((old % each, new % (each[0], WIDE)) for each in sizes))


def heic():
    content = swapped(sample("heic.heic"), ">II", (64, 64), (WIDE, HIGH))
    return swapped(content, ">4I", (40, 1, 32, 1), (WIDE - 24, 1, HIGH - 32, 1))


def pdf(width, height):
    content = picture("PDF").replace(b"/Width 19", b"/Width %d" % width)
    return content.replace(b"/Height 17", b"/Height %d" % height)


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
    "image frames.dcm": (dicom(NumberOfFrames=2**31 - 1), FRAMES),
    "image cut.dcm": (sample("dcm.dcm")[:-300], DAMAGED),
    "image .dng": (negative(), PIXELS),
    "image .heic": (heic(), PIXELS),
    "image .czi": (sized(sample("colour.czi"), *map(zeiss_size, (b"X", b"Y"), (40, 32))), PIXELS),
    "image .lif": (leica('Elements="(40|32)"', f'Elements="{WIDE}"'), ""),
    "image frames.lif": (leica('Elements="2"', 'Elements="2000000000"'), FRAMES),
    "image .nd2": (nikon(), PIXELS),
    "image .nii": (nifti(WIDE, HIGH, 2), PIXELS),
    "image frames.nii.gz": (gzip.compress(nifti(9, 9, WIDE, HIGH)), FRAMES),
    "image short.nii.gz": (gzip.compress(nifti(20_000, 20_000, 9)), DAMAGED),
    "image .pdf": (pdf(WIDE, HIGH), PIXELS),
    "image page.pdf": (pdf(1, 500_000), PIXELS),
    **{
        f"image cut {path.name}": (path.read_bytes()[: path.stat().st_size // 2], "")
        for path in FOLDER.iterdir()
    },
    "table rows.xlsx": (workbook(far_cell(2_000_000_000)), "limit of"),
    "table cells.xlsx": (workbook(b"".join(map(far_cell, range(2, 9000)))), "limit of"),
    "table cut.xlsx": (workbook(b"")[:2000], DAMAGED),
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
    # Four gigabytes each, which take no room on the disk.
    stack = {"shape": (2000, 1000, 1000), "dtype": "u2", "metadata": {"axes": "ZYX"}}
    tifffile.imwrite(folder / "plane imagej.tif", imagej=True, truncate=True, **stack)
    tifffile.imwrite(folder / "plane ome.tif", ome=True, bigtiff=True, **stack)
    (folder / "plane .nii").write_bytes(nifti(1000, 500, 2000))
    os.truncate(folder / "plane .nii", 4 << 30)
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, folder], timeout=120))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_before_it_claims_the_memory(answers, name):
    assert answers[name].startswith("InputError") and CASES[name][1] in answers[name]


@pytest.mark.parametrize("name", ["imagej.tif", "ome.tif", ".nii"])
def test_one_plane_of_a_huge_stack_takes_little_memory(answers, name):
    assert answers[f"plane {name}"].endswith("1000, 1)")
