import numpy as np
import pytest
from skimage import transform

from sparsegui import InputError, fuse
from sparsegui.analysis.fusion.alignment import links
from sparsegui.analysis.fusion.pipeline import fuse_sources
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from tests.scenes import (
    focus_pair,
    focus_stack,
    moved,
    photograph,
    psnr,
    thermal_view,
    to_bytes,
    where_it_lies,
)

CORNERS = np.array([[0, 319, 319, 0], [0, 0, 255, 255], [1, 1, 1, 1]])


def error_of(result, index, matrix):
    left, top = result.origin
    found = result.scene.placement.transforms[index] @ [[1, 0, -left], [0, 1, -top], [0, 0, 1]]
    ours, true = found @ CORNERS, matrix @ CORNERS
    return np.abs(ours[:2] / ours[2] - true[:2] / true[2]).max()


def halved(image):
    return to_bytes(transform.downscale_local_mean(image, (2, 2, 1)[: image.ndim]))


@pytest.mark.parametrize(
    "movement",
    [
        (1, 0, (1, 0)),
        (1.03, 0.6, (6, 0)),
        (0.92, -2, (-9, 5)),
        (1.1, 20, (30, -20)),
        (1, 0, (60, 30)),
    ],
)
def test_shift_turn_and_scale_are_undone(movement):
    truth = photograph()
    first, second = focus_pair(truth)
    second, matrix = moved(second, *movement)
    result = fuse([first, second])
    assert result.mode == "focus"
    assert error_of(result, 1, matrix) < 0.4
    assert psnr(result.image, where_it_lies(result, truth)) > 37


def test_a_stack_whose_magnification_changes_is_cropped_to_what_all_frames_saw():
    truth = photograph("chelsea")
    frames = [moved(f, 1 + 0.015 * at)[0] for at, f in enumerate(focus_stack(truth, 6, sigma=2))]
    result = fuse(frames)
    assert result.image.shape[:2] == pytest.approx((256 / 1.075, 320 / 1.075), abs=2)
    assert psnr(result.image, where_it_lies(result, truth)) > 36


def test_movements_too_small_to_see_between_neighbours_do_not_add_up():
    moves = [moved(photograph(), shift=(0.1 * at, 0)) for at in range(30)]
    assert error_of(fuse([frame for frame, _ in moves]), 29, moves[29][1]) < 0.6


def test_an_aligned_pair_is_not_resampled():
    pair = focus_pair(photograph())
    np.testing.assert_array_equal(fuse(pair).image, fuse(pair, align=False).image)


def test_frames_cropped_differently_are_aligned():
    truth = photograph()
    first, second = focus_pair(truth)
    result = fuse([first[:, :300], second[17:, 8:]])
    assert (result.origin, result.image.shape) == ((8, 17), (239, 292, 3))
    assert psnr(result.image, truth[17:, 8:300]) > 42


def test_frames_of_two_resolutions_fuse_at_the_finer():
    truth = photograph()
    first, second = focus_pair(truth)
    result = fuse([halved(first), second])
    assert result.reference == 1
    assert psnr(result.image, where_it_lies(result, truth)) > psnr(second, truth) + 3


@pytest.mark.parametrize("stranger", [photograph("astronaut"), photograph("chelsea")[:200]])
@pytest.mark.parametrize(("mode", "others"), [("auto", 1), ("focus", 1), ("auto", 2)])
def test_a_frame_of_another_scene_is_named(stranger, mode, others):
    with pytest.raises(InputError, match=f"^Image {others + 1}: "):
        fuse([*focus_pair(photograph())[:others], stranger], mode)


def test_different_sizes_without_alignment_are_refused():
    with pytest.raises(InputError, match=r"Image 2: is 320×200 .* 320×256"):
        fuse([photograph(), photograph()[:200]], "focus", align=False)


@pytest.mark.parametrize("noise", [0, 2])
def test_a_blank_frame_in_a_stack_is_tolerated(noise):
    truth = photograph()
    first, second = focus_pair(truth)
    blank = np.random.default_rng(0).poisson(noise, truth.shape).astype(np.uint8)
    assert psnr(fuse([first, blank, second]).image, truth) > 35


def test_changing_a_setting_does_not_repeat_the_alignment(monkeypatch):
    sources = Sources(
        [moved(f, 1 + 0.02 * at)[0] for at, f in enumerate(focus_stack(photograph(), 3))]
    )
    first = fuse_sources(sources, FusionSettings())
    monkeypatch.setattr(links, "refine", lambda *_: pytest.fail("aligned again"))
    second = fuse_sources(sources, FusionSettings("focus", "dwt", match_exposure=False))
    assert second.image.shape == first.image.shape != photograph().shape


def test_sensors_are_only_resized_without_alignment():
    visible = photograph()
    result = fuse([visible, halved(thermal_view(visible))], align=False)
    assert (result.mode, result.image.shape) == ("infrared", visible.shape)
    assert error_of(result, 1, [[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) < 1e-9


@pytest.mark.parametrize("mode", ["auto", "medical"])
def test_sensors_are_aligned_without_being_asked(mode):
    thermal, matrix = moved(thermal_view(photograph()), 1.15, 6, (14, -9))
    result = fuse([photograph(), thermal], mode)
    assert error_of(result, 1, matrix) < 1.5 and not result.scene.placement.unsure


@pytest.mark.parametrize("order", [1, -1])
def test_a_narrow_thermal_view_is_found_in_a_wide_photograph(order):
    visible = photograph("astronaut")
    result = fuse([visible, thermal_view(visible)[40:168, 100:260]][::order], "infrared")
    assert error_of(result, int(order == 1), [[1, 0, -100], [0, 1, -40], [0, 0, 1]]) < 2


def test_sensors_that_agree_are_left_alone():
    result = fuse([photograph(), thermal_view(photograph())])
    assert error_of(result, 1, np.eye(3)) == 0 and not result.scene.placement.unsure


def test_sensors_that_share_no_edges_stay_put_and_the_user_is_told():
    result = fuse([photograph(), photograph("grass")], "infrared")
    assert error_of(result, 1, np.eye(3)) == 0 and result.scene.placement.unsure
    assert "align by points" in " ".join(result.notes)


def test_sensors_that_share_no_edges_are_not_aligned_by_guesswork():
    with pytest.raises(InputError, match="align by points"):
        fuse([photograph(), photograph("grass")], "infrared", align_sensors=True)


@pytest.mark.parametrize("order", [1, -1])
def test_clicked_points_align_whichever_image_is_larger(order):
    thermal, matrix = moved(thermal_view(photograph()), 0.8, 30, (-20, -20))
    spots = np.array([[60, 60, 1], [250, 70, 1], [150, 200, 1]])
    points = [(tuple(spot[:2]), tuple((matrix @ spot)[:2]))[::order] for spot in spots]
    result = fuse([photograph(), thermal[:230, :290]][::order], points=points)
    assert error_of(result, int(order == 1), matrix) < 1e-6


@pytest.mark.parametrize(
    "points",
    [
        [((5, 5), (9, 9))],
        [((0, 0), (0, 0)), ((99, 0), (0, 99)), ((0, 99), (99, 0))],
        [((0, 0), (900, 900)), ((99, 99), (999, 999))],
        [(1, 1, 1, 1)] * 2,
    ],
    ids=["one pair", "mixed up", "no overlap", "wrong shape"],
)
def test_points_that_fix_no_transform_are_refused(points):
    with pytest.raises(InputError, match="points"):
        fuse([photograph(), photograph()], points=points)


@pytest.mark.parametrize("shift", [20, 30])
def test_a_row_of_like_windows_is_never_placed_without_a_word(shift):
    rows, columns = np.indices((240, 320))
    windows = (columns % 20 < 10) & (rows % 24 < 13)
    visible, thermal = (
        np.where(windows, *each).astype(np.uint8) for each in ((60, 170), (200, 80))
    )
    assert fuse([visible, np.roll(thermal, shift, 1)], "infrared").scene.placement.unsure
