"""Series, times, channels and calibration, from a file through a command into its result."""

import json

import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from sparsegui import read_image, read_stack
from sparsegui.cli import main
from sparsegui.files.images.reader import frame_at
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.imaging.fidelity import psnr
from sparsegui.workflows.format_samples import FOLDER, pattern
from tests.scenes import focus_pair, grey, photograph

SHARP = grey(photograph())[60:156, 100:228]
SCENES = [SHARP, SHARP[::-1], SHARP[:, ::-1], 255 - SHARP]
ZEISS = FOLDER / "synthetic czi.czi"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    def run(*words, code=0):
        assert main([*map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if out else err

    monkeypatch.chdir(tmp_path)
    return run


def two_fields(path):
    """Two series of two times, each a focus pair."""
    with tifffile.TiffWriter(path, ome=True) as tiff:
        for scenes in (SCENES[:2], SCENES[2:]):
            tiff.write(np.array([focus_pair(each) for each in scenes]), metadata={"axes": "TZYX"})
    return path


def test_info_tells_of_the_first_series_and_goes_on_past_a_bad_file(run, tmp_path):
    (tmp_path / "bad.png").write_text("no")
    (found,) = run("info", "bad.png", ZEISS, code=1)
    expected = {"width": 40, "height": 32, "frames": 6, "channels": 2, "pixel_size": [0.25, 0.25]}
    expected |= {"file": str(ZEISS), "unit": None, "min": 100, "max": 377}
    assert found.items() >= expected.items() and found["channel_names"] == ["DAPI", "GFP"]
    assert [(each["times"], each["planes"]) for each in found["series"]] == [(2, 3)] * 2


def test_one_stack_of_several_must_be_chosen(run, tmp_path):
    path = two_fields(tmp_path / "a.ome.tif")
    assert "2 series; choose with --series" in run("fuse", path, "-o", "f.png", code=2)
    assert "2 times; choose with --time" in run("fuse", path, "--series", 2, "-o", "f.png", code=2)
    assert "has 2 series, not 3" in run("fuse", path, "--series", 3, "-o", "f.png", code=2)
    run("fuse", path, "--series", 2, "--time", 1, "-o", "f.png")
    assert psnr(read_image("f.png").pixels, SCENES[2], 255) > 38
    assert [at["series"] for at in read_provenance(tmp_path / "f.png")["sources"]] == [2, 2]
    assert "--plane" in run("change", "simulate", path, "--series", 1, "-o", "c", code=2)
    assert (
        len(run("change", "simulate", path, "--series", 1, "--plane", 2, "-o", "c")["differences"])
        == 1
    )


def test_a_batch_takes_each_series_and_time(run, tmp_path):
    (tmp_path / "in").mkdir()
    two_fields(tmp_path / "in" / "a.tif")
    run("batch", "fuse", "in", "-o", "out", "--workers", 1)
    for number, scene in enumerate(SCENES):
        fused = read_image(f"out/a_series{number // 2 + 1}_time{number % 2 + 1}.png")
        assert psnr(fused.pixels, scene, 255) > 38


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}])
def test_a_fused_stack_keeps_every_channel_and_each_is_sharp(run, options):
    pairs = [focus_pair(each)[:: 1 if number % 2 else -1] for number, each in enumerate(SCENES)]
    stack = np.moveaxis(np.array(pairs, np.uint16) * 16, 0, 1)
    tifffile.imwrite("a.tif", stack, photometric="minisblack", metadata={"axes": "ZCYX"}, **options)
    run("fuse", "a.tif", "--mode", "focus", "--no-align", "-o", "f.tif")
    for channel, scene in zip(tifffile.imread("f.tif"), SCENES, strict=True):
        assert psnr(channel / 16, scene, 255) > 38
    assert "only as one picture" in " ".join(
        run("fuse", "a.tif", "--mode", "focus", "-o", "f.png")["notes"]
    )


def test_pages_that_a_program_only_labelled_as_channels_are_still_a_stack(run, tmp_path):
    tifffile.imwrite("a.tif", np.array(focus_pair(SHARP)), imagej=True)
    run("fuse", "a.tif", "-o", "f.png")
    assert psnr(read_image("f.png").pixels, SHARP, 255) > 38
    # A project that listed them as pages finds them again.
    assert_array_equal(frame_at(tmp_path / "a.tif", 0, 2).read().pixels, focus_pair(SHARP)[0])


def test_a_denoised_frame_keeps_its_channels_names_and_colours(run, tmp_path):
    assert "--series" in run("denoise", ZEISS, "-o", "d.tif", code=2)
    run("denoise", ZEISS, "--series", 2, "--time", 1, "--plane", 3, "-o", "d.tif")
    stack = read_stack("d.tif")
    assert stack.channels == read_stack(ZEISS).channels and stack.spacing[:2] == (0.25, 0.25)
    assert np.abs(stack.plane()[..., 1] - pattern(1, 0, 2, 1).astype(int)).max() <= 1
    assert read_provenance(tmp_path / "d.tif")["job"] == "denoise"


def test_a_stack_of_five_channels_is_denoised_whole_and_keeps_its_axes_and_means(run):
    truth = (
        SHARP.reshape(*SHARP.shape[:2], -1)[:64, :80, 0]
        * np.arange(1, 31).reshape(2, 3, 5, 1, 1)
        / 9
    )
    counts = np.random.default_rng(0).poisson(truth).astype(np.uint16)
    about = {"axes": "TZCYX", "unit": "um", "spacing": 3}
    tifffile.imwrite("a.tif", counts, imagej=True, resolution=(2, 2), metadata=about)
    assert "only a TIFF" in run("denoise", "a.tif", "-o", "d.png", code=2)
    assert run("denoise", "a.tif", "-o", "d.tif")["frames"] == 6
    stack, found = read_stack("d.tif"), tifffile.imread("d.tif")
    assert stack.sizes == read_stack("a.tif").sizes and stack.spacing == (0.5, 0.5, 3)
    np.testing.assert_allclose(found.mean(axis=(3, 4)), counts.mean(axis=(3, 4)), rtol=0.004)
    assert (np.std(found - truth, axis=(3, 4)) < 0.8 * np.std(counts - truth, axis=(3, 4))).all()


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg", "webp"])
@pytest.mark.parametrize("microns", [3.7e-4, 25, 25_400 / 300])
def test_any_calibration_survives(run, suffix, microns):
    scale = {"imagej": True, "resolution": (1 / microns,) * 2, "metadata": {"unit": "um"}}
    for name, frame in zip("ab", focus_pair(SHARP), strict=True):
        tifffile.imwrite(f"{name}.tif", frame, **scale)
    run("denoise", "a.tif", "--method", "dct", "-o", f"d.{suffix}")
    run("fuse", "a.tif", "b.tif", "-o", f"f.{suffix}")
    for found in run("metal", "info", f"d.{suffix}", f"f.{suffix}"):
        assert found["pixel_size_um"] == pytest.approx(microns, rel=1e-6)


def test_a_calibration_does_not_outlive_a_resizing_elsewhere(run):
    tifffile.imwrite("a.tif", SHARP, imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    run("denoise", "a.tif", "--method", "dct", "-o", "d.jpg")
    opened = PIL.Image.open("d.jpg")
    opened.reduce(2).save("half.jpg", xmp=opened.info["xmp"])
    assert run("info", "half.jpg")[0]["pixel_size"] is None


def test_a_tiff_is_compressed_unless_that_is_turned_off(run):
    tifffile.imwrite("a.tif", SHARP)
    for name, flags, compression in (("b.tif", [], 5), ("c.tif", ["--no-compress"], 1)):
        run("denoise", "a.tif", "--method", "dct", "-o", name, *flags)
        assert PIL.Image.open(name).tag_v2[259] == compression
    assert_array_equal(PIL.Image.open("b.tif"), PIL.Image.open("c.tif"))


def test_dyes_in_red_green_and_blue_are_denoised_as_in_any_other_colours(run, tmp_path):
    noise = np.random.default_rng(0).normal(0, [2, 10, 30], photograph().shape)
    dyes = np.moveaxis(photograph() + 200 + noise, 2, 0).astype(np.uint16)
    for name, order in (("a", [0, 1, 2]), ("b", [2, 1, 0])):
        tables = [np.outer(np.eye(3)[at], range(256)).astype(np.uint8) for at in order]
        about = {"axes": "CYX", "mode": "composite", "LUTs": tables}
        tifffile.imwrite(tmp_path / f"{name}.tif", dyes, imagej=True, metadata=about)
        main(["denoise", str(tmp_path / f"{name}.tif"), "-o", str(tmp_path / f"{name}2.tif")])
    assert_array_equal(*(tifffile.imread(tmp_path / f"{name}2.tif") for name in "ab"))


def test_pictures_that_were_appended_one_by_one_are_one_stack(tmp_path):
    for plane in range(3):
        tifffile.imwrite(
            tmp_path / "a.tif", pattern(plane=plane), append=True, metadata={"axes": "YX"}
        )
    assert read_stack(tmp_path / "a.tif").sizes["depth"] == 3


@pytest.mark.parametrize(
    ("unit", "microns"), [("inch", 25400), ("micrometres", 1), ("Angstrom", 1e-4)]
)
def test_a_unit_may_be_spelled_out(tmp_path, unit, microns):
    about = {"imagej": True, "resolution": (50, 50), "metadata": {"unit": unit}}
    tifffile.imwrite(tmp_path / "a.tif", pattern(), **about)
    assert read_stack(tmp_path / "a.tif").spacing[0] == pytest.approx(microns / 50)


def test_one_very_bright_pixel_is_a_measurement(tmp_path):
    for value, missing in ((52113.5, 0), (9999, 1)):
        (values := pattern().astype(np.float32))[3, 4] = value
        tifffile.imwrite(tmp_path / "a.tif", values)
        assert np.ma.count_masked(read_stack(tmp_path / "a.tif").plane()) == missing
