import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from sparsegui import denoise, fill, load_dictionary, read_image
from sparsegui.cli import main
from tests.scenes import noisy, photograph, psnr

TRUTH = photograph()[:128, 100:260] * np.uint16(257)
NOISY = noisy(TRUTH, 3000).clip(0, 65535).astype(np.uint16)


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tifffile.imwrite("噪声.tif", NOISY, resolution=(500, 500), resolutionunit="centimeter")
    tifffile.imwrite("clean.tif", TRUTH)
    tifffile.imwrite("flat.tif", np.zeros((50, 50), np.uint8))
    tifffile.imwrite("stack.tif", [TRUTH, TRUTH], photometric="rgb")
    return lambda words: (main(words.split()), *capfd.readouterr())


def test_denoise_keeps_depth_and_tags_and_scores_against_a_reference(run):
    code, out, _ = run("denoise 噪声.tif -o out.tif --reference clean.tif --json")
    record, written = json.loads(out), read_image("out.tif")
    assert code == 0
    np.testing.assert_array_equal(written.pixels, denoise(NOISY).image, strict=True)
    assert written.tags.physical_size == (20, 20)
    assert record["psnr"] == pytest.approx(psnr(written.pixels / 257, TRUTH / 257))
    assert record["psnr"] > record["psnr_before"] + 6
    assert record["sigma"] == pytest.approx(3000, rel=0.1)


def test_a_learned_dictionary_serves_denoise_and_fuse(run):
    code, out, _ = run(
        "dictionary learn clean.tif -o d.sgdict --method mod --atoms 80 --rounds 4 --json"
    )
    dictionary = load_dictionary("d.sgdict")
    assert (code, json.loads(out)["atoms"], dictionary.atoms.shape) == (0, 80, (80, 64))
    assert dictionary.provenance["images"] == ["clean.tif"]
    assert (
        run("denoise 噪声.tif -o a.tif --method global --dictionary d.sgdict --sigma 3000")[0] == 0
    )
    expected = denoise(NOISY, 3000, "global", dictionary=dictionary).image
    np.testing.assert_array_equal(read_image("a.tif").pixels, expected)
    assert run("fuse stack.tif -o b.tif --dictionary d.sgdict")[0] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("denoise stack.tif -o a.png", "only a TIFF holds all 2 frames"),
        ("denoise 噪声.tif -o clean.tif --reference clean.tif --overwrite", "one of the source"),
        ("denoise 噪声.tif -o a.tif --reference flat.tif", "flat.tif: a reference must match"),
        (
            "denoise 噪声.tif -o a.tif --method global --dictionary flat.tif",
            "flat.tif: this dictionary",
        ),
        ("dictionary learn flat.tif -o d.sgdict", "flat.tif: flat or too small"),
        ("dictionary learn clean.tif -o d.txt", "d.txt: the name must end in"),
        ("dictionary learn clean.tif -o d.sgdict --atoms 3", "“Atoms allowed” is 4"),
        ("dictionary", "`sparsegui dictionary learn`"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(run, tmp_path, words, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = run(words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("clean", [TRUTH // 16, (TRUTH // 257).astype("u1"), TRUTH / 65535])
def test_a_reference_of_another_depth_scores_the_same(run, clean):
    tifffile.imwrite("other.tif", clean, photometric="rgb")
    record = json.loads(
        run("denoise 噪声.tif -o a.tif --reference other.tif --method dct --json")[1]
    )
    assert record["psnr_before"] == pytest.approx(psnr(NOISY / 257, TRUTH / 257), abs=0.2)


@pytest.mark.parametrize("marks", [[0, 255], [255, 0], [[0, 0, 0, 0], [255, 0, 0, 255]]])
def test_fill_takes_a_mask_however_it_was_painted(run, marks):
    mask = np.eye(*TRUTH.shape[:2], dtype=bool)
    Image.fromarray(np.array(marks, np.uint8)[mask.astype(int)]).save("mask.png")
    code, out, _ = run("dictionary fill 噪声.tif --mask mask.png -o out.tif --json")
    assert (code, json.loads(out)["filled"]) == (0, 128)
    np.testing.assert_array_equal(
        read_image("out.tif").pixels, fill(NOISY, mask).image, strict=True
    )
    assert read_image("out.tif").tags.physical_size == (20, 20)
    assert "nothing is marked" in run("dictionary fill clean.tif --mask flat.tif -o b.tif")[2]


def test_a_stack_tells_of_its_mending_and_keeps_a_frame_that_is_missing(run):
    planes = np.array([NOISY[..., 1]] * 3, np.float32)
    planes[0, 10::20, 10::20], planes[1] = 2e5, np.nan
    tifffile.imwrite("a.tif", planes, imagej=True, metadata={"axes": "ZYX"})
    code, out, _ = run("denoise a.tif -o b.tif --json")
    assert code == 0 and "In 1 of them: Filled in stray pixels." in json.loads(out)["notes"]
    assert np.isnan(tifffile.imread("b.tif")).mean(axis=(1, 2)).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("kind", "stated", "picks", "seconds"),
    [
        ("imagej", {"finterval": 2, "tunit": "min"}, "", 120),
        ("ome", {"TimeIncrement": 250, "TimeIncrementUnit": "ms"}, "--time 1,3", 0.5),
        ("imagej", {"finterval": 2}, "--time 1,2,4", None),
    ],
)
def test_a_stack_keeps_its_time_between_frames(run, kind, stated, picks, seconds):
    frames = np.array([NOISY[:32, :32, 1]] * 4, np.uint16)
    tifffile.imwrite("a.tif", frames, metadata={"axes": "TYX", **stated}, **{kind: True})
    assert run(f"denoise a.tif -o b.tif {picks}")[0] == 0
    with tifffile.TiffFile("b.tif") as saved:
        assert saved.imagej_metadata.get("finterval") == seconds


def test_every_other_plane_is_twice_as_far_apart(run):
    about = {"axes": "ZYX", "spacing": 0.4, "unit": "um"}
    planes = np.array([NOISY[:32, :32, 1]] * 3, np.uint16)
    tifffile.imwrite("a.tif", planes, imagej=True, resolution=(2, 2), metadata=about)
    assert run("denoise a.tif -o b.tif --plane 1,3")[0] == 0
    with tifffile.TiffFile("b.tif") as saved:
        assert saved.imagej_metadata["spacing"] == pytest.approx(0.8)
