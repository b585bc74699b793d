import tracemalloc
from collections.abc import Sequence

import numpy as np
import pytest

from benchmarks.exposure import brackets, mef_ssim
from sparsegui import Cancelled, InputError, fuse, read_image
from sparsegui.analysis.fusion.comparison import compare_methods
from sparsegui.analysis.fusion.evidence import inspect_patch
from sparsegui.analysis.fusion.metrics import contrast_kept
from sparsegui.analysis.fusion.retouch import retouch, touch_on
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.imaging import strips
from tests.brackets import WINDOW, bracket, room, shot
from tests.scenes import blurred, disc, grey, moved, photograph, psnr, where_it_lies

FRAMES = bracket(room())
INSIDE, WALL = np.s_[50:140, 180:280], np.s_[160:250, 10:310]


def fused(frames, **settings):
    return fuse(frames, "exposure", **settings)


def detail(image, where):
    return (grey(image) - blurred(grey(image), 2))[where]


def with_walker(spots, stops=(-1, 2, 5), colour=(0.004, 0.02, 0.06)):
    """A ball at each frame's spot, and the frames without it."""
    frames = []
    for seed, (spot, each) in enumerate(zip(spots, stops, strict=True)):
        light = room()
        light[disc(light.shape, *spot, 16) > 0] = colour
        frames.append(shot(light, each, seed))
    return frames


def test_the_window_and_the_room_both_keep_the_detail_of_their_best_frame():
    result = fused(FRAMES)
    for where, best in ((INSIDE, 0), (WALL, 2)):
        kept, wanted = detail(result.image, where), detail(FRAMES[best], where)
        assert np.corrcoef(kept.ravel(), wanted.ravel())[0, 1] > 0.9
        assert kept.std() > 0.8 * wanted.std()
    assert np.mean(result.source_map[INSIDE] < 2) > 0.8 > 0.3 > np.mean(result.source_map[WALL] < 2)
    assert result.doubtful is None
    assert (result.image.shape, result.origin) == (FRAMES[0].shape, (0, 0))


def test_a_window_that_the_darkest_frame_holds_is_not_blown_out():
    frames = bracket(room("astronaut"))
    assert np.mean(grey(fused(frames).image)[WINDOW] > 252) < 0.04


def test_a_plain_sky_round_a_dark_tower_has_no_halo():
    light = np.full((256, 320), 0.7)
    light[60:, 140:190] = 0.06 * (photograph("brick")[60:, 140:190] / 255) ** 2.2
    sky = fused(bracket(light, (-1, 1, 3))).image[100:].mean(axis=0)
    assert np.ptp(sky[:136]) < 8


def test_order_threads_and_strips_change_nothing(monkeypatch):
    frames = with_walker([(60, 200), (110, 200), (160, 200)])
    first = fused(frames)
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    other = fused([frames[at] for at in (2, 0, 1)])
    np.testing.assert_array_equal(first.image, other.image)
    np.testing.assert_array_equal(first.source_map, np.array([2, 0, 1])[other.source_map])
    monkeypatch.setattr(strips, "STRIP_ROWS", 32)
    assert psnr(fused(frames).image, first.image) > 70


@pytest.mark.parametrize(("dtype", "gain"), [("u2", 257), ("f4", 1 / 255)])
def test_depth_is_kept_and_changes_nothing(dtype, gain):
    image = fused([(frame * float(gain)).astype(dtype) for frame in FRAMES]).image
    assert image.dtype == dtype
    assert psnr(image / gain, fused(FRAMES).image) > 46


def test_grey_frames_give_what_colour_ones_do():
    assert psnr(fused([grey(frame) for frame in FRAMES]).image, grey(fused(FRAMES).image)) > 35


@pytest.mark.parametrize("shape", [(8, 8), (9, 200), (67, 33)])
def test_a_picture_of_any_size_with_itself_is_itself(shape):
    image = photograph()[: shape[0], : shape[1]]
    np.testing.assert_array_equal(fused([image, image]).image, image)


def test_what_lies_under_transparent_pixels_does_not_count():
    results, hole = [], np.s_[180:220, 40:100]
    for hidden in (0, 255):
        holed = np.dstack([FRAMES[2], np.full((256, 320), 255, np.uint8)])
        holed[hole] = hidden, hidden, hidden, 0
        results.append(fused([*FRAMES[:2], holed]))
    np.testing.assert_array_equal(results[0].image, results[1].image)
    assert (results[0].source_map[184:216, 44:96] < 2).all()
    assert results[0].alpha is results[0].doubtful is None


def test_a_hand_held_bracket_is_aligned_on_its_middle_exposure():
    shaken = [moved(FRAMES[0], 1, 1, (4, -3))[0], FRAMES[1], moved(FRAMES[2], 1.01, -1, (-5, 2))[0]]
    result, still = fuse(shaken), fused(FRAMES).image
    assert (result.mode, result.reference) == ("exposure", 1)
    error = detail(result.image, ...) - detail(where_it_lies(result, still), ...)
    assert error.std() < 0.3 * detail(still, ...).std()
    assert fused(shaken, align=False).image.shape == still.shape


def test_points_place_a_pair_and_sizes_must_agree_without_alignment():
    pair = [FRAMES[1], FRAMES[2][6:, 10:]]
    points = [((50, 50), (40, 44)), ((250, 200), (240, 194))]
    by_points = fused(pair, points=points).image
    assert psnr(by_points[30:, 30:], fused(FRAMES[1:]).image[30:, 30:]) > 30
    with pytest.raises(InputError, match="need alignment"):
        fused(pair, align=False)


def test_a_frame_that_cannot_be_aligned_is_named():
    notes = fused([FRAMES[0], shot(room("astronaut")[::-1], 5)]).notes
    assert "Image 2 has too little in common with Image 1" in notes[0]


@pytest.mark.parametrize("colour", [(0.004, 0.05, 0.08), (0.04, 0.04, 0.04)])
def test_something_that_moved_is_there_once_and_marked(colour):
    spots = [(50, 130), (100, 200), (40, 200)]
    result = fused(with_walker(spots, colour=colour))
    balls = [disc((256, 320), *spot, 14) > 0 for spot in spots]
    (owner,) = np.unique(result.source_map[result.doubtful])
    standing = fused(with_walker([spots[owner]] * 3, colour=colour)).image
    for ball in balls:
        assert result.doubtful[ball].mean() > 0.95
        assert np.abs(result.image[ball] - standing[ball].astype(float)).mean() < 10
    assert result.doubtful.mean() < 0.1
    assert result.notes[-1].endswith(f"taken from Image {owner + 1} alone.")
    assert inspect_patch(result, *spots[0]).rule.startswith("Something moved")


def test_a_clicked_patch_gives_each_frames_level_and_code():
    evidence = inspect_patch(fused(FRAMES), 230, 100)
    left, top, side = evidence.box
    levels = [grey(frame)[top : top + side, left : left + side].mean() for frame in FRAMES]
    assert [code.brightness for code in evidence.codes] == pytest.approx(levels, abs=0.5)
    assert "mid-grey" in evidence.rule


def test_best_keeps_more_contrast_than_a_frame_and_every_method_is_scored():
    frames = [frame[WINDOW[0], 120:220] for frame in FRAMES]
    trials = compare_methods(Sources(frames), FusionSettings("exposure", stride=8))
    greys = [grey(frame) for frame in frames]
    assert contrast_kept(greys[:1], greys[0]) == pytest.approx(1)
    assert trials[0].scores.contrast_kept > max(contrast_kept(greys, each) for each in greys)
    assert all(0 < trial.scores.contrast_kept < 1 for trial in trials)


def test_progress_rises_and_can_cancel():
    frames, reports = with_walker([(60, 200), (110, 200), (160, 200)]), []
    fuse(frames, progress=lambda fraction, _: reports.append(fraction))
    assert reports == sorted(reports)

    def cancel(fraction, _):
        if fraction > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        fuse(frames, progress=cancel)


class Repeated(Sequence):
    def __init__(self, count):
        self.count = count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return FRAMES[range(self.count)[index] % 3].copy()


def test_memory_does_not_grow_with_the_frames(monkeypatch):
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    peaks = []
    for count in (3, 16, 48):  # the first run compiles
        tracemalloc.start()
        fused(Repeated(count), align=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_the_public_still_brackets_stay_in_place_and_score(public_sets):
    scores = []
    for number, paths in enumerate(brackets()):
        frames = [read_image(path).pixels for path in paths]
        result = fused(frames)
        assert result.image.shape == frames[0].shape
        assert result.doubtful is None or result.doubtful.mean() < 0.03  # waves
        if number % 2:  # the half that the constants were not set on
            scores += mef_ssim(frames, [result.image])
    assert np.mean(scores) > 0.979


def test_a_stroke_from_any_frame_has_the_results_brightness():
    result = fused(FRAMES)
    for source in (1, 2):
        touch = touch_on(result, source, np.array([[40.0, 200], [280, 200]]), 30, False)
        painted = retouch(result, [(source, touch)]).image[195:205, 40:280]
        assert abs(painted.mean() - result.image[195:205, 40:280].mean()) < 4


def test_a_dark_and_noisy_bracket_is_no_focus_stack():
    assert fuse(bracket(room(), (-6, -4, -2))).mode == "exposure"
