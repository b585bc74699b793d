from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from sparsegui import read_image
from sparsegui.analysis.metallography.measuring.particles import (
    default_smallest,
    measure_particles,
    separate,
)
from sparsegui.analysis.metallography.particles.cast_iron import (
    GRAPHITE,
    find_graphite,
)
from sparsegui.analysis.metallography.particles.phases import phases_by_brightness
from sparsegui.analysis.metallography.particles.thresholding import find_particles_by_brightness
from sparsegui.imaging.image import UNLABELLED
from tests import particle_fields as drawn
from tests.particle_fields import SHAPE, cover, laid

DISCS = drawn.scattered(45, (7, 22))
COVER = cover(DISCS)
SQUARE = (1.0, 1.0)


@pytest.fixture(scope="module")
def grains():
    return drawn.grains(120)


def field(levels, **camera):
    return drawn.micrograph(drawn.photograph(levels, **camera), 1.0)


def counted(mask, spacing=SQUARE):
    labels = separate(mask, spacing, True)
    return measure_particles(labels, None, spacing, default_smallest(spacing))


@pytest.mark.parametrize("radius", [2, 4, 10])
def test_small_digital_discs_have_their_own_feret_diameter(radius):
    mask = cover(drawn.scattered(150, (radius, radius))) > 0.5
    found = measure_particles(separate(mask, SQUARE, True), None, SQUARE, 0)
    assert found.ferets.mean() == pytest.approx(2 * radius, rel=0.015)


def test_gap_free_labels_are_measured_to_scale(grains):
    labels = grains[0] + 1
    found = measure_particles(labels, None, (0.5, 0.8), 0)
    assert sorted([*found.numbers, *found.cut_numbers]) == list(np.unique(labels))
    for number, area, feret in list(zip(found.numbers, found.areas, found.ferets, strict=True))[:5]:
        points = np.argwhere(labels == number) * (0.8, 0.5)
        assert area == pytest.approx(0.4 * len(points))
        assert 0 < feret - pdist(points).max() < 0.3


@pytest.mark.parametrize("stretch", [1, 2])
def test_touching_discs_are_parted_at_their_neck_and_lose_nothing(stretch):
    mask = cover([(60, 60, 30), (100, 82, 22), (140, 70, 24)], (140, 200))[::stretch] > 0.5
    found = counted(mask, (1.0, float(stretch)))
    assert found.areas.sum() == stretch * mask.sum()
    assert sorted(found.diameters) == pytest.approx([44, 48, 60], rel=0.05)


def test_worms_flakes_and_a_matrix_stay_whole():
    for mask in (drawn.worms(25, 90, 11, 0.08, swell=0.25), drawn.worms(60, 80, 4), 1 - COVER):
        whole, split = (separate(mask > 0.5, SQUARE, each).max() for each in (False, True))
        assert split <= whole + 1


@pytest.mark.parametrize("camera", [{"noise": 12}, {"blur": 1.5, "quality": 70}])
@pytest.mark.parametrize(("count", "radii"), [(2, (9, 12)), (200, (4, 8)), (200, (6, 18))])
def test_drawn_particles_come_out_within_two_per_cent(count, radii, camera):
    discs = drawn.scattered(count, radii)
    mask = find_particles_by_brightness(field(laid(190, cover(discs), 40), **camera)).mask
    found = counted(mask)
    assert len(found.areas) == len(discs)
    assert mask.mean() == pytest.approx(cover(discs).mean(), rel=0.02)
    assert found.diameters.mean() == pytest.approx(2 * discs[:, 2].mean(), rel=0.02)


def test_bright_particles_are_found_and_the_threshold_told_gives_them_again():
    micrograph = field(laid(60, COVER, 200))
    found = find_particles_by_brightness(micrograph, True)
    assert found.mask.mean() == pytest.approx(COVER.mean(), rel=0.01)
    assert (
        find_particles_by_brightness(micrograph, True, found.threshold).mask == found.mask
    ).all()
    assert not find_particles_by_brightness(micrograph, True, 230).mask.any()
    assert "not bright" in find_particles_by_brightness(micrograph, False).doubts[0]


@pytest.mark.parametrize("kind", ["blank", "noise", "stains", "scratches", "boundaries"])
def test_what_is_no_particle_is_not_counted(kind, grains):
    marks = np.zeros(SHAPE)
    if kind == "stains":
        marks = 0.7 * cv2.GaussianBlur(cover(drawn.scattered(8, (15, 35), seed=5)), (0, 0), 6)
    elif kind == "scratches":
        cv2.polylines(marks, [np.array([(0, 40), (630, 300), (90, 470)])], False, 1, 2)
    elif kind == "boundaries":
        marks = grains[1]
    ground, noise = laid(190, marks, 70), {"blank": 0, "noise": 20}.get(kind, 3)
    assert not find_particles_by_brightness(field(ground, noise=noise)).mask.any()
    mask = find_particles_by_brightness(field(laid(ground, COVER, 35), noise=noise)).mask
    assert mask.mean() == pytest.approx(COVER.mean(), rel=0.02)


def test_grey_particles_count_beside_black_ones_until_the_threshold_is_lowered():
    black = cover(DISCS[::2])
    micrograph = field(laid(laid(200, COVER, 130), black, 25))
    for threshold, truth in ((None, COVER), (70, black)):
        mask = find_particles_by_brightness(micrograph, False, threshold).mask
        assert len(counted(mask).areas) == len(counted(truth > 0.5).areas)


def test_light_centres_are_filled_but_not_the_matrix_within_a_ring_of_particles():
    mask = find_particles_by_brightness(
        field(laid(190, COVER - cover(DISCS * [1, 1, 0.4]), 40))
    ).mask
    assert mask.mean() == pytest.approx(COVER.mean(), rel=0.01)
    ring = cover([(200 + 46 * np.cos(a), 200 + 46 * np.sin(a), 15) for a in np.arange(10) * 0.628])
    mask = find_particles_by_brightness(field(laid(190, ring, 40))).mask
    assert not mask[200, 200]
    assert len(counted(mask).areas) == 10


def test_drawn_nodules_give_their_count_and_sizes_in_falling_light():
    light = drawn.falling_lights(SHAPE)["vignette"]
    iron = drawn.cast_iron(field(laid(190, COVER, 40), light=light))
    assert iron.area_percent == pytest.approx(100 * COVER.mean(), rel=0.01)
    assert (iron.nodularity_percent, iron.ferrite_percent, iron.doubts) == (100, None, [])
    assert iron.nodules_per_mm2 == pytest.approx(45 / (0.48 * 0.64))
    assert iron.class_6_percent * 0.45 == pytest.approx(np.sum(DISCS[:, 2] >= 15), abs=1)


@pytest.mark.parametrize("matrix", ["ferritic", "bull's-eye", "pearlitic"])
def test_an_etched_matrix_is_measured_and_is_no_graphite(matrix, grains):
    ferrite = {"ferritic": 1, "bull's-eye": cover(DISCS + np.array([0, 0, 10])), "pearlitic": 0}
    ground = laid(drawn.pearlite(grains[0]), ferrite[matrix], laid(200, grains[1], 90))
    iron = drawn.cast_iron(field(laid(ground, COVER, 30)))
    truth = 100 * np.sum(ferrite[matrix] * (1 - COVER)) / np.sum(1 - COVER)
    assert iron.area_percent == pytest.approx(100 * COVER.mean(), rel=0.02)
    assert iron.nodularity_percent > 97
    assert iron.ferrite_percent == pytest.approx(truth, abs=2)


@pytest.mark.parametrize("shape", [(110, 80, 4, 0.02), (70, 55, 11, 0.08)])
def test_flakes_and_worms_have_their_area_and_little_nodularity(shape):
    graphite = drawn.worms(*shape)
    iron = drawn.cast_iron(field(laid(190, graphite, 40)))
    assert iron.area_percent == pytest.approx(100 * graphite.mean(), rel=0.03)
    assert iron.nodularity_percent < 10


def test_pixels_left_out_count_nowhere_and_cut_what_they_touch():
    present = np.indices(SHAPE)[1] < 400
    micrograph = field(np.where(present, laid(190, COVER, 40), 0))
    micrograph = replace(micrograph, present=present)
    iron = drawn.cast_iron(micrograph)
    assert iron.area_percent == pytest.approx(100 * COVER[present].mean(), rel=0.01)
    assert iron.measured.particles.cut == np.sum(abs(DISCS[:, 0] - 399.5) < DISCS[:, 2]) > 0
    for labels in (
        iron.measured.subject.found.classes.labels,
        phases_by_brightness(micrograph).labels,
    ):
        assert ((labels == UNLABELLED) == ~present).all()


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("kept", [0, 1, 32])
def test_tiny_blank_and_empty_fields_give_nothing(level, kept):
    micrograph = drawn.micrograph(np.full((32, 32), level, np.uint8))
    micrograph = replace(micrograph, present=np.indices((32, 32)).max(axis=0) < kept)
    assert not find_particles_by_brightness(micrograph).mask.any()
    assert not (find_graphite(micrograph).classes == GRAPHITE).any()
    assert phases_by_brightness(micrograph, 3).doubts


@pytest.mark.parametrize("count", [2, 3, 4])
def test_plain_phases_give_their_fractions(count, grains):
    truth = grains[0] % count
    found = phases_by_brightness(field(np.linspace(40, 220, count)[truth]), count)
    assert (found.labels == truth).mean() > 0.995
    assert not found.doubts


def test_lamellae_are_pearlite_and_boundaries_no_phase(grains):
    dark = grains[0] % 2 == 0
    labels = phases_by_brightness(field(np.where(dark, drawn.pearlite(grains[0], 130, 80), 210)))
    assert (labels.labels == 0).mean() == pytest.approx(dark.mean(), abs=0.015)
    single = phases_by_brightness(field(laid(190, grains[1], 60), noise=8))
    assert single.labels.mean() > 0.995
    assert "paint" in single.doubts[0]


@pytest.mark.parametrize(("name", "area", "nodularity"), [("1", 9.6, 87.9), ("2", 10.7, 89.6)])
def test_real_ductile_iron_agrees_with_the_reference(metal, name, area, nodularity):
    pixels = read_image(metal / f"optical/ductile_iron/polished/sample{name}.jpg").pixels
    iron = drawn.cast_iron(drawn.micrograph(pixels, 0.7396))
    assert iron.area_percent == pytest.approx(area, abs=0.5)
    assert iron.nodularity_percent == pytest.approx(nodularity, abs=4)
    assert iron.ferrite_percent is None


def test_real_touching_nodules_and_ferrite(metal):
    touching, steel = (
        drawn.micrograph(read_image(metal.parent / "failing" / name).pixels)
        for name in ("touching_24.png", "strokes/images/s50c.png")
    )
    assert len(counted(find_particles_by_brightness(touching).mask).areas) == 24
    assert 0.22 < phases_by_brightness(steel).labels.mean() < 0.26
