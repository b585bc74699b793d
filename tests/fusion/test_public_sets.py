"""The floors that the defaults must reach on the public sets."""

from functools import cache

import numpy as np
import pytest

from benchmarks import fusion_quality as quality
from benchmarks import sensor_alignment
from benchmarks.datasets import FUSION, scorer
from sparsegui import fuse, read_image
from sparsegui.imaging.alignment.geometry import scale_of

pytestmark = pytest.mark.usefixtures("public_sets")
REGISTERED = "lytro", "nyu_truth"


@cache
def outcomes(name, aligned):
    """What becomes of each pair: the mode, the notes and the picture in grey."""
    results = (fuse(pair, align=aligned) for pair in quality.load(name))
    return [(each.mode, each.notes, scorer().to_grey(each.image)) for each in results]


def scored(name):
    """For each pair, its two pictures and the fused one, in grey."""
    aligned = name in (*quality.SENSORS, *REGISTERED)
    pairs = zip(quality.load(name), outcomes(name, aligned), strict=True)
    return [(*map(scorer().to_grey, pair), fused) for pair, (*_, fused) in pairs]


@pytest.mark.whole_set
@pytest.mark.parametrize(("name", "floor"), [("lytro", 0.762), ("classic", 0.725), ("mffw", 0.74)])
def test_focus_scores(reference_metrics, name, floor):
    assert np.mean([reference_metrics.q_abf(*each) for each in scored(name)]) >= floor


@pytest.mark.whole_set
@pytest.mark.parametrize(
    ("name", "bright", "floors"), [("vifb", 1, (0.67, 0.5, 0.93)), ("ct_mri", 0, (0.56, 0.5, 0.95))]
)
def test_sensor_scores(reference_metrics, name, bright, floors):
    metrics = reference_metrics
    scores = [
        (metrics.q_abf(*at), metrics.both_kept(*at), metrics.highlights_kept(at[bright], at[2]))
        for at in scored(name)
    ]
    assert (np.mean(scores, axis=0) >= floors).all()


@pytest.mark.whole_set
def test_the_paper_s_block_sparse_method_is_near_the_default(reference_metrics):
    best = [reference_metrics.q_abf(*each) for each in scored("lytro")[::5]]
    assert quality.scores("lytro", "block-sparse", step=5)["Q_AB/F"].mean() >= np.mean(best) - 0.027


def test_psnr_against_the_truth():
    assert np.median(quality.truth_psnrs(align=False)) >= 47


def test_every_misaligned_pair_is_recovered():
    assert quality.truth_psnrs(quality.misalign).min() >= 38


def test_pet_keeps_its_colours():
    assert quality.pet_colour_kept().min() >= 0.85


@pytest.mark.whole_set
@pytest.mark.parametrize(
    ("names", "mode"),
    [
        (["lytro", "classic", "mffw", "nyu_truth"], "focus"),
        (["vifb", "tno"], "infrared"),
        (["ct_mri", "pet_mri"], "medical"),
    ],
)
def test_auto_chooses_rightly(names, mode):
    assert {found for name in names for found, *_ in outcomes(name, True)} == {mode}


@pytest.mark.whole_set
def test_registered_pairs_are_not_resampled():
    for name in REGISTERED:
        for _, notes, _ in outcomes(name, True):
            assert "The frames were already aligned." in notes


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
