import json

import numpy as np
import pytest
import tifffile

from sparsegui import read_image
from sparsegui.cli import main
from sparsegui.files.provenance_reader import read_provenance
from tests.change.test_comparing import BOX, PHOTO, painted
from tests.micrographs import saved


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "a.png", PHOTO)
    saved(tmp_path / "b.png", painted()[3:, 5:])

    def run(words):
        code = main(["change", "compare", *words.split(), "--json"])
        out, err = capfd.readouterr()
        return code, out and json.loads(out), err

    return run


def test_the_regions_are_printed_and_saved_with_their_record(run, tmp_path):
    code, record, err = run("a.png b.png -o out --pixel-size 100")
    (region,) = record["regions"]
    assert code == 0 and region["box"] == pytest.approx(BOX, abs=1) and "not compared" in err
    assert np.sum(tifffile.imread("out/regions.tif") == 1) == region["area_px"]
    header, row = (tmp_path / "out" / "regions.csv").read_text("utf-8").splitlines()
    assert "Area, mm²" in header and float(row.split(",")[2]) == pytest.approx(6, rel=0.05)
    aligned = read_image("out/aligned.tif")
    assert not aligned.alpha[:3].any() and aligned.tags.physical_size == pytest.approx((100, 100))
    np.testing.assert_allclose(aligned.pixels[3:, 5:], painted()[3:, 5:], atol=4)
    for name in ("regions.csv", "regions.tif", "changes.png", "aligned.tif"):
        sources = read_provenance(tmp_path / "out" / name)["sources"]
        assert [each["file"] for each in sources] == ["a.png", "b.png"]


def test_nothing_is_replaced_unasked_and_a_source_never(run, tmp_path):
    (tmp_path / "regions.csv").write_text("mine")
    assert "--overwrite" in run("a.png b.png -o .")[2] and not (tmp_path / "changes.png").exists()
    assert run("a.png b.png -o . --overwrite")[0] == 0
    code, _, err = run("a.png aligned.tif -o . --overwrite")
    assert code == 2 and "source" in err


def test_unrelated_pictures_get_one_message_and_no_files(run, tmp_path):
    saved(tmp_path / "c.png", np.random.default_rng(0).integers(0, 255, (200, 200), np.uint8))
    code, record, err = run("a.png c.png -o out")
    assert (code, record, err.count("\n")) == (2, "", 1) and not (tmp_path / "out").exists()


def test_every_band_is_compared(run, tmp_path):
    bands = np.stack([PHOTO[..., at % 3] for at in range(5)])
    for name in ("a.tif", "b.tif"):
        tifffile.imwrite(name, bands, photometric="minisblack", planarconfig="separate")
        bands[4] = painted()[..., 1]
    assert run("a.tif b.tif -o out")[1]["regions"][0]["box"] == pytest.approx(BOX, abs=1)
    assert read_image("out/aligned.tif").values.shape == (256, 256, 5)
