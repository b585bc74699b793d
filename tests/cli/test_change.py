import json
import tracemalloc

import cv2
import numpy as np
import pytest
import tifffile

from benchmarks.datasets import SHARED
from sparsegui import read_image
from sparsegui.cli import main
from tests.change.test_estimating import FRAMES, ODD, rms
from tests.files.test_reading_images import dicom
from tests.micrographs import saved


@pytest.fixture
def run(capfd, tmp_path):
    def run(*words):
        code = main(["change", *map(str, words), "-o", str(tmp_path / "out"), "--json"])
        out, err = capfd.readouterr()
        return code, out and json.loads(out), err

    return run


def video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), 10, frames[0].shape[::-1])
    for frame in frames:
        writer.write(np.dstack([frame.astype(np.uint8)] * 3))
    writer.release()
    return path


def test_the_figures_are_those_of_the_files_in_the_frames_own_units(run, tmp_path):
    pair = [saved(tmp_path / f"{at}.png", (ODD[at] * 16).astype(np.uint16)) for at in (0, 1)]
    code, record, err = run("simulate", *pair)
    truth, found = 16 * (ODD[1] - ODD[0]), tifffile.imread(tmp_path / "out" / "difference_0001.tif")
    assert code == 0 and "other scenes" in err
    assert (record["rmse"], record["rmse_no_change"]) == pytest.approx(
        (rms(found - truth), rms(truth)), rel=1e-4
    )
    mask = read_image(tmp_path / "out" / "mask_0001.png").pixels
    assert record["differences"][0]["Changed, px"] == np.count_nonzero(mask) > 0
    assert "already exists" in run("simulate", *pair)[2]


def test_a_video_gives_what_its_frames_do(run, tmp_path):
    frames = FRAMES[:9, 50:130, 60:164]
    tifffile.imwrite(tmp_path / "a.tif", frames.astype(np.uint8))
    words = "--lag", 2, "--estimator", "l2", "--overwrite"
    records = [
        run("simulate", at, *words)[1]
        for at in (tmp_path / "a.tif", video(tmp_path / "视频.avi", frames))
    ]
    assert records[0]["rmse"] == pytest.approx(records[1]["rmse"], rel=1e-4)
    assert records[1]["rmse_no_change"] == pytest.approx(rms(frames[6:] - frames[4:-2]), rel=1e-4)


def test_memory_does_not_grow_with_a_videos_length(run, tmp_path):
    peaks = []
    for count in (12, 12, 120):
        path = video(tmp_path / f"{count}.avi", FRAMES[np.arange(count) % 16])
        tracemalloc.start()
        run("simulate", path, "--estimator", "l2", "--matrix", "dpc", "--learn", 4, "--overwrite")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_bad_frames_get_one_line_that_names_the_cause(run, tmp_path):
    one, other = (
        saved(tmp_path / f"{side}.png", ODD[0, :side].astype(np.uint8)) for side in (40, 50)
    )
    (tmp_path / "a.mp4").write_bytes(b"no video" * 99)
    for words, cause in (
        ([one], "needs two frames"),
        ([one, other], "50.png: is 103×50 pixels and 40.png is 103×40"),
        ([one, one, "--lag", 2], "two frames 2 apart"),
        ([one, one, "--measurements", 65], "at most 64"),
        ([tmp_path / "a.mp4"], "no video that can be read"),
    ):
        code, _, err = run("simulate", *words)
        assert code == 2 and cause in err and err.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("whole", [True, False])
def test_a_device_that_measures_with_the_exported_matrix_gets_its_differences(run, tmp_path, whole):
    frames = FRAMES[:3, 48:128, 64:160] * 4
    pair = [saved(tmp_path / f"{at}.png", frames[at].astype(np.uint16)) for at in (0, 1)]
    run("simulate", *pair)
    matrix = (tmp_path / "out").rename(tmp_path / "first") / "matrix.npy"
    blocks = frames.reshape(3, 10, 8, 12, 8).swapaxes(2, 3).reshape(3, 10, 12, 64)
    np.save(recording := tmp_path / "y.npy", blocks[whole:] @ np.load(matrix).T)
    words = "estimate", recording, "--matrix", matrix, *["--reference", pair[0]] * whole
    assert run(*words)[0] == 0
    truth = frames[2] - frames[1]
    assert rms(tifffile.imread(tmp_path / "out" / "difference_0002.tif") - truth) < 0.7 * rms(truth)
    np.save(recording, blocks[..., :9])
    assert "the matrix gives 16 measurements" in run(*words)[2]
    np.save(recording, blocks[:, :9, :, :16] if whole else blocks[0, ..., :16])
    assert ("10×12 blocks" if whole else "not frames × rows") in run(*words)[2]


def test_a_dark_first_frame_sets_neither_the_scale_nor_the_noise(run, tmp_path):
    frames = np.array([0 * ODD[0], *ODD * 16], np.uint16)
    tifffile.imwrite(path := tmp_path / "a.tif", frames, photometric="minisblack")
    quiet, noisy = (run("simulate", path, "--snr", snr, "--overwrite")[1] for snr in (60, 10))
    assert (
        quiet["rmse"] < noisy["rmse"] / 2
        and quiet["differences"][-1]["Changed, px"] < ODD[0].size / 5
    )
    run("simulate", path, "--lag", 4, "--overwrite")
    assert len(list((tmp_path / "out").glob("mask*"))) == 3


def test_a_lag_does_not_wind_a_video_back_for_each_difference(run, tmp_path, monkeypatch):
    path, openings = video(tmp_path / "a.avi", FRAMES[np.arange(60) % 16, :32, :32]), []
    real = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda *words: openings.append(1) or real(*words))
    assert run("simulate", path, "--lag", 5, "--estimator", "l2")[0] == 0 and len(openings) < 10


def test_a_mirror_device_may_repeat_its_patterns(run, tmp_path):
    patterns = np.tile(np.random.default_rng(0).random((8, 64)) > 0.5, (2, 1))
    np.save(tmp_path / "m.npy", patterns)
    np.save(tmp_path / "y.npy", np.full((2, 3, 4, 64), 100.0) @ patterns.T)
    assert run("estimate", tmp_path / "y.npy", "--matrix", tmp_path / "m.npy", "--snr", 200)[0] == 0
    assert np.abs(tifffile.imread(tmp_path / "out" / "difference_0001.tif")).max() < 0.1


@pytest.mark.whole_set
def test_the_default_on_the_fixed_camera(run, public_sets):
    record = run("simulate", SHARED / "data" / "change" / "fixedcam")[1]
    assert record["rmse"] < 0.55 * record["rmse_no_change"]


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
def test_radiographs_are_compared_on_one_scale(run, tmp_path, photometric):
    frames = np.stack([FRAMES[0] * 8] * 2).astype(np.uint16) // 2 * 2
    frames[1, 20:40, 20:40] = 4000
    dicom(tmp_path / "a.dcm", frames[0], photometric, Modality="DX")
    dicom(tmp_path / "b.dcm", frames[1] * 2 + 1, photometric, Modality="DX", RescaleSlope=0.5)
    record = run("simulate", tmp_path / "a.dcm", tmp_path / "b.dcm")[1]
    truth = rms(frames[1] + 0.5 - frames[0])
    assert record["rmse_no_change"] == pytest.approx(truth, rel=1e-3)


def test_a_change_in_a_band_that_is_not_shown_is_seen(run, tmp_path):
    bands = np.dstack([FRAMES[0]] * 5).astype(np.uint8)
    for name in "ab":
        tifffile.imwrite(tmp_path / f"{name}.tif", bands, photometric="rgb", extrasamples=[0, 0])
        bands[20:40, 20:40, 4] ^= 128
    assert run("simulate", tmp_path / "a.tif", tmp_path / "b.tif")[1]["rmse_no_change"] > 1
