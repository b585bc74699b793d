"""Alignment of whole stacks, against planted movements and on the public stacks."""

import cv2
import numpy as np
import pytest
import tifffile

from benchmarks.alignment import placed
from sparsegui import InputError, fuse, read_image
from sparsegui.analysis.fusion.alignment.focus import ALREADY_ALIGNED, align_stack
from sparsegui.analysis.fusion.retouch import retouch, touch_on
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.stated import Stated
from sparsegui.imaging.alignment import geometry
from sparsegui.imaging.alignment.adjustment import solve_differences
from sparsegui.imaging.position import Georeference
from sparsegui.progress import silent
from tests.scenes import blurred, focus_pair, moved, photograph, psnr, to_bytes, where_it_lies
from tests.stacks import draw_stack

TILT = np.array([[1.02, 0.01, -4], [-0.015, 1.01, 3], [1.5e-4, -1e-4, 1]])


def frames_in(folder):
    return [read_image(path).pixels for path in sorted(folder.iterdir())]


def is_unmoved(frames):
    return placed(list(frames)).notes == (ALREADY_ALIGNED,)


def shuffled(stack):
    return stack.in_order(np.random.default_rng(0).permutation(len(stack.frames)))


@pytest.mark.parametrize("subject", ["bright", "backlit", "glints", "cell"])
@pytest.mark.parametrize(
    ("seed", "count", "shape", "blur", "noise"),
    [(1, 5, (240, 320), 8, 1), (2, 12, (200, 130), 20, 3)],
)
def test_spreading_blur_is_not_taken_for_movement(subject, seed, count, shape, blur, noise):
    stack = draw_stack(subject, "still", seed, count, shape, blur, noise)
    assert is_unmoved(stack.frames) and is_unmoved(shuffled(stack).frames)


@pytest.mark.parametrize("subject", ["slope", "bright", "cell"])
def test_a_shaken_stack_is_shifted_and_not_rescaled(subject):
    stack = draw_stack(subject, "shift", seed=3)
    placement = placed(stack.frames)
    assert stack.errors(placement).max() < 0.4
    assert all(np.allclose(each[:, :2], np.eye(3, 2)) for each in placement.transforms)


@pytest.mark.parametrize("movement", ["breathing", "handheld", "tilt"])
def test_frames_in_any_order_are_placed(movement):
    stack = shuffled(draw_stack("slope", movement, seed=4, count=9, blur=12))
    placement = placed(stack.frames)
    assert stack.errors(placement).max() < 0.3
    assert any(map(geometry.has_perspective, placement.transforms)) == (movement == "tilt")


def test_a_deep_stack_is_read_once_and_its_errors_do_not_add_up():
    stack, readings = draw_stack("slope", "shift", seed=5, count=60, shape=(120, 160), noise=4), []

    class Counted(list):
        def __getitem__(self, index):
            readings.append(index)
            return super().__getitem__(index)

    assert stack.errors(placed(Counted(stack.frames))).max() < 0.25
    assert len(readings) <= 2.2 * len(stack.frames)  # the survey is the other reading


def test_only_the_frame_that_was_bumped_is_resampled():
    frames = draw_stack("slope", "still", seed=6).frames
    frames[3] = moved(frames[3], 1, 1, (3.5, 2))[0]
    turned = [not np.allclose(each[:, :2], np.eye(3, 2)) for each in placed(frames).transforms]
    assert np.flatnonzero(turned).tolist() == [3]


def test_planes_of_a_stage_are_left_alone_however_they_differ():
    def on_stage(frames):
        sources = Sources(frames, stated=lambda _: Stated(on_stage=True))
        sources.survey(silent)
        return align_stack(sources, silent).notes == (ALREADY_ALIGNED,)

    assert on_stage([photograph(name) for name in ("grass", "gravel", "brick")])
    assert not on_stage([photograph(), moved(photograph(), shift=(5, 0))[0]])


def test_confocal_planes_of_different_beads_are_left_alone():
    beads = np.random.default_rng(0).random((6, 128, 128)) < 0.001
    assert is_unmoved(to_bytes(blurred(plane * 5000, 2)) for plane in beads)


@pytest.mark.parametrize("place", [0, 2, 5])
def test_a_stranger_is_named_wherever_it_stands(place):
    frames = draw_stack("slope", "breathing", seed=7, count=5, shape=(256, 320)).frames
    frames.insert(place, photograph("clock")[:, :320])
    with pytest.raises(InputError, match=f"^Image {place + 1}: "):
        placed(frames)


def test_steps_around_loops_are_those_of_least_squares():
    random, pairs = np.random.default_rng(0), [(0, 1), (1, 2), (2, 3), (3, 4), (0, 3), (1, 4)]
    weights, wanted = random.normal(size=(6, 2, 2)), random.normal(size=(6, 2))
    equations = {p: (w.T @ w, w.T @ b) for p, w, b in zip(pairs, weights, wanted, strict=True)}
    signs = [np.eye(5)[[j], 1:] - np.eye(5)[[i], 1:] for i, j in pairs]
    design = np.vstack([np.kron(*each) for each in zip(signs, weights, strict=True)])
    expected = np.linalg.lstsq(design, wanted.ravel())[0]
    np.testing.assert_allclose(solve_differences(equations, 5)[1:].ravel(), expected)


def test_a_tilted_frame_is_fused_and_retouched_in_its_place():
    first, second = focus_pair(photograph())
    tilted = cv2.warpPerspective(second, TILT, (320, 256), None, cv2.INTER_LANCZOS4, 2)
    result = fuse([first, tilted])
    assert psnr(result.image, where_it_lies(result, photograph())) > 37
    touch = touch_on(result, 1, np.array([[60.0, 200]]), 20, restores=False)
    true = cv2.perspectiveTransform(np.array([[[60.0, 200]]]) + result.origin, TILT)[0]
    np.testing.assert_allclose(touch.points, true, atol=0.3)
    changed = np.argwhere(retouch(result, [(1, touch)]).source_map != result.source_map)
    np.testing.assert_allclose(changed.mean(axis=0) * result.cell, (200, 60), atol=2)


def test_the_common_area_in_perspective_is_inside_the_footprint():
    shape = 256, 320
    left, top, width, height = geometry.common_area([np.eye(3), TILT], [shape, shape])
    reached = geometry.footprint(shape, TILT, shape)
    assert reached[top : top + height, left : left + width].all() and not reached.all()
    assert width * height > 0.9 * reached.sum()


def test_a_map_in_perspective_keeps_its_place_by_control_points():
    to_map = np.array([[2, 0, 500], [0, -2, 900]])
    where = Georeference(tuple(to_map.ravel())).resampled(TILT, (256, 320))
    points = np.array(where.points)
    before = cv2.perspectiveTransform(points[None, :, :2] - 0.5, TILT)[0] + 0.5
    assert not where.transform
    np.testing.assert_allclose(points[:, 3:5], before @ to_map[:, :2].T + to_map[:, 2])


@pytest.mark.parametrize("planes", [np.s_[:], np.s_[::-2], np.s_[1::3], np.s_[20:]])
def test_the_nucleus_is_not_moved(public_sets, planes):
    assert is_unmoved(tifffile.imread(public_sets / "microscope" / "nucleus.tif")[planes])


def test_other_still_public_stacks_are_not_moved(public_sets):
    planes = tifffile.imread(public_sets / "microscope" / "two_channels.tif")
    assert is_unmoved(planes[:, 0]) and is_unmoved(planes[:, 1])
    assert is_unmoved(frames_in(public_sets.parent / "failing" / "still-stack-rescaled" / "input"))


def test_the_hand_held_stack_comes_near_its_truth(public_sets):
    folder = public_sets.parent / "failing" / "handheld-tilt"
    result = fuse(frames_in(folder / "input"))
    truth = read_image(folder / "truth.png").pixels
    assert psnr(result.image, where_it_lies(result, truth)) >= 29.8


def test_the_scorpions_last_frames_lie_on_the_earlier_ones_of_their_focus(public_sets):
    frames = frames_in(public_sets / "stacks" / "scorpion")
    placement = placed(frames)
    for pair in ((1, 11), (3, 12)):
        one, other = (
            geometry.warp(frames[at][..., 1], placement.transforms[at], placement.shape)
            for at in pair
        )
        left = cv2.findTransformECC(one, other, np.eye(2, 3, dtype=np.float32))[1]
        assert geometry.largest_move(np.vstack([left, [0, 0, 1]]), placement.shape) < 1


@pytest.mark.parametrize(("name", "per_cent"), [("pcb", 3.6), ("ant", 1.45)])
def test_real_focus_breathing_is_corrected(public_sets, name, per_cent):
    last = placed(frames_in(public_sets / "stacks" / name)).transforms[-1]
    assert 100 * (1 - geometry.scale_of(last)) == pytest.approx(per_cent, abs=0.15)
