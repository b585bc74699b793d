"""Glints, glow, hairs, dust, movement, dyes and depth, on drawn stacks and on the public ones."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import data

from benchmarks.datasets import FUSION
from sparsegui import fuse, read_image
from sparsegui.analysis.fusion import focus
from sparsegui.analysis.fusion.depth import depth_of
from sparsegui.analysis.fusion.pipeline import fuse_sources
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.cli import main
from sparsegui.workflows.batch.stacks import plan_stacks
from tests.deep_stacks import deep_stack, defocused, rendered, surface
from tests.scenes import (
    blurred,
    disc,
    focus_stack,
    moved,
    noisy,
    photograph,
    psnr,
    to_bytes,
    where_it_lies,
)


def fused(frames, **settings):
    return fuse(frames, "focus", align=False, **settings)


def failing(name):
    folder = FUSION.parent / "failing" / name
    frames = [read_image(path).pixels for path in sorted((folder / "input").iterdir())]
    result = fuse(frames)
    return result.image.astype(int), where_it_lies(result, read_image(folder / "truth.png").pixels)


def near(mask, pixels):
    return ndimage.distance_transform_edt(~mask) <= pixels


def peaks(image, least):
    return (image == ndimage.maximum_filter(image, 3)) & (image > least)


@pytest.mark.parametrize(("count", "blur_step"), [(3, 6), (5, 4), (12, 1.5)])
def test_a_glint_gets_no_rings(count, blur_step):
    stack = deep_stack("glints", 20 + count, count=count, blur_step=blur_step)
    around = near(stack.truth.min(axis=2) == 255, 9)
    assert np.abs(fused(stack.frames).image - stack.truth.astype(int))[around].mean() < 8


@pytest.mark.parametrize("seed", [30, 31])
def test_a_bright_subject_leaves_no_outline_on_a_dark_ground(seed):
    stack = deep_stack("dark ground", seed, count=9, blur_step=2.5)
    subject = stack.truth.max(axis=2) > 30
    ground = near(subject, 20) & ~near(subject, 2)
    excess = (fused(stack.frames).image - stack.truth.astype(int)).mean(axis=2)
    assert np.mean(excess[ground] > 10) < 0.01


def test_hairs_that_cross_at_different_depths_are_both_kept():
    random, covers = np.random.default_rng(0), np.zeros((3, 160, 160))
    covers[0], covers[1, 79:81], covers[2, :, 79:81] = 1, 1, 1
    lights = 0.1 * surface(random, 160), *np.full((2, 160, 160, 3), 0.7)
    stack = rendered([*zip(lights, covers, (9, 5, 1), strict=True)], 7, 2, 1, random)
    kept = (fused(stack.frames).image / np.maximum(stack.truth, 1)).mean(axis=2)
    for hair in (kept[79:81].mean(axis=0), kept[:, 79:81].mean(axis=1)):
        # Two pixels on each side of the crossing mix both frames; one frame alone has 0.2.
        assert hair.min() > 0.4 and np.sum(hair < 0.85) <= 4


def test_clipped_highlights_are_not_darkened_with_their_frame():
    truth = photograph("astronaut")
    frames = focus_stack(truth, 3, 2)
    frames[1] = to_bytes(frames[1] * 1.3)
    assert np.mean(blurred(truth - fused(frames).image.astype(int), 2).max(axis=2) > 15) < 0.01


def test_dust_that_drifts_with_the_alignment_leaves_no_trail():
    truth = np.tile(photograph(), (2, 2, 1))
    truth[60:200, 40:300] = 170
    shadow = 1 - 0.35 * blurred(disc(truth.shape, 150, 130, 4), 1.5)[..., None]
    frames = [
        to_bytes(noisy(moved(frame, shift=(4 * at, 2 * at))[0] * shadow, 1, at))
        for at, frame in enumerate(focus_stack(truth, 8, 2))
    ]
    result = fuse(frames)
    (left, top), plain = result.origin, blurred(result.image, 1)
    assert np.abs(plain[90 - top : 170 - top, 80 - left : 220 - left] - 170).max() < 4
    assert "dust on the sensor (1 found)" in " ".join(result.notes)


def test_what_moved_comes_from_one_frame_and_is_marked():
    stack = deep_stack("slope", 40, count=6)
    assert fused(stack.frames).doubtful is None
    places = [disc((256, 256), 70 + 14 * at, 130, 18) > 0 for at in range(6)]
    for frame, place in zip(stack.frames, places, strict=True):
        frame[place] = photograph("grass")[:, :256, None][place] // 3
    result, swept = fused(stack.frames), np.any(places, axis=0)
    assert result.doubtful[swept].mean() > 0.95 and result.doubtful[~near(swept, 30)].mean() < 0.01
    assert max(psnr(result.image[swept], frame[swept]) for frame in stack.frames) > 35
    assert "Something moved in one place" in " ".join(result.notes)


def test_smoothness_calms_a_ground_without_finding_the_focus_again(monkeypatch):
    stack = deep_stack("dark ground", 50, noise=4)
    sources, ground = Sources(stack.frames), ~near(stack.truth.max(axis=2) > 30, 25)
    roughness = []
    for smoothness in (0, 0.5, 1):
        result = fuse_sources(sources, FusionSettings("focus", align=False, smoothness=smoothness))
        roughness.append(result.image[ground].std())
        monkeypatch.setattr(focus, "vote", lambda *_: pytest.fail("found again"))
    assert roughness[0] > 1.5 * roughness[1] > 1.5 * roughness[2]


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_depth_is_finer_than_a_frame_in_any_order(shuffled):
    stack, order = deep_stack("slope", 60, count=9), [0, 5, 2, 8, 3, 1, 7, 4, 6]
    result = fused([stack.frames[at] for at in (order if shuffled else range(9))])
    rows, columns = np.indices((256, 256)) / 256
    error = depth_of(result) - 8 * (0.7 * rows + 0.3 * columns)
    assert np.median(np.abs(error)) < 0.15  # whole frames would give 0.25
    assert ("not in order" in " ".join(result.notes)) == shuffled


def test_a_step_makes_the_depth_map_a_height_map(tmp_path):
    stack = deep_stack("slope", 61, side=128, count=5)
    tifffile.imwrite(tmp_path / "a.tif", np.array(stack.frames))
    words = "fuse", tmp_path / "a.tif", "-o", tmp_path / "b.tif", "--no-align", "--step", 20
    assert main([*map(str, words), "--depth-map", str(tmp_path / "c.tif")]) == 0
    height = read_image(tmp_path / "c.tif")
    assert height.tags.unit == "µm" and np.median(np.abs(height.pixels - 20 * stack.depth)) < 5


@pytest.mark.parametrize(("method", "reference"), [("max", np.max), ("mean", np.mean)])
def test_a_projection_is_numpys(method, reference):
    frames = np.random.default_rng(0).integers(4000, size=(5, 40, 50, 3), dtype=np.uint16)
    frames[2] //= 2
    image = fused(list(frames), method=method).image
    np.testing.assert_allclose(image, reference(frames, axis=0), atol=0.51)


@pytest.mark.parametrize(("channels", "seed"), [(2, 0), (6, 1)])
def test_each_channel_keeps_its_own_spots(tmp_path, channels, seed):
    random, planes = np.random.default_rng(seed), np.zeros((15, channels, 96, 96))
    for channel in range(channels):
        for z, y, x in random.integers((2, 4, 4), (13, 92, 92), (40, 3)):
            planes[z, channel, y, x] = random.uniform(0.5, 1) * 40_000 / (1 + channel)
    stack = random.poisson(100 + ndimage.gaussian_filter(planes, (1.2, 0, 1.2, 1.2))).astype("u2")
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    assert main(["fuse", str(tmp_path / "a.tif"), "-o", str(tmp_path / "b.tif")]) == 0
    for result, most in zip(tifffile.imread(tmp_path / "b.tif"), stack.max(axis=0), strict=True):
        spots = peaks(most, 100 + (most.max() - 100) / 4)
        assert np.mean(result[spots] > 0.9 * most[spots]) > 0.94


def test_the_two_channel_stack_keeps_its_peaks(public_sets, tmp_path):
    source = FUSION / "microscope" / "two_channels.tif"
    assert main(["fuse", str(source), "-o", str(tmp_path / "a.tif")]) == 0
    spots = peaks(tifffile.imread(source)[:, 0].max(axis=0), 1200)
    assert np.sum(tifffile.imread(tmp_path / "a.tif")[0][spots] > 1200) >= spots.sum() - 2


def test_the_public_glints_have_no_rings(public_sets):
    image, truth = failing("specular-rings")
    assert np.abs(image - truth)[near(truth > 250, 9)].mean() <= 8


def test_no_glint_leaves_a_bright_arc_however_the_stack_lies(public_sets):
    folder = FUSION.parent / "failing" / "specular-rings"
    paths = [folder / "truth.png", *sorted((folder / "input").iterdir())]
    pictures = np.array([read_image(path).pixels for path in paths])
    for turn in range(16):
        truth, *frames = np.rot90(pictures, turn, (1, 2))[:, turn % 5 :, turn % 7 :].copy()
        assert np.abs(fuse(frames).image.astype(int) - truth).max() < 40


def test_a_bright_wire_is_not_taken_for_a_glint():
    rows, columns = np.indices((512, 512))
    wires = (np.abs((columns - rows / 5) % 140 - 60) < 8).astype(np.float32)
    back = np.float32(0.3 * data.camera())
    truth, spread = 245 * wires + back * (1 - wires), defocused(wires, 60)
    pair = 245 * wires + defocused(back, 60) * (1 - wires), 245 * spread + back * (1 - spread)
    noise = np.random.default_rng(0).normal(size=(2, 512, 512))
    image = fuse(list(to_bytes(pair + noise)), "focus", align=False).image
    assert np.mean((truth - image)[wires > 0] > 40) < 0.05


def test_the_public_outline_has_no_ghost(public_sets):
    image, truth = failing("halo-outline")
    ground = near(truth > 40, 20) & ~near(truth > 40, 2)
    assert np.mean((image - truth)[ground] > 10) <= 0.01


def test_the_public_clipped_frame_is_not_darkened(public_sets):
    image, truth = failing("clipped-frame-darkened")
    assert np.mean(blurred(truth - image, 2).max(axis=2) > 15) <= 0.01


def specimen(ground, particles, count=7, blur_step=4, side=160, size=3):
    """Flat, in focus in the middle of the stack."""
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.normal(size=(side, side)), size)
    light = np.dstack([np.where(field > 0.8 * field.std(), particles, ground)] * 3)
    return rendered([(light, np.ones((side, side)), count // 2)], count, blur_step, 1, random)


@pytest.mark.parametrize(("ground", "particles"), [(0.7, 0.006), (0.008, 0.8)])
def test_blur_in_linear_light_is_not_taken_for_a_change_of_exposure(ground, particles):
    stack = specimen(ground, particles)
    result = fuse(stack.frames)
    assert result.mode == "focus" and not result.scene.exposure_changes
    assert psnr(result.image, stack.truth) > 40


def test_the_glow_of_a_very_wide_blur_stays_out_of_a_dark_subject():
    stack = specimen(0.9, 0.01, count=5, blur_step=40, side=480, size=50)
    inside = ~near(stack.truth.max(axis=2) > 60, 3)
    excess = (fused(stack.frames).image - stack.truth.astype(int)).mean(axis=2)
    assert np.mean(excess[inside] > 10) < 0.01


def test_one_weak_flash_makes_no_bracket_of_a_stack():
    frames = focus_stack(truth := photograph(), 5, 3)
    frames[2] = frames[2] // 4
    result = fuse(frames)
    assert result.mode == "focus" and psnr(result.image, truth) > 33


def test_a_still_chequerboard_is_not_moved_by_whole_squares():
    rows, columns = np.indices((200, 260))
    light = np.dstack([0.03 + 0.55 * ((rows // 8 + columns // 8) % 2)] * 3)[:200, :200]
    layer = light, np.ones((200, 200)), columns[:, :200] / 25
    stack = rendered([layer], 9, 1.2, 1, np.random.default_rng(0))
    assert fuse(stack.frames).image.shape == stack.truth.shape


def test_dim_planes_that_are_mostly_noise_are_still_one_stack():
    random, planes = np.random.default_rng(0), np.zeros((10, 96, 96))
    planes[tuple(random.integers((0, 0, 0), planes.shape, (20, 3)).T)] = 800
    frames = random.poisson(100 + ndimage.gaussian_filter(planes, 1.2)).astype(np.uint16)
    result = fuse(list(frames))
    assert (result.mode, result.image.shape) == ("focus", (96, 96))


def test_channels_in_files_of_their_own_are_never_merged(tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    for plane, frame in enumerate(focus_stack(photograph()[:64, :64], 3, 2)):
        for channel in range(2):
            tifffile.imwrite(folder / f"s_z{plane:02}_ch{channel:02}.tif", frame[..., channel])
    assert main(["fuse", str(folder), "-o", str(tmp_path / "a.tif")]) == 2
    assert "2 channels (ch00, ch01)" in capsys.readouterr().err
    items = plan_stacks([folder]).items
    assert [(item.name, len(item.paths)) for item in items] == [("s_ch00", 3), ("s_ch01", 3)]


def test_the_nucleus_has_no_ring_of_glow(public_sets):
    planes = tifffile.imread(FUSION / "microscope" / "nucleus.tif")
    image, sharp = fuse(list(planes)).image, planes[15:25].astype(int)
    assert np.mean(image > sharp.max(axis=0) + 300) < 0.01
