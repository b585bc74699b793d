import tracemalloc
from collections.abc import Sequence

import numpy as np
import pytest
from skimage import transform

from sparsegui import fuse
from tests.scenes import (
    blurred,
    disc,
    focus_pair,
    focus_stack,
    grey,
    noisy,
    occluding_pair,
    photograph,
    psnr,
    to_bytes,
)


def with_noise(frames, sigma):
    random = np.random.default_rng(0)
    return [to_bytes(frame + random.normal(0, sigma, frame.shape)) for frame in frames]


@pytest.mark.parametrize("count", [2, 3, 12])
def test_a_stack_gives_the_sharp_scene_and_says_where_it_came_from(count):
    truth = photograph()
    result = fuse(focus_stack(truth, count))
    assert result.mode == "focus"
    assert psnr(result.image, truth) > (45 if count < 12 else 38)
    assert np.mean(result.source_map == np.arange(320) * count // 320) > 0.8


def test_sharp_pixels_are_copied_exactly():
    truth = photograph("chelsea")
    fused = fuse(focus_pair(truth)).image
    np.testing.assert_array_equal(fused[:, :130], truth[:, :130])
    np.testing.assert_array_equal(fused[:, 190:], truth[:, 190:])


def test_a_bright_subject_on_a_dark_ground_has_no_halo_and_keeps_its_highlight():
    front = grey(photograph("immunohistochemistry")) * 0.8 + 40
    front[125:129, 158:162] = 250
    truth, pair = occluding_pair(front, np.full(front.shape, 8), disc(front.shape, 160, 128, 60), 7)
    result = fuse(with_noise(pair, 1))
    ground = disc(truth.shape, 160, 128, 62) == 0
    assert result.mode == "focus"
    assert pair[1][ground].max() > 60
    assert result.image[ground].max() < 8 + 6
    assert result.image[125:129, 158:162].mean() == pytest.approx(250, abs=2)


def test_a_small_object_in_focus_is_kept():
    mask = disc((256, 320), 200, 100, 9)  # 0.3% of the picture
    truth, pair = occluding_pair(photograph("grass"), photograph("brick"), mask, 3)
    inside = disc(mask.shape, 200, 100, 7) > 0
    assert psnr(fuse(pair).image[inside], truth[inside]) > 35


@pytest.mark.parametrize(("gain", "offset"), [(1.2, 0), (0.75, 0), (1, 18), ((1.15, 1, 0.85), 0)])
def test_a_frame_of_another_exposure_leaves_no_blotches(gain, offset):
    truth = to_bytes(photograph() * 0.8)
    truth[:100] = (150, 140, 120)
    first, second = focus_pair(truth)
    result = fuse(with_noise([first, second * np.array(gain) + offset], 1.5))
    assert np.ptp(blurred(result.image[:80], 4), axis=(0, 1)).max() < 2
    assert psnr(result.image, truth) > 40
    assert "Matched the exposure of Image 2" in result.notes[-1]


def test_highlights_are_not_blown_to_match_an_overexposed_frame():
    truth = photograph()
    first, second = focus_pair(truth)
    fused = fuse([to_bytes(first * 1.5), second]).image
    assert psnr(fused[:, 190:], truth[:, 190:]) > 40


def test_the_odd_frame_is_matched_to_the_others():
    truth = to_bytes(photograph() * 0.8)
    frames = focus_stack(truth, 3)
    assert psnr(fuse([to_bytes(frames[0] * 1.2), *frames[1:]]).image, truth) > 42


def test_a_background_that_is_sharp_in_no_frame_stays_smooth():
    scene, mask = grey(photograph()), disc((256, 320), 60, 128, 40)
    frames = [
        blurred(photograph("grass"), front) * mask + blurred(scene, back) * (1 - mask)
        for front, back in ((0, 14), (2, 11), (4, 8))
    ]
    fused = fuse(with_noise(frames, 1.5)).image

    def roughness(image):
        return np.abs(blurred(image, 1.5) - blurred(image, 3))[:, 130:].max()

    assert roughness(fused) < 1.3 * roughness(with_noise(frames, 1.5)[2])


def test_quality_holds_where_blur_is_tens_of_pixels_wide():
    truth = to_bytes(transform.rescale(grey(photograph()), 6, order=3, preserve_range=True))
    result = fuse(with_noise(focus_pair(truth, 18), 1))
    assert result.cell > 1
    assert psnr(result.image, truth) > 42


class MadeOnDemand(Sequence):
    def __init__(self, count):
        self.count, self.frames = count, focus_stack(photograph(), 5)

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return self.frames[index * 5 // self.count].copy()


def test_memory_does_not_grow_with_300_frames(monkeypatch):
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    peaks = []
    for count in (10, 10, 300):  # the first run compiles
        frames = MadeOnDemand(count)
        tracemalloc.start()
        fused = fuse(frames).image
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert psnr(fused, photograph()) > 40
    assert peaks[2] < 1.2 * peaks[1]


def confocal_planes(depths):
    """16-bit planes through five layers of beads, and all beads sharp in one picture."""
    random = np.random.default_rng(0)
    layers = [
        sum(disc((200, 200), *random.uniform(15, 185, 2), 3) for _ in range(8)) for _ in range(5)
    ]

    def plane(depth):
        seen = (
            blurred(b, 0.8 + 1.5 * abs(depth - at)) * np.exp(-((depth - at) ** 2) / 4)
            for at, b in enumerate(layers)
        )
        return noisy(100 + 3000 * sum(seen), 5, depth + 9).astype(np.uint16)

    return [plane(depth) for depth in depths], 100 + 3000 * blurred(sum(layers), 0.8)


def test_a_fluorescence_stack_that_starts_outside_the_specimen_keeps_its_brightness():
    planes, truth = confocal_planes(range(-6, 11))
    fused, beads = fuse(planes).image, truth > 1500
    assert np.quantile(fused[beads] / truth[beads], [0.1, 0.9]) == pytest.approx(1, abs=0.08)


def test_two_planes_of_fluorescence_are_not_taken_for_scans():
    assert fuse(confocal_planes([0, 4])[0]).mode == "focus"


def test_a_grey_frame_can_be_what_a_clipped_colour_frame_is_matched_to():
    first, second = focus_pair(truth := photograph("astronaut"))
    pair = to_bytes(grey(first)), to_bytes(second * 1.3)
    assert psnr(grey(fuse(pair, "focus", align=False).image), grey(truth)) > 28
