from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.micrographs import in_light, lights, load, unevenness
from sparsegui.analysis.metallography.lighting import evened
from tests.micrographs import discs, micrograph, photographed

SHAPE = (300, 400)
PICTURE = photographed(discs(40, SHAPE))
LIGHTS = lights(SHAPE)
DOWN, ACROSS = np.indices(SHAPE) / 400
NOISE = np.random.default_rng(0).normal(size=(2, *SHAPE))
BLOTCHES = cv2.GaussianBlur(NOISE[0], (0, 0), 3) * 10.6


@pytest.mark.parametrize("light", LIGHTS)
def test_a_smooth_light_is_taken_away_and_the_brightness_kept(light):
    lit = in_light(micrograph(PICTURE), LIGHTS[light])
    even = evened(lit)
    assert unevenness(even.levels, PICTURE * 1.0) < 1
    assert even.levels.mean() == pytest.approx(lit.levels.mean(), rel=0.01)
    assert even.light_drop == pytest.approx(1 - LIGHTS[light].min() / LIGHTS[light].max(), abs=0.04)


@pytest.mark.parametrize(
    "structure",
    [
        np.where(4 * ACROSS + BLOTCHES > 2.5, 110, 205),
        np.select([DOWN < 0.2, DOWN < 0.4], [25, 150], 180),
        np.where(np.hypot(ACROSS - 0.5, DOWN - 0.37) < 0.33, 200, 170),
    ],
    ids=["decarburised", "layers", "a large phase"],
)
def test_structure_is_not_taken_for_light(structure):
    plain = micrograph((structure + 3 * NOISE[1]).astype(np.uint8))
    assert evened(plain).light_drop == 0
    assert unevenness(evened(in_light(plain, LIGHTS["ramp"])).levels, plain.levels) < 1.2


def test_a_drifting_colour_cast_is_taken_away():
    cast = np.dstack([1 - 0.2 * ACROSS, np.ones(SHAPE), 0.8 + 0.2 * ACROSS])
    even = evened(micrograph((PICTURE[..., None] * cast).round().astype(np.uint8)))
    left, right = (even.tints[:, part].mean((0, 1)) for part in (slice(60), slice(-60, None)))
    assert np.abs(left - right).max() < 3


def test_pixels_that_are_left_out_have_no_say():
    misleading = np.where(ACROSS < 0.6, 60 + 200 * ACROSS, PICTURE).astype(np.uint8)
    assert evened(replace(micrograph(misleading), present=ACROSS >= 0.6)).light_drop < 0.03


def test_a_burnt_out_middle_does_not_become_a_dark_patch():
    even = evened(micrograph((290 * LIGHTS["spot"] + NOISE[1]).clip(0, 255).astype(np.uint8)))
    assert even.levels[105, 280] == pytest.approx(np.median(even.levels), rel=0.03)


def test_a_stretched_range_is_evened_from_its_true_black():
    even = evened(micrograph(((PICTURE + 300.0) * 1e4 * LIGHTS["ramp"]).astype(np.float32)))
    for phase in (0, 1):
        halves = zip(np.hsplit(even.levels, 2), np.hsplit(discs(40, SHAPE), 2), strict=True)
        assert np.ptp([np.median(half[labels == phase]) for half, labels in halves]) < 3


@pytest.mark.parametrize("shape", [(32, 32), (33, 2000), (300, 40)])
@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_blank_picture_stays_as_it_is(shape, grey):
    blank = micrograph(np.full(shape, grey, np.uint8))
    assert evened(blank) is blank


def test_shaded_titanium_has_no_trend_left(metal):
    even = evened(load(metal / "optical" / "titanium_shaded.jpg"))
    dark = even.levels < np.quantile(even.levels[::4, ::4], 0.25)
    assert np.ptp([each.mean() for each in np.hsplit(dark, 2)]) < 0.05
    assert even.annotations.bar.length == pytest.approx(352, abs=1)


def test_an_sem_field_is_left_alone(metal):
    assert evened(load(metal / "uhcs_seg" / "images" / "uhcs0333.tif")).light_drop == 0
