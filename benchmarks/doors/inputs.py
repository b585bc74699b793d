"""Files to time the jobs on. Each function here gives one that makes them in a folder."""

import shutil
from itertools import cycle, islice

import cv2
import numpy as np

from benchmarks.commands import run_command
from benchmarks.datasets import SHARED, pairs
from benchmarks.filling import scratch_paths
from benchmarks.jobs import Inputs
from benchmarks.pansharpening import write_large
from benchmarks.volumes import make_large_pair
from sparsegui import read_image
from sparsegui.analysis.dictionaries.blemishes import Blemishes, Daub
from sparsegui.files.images.reader import list_frames


def public(*patterns):
    return lambda _: [at for each in patterns for at in sorted((SHARED / "data").glob(each))]


def enlarged(pattern, megapixels):
    def enlarge(pixels, zoom):
        return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)

    return _remade(pattern, megapixels, enlarge)


def mirrored(pattern, megapixels):
    """More of the same, so that grains and noise keep their size."""

    def mirror(pixels, zoom):
        more = [(0, round(side * (zoom - 1))) for side in pixels.shape[:2]]
        return np.pad(pixels, [*more, (0, 0)][: pixels.ndim], "symmetric")

    return _remade(pattern, megapixels, mirror)


def _remade(pattern, megapixels, remake):
    def make(folder):
        for path in public(pattern)(folder):
            pixels = read_image(path).pixels
            large = remake(pixels, np.sqrt(megapixels * 1e6 / np.prod(pixels.shape[:2])))
            cv2.imwrite(folder / f"{path.stem}.jpg", np.atleast_3d(large)[..., ::-1])
        return sorted(folder.glob("*.jpg"))

    return make


def classes(pattern):
    def make(folder):
        for path in public(pattern)(folder):
            shutil.copytree(path, folder / "classes" / path.name)
        return [folder / "classes"]

    return make


def many_pairs(count):
    def make(folder):
        (source := folder / "pairs").mkdir()
        for number, pair in enumerate(islice(cycle(pairs("mffw")), count)):
            for path in pair:
                shutil.copy(path, source / f"{number}_{path.name}")
        return [source]

    return make


def long_table(folder):
    path = Inputs(folder, large=True).table
    path.write_text("".join(path.read_text().splitlines(True)[:3001]))
    return [path]


def large_scene(folder):
    return write_large(folder, 25)


def large_volumes(folder):
    make_large_pair(folder, (256, 256, 200))
    return [folder / "ct", folder / "pet.nii"]


def blemishes_on(path):
    """Eight scratches to a quarter of a megapixel."""
    frame = list_frames(path)[0]
    shape = frame.read().pixels.shape[:2]
    lines = scratch_paths(shape, round(8 * np.prod(shape) / 512**2))
    return Blemishes(frame.identify(), tuple(Daub(tuple(map(tuple, at)), 3) for at in lines)), shape


def with_mask(picture):
    def make(folder):
        blemishes, shape = blemishes_on(path := picture(folder)[0])
        cv2.imwrite(folder / "mask.png", blemishes.mask(shape) * np.uint8(255))
        return [path, folder / "mask.png"]

    return make


def with_phase_model(picture):
    def make(folder):
        painted = public("metal/uhcs_seg/*/uhcs0006*")(folder)
        run_command(["metal", "train-map", *painted, "-o", model := folder / "phases.sgmodel"])
        return [*picture(folder), model]

    return make


def with_index(photographs):
    def make(folder):
        source = photographs(folder)[0]
        run_command(["search", "index", source, "-o", index := folder / "photographs.sgindex"])
        return [min(source.rglob("*.jpg")), source, index]

    return make
