from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from benchmarks import phase_maps
from sparsegui import InputError
from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping import tiles
from sparsegui.analysis.metallography.mapping.descent import Descent
from sparsegui.analysis.metallography.mapping.network import Network
from sparsegui.analysis.metallography.mapping.painting import (
    Imported,
    Layer,
    Painting,
    Phase,
    Stroke,
)
from sparsegui.analysis.metallography.mapping.phase_map import map_phases
from sparsegui.analysis.metallography.mapping.training import Trainer
from sparsegui.analysis.metallography.mapping.validation import validated
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image
from sparsegui.saved import kinds
from sparsegui.saved.container import save_container
from tests.micrographs import discs, micrograph, photographed, strokes_in, texture, with_bar

PHASES = [Phase(number, name) for number, name in enumerate(["matrix", "dark", "grey"])]
TRUTH = discs(phases=3)


class Source:
    def __init__(self, pixels, **tags):
        self.load = lambda: micrograph(pixels, **tags)


def trained(*examples, texture="fine", **tags):
    layers = {
        Source(pixels, **tags): Layer(labels.shape, (Imported.of(labels),))
        for pixels, labels in examples
    }
    return Trainer().train(layers, PHASES, MapSettings(texture))


def mapped(model, pixels, **tags):
    found = micrograph(pixels, **tags)
    return map_phases(tiles.Tiles(found, model.reduction_for(found), True), model).labels


def halves(first, second):
    labels = np.zeros(first.shape[:2], np.uint8)
    cv2.circle(labels, (labels.shape[1] // 2, len(labels) // 2), len(labels) // 3, 1, -1)
    return np.where(
        np.atleast_3d(labels), np.atleast_3d(second), np.atleast_3d(first)
    ).squeeze(), labels


@pytest.fixture(scope="module")
def model():
    return trained((photographed(TRUTH), strokes_in(TRUTH)), pixel_size=(1, 1))[0]


@pytest.mark.parametrize(
    ("count", "gain", "offset"), [(6, 1, 0), (30, 1, 0), (90, 1, 0), (70, 0.75, 40)]
)
def test_fractions_are_within_two_percent_whatever_the_shares_and_exposure(
    model, count, gain, offset
):
    truth = discs(count, seed=5, phases=3)
    labels = mapped(model, photographed(truth, 1, gain, offset))
    assert np.bincount(labels.ravel()) == pytest.approx(np.bincount(truth.ravel()), rel=0.02)


def test_a_field_of_one_phase_gets_no_other(model):
    assert not mapped(model, photographed(np.zeros((120, 150), np.uint8))).any()


def test_textures_of_one_brightness_are_told_apart():
    (first, labels), (second, _) = (
        halves(texture("stripes", seed, (200, 260)), texture("dots", seed, (200, 260)) + 40)
        for seed in (0, 1)
    )
    assert np.mean(mapped(trained((first, strokes_in(labels)))[0], second) == labels) > 0.95


def test_colours_of_one_brightness_are_told_apart():
    labels, noise = discs(), np.random.default_rng(0).normal(0, 5, (200, 260, 3))
    pixels = (np.array([[160, 110, 90], [90, 135, 145]])[labels] + noise).astype(np.uint8)
    assert np.mean(mapped(trained((pixels, strokes_in(labels)))[0], pixels) == labels) > 0.97


@pytest.mark.parametrize("zoom", [1, 3])
def test_tiles_leave_no_seam_also_at_a_higher_magnification(model, monkeypatch, zoom):
    truth = discs(150, (170, 700), seed=2, phases=3)
    pixels = cv2.resize(photographed(truth), None, fx=zoom, fy=zoom)
    whole = mapped(model, pixels, pixel_size=(1 / zoom,) * 2)
    monkeypatch.setattr(tiles, "TILE", 192)
    assert np.mean(mapped(model, pixels, pixel_size=(1 / zoom,) * 2) != whole) < 2e-4
    assert np.mean(whole[zoom // 2 :: zoom, zoom // 2 :: zoom] == truth) > 0.98


@pytest.mark.parametrize("size", ["medium", "coarse"])
def test_coarser_textures_still_give_every_pixel(size):
    truth = cv2.resize(discs(), (783, 601), interpolation=cv2.INTER_NEAREST)
    model, _ = trained((photographed(truth), strokes_in(truth)), texture=size)
    assert np.mean(mapped(model, photographed(truth, 1)) == truth) > 0.98


def test_the_data_bar_and_transparent_pixels_get_no_phase(model):
    pixels = with_bar(photographed(TRUTH))
    alpha = np.full_like(pixels, 255)
    alpha[:20, :30] = 0
    found = map_phases(
        tiles.Tiles(prepare_micrograph(Image(pixels, alpha), "a"), 1, True), model
    ).labels
    alpha[200:] = 0
    assert np.array_equal(found == 255, alpha == 0)


@pytest.mark.parametrize("no_data", [np.nan, -9999, -3.4e38, 65535])
def test_a_large_patch_without_data_gets_no_phase_and_spoils_none(model, no_data):
    truth = discs(seed=5, phases=3)
    pixels = photographed(truth, 1, 0.6, 50) / np.float32(255)
    pixels[:, :210], truth[:, :210] = no_data, 255
    assert np.mean(mapped(model, pixels) == truth) > 0.995


def test_the_kernel_agrees_with_plain_arithmetic_on_any_number_of_threads(model, monkeypatch):
    cut = tiles.Tiles(micrograph(photographed(TRUTH, 3)), 1, True)
    found, _ = cut.texture(0, model.brightness.exposure, False)
    plain = model.network.sample_probabilities(found.at(*np.indices(TRUTH.shape).reshape(2, -1)))
    assert np.allclose(model.network.probabilities(found).reshape(3, -1), plain, atol=1e-3)
    monkeypatch.setenv("SPARSEGUI_THREADS", "1")
    alone, _ = trained((photographed(TRUTH), strokes_in(TRUTH)))
    assert np.array_equal(alone.network.atoms, model.network.atoms)


def test_validation_exposes_labels_that_mean_nothing():
    truth = discs(8, (70, 90))
    pictures = [photographed(truth, seed) for seed in range(2)]
    good = validated(*trained(*((each, truth) for each in pictures))).validation
    nonsense = [(each, discs(8, (70, 90), 7 + at)) for at, each in enumerate(pictures)]
    assert good.mean_overlap > 0.97
    assert validated(*trained(*nonsense)).validation.mean_overlap < 0.55
    assert "in images that" in good.method


def test_one_phase_is_not_enough():
    with pytest.raises(InputError, match="only “matrix” is"):
        trained((photographed(TRUTH), 0 * TRUTH))


def test_strokes_have_their_width_and_a_removed_phase_takes_only_its_own(tmp_path):
    painting, key = Painting().with_phase("a").with_phase("b"), (tmp_path, 0)
    for y, phase in ((10.5, 0), (30.5, 1)):
        painting = painting.with_mark(
            key, (40, 40), Stroke(((5, y), (35, y)), 7, phase), PictureId()
        )
    assert np.flatnonzero(painting.layers[key].raster()[:, 20] == 0).tolist() == [*range(7, 14)]
    painting = painting.without(painting.phases[0]).with_phase("c")
    assert set(painting.layers[key].raster().ravel()) == {1, 255}


def test_a_saved_model_maps_the_same_and_its_strokes_outlive_it(model, tmp_path):
    path, key, pixels = tmp_path / "a.sgmodel", (tmp_path / "gone.png", 0), photographed(TRUTH, 4)
    painting = Painting(tuple(PHASES)).with_mark(
        key, TRUTH.shape, Imported.of(strokes_in(TRUTH)), PictureId()
    )
    kinds.PHASE_MODEL.save(path, PhaseWork(painting, MapSettings(), model))
    work = kinds.PHASE_MODEL.load(path)
    assert np.array_equal(work.painting.layers[key].raster(), strokes_in(TRUTH))
    assert np.array_equal(mapped(work.model, pixels), mapped(model, pixels))
    saved = kinds.PHASE_MODEL.read(path)
    arrays = {**saved.arrays, "atoms": saved.arrays["atoms"][:5]}
    save_container(path, replace(saved, arrays=arrays))
    work = kinds.PHASE_MODEL.load(path)
    assert work.model is None and key in work.painting.layers
    save_container(path, replace(saved, arrays={**arrays, "strokes0": arrays["atoms"]}))
    with pytest.raises(InputError, match="damaged"):
        kinds.PHASE_MODEL.load(path)


def test_superalloy_precipitates(metal):
    first, *rest = phase_maps.examples("super_seg", 127).values()
    counts = count_pairs(first.labels, phase_maps.ours(rest, [first])[0], 3)
    assert Confusion((), counts, "").mean_overlap > 0.75


@pytest.mark.parametrize("width", [1, 2])
def test_thin_lines_keep_their_width(width):
    rows, columns = np.indices((200, 260))
    truth = (((rows + columns // 9) % 41 < width) | ((columns + rows // 5) % 53 < width)).astype(
        np.uint8
    )
    labels = mapped(trained((photographed(truth), truth))[0], photographed(truth, 1))
    assert labels.mean() == pytest.approx(truth.mean(), rel=0.03)


def test_a_12_bit_field_of_one_phase_is_not_stretched_into_another():
    model, _ = trained((photographed(discs()) * np.uint16(12), strokes_in(discs())))
    for phase in (0, 1):
        pixels = photographed(np.full((120, 150), phase, np.uint8)) * np.uint16(12)
        assert np.mean(mapped(model, pixels) == phase) > 0.995


def test_an_image_that_would_shrink_to_nothing_is_refused(model):
    with pytest.raises(InputError, match="40 times"):
        mapped(model, photographed(TRUTH), pixel_size=(0.025, 0.025))


def test_doubt_is_high_where_the_map_is_wrong():
    pixels, labels = halves(texture("veins", 0, (200, 260)), texture("dots", 0, (200, 260)) + 60)
    model, _ = trained((pixels, strokes_in(labels)))
    found = map_phases(tiles.Tiles(micrograph(pixels), 1, True), model)
    wrong = found.labels != labels
    assert found.doubt[wrong].mean() > 5 * found.doubt[~wrong].mean()


@pytest.mark.parametrize("phases", [2, 4])
def test_the_descent_is_scikit_learn_s(phases):
    rows = np.random.default_rng(0).normal(size=(640, 9)).astype(np.float32)
    labels, ours = rows[:, :phases].argmax(axis=1), Descent(9, 16, phases)
    peer = MLPClassifier(
        (16,), alpha=0.01, batch_size=64, learning_rate_init=0.01, shuffle=False, random_state=0
    )
    peer.partial_fit(rows, labels, classes=range(phases))
    for start in range(0, 640, 64):
        ours.step(rows[start : start + 64], labels[start : start + 64])
    found = Network(*ours.layers).sample_probabilities(rows).T
    assert found == pytest.approx(peer.predict_proba(rows), abs=1e-4)
