"""The floors that the defaults must reach on the public sets."""

import numpy as np
import pytest

from benchmarks import fusion_quality as quality
from benchmarks import sensor_alignment
from benchmarks.datasets import FUSION
from sparsegui import fuse, read_image
from sparsegui.imaging.alignment.geometry import scale_of

pytestmark = pytest.mark.usefixtures("public_sets")


@pytest.mark.parametrize(
    ("name", "method", "floors"),
    [
        ("lytro", "best", {"Q_AB/F": 0.762}),
        ("classic", "best", {"Q_AB/F": 0.725}),
        ("mffw", "best", {"Q_AB/F": 0.740}),
        ("vifb", "best", {"Q_AB/F": 0.67, "both_kept": 0.5, "highlights_kept": 0.93}),
        ("ct_mri", "best", {"Q_AB/F": 0.56, "both_kept": 0.5, "highlights_kept": 0.95}),
    ],
)
def test_scores(name, method, floors):
    scores = quality.scores(name, method)
    for key, floor in floors.items():
        assert scores[key].mean() >= floor, key


def test_the_paper_s_block_sparse_method_is_near_the_default():
    paper, best = (quality.scores("lytro", at, step=5)["Q_AB/F"] for at in ("block-sparse", "best"))
    assert paper.mean() >= best.mean() - 0.027


def test_psnr_against_the_truth():
    assert np.median(quality.truth_psnrs(align=False)) >= 47


def test_every_misaligned_pair_is_recovered():
    assert quality.truth_psnrs(quality.misalign).min() >= 38


def test_pet_keeps_its_colours():
    assert quality.pet_colour_kept().min() >= 0.85


@pytest.mark.parametrize(
    ("names", "mode"),
    [
        (["lytro", "classic", "mffw", "nyu_truth"], "focus"),
        (["vifb", "tno"], "infrared"),
        (["ct_mri", "pet_mri"], "medical"),
    ],
)
def test_auto_chooses_rightly(names, mode):
    assert {fuse(pair).mode for name in names for pair in quality.load(name)} == {mode}


def test_registered_pairs_are_not_resampled():
    for pair in quality.load("lytro") + quality.load("nyu_truth"):
        assert "The frames were already aligned." in fuse(pair).notes


def test_the_real_stack_is_sharper_than_its_frames_all_over(public_sets, reference_metrics):
    paths = sorted((public_sets / "stacks" / "pcb").iterdir())
    result = fuse([read_image(path).pixels for path in paths])

    def sharpness(image):
        tiles = reference_metrics.to_grey(image)[:1500, :2000].reshape(3, 500, 4, 500)
        return np.abs(np.diff(tiles, axis=3)).mean(axis=(1, 3))

    frames = [sharpness(result.scene.frame(index).pixels) for index in range(len(paths))]
    assert (sharpness(result.image) > 0.97 * np.max(frames, axis=0)).all()


def test_moved_infrared_pairs_are_put_back_or_the_user_is_told(public_sets):
    published, own, unsure = sensor_alignment.trials("vifb", step=5, moves=1).reshape(-1, 3).T
    assert np.all((own <= 3) & (published < 12) | (unsure == 1)) and unsure.sum() <= 1


@pytest.mark.parametrize("order", [1, -1])
def test_the_drones_pair_is_aligned_in_either_order(public_sets, order):
    photo, thermal = (read_image(FUSION / "thermal" / f"DJI_0003_{at}.JPG").pixels for at in "ZT")
    placement = sensor_alignment.placed([photo[::4, ::4], thermal][::order], "infrared")
    transform = placement.transforms[int(order == 1)]
    assert not placement.unsure and scale_of(transform) == pytest.approx(0.63, abs=0.01)
