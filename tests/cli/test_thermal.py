import csv
import json

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile

from sparsegui import read_image
from sparsegui.cli import main
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.workflows.batch.stacks import plan_stacks
from sparsegui.workflows.thermal import sample
from sparsegui.workflows.thermal.sample import FAULT, SEEN, sample_pair, write_radiometric

PHOTO, CELSIUS = sample_pair()
INFERNO = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_INFERNO)[
    :, 0, ::-1
]


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_radiometric(tmp_path / "a.jpg", CELSIUS, PHOTO)
    return lambda line: (main(line.split()), *capfd.readouterr())


def read_off(picture, low, high):
    """The temperatures that a reader gets from the colours."""
    nearest = np.abs(picture[..., None, :].astype(int) - INFERNO).sum(axis=-1).argmin(axis=-1)
    return low + nearest / 255 * (high - low)


def test_one_file_is_a_pair_whose_colours_readings_and_temperatures_are_true(run, tmp_path):
    extras = "--spot 60 30 --box 10 20 30 40 --readings r.csv --temperatures t.tif --json"
    code, out, _ = run(f"fuse a.jpg -o out.png --edges 0 --coldest 10 --hottest 80 {extras}")
    picture = read_image("out.png").pixels
    assert code == 0 and picture.shape == (240, 240, 3) and picture.dtype == np.uint8
    assert np.median(np.abs(read_off(picture[SEEN][::4, ::4], 10, 80) - CELSIUS[::2, ::2])) < 0.3
    assert not np.ptp(picture[:10], axis=2).any()  # no colour where nothing was measured
    spot, box, _ = json.loads(out)["readings"]
    inside = CELSIUS[20:60, 10:40]
    wanted = 70, inside.min(), inside.max(), inside.mean()
    found = spot["max_c"], box["min_c"], box["max_c"], box["mean_c"]
    assert found == pytest.approx(wanted, abs=0.02)
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))
    assert float(rows[1]["Mean, °C"]) == box["mean_c"]
    saved = tifffile.imread("t.tif")
    assert saved.dtype == np.float32 and np.isnan(saved[:10]).all()
    assert np.median(np.abs(saved[SEEN][::2, ::2] - CELSIUS)) < 0.01
    made = read_provenance(tmp_path / "out.png")
    assert [each["layer"] for each in made["sources"]] == ["photo", "temperatures"]
    assert made["thermal"]["emissivity"] == 0.9 and len(made["thermal"]["marks"]) == 2


def test_emissivity_and_reflection_follow_plancks_law(run):
    def glow(celsius):
        return 1 / np.expm1(sample.B / (celsius + 273.15))

    own = (0.9 * glow(70) + 0.1 * glow(20) - 0.4 * glow(-5)) / 0.6
    out = run("fuse a.jpg -o out.png --emissivity 0.6 --reflected -5 --spot 60 30 --json")[1]
    wanted = sample.B / np.log1p(1 / own) - 273.15
    assert json.loads(out)["readings"][0]["max_c"] == pytest.approx(wanted, abs=0.02)


def test_the_colour_bar_is_beside_the_picture_and_runs_from_hot_to_cold(run):
    run("fuse a.jpg -o plain.png"), run("fuse a.jpg -o bar.png --colour-bar")
    plain, barred = (read_image(f"{name}.png").pixels for name in ("plain", "bar"))
    assert np.array_equal(barred[:, :240], plain)
    assert np.allclose(read_off(barred[25:231, 252], 0, 1), np.linspace(1, 0, 206), atol=0.01)


def test_saved_temperatures_are_a_thermal_source_again_in_either_order(run):
    run("fuse a.jpg -o out.png --temperatures t.tif")
    PIL.Image.fromarray(PHOTO).save("photo.png")
    out = run("fuse t.tif photo.png -o one.png --json")[1]
    run("fuse photo.png t.tif -o other.png")
    assert json.loads(out)["readings"][0]["max_c"] == pytest.approx(70, abs=0.02)
    assert np.array_equal(*(read_image(f"{name}.png").pixels for name in ("one", "other")))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.jpg --spot 96 0", "96×96"),
        ("a.jpg --box 1 1 0 5", "no size of 0"),
        ("a.jpg --coldest 50 --hottest 40", "must be below"),
        ("a.jpg --emissivity 0", "Emissivity"),
        ("a.jpg --emissivity 0.01 --reflected 900", "no pixel has a temperature"),
        ("a.jpg --temperatures t.png", ".tif"),
        ("a.jpg --readings out.png", ".csv"),
        ("bare.jpg", "no photo inside"),
        ("broken.jpg", "cannot be decoded"),
        (
            "broken.jpg photo.png --mode infrared --method max --temperatures t.tif",
            "cannot be decoded",
        ),
    ],
)
def test_what_cannot_be_measured_is_refused_and_nothing_is_written(run, tmp_path, words, cause):
    content = write_radiometric(tmp_path / "bare.jpg", CELSIUS, None).read_bytes()
    (tmp_path / "broken.jpg").write_bytes(content.replace(b"FFF\0", b"FFX\0"))
    PIL.Image.fromarray(PHOTO).save("photo.png")
    code, _, error = run(f"fuse {words} -o out.png")
    assert code == 2 and cause in error and len(error.splitlines()) == 1
    assert len(list(tmp_path.iterdir())) == 4


def test_a_batch_shows_all_its_temperatures_on_one_range(run, tmp_path):
    (flight := tmp_path / "flight").mkdir()
    write_radiometric(flight / "DJI_0001_T.JPG", CELSIUS, None)
    PIL.Image.fromarray(PHOTO[SEEN]).save(flight / "DJI_0001_V.JPG")
    write_radiometric(flight / "FLIR0002.jpg", CELSIUS + 30, PHOTO)
    code, out, _ = run("batch fuse flight -o fused --edges 0 --workers 1 --json")
    assert code == 0
    cool, warm = json.loads(out)
    assert (cool["results"]["max_c"], warm["results"]["max_c"]) == pytest.approx(
        (70, 100), abs=0.02
    )
    (shown,) = {
        tuple(read_provenance(tmp_path / at["output"])["thermal"]["range_c"]) for at in (cool, warm)
    }
    fault = read_image(cool["output"]).pixels[2 * FAULT[1], 2 * FAULT[0]]
    assert shown[1] >= 100 and read_off(fault, *shown) == pytest.approx(70, abs=0.5)


@pytest.mark.parametrize("folder", [".", "DCIM/100MEDIA"])
def test_a_drones_files_are_paired_by_their_letters(tmp_path, folder):
    stems = ["DJI_1_T", "DJI_1_Z", "DJI_2_T", "DJI_2_W", "DJI_2_Z"]
    stems += ["DJI_20240131115959_0003_T", "DJI_20240131120000_0003_V"]
    stems += ["DJI_20240131130000_0003_T", "DJI_20240131130000_0003_V"]
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    for stem in stems:
        PIL.Image.new("L", (8, 8)).save(tmp_path / folder / f"{stem}.JPG")
    found = [[stems.index(at.stem) for at in item.paths] for item in plan_stacks([tmp_path]).items]
    assert sorted(found) == [[1, 0], [3, 2], [4, 2], [6, 5], [8, 7]]


def test_two_radiometric_files_are_not_stacked_as_pictures(run, tmp_path, capfd):
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes())
    assert main(["fuse", "a.jpg", "b.jpg", "-o", "both.png"]) == 2
    assert "each hold temperatures" in capfd.readouterr().err
