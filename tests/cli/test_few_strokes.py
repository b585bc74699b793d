"""A few strokes amid large features give true figures, on real fields and drawn ones."""

import cv2
import numpy as np
import pytest
from PIL import Image as Picture
from scipy import ndimage
from skimage.filters import threshold_otsu

from benchmarks import stroke_cases as cases
from sparsegui import read_image
from sparsegui.imaging.image import UNLABELLED
from tests.micrographs import saved


@pytest.fixture
def learn(run, tmp_path):
    """Gives the words that name the model and the painted field."""

    def learn(pixels, strokes, validated=False):
        field = saved(tmp_path / "images" / "a.png", pixels)
        labels = saved(tmp_path / "labels" / "a.png", strokes)
        model = tmp_path / "a.sgmodel"
        free = [] if validated else ["--unlabelled", UNLABELLED]
        found, _ = run("metal", "train-map", field, labels, *free, "-o", model)
        assert (found["accuracy"] is not None) == validated
        return field, "--model", model

    return learn


@pytest.fixture
def fractions(run, tmp_path):
    def fractions(*words):
        (found,), _ = run("metal", "map", *words, "-o", tmp_path / "map.png", "--overwrite")
        return 100 * np.array([*found["fractions"].values()]), found["unlike"]

    return fractions


def test_thin_ferrite_is_kept_in_any_light_and_pure_iron_is_no_pearlite(
    run, fractions, metal, tmp_path
):
    folder, model = metal.parent / "failing" / "strokes", tmp_path / "a.sgmodel"
    run("metal", "train-map", folder / "images", folder / "labels", "--unlabelled", 0, "-o", model)
    even, unlike = fractions(folder / "images", "--model", model)
    assert 22 < even.min() < 26 and not unlike
    sloped, unlike = fractions(folder / "others" / "slope.png", "--model", model)
    assert sloped == pytest.approx(even, abs=1.5) and not unlike
    pure, unlike = fractions(folder / "others" / "pure_iron_darker.png", "--model", model)
    assert pure[even.argmax()] < 15 or unlike


def test_strokes_in_large_nodules_find_the_thin_graphite_too(learn, fractions, metal):
    pixels = read_image(metal / "optical" / "ductile_iron" / "polished" / "sample1.jpg").pixels
    grey = np.atleast_3d(pixels).mean(axis=2)
    strokes = cases.strokes_amid(np.uint8(grey < threshold_otsu(grey)), 7)
    assert fractions(*learn(pixels, strokes))[0][1] == pytest.approx(9.6, abs=0.6)


def test_boundaries_painted_with_a_wide_brush_give_the_grain_size(run, learn, metal):
    ((pixels, boundaries),) = cases.labelled("grains/nist")
    words = learn(pixels, cases.strokes_along(boundaries, 7))
    found, _ = run("metal", "measure", *words, "--boundaries", "--pixel-size", 0.2252)
    assert found["fields"][0]["Grain size G"] == pytest.approx(10.1, abs=0.3)


def test_shaded_titanium_has_no_trend_and_its_bar_no_phase(learn, fractions, metal, tmp_path):
    pixels = read_image(metal / "optical" / "titanium_shaded.jpg").pixels
    grey = pixels.mean(axis=2)
    dark = ndimage.gaussian_filter(grey, 2) / ndimage.gaussian_filter(grey, 60)
    strokes = cases.strokes_amid(np.uint8(dark < np.quantile(dark, 0.25)), 7)
    strokes[-len(grey) // 6 :] = UNLABELLED  # where the bar is
    fractions(*learn(pixels, strokes))
    labels = np.asarray(Picture.open(tmp_path / "map.png"))
    left, _, right = (np.mean(at[at != UNLABELLED]) for at in np.array_split(labels, 3, axis=1))
    assert left == pytest.approx(right, abs=0.1)  # its left is also less sharp
    assert labels[-len(labels) // 20, labels.shape[1] // 10] == UNLABELLED


@pytest.mark.parametrize("kind", ["flakes", "three", "network"])
def test_drawn_fields_give_their_fractions_and_another_magnification_is_marked(
    learn, fractions, kind, tmp_path
):
    pixels, truth = cases.drawn(kind, 21)
    _, *model = learn(pixels, cases.strokes_amid(truth, 7))
    pixels, truth = cases.drawn(kind, 22)
    found, unlike = fractions(saved(tmp_path / "sister.png", pixels), *model)
    assert found == pytest.approx(100 * np.bincount(truth.ravel()) / truth.size, abs=2)
    assert not unlike
    coarser = cv2.resize(pixels[:140, :186], None, fx=3, fy=3)
    assert fractions(saved(tmp_path / "other.png", coarser), *model)[1]


@pytest.mark.parametrize("painted", ["strokes", "all"])
def test_a_plain_coating_between_mount_and_metal_is_measured(run, learn, painted, tmp_path):
    def section(top, thickness):
        bands = np.digitize(np.indices((300, 400))[0], [top, top + thickness])
        picture = ndimage.gaussian_filter(np.array([30.0, 110, 200])[bands], 0.8)
        return (picture + np.random.default_rng(top).normal(0, 3, bands.shape)).astype("u1"), bands

    pixels, bands = section(110, 40)
    labels = np.uint8(bands == 1)
    if painted == "strokes":
        labels = np.full_like(labels, UNLABELLED)
        labels[[*range(50, 57), *range(220, 227)], 100:300], labels[127:134, 100:300] = 0, 1
    field, *model = learn(pixels, labels, painted == "all")
    others = (saved(tmp_path / f"{at}.png", section(80, at)[0]) for at in (25, 0))
    found, _ = run("metal", "layer", field, *others, *model)
    assert [each["mean_px"] or 0 for each in found] == pytest.approx([40, 25, 0], abs=1.5)
    assert found[2]["notes"]
