"""Pan-sharpening from files to files, held against GDAL."""

import json

import numpy as np
import PIL.Image
import pytest
import tifffile

from sparsegui import fuse
from sparsegui.analysis.fusion.pansharpening.sharpening import Sharpening
from sparsegui.cli import main
from sparsegui.errors import Cancelled
from sparsegui.progress import silent
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from tests.files.test_other_programs import facts, gdal, needs_gdal
from tests.landscapes import scene, seen, write_map
from tests.scenes import photograph, thermal_view

PAN, BANDS, TRUTH = scene(128)
EXPECTED = fuse([PAN, BANDS], "pansharpen").image
NAMES = ["blue", "green", "red", "nir"]


@pytest.fixture
def run(capfd, tmp_path):
    def run(*words):
        code = main(["fuse", *map(str, words), "-o", str(tmp_path / "out.tif"), "--json"])
        out, err = capfd.readouterr()
        return err if code else json.loads(out)

    return run


@pytest.fixture
def pan(tmp_path):
    return write_map(tmp_path / "pan.tif", PAN, 1)


def described(count):
    roles = [("description", NAMES), ("scale", [1e-4, 2e-4, 3e-4, 4e-4]), ("offset", [-0.1] * 4)]
    items = (
        f'<Item name="{role.upper()}" sample="{at}" role="{role}">{texts[at]}</Item>'
        for role, texts in roles
        for at in range(count)
    )
    return [(42112, "s", 0, f"<GDALMetadata>{''.join(items)}</GDALMetadata>")]


@needs_gdal
def test_gdal_reads_back_the_place_and_every_bands_meaning(run, pan, tmp_path, monkeypatch):
    monkeypatch.setattr(Sharpening, "tile", 48)
    values, output = BANDS[2:, 3:].astype(np.int16), tmp_path / "out.tif"
    values[:5, :5], values[20, 20, 1] = -9999, -9999
    corner = 500_012, 3_999_992
    bands = write_map(tmp_path / "ms.tif", values, 4, corner, no_data=-9999, tags=described(4))
    record, found, source = run(bands, pan), facts(output), facts(bands)
    assert (record["mode"], record["width"], record["height"]) == ("pansharpen", 116, 120)
    assert found["geoTransform"] == [500_012, 1, 0, 3_999_992, 0, -1]
    assert found["coordinateSystem"] == source["coordinateSystem"]
    made = json.loads(found["metadata"][""]["TIFFTAG_IMAGEDESCRIPTION"])
    assert [each["file"] for each in made["sources"]] == ["ms.tif", "pan.tif"]
    for new, old in zip(found["bands"], source["bands"], strict=True):
        kept = "type", "description", "scale", "offset", "noDataValue", "colorInterpretation"
        assert [new[key] for key in kept] == [old[key] for key in kept]
        assert new["block"] == [48, 48]
    gdal("gdal_translate", "-q", "-of", "ENVI", "-co", "INTERLEAVE=BIP", output, tmp_path / "raw")
    result = np.fromfile(tmp_path / "raw", np.int16).reshape(120, 116, 4)
    missing = (values == -9999).repeat(4, 0).repeat(4, 1)
    np.testing.assert_array_equal(result == -9999, missing)
    assert np.abs(result - EXPECTED[8:, 12:].astype(int))[~missing].mean() < 4


def test_a_file_a_band_half_a_pixel_off_as_landsat_comes(run, pan, tmp_path):
    coarse = np.rint(seen(TRUTH, 2, shift=(-0.5, -0.5))).astype(np.uint16)
    paths = [
        write_map(tmp_path / f"B{at + 2}.TIF", coarse[..., at], 2, (499_999.5, 4_000_000.5))
        for at in range(4)
    ]
    record = run(*paths, pan)
    assert not any("Moved" in note for note in record["notes"])
    with tifffile.TiffFile(tmp_path / "out.tif") as tiff:
        assert ">B5<" in tiff.pages.first.tags["GDAL_METADATA"].value
        assert np.abs(tiff.asarray() - TRUTH.astype(int)).mean() < 0.025 * TRUTH.mean()


def test_bands_stored_south_up_give_the_same_result(run, pan, tmp_path):
    upward = (4, 0, 0, 500_000, 0, 4, 0, 3_999_872, *[0] * 7, 1)
    run(pan, write_map(tmp_path / "ms.tif", BANDS[::-1], 4, tags=[(34264, "d", 16, upward)]))
    np.testing.assert_allclose(tifffile.imread(tmp_path / "out.tif"), EXPECTED, atol=1)


@pytest.mark.parametrize(
    ("place", "flags", "words"),
    [
        ({"epsg": 32634}, [], "(EPSG:32633) and ms.tif (EPSG:32634) are in different"),
        ({"corner": (600_000, 4_000_000)}, [], "do not overlap"),
        ({"corner": (500_040, 4_000_000)}, [], "different things"),
        (
            {"tags": [(34264, "d", 16, (4, 0.1, 0, 5e5, 0.1, -4, 0, 4e6, *[0] * 7, 1))]},
            [],
            "turned",
        ),
        ({}, ["--method", "dwt"], "only one method"),
        ({}, ["--denoise"], "neither denoising"),
    ],
)
def test_a_pair_that_cannot_be_sharpened_is_refused(run, pan, tmp_path, place, flags, words):
    assert words in run(pan, write_map(tmp_path / "ms.tif", BANDS, 4, **place), *flags)
    assert not (tmp_path / "out.tif").exists()


def test_a_photograph_with_a_larger_thermal_picture_is_no_such_pair(tmp_path):
    small = np.asarray(PIL.Image.fromarray(photograph()).reduce(2))
    write_map(tmp_path / "a.tif", small, 2, photometric="rgb")
    write_map(tmp_path / "b.tif", thermal_view(photograph()), 1)
    assert not FusionFiles(list_inputs([tmp_path])).pan.suits(silent)


def test_the_real_pair_is_recognised_and_keeps_its_values(run, public_sets, tmp_path):
    folder = public_sets / "pan" / "village" / "original"
    assert run(folder)["mode"] == "pansharpen"
    result, bands = tifffile.imread(tmp_path / "out.tif"), tifffile.imread(folder / "ms.tif")
    assert result.shape == (800, 800, 4)
    assert result.mean((0, 1)) == pytest.approx(bands.mean((1, 2)), rel=0.005)


def test_a_batch_pairs_pan_with_ms(tmp_path, capfd):
    (folder := tmp_path / "scenes").mkdir()
    for name in ("north", "south"):
        write_map(folder / f"{name}_pan.tif", PAN, 1)
        write_map(folder / f"{name}_MS.tif", BANDS, 4)
    assert main(["batch", "fuse", str(folder), "-o", str(tmp_path / "out"), "--workers", "1"]) == 0
    for name in ("north", "south"):
        np.testing.assert_array_equal(tifffile.imread(tmp_path / "out" / f"{name}.tif"), EXPECTED)


def test_a_save_that_is_cancelled_leaves_no_file(pan, tmp_path):
    def stop(fraction, message):
        raise Cancelled

    files = FusionFiles(list_inputs([pan, write_map(tmp_path / "ms.tif", BANDS, 4)]))
    result = files.fuse(FusionRequest(FileFusionSettings()), silent, shown=False)
    with pytest.raises(Cancelled):
        files.save(result, tmp_path / "out.tif", {}, ExportSettings(), stop)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ms.tif", "pan.tif"]


def test_a_fine_band_and_one_coarse_band_are_no_focus_stack(run, pan, tmp_path):
    coarse = write_map(tmp_path / "band.tif", BANDS[..., 1], 4)
    assert "--mode pansharpen" in run(pan, coarse)


def test_a_picture_of_the_bands_is_stretched_for_viewing(pan, tmp_path):
    bands = write_map(tmp_path / "ms.tif", BANDS, 4)
    assert main(["fuse", str(pan), str(bands), "-o", str(tmp_path / "a.png")]) == 0
    assert np.ptp(np.percentile(PIL.Image.open(tmp_path / "a.png"), (1, 99))) > 150
