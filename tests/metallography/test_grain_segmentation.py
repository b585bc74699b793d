"""Grains are found in fields of known geometry, drawn here and not by the training's code."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import label
from skimage.metrics import adapted_rand_error
from skimage.segmentation import find_boundaries

from benchmarks.grains import grain_scorer, labels_of, masked
from sparsegui import read_image
from sparsegui.analysis.metallography.grains.segmentation import segment_grains
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.errors import Cancelled
from sparsegui.imaging.image import Image


@cache
def cells(side=320, spacing=40):
    """Voronoi cells round a shaken grid."""
    grid = np.indices((side // spacing,) * 2).reshape(2, -1).T
    centres = (grid + np.random.default_rng(0).uniform(0.05, 0.95, grid.shape)) * spacing
    return KDTree(centres).query(np.indices((side, side)).transpose(1, 2, 0))[1] + 1


def etched(labels, width=1):
    return 200 - 130.0 * ndimage.maximum_filter(find_boundaries(labels), width)


def micrograph_of(levels):
    levels = cv2.GaussianBlur(np.asarray(levels, float), (0, 0), 0.7)
    levels += np.random.default_rng(1).normal(0, 2, levels.shape)
    return prepare_micrograph(Image(levels.clip(0, 255).astype(np.uint8)), "field")


def crossings(labels):
    return sum(np.count_nonzero(np.diff(labels, axis=axis)) for axis in (0, 1))


def assert_alike(labels, truth, within=0.03):
    assert crossings(labels) == pytest.approx(crossings(truth), rel=within)
    assert adapted_rand_error(truth, labels, ignore_labels=())[0] < 4 * within


@pytest.mark.parametrize(("side", "spacing", "width"), [(128, 32, 1), (240, 12, 1), (900, 180, 5)])
def test_grains_of_any_size_are_found_connected_and_numbered_from_one(side, spacing, width):
    truth = cells(side, spacing)
    found = segment_grains(micrograph_of(etched(truth, width)))
    assert_alike(found.labels, truth)
    assert found.labels.dtype == np.int32
    assert np.array_equal(
        np.unique(found.labels), np.arange(label(found.labels, connectivity=1).max()) + 1
    )
    assert not found.doubts


def test_gaps_are_closed_and_pits_scratches_and_shading_ignored():
    levels, random = etched(cells()), np.random.default_rng(2)
    for colour, radius, count in ((200, 4, 150), (60, 2, 80)):
        for centre in random.integers(320, size=(count, 2)).tolist():
            cv2.circle(levels, centre, radius, colour, -1)
    cv2.line(levels, (0, 30), (319, 250), 150)
    assert_alike(segment_grains(micrograph_of(levels * np.linspace(0.5, 1, 320))).labels, cells())


def test_bright_boundaries_and_colour_contrast_serve_as_well():
    colours = np.random.default_rng(3).uniform(60, 220, (cells().max() + 1, 3))
    for levels in (230 - etched(cells()), colours[cells()]):
        assert_alike(segment_grains(micrograph_of(levels)).labels, cells())


def test_twins_count_only_when_asked():
    truth, (rows, columns) = cells(360, 60), np.indices((360, 360))
    angles = np.random.default_rng(4).uniform(0, np.pi, truth.max() + 1)[truth]
    across = rows * np.cos(angles) + columns * np.sin(angles)
    across -= ndimage.mean(across, truth, np.arange(truth.max()) + 1)[truth - 1]
    parts = label(2 * truth + (np.abs(across) < 8))
    micrograph = micrograph_of(np.minimum(etched(truth, 2), 130 + 0.35 * etched(parts)))
    assert_alike(segment_grains(micrograph).labels, truth, 0.05)
    assert_alike(segment_grains(micrograph, twins=True).labels, parts, 0.05)


def test_pearlite_colonies_are_grains_unless_skipped():
    truth, (rows, columns) = cells(), np.indices((320, 320))
    pearlite = np.random.default_rng(5).random(truth.max() + 1)[truth] < 0.25
    lamellae = 95 + 60 * np.sin(1.3 * (rows * np.cos(truth) + columns * np.sin(truth)))
    micrograph = micrograph_of(np.where(pearlite, lamellae, etched(truth)))
    assert_alike(segment_grains(micrograph).labels, truth, 0.05)
    skipped = segment_grains(micrograph, skip_second_phase=True)
    assert np.mean((skipped.labels == 0) != pearlite) < 0.04
    assert skipped.second_phase_share == pytest.approx(pearlite.mean(), abs=0.03)


def test_nodules_are_shared_among_their_neighbours_unless_skipped():
    nodules = np.zeros((320, 320), np.uint8)
    for centre in np.random.default_rng(6).integers(20, 300, (10, 2)).tolist():
        cv2.circle(nodules, centre, 14, 1, -1)
    micrograph = micrograph_of(np.where(nodules, 25, etched(cells())))
    labels = segment_grains(micrograph).labels
    assert ndimage.mean(nodules, labels, np.unique(labels)).max() < 0.8
    skipped = segment_grains(micrograph, skip_second_phase=True)
    assert np.mean((skipped.labels == 0) != nodules) < 0.015


def test_pixels_that_are_not_square_give_the_same_grains():
    micrograph = micrograph_of(etched(cells(), 2)[::2])
    assert_alike(segment_grains(replace(micrograph, pixel_size=(1, 2))).labels, cells()[::2])


def test_missing_pixels_belong_to_no_grain():
    present = np.hypot(*(np.indices((320, 320)) - 160)) < 140
    micrograph = micrograph_of(etched(cells()))
    micrograph = replace(micrograph, levels=micrograph.levels * present, present=present)
    labels = segment_grains(micrograph).labels
    assert np.array_equal(labels > 0, present)
    assert_alike(labels, cells() * present)


@pytest.mark.parametrize("shape", [(32, 32), (32, 900), (300, 400)])
@pytest.mark.parametrize("noise", [0, 25])
def test_blank_and_noisy_pictures_have_no_grains(shape, noise):
    pixels = np.random.default_rng(7).normal(128, noise, shape).astype(np.uint8)
    found = segment_grains(prepare_micrograph(Image(pixels), "blank"))
    assert found.labels.shape == shape
    assert not found.labels.any()


def test_the_grains_are_the_same_on_any_number_of_threads(monkeypatch):
    micrograph, found = micrograph_of(etched(cells(520, 26))), []
    for threads in "13":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        found.append(segment_grains(micrograph).labels)
    assert np.array_equal(*found)


def test_finding_grains_can_be_cancelled():
    def cancel(share, doing):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        segment_grains(micrograph_of(etched(cells())), progress=cancel)


@pytest.mark.parametrize("zoom", [0.6, 1, 1.7])
def test_a_real_steel_has_the_grain_size_of_its_mask(metal, zoom):
    scorer, (pixels, truth) = grain_scorer(), next(masked("nist"))
    intercept = scorer.mean_intercept(labels_of(pixels, zoom)) / zoom
    assert abs(scorer.g_error(intercept, scorer.mean_intercept(truth))) < 0.2


@pytest.mark.parametrize(
    "name", ["ductile_iron/polished/sample1.jpg", "steels/martensite_s50c.jpg"]
)
def test_real_fields_without_grains_have_none(metal, name):
    assert not labels_of(read_image(metal / "optical" / name).pixels).any()
