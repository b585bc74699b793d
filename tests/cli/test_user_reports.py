"""Inputs that break similar tools, taken from the files to the result."""

import csv
import json

import numpy as np
import PIL.Image
import pydicom
import pytest
from PIL.ExifTags import Base

from sparsegui import fuse, read_image
from sparsegui.cli import main
from sparsegui.files.provenance_reader import read_provenance
from tests.micrographs import class_folders, saved, texture
from tests.scenes import disc, focus_stack, photograph


@pytest.fixture
def run(capfd):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capfd.readouterr().out)

    return run


def test_frames_taken_with_the_camera_turned_every_way_fuse_upright(run, tmp_path):
    frames, paths = focus_stack(photograph(), 3), [tmp_path / f"{at}.png" for at in "abc"]
    for frame, path, (orientation, turns) in zip(
        frames, paths, [(3, 2), (6, 1), (8, 3)], strict=True
    ):
        (exif := PIL.Image.Exif())[Base.Orientation] = orientation
        PIL.Image.fromarray(np.rot90(frame, turns)).save(path, exif=exif)
    run("fuse", *paths, "-o", tmp_path / "out.png")
    with PIL.Image.open(tmp_path / "out.png") as written:
        assert written.getexif().get(Base.Orientation, 1) == 1
        np.testing.assert_array_equal(np.asarray(written), fuse(frames).image)


@pytest.mark.parametrize(("photometric", "slope"), [("MONOCHROME1", 1), ("MONOCHROME2", -2)])
def test_a_scan_stored_dark_for_bright_is_fused_the_right_way_up(run, tmp_path, photometric, slope):
    head, bone = (disc((96, 96), 48, 48, radius) for radius in (36, 10))
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.CTImageStorage
    dataset.set_pixel_data((1000 - 300 * head - 700 * bone).astype(np.uint16), photometric, 16)
    dataset.update({"RescaleSlope": slope, "RescaleIntercept": 1000})
    dataset.save_as(tmp_path / "ct.dcm", enforce_file_format=True)
    mri = saved(tmp_path / "mri.png", (90 * head).astype(np.uint8))
    run("fuse", tmp_path / "ct.dcm", mri, "-o", tmp_path / "out.tif", "--mode", "medical")
    air, tissue, middle = read_image(tmp_path / "out.tif").pixels[48, [2, 24, 48]].astype(float)
    assert air + 0.15 * (middle - air) < tissue < air + 0.7 * (middle - air)


@pytest.mark.parametrize("commands", [("metal", "classify"), ("classify", "predict")])
def test_class_names_in_any_script_reach_the_exports_alone_as_in_a_batch(run, tmp_path, commands):
    folder, names = class_folders(tmp_path / "样品"), {"stripes": "珠光体", "dots": "sphéroïdite"}
    for kind, name in names.items():
        (folder / kind).rename(folder / name)
    images = [saved(tmp_path / f"{name} 图.png", texture(kind, 9)) for kind, name in names.items()]
    run(commands[0], "train", folder, "-o", model := tmp_path / "模型.sgmodel")
    both = run(*commands, *images, "--model", model, "--csv", table := tmp_path / "结果 é.csv")
    rows = list(csv.reader(table.read_text("utf-8-sig").splitlines()))[1:]
    assert [row[:2] for row in rows] == [[f"{name} 图.png", name] for name in names.values()]
    assert [at["file"] for at in read_provenance(table)["sources"]] == [at.name for at in images]
    (alone,) = run(*commands, images[1], "--model", model)
    assert alone["label"] == both[1]["label"]
    assert alone["residuals"] == pytest.approx(both[1]["residuals"], abs=1e-5)
