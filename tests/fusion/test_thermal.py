import cv2
import numpy as np
import pytest
from skimage import color, data

from sparsegui import fuse
from sparsegui.analysis.fusion.settings import THERMAL_PALETTES
from sparsegui.analysis.fusion.thermal.false_colour import is_false_colour
from tests.scenes import blurred, grey, photograph, thermal_view, to_bytes


def false_colour(levels, palette=cv2.COLORMAP_INFERNO):
    return cv2.applyColorMap(levels, palette)[..., ::-1].copy()


@pytest.mark.parametrize("palette", [cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET, cv2.COLORMAP_HOT])
def test_a_palette_is_recognised_through_jpeg(palette):
    coloured = false_colour(to_bytes(blurred(data.camera()[::2, ::2], 2)), palette)
    assert is_false_colour(cv2.imdecode(cv2.imencode(".jpg", coloured)[1], cv2.IMREAD_COLOR))


@pytest.mark.parametrize("name", ["astronaut", "coffee", "chelsea", "colorwheel", "rocket"])
def test_a_colourful_photograph_is_no_false_colour(name):
    photo = getattr(data, name)()[::2, ::2]
    assert not is_false_colour(photo)
    assert not is_false_colour(photo * [0.3, 0.9, 1.2])


def test_false_colour_keeps_its_palette_in_either_order_and_gains_the_edges():
    photo = np.full((200, 260, 3), (150, 120, 90), np.uint8)
    photo[60:140, 128:131] = 20
    thermal = false_colour(np.tile(np.linspace(0, 255, 260).astype(np.uint8), (200, 1)))
    fused = fuse([photo, thermal], "infrared").image
    assert np.array_equal(fuse([thermal, photo], "infrared").image, fused)
    changed = (fused != thermal).any(axis=2)
    assert not changed[:, :120].any() and not changed[:, 140:].any()
    assert grey(fused)[100, 129] < 0.7 * grey(thermal)[100, 129]
    hue, own = (color.rgb2hsv(each)[changed][:, 0] for each in (fused, thermal))
    assert np.abs((hue - own + 0.5) % 1 - 0.5).max() < 0.01
    assert np.array_equal(fuse([photo, thermal], "infrared", edges=0).image, thermal)
    blend = fuse([photo, thermal], "infrared", presentation="blend")
    assert "Took Image 2 as the infrared image." in blend.notes


def test_a_grey_thermal_image_gets_a_palette_only_when_asked():
    pair = photograph(), thermal_view(photograph())
    asked = {"presentation": "palette", "edges": 0}
    assert np.array_equal(fuse(pair, "infrared", **asked).image, false_colour(pair[1]))
    negative = fuse(pair, "infrared", palette="black-hot", emissivity=0.5, **asked)
    assert np.array_equal(negative.image[..., 0], 255 - pair[1])
    assert "Not used" in negative.notes[-1] and "Emissivity" in negative.notes[-1]
    assert (
        len({fuse(pair, "infrared", palette=at, **asked).image.sum() for at in THERMAL_PALETTES})
        == 6
    )


@pytest.mark.parametrize("count", [6, 60])
def test_stuck_pixels_leave_no_trace_in_either_order(count):
    visible = to_bytes(grey(photograph()))
    clean = (29_600 + 3.0 * blurred(thermal_view(photograph()), 1)).astype(np.uint16)
    stuck = clean.copy()
    stuck.flat[np.random.default_rng(0).choice(stuck.size, count)] = [0, 65535] * (count // 2)
    wanted = fuse([visible, clean], "infrared").image / 257
    for pair in ([visible, stuck], [stuck, visible]):
        result = fuse(pair, "infrared")
        assert (np.abs(result.image / 257 - wanted) > 2).sum() <= 10 * count
        assert f"Mended {count} stuck pixels" in " ".join(result.notes)


def test_a_small_hot_target_is_not_taken_for_a_stuck_pixel():
    thermal = 29_600 + 3.0 * thermal_view(photograph())
    thermal[150, 40] += 40_000
    result = fuse([photograph(), blurred(thermal, 0.6).astype(np.uint16)], "infrared")
    assert "Mended" not in " ".join(result.notes)


def test_the_user_can_say_which_is_thermal():
    pair = thermal_view(photograph()), photograph()
    for choice, name in (("auto", "Image 1"), ("second", "Image 2")):
        assert f"Took {name} as the infrared image." in fuse(pair, "infrared", thermal=choice).notes


def test_a_palette_fills_the_whole_scale_of_deep_sources():
    thermal = thermal_view(photograph())
    pair = photograph() * np.uint16(8), 7000 + thermal * np.uint16(3)
    fused = fuse(pair, "infrared", presentation="palette", edges=0).image
    assert np.array_equal(fused[190, 70], 257 * false_colour(np.uint8([[255]]))[0, 0].astype(int))
