import numpy as np
import pytest

from sparsegui import InputError, fuse
from sparsegui.analysis.fusion.depth import depth_map
from sparsegui.analysis.fusion.handwork import Retouch
from sparsegui.analysis.fusion.retouch import retouch, touch_on
from tests.scenes import disc, focus_pair, focus_stack, grey, moved, photograph, psnr, thermal_view

DAB = Retouch(((250, 100),), 60)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)])
def test_the_brush_copies_its_source_inside_and_changes_nothing_outside(scale):
    frames = [frame * scale for frame in focus_pair(photograph())]
    fused = fuse(frames)
    before, result = fused.image.copy(), retouch(fused, [(0, DAB)])
    core, outside = disc(before.shape, 250, 100, 18) == 1, disc(before.shape, 250, 100, 31) == 0
    np.testing.assert_allclose(result.image[core], frames[0][core], atol=1e-6)
    np.testing.assert_array_equal(result.image[outside], before[outside])
    np.testing.assert_array_equal(fused.image, before)
    assert (fused.source_map[100, 250], result.source_map[100, 250]) == (1, 0)


def test_the_eraser_restores_and_strokes_one_by_one_equal_all_at_once():
    fused = fuse(focus_pair(photograph()))
    touches = [
        (0, DAB),
        (1, Retouch(((0, 0), (400, 300)), 25)),
        (0, Retouch(((250, 100),), 40, True)),
    ]
    whole, stepwise = retouch(fused, touches), None
    for touch in touches:
        stepwise = retouch(fused, [touch], start=stepwise)
    np.testing.assert_array_equal(stepwise.image, whole.image)
    np.testing.assert_array_equal(whole.image[95:105, 245:255], fused.image[95:105, 245:255])


@pytest.mark.parametrize("point", [(-500, -500), (900, 100), (100, 900), (-40, 100), (1e5, 1e5)])
def test_a_stroke_beside_the_picture_changes_nothing(point):
    fused = fuse(focus_pair(photograph()))
    np.testing.assert_array_equal(retouch(fused, [(0, Retouch((point,), 60))]).image, fused.image)


def test_a_moved_source_is_painted_in_register():
    truth = photograph()
    near, far = focus_pair(truth)
    fused = fuse([near, moved(far, 1.03, 1, (9, -6))[0]])
    touch = touch_on(fused, 1, np.array([[80.0, 120]]), 60, False)
    (left, top), result = fused.origin, retouch(fused, [(1, touch)])
    changed = np.argwhere((result.image != fused.image).any(axis=2))
    np.testing.assert_allclose((changed.min(0) + changed.max(0)) / 2, (120, 80), atol=2)
    assert psnr(result.image[108:132, 68:92], far[top + 108 :, left + 68 :][:24, :24]) > 38


def test_a_grey_sensor_is_painted_into_a_colour_result_which_has_no_depth():
    fused = fuse([photograph(), thermal_view(photograph())], "infrared")
    assert not np.ptp(retouch(fused, [(1, DAB)]).image[95:105, 245:255], axis=2).any()
    with pytest.raises(InputError, match="different focus"):
        depth_map(fused)


def test_the_depth_map_gives_the_frame_that_was_sharp():
    depths = depth_map(fuse(focus_stack(grey(photograph("astronaut")), 5)))
    planted = np.arange(320) * 5 // 320
    assert depths.dtype == np.uint16 and depths.shape == (256, 320)
    assert np.mean(np.rint(depths / 65535 * 4) == planted) > 0.9
