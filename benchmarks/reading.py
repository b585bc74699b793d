"""Reading each format, against the bare call of its library; and the memory of a 4 GB stack.

Every read is of a fresh copy, so nothing that sparsegui remembers of a file is counted.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import czifile
import imagecodecs
import liffile
import nd2
import nibabel
import numpy as np
import pi_heif
import PIL.Image
import pydicom
import pypdfium2
import rawpy
import tifffile
from skimage import data

from benchmarks.datasets import FUSION
from sparsegui import read_stack

ROUNDS = 5
SAMPLES = FUSION.parent / "formats"
SHOW_A_PLANE = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.window import MainWindow
app = QApplication([])
app.setOrganizationName("sparsegui-benchmarks")
(window := MainWindow()).show()
window.open_files([Path(sys.argv[1])])
runners = window.findChildren(JobRunner)
while not window.tab.pictures.choosers[0].picture or any(each.busy for each in runners):
    app.processEvents()
print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**20)
"""


def made(folder):
    """Large synthetic files, and the bare call for each."""
    noise = np.random.default_rng(0)
    photo = np.asarray(PIL.Image.fromarray(data.astronaut()).resize((4000, 3000)))
    photo = photo.clip(0, 250) + noise.integers(0, 5, photo.shape, np.uint8)
    deep = photo[..., 1] * np.uint16(16)
    volume = np.array([deep[at : at + 512, :512] for at in range(200)])
    for suffix in ("jpg", "png"):
        PIL.Image.fromarray(photo).save(folder / f"a.{suffix}", compress_level=1)
        yield (
            f"{suffix.upper()}, 12 MP",
            folder / f"a.{suffix}",
            lambda at: np.asarray(PIL.Image.open(at)),
        )
    stack = np.array([[deep[at : at + 2048, :2048]] * 3 for at in range(8)])
    for name, values, options in (
        ("TIFF, 12 MP", photo, {}),
        ("TIFF, 12 MP, Deflate", photo, {"compression": "zlib"}),
        ("TIFF, 5 bands", np.dstack([deep] * 5), {"compression": "zlib", "planarconfig": "contig"}),
        ("ImageJ, 8 planes of 3", stack, {"imagej": True, "metadata": {"axes": "ZCYX"}}),
        (
            "OME, 8 planes of 3, Deflate",
            stack,
            {"ome": True, "compression": "zlib", "metadata": {"axes": "ZCYX"}},
        ),
    ):
        photometric = "rgb" if values is photo else "minisblack"
        tifffile.imwrite(folder / "a.tif", values, photometric=photometric, **options)
        yield name, folder / "a.tif", tifffile.imread
    for suffix in ("nii", "nii.gz"):
        nibabel.Nifti1Image(volume.T, np.eye(4)).to_filename(folder / f"a.{suffix}")
        yield (
            f"NIfTI, 200 slices, {suffix}",
            folder / f"a.{suffix}",
            lambda at: nibabel.load(at, mmap=False).dataobj[...],
        )
    for name, values in (("DICOM, 12 MP", deep), ("DICOM, 200 frames", volume)):
        dataset = pydicom.Dataset()
        dataset.SOPClassUID = pydicom.uid.CTImageStorage
        dataset.set_pixel_data(values, "MONOCHROME2", 16)
        dataset.save_as(folder / "a.dcm", enforce_file_format=True)
        yield name, folder / "a.dcm", lambda at: pydicom.dcmread(at).pixel_array
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Synthetic"), (50717, "H", 1, 4095)]
    tags += [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    tifffile.imwrite(folder / "a.dng", deep, photometric="cfa", extratags=tags, metadata=None)
    yield "DNG, 12 MP", folder / "a.dng", developed


def developed(path):
    return rawpy.imread(str(path)).postprocess(output_bps=16, no_auto_bright=True)


def rescaled_series(folder):
    slices = map(pydicom.dcmread, folder.iterdir())
    return [pydicom.pixels.apply_modality_lut(each.pixel_array, each) for each in slices]


def real():
    yield "NEF", SAMPLES / "raw/Nikon_uncompressed.nef", developed
    yield "HEIC", SAMPLES / "heic/arrow.heic", lambda at: pi_heif.open_heif(at).to_pillow()
    yield (
        "PDF",
        SAMPLES / "pdf/ccitt.pdf",
        lambda at: pypdfium2.PdfDocument(at)[0].render(300 / 72).to_numpy(),
    )
    yield (
        "Fax TIFF",
        SAMPLES / "tiff/testfax4.tiff",
        lambda at: imagecodecs.tiff_decode(at.read_bytes()),
    )
    yield "CZI", SAMPLES / "czi/s_1_t_1_c_1_z_1.czi", czifile.imread
    yield "LIF", next((SAMPLES / "lif").iterdir()), liffile.imread
    yield "ND2", SAMPLES / "nd2/cluster.nd2", nd2.imread
    yield "DICOM series", FUSION / "dicom/ct", rescaled_series


def ours(path):
    stack = read_stack(path)
    return [stack.plane(at.place.plane, at.place.time) for at in stack.frames]


def seconds(read, path, folder):
    copy = Path(tempfile.mkdtemp(dir=folder), path.name)
    (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
    start = time.perf_counter()
    read(copy)
    taken = time.perf_counter() - start
    shutil.rmtree(copy.parent)
    return taken


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for cases in (made(folder), real() if SAMPLES.is_dir() else ()):
            for title, path, bare in cases:
                times = [
                    [seconds(each, path, folder) for each in (ours, bare)] for _ in range(ROUNDS)
                ]
                own, theirs = np.min(times, axis=0)
                print(f"{title:<30}{own / theirs:5.2f} of the library's {1000 * theirs:.1f} ms")
        shape = {"shape": (500, 2048, 2048), "dtype": "u2", "metadata": {"axes": "ZYX"}}
        tifffile.imwrite(folder / "huge.tif", bigtiff=True, ome=True, **shape)
        peak = subprocess.check_output([sys.executable, "-c", SHOW_A_PLANE, folder / "huge.tif"])
        print(f"The window with a 4 GB stack listed and shown: {float(peak):.2f} GB")


if __name__ == "__main__":
    main()
