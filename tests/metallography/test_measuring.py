import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree
from skimage.measure import label, regionprops

from sparsegui.analysis.metallography.measuring.fields import measure_field
from sparsegui.analysis.metallography.measuring.fractions import estimate
from sparsegui.analysis.metallography.measuring.intercepts import grain_size_number
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.settings import MeasureSettings
from tests.micrographs import discs


def measured(mask, size=(0.5, 0.5), **settings):
    return measure_field("a", mask.astype(np.uint8), 2, 1, size, MeasureSettings(**settings))


def ellipses(long, short, angle=0.0, size=(1, 1), pitch=60.37):
    """25 of them, in µm, at many fractions of a pixel."""
    y, x = np.indices((int(5 * pitch / size[1]), int(5 * pitch / size[0])))
    x, y = (x * size[0]) % pitch - pitch / 2, (y * size[1]) % pitch - pitch / 2
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return (2 * along / long) ** 2 + (2 * across / short) ** 2 <= 1


@pytest.mark.parametrize("diameter", [8, 20, 45])
@pytest.mark.parametrize("size", [(1, 1), (0.5, 0.8)])
def test_circles_give_their_area_diameter_and_mean_chord(diameter, size):
    found = measured(ellipses(diameter, diameter, size=size), size)
    assert found.fractions[1] == pytest.approx(np.pi / 4 * (diameter / 60.37) ** 2, rel=0.02)
    assert len(found.particles.areas) == 25
    assert found.particles.diameters.mean() == pytest.approx(diameter, rel=0.01)
    assert found.intercepts.mean == pytest.approx(np.pi / 4 * diameter, rel=0.02)


def test_ellipses_give_their_shape():
    found = measured(ellipses(48, 16, 0.5), (1, 1)).particles
    assert found.aspect_ratios == pytest.approx(3, rel=0.02)
    assert found.roundness.mean() == pytest.approx(1 / 3, rel=0.02)


def test_particles_agree_with_scikit_image_and_cut_ones_are_left_out():
    labels = discs(25)
    labels[180:] = 255
    regions = [each for each in regionprops(label(labels == 1)) if each.area >= 4]
    whole = [
        each for each in regions if min(each.bbox) > 0 and each.bbox[2] < 180 and each.bbox[3] < 260
    ]
    found = measured(labels, (1, 1)).particles
    assert sorted(found.areas) == sorted(each.area for each in whole)
    assert sorted(found.long_axes) == pytest.approx(
        sorted(each.axis_major_length for each in whole), rel=0.01
    )
    assert found.cut == len(regions) - len(whole) > 0


@pytest.mark.parametrize("width", [1, 4])
def test_a_grid_of_grains_gives_its_pitch_each_way(width):
    rows, columns = np.indices((600, 800))
    found = measured(
        ((columns + 9) % 20 < width) | ((rows + 13) % 30 < width), boundaries=True
    ).intercepts
    assert [found.mean_along(0), found.mean_along(1)] == pytest.approx([10, 15], rel=0.01)
    assert found.mean == pytest.approx(12, rel=0.01)


@pytest.mark.parametrize(("gaps", "slack"), [(0, 0.02), (0.02, 0.06)])
def test_random_grains_give_the_intercept_of_the_tessellation(gaps, slack):
    random = np.random.default_rng(0)
    seeds = random.random((200, 2)) * 600
    distances, nearest = KDTree(seeds).query(np.dstack(np.indices((600, 600))), 2)
    depth = np.diff(distances**2)[..., 0] / np.linalg.norm(
        np.diff(seeds[nearest], axis=2)[:, :, 0], axis=2
    )
    grains = nearest[..., 0]
    truth = 2 * 600 * 599 / sum(np.count_nonzero(np.diff(grains, axis=axis)) for axis in (0, 1))
    etched = np.kron(random.random((150, 150)) >= gaps, np.ones((4, 4), bool))
    specks = random.random((600, 600)) < 0.001
    found = measured((depth < 2.4) & etched | specks, (1, 1), boundaries=True).intercepts
    assert found.mean == pytest.approx(truth, rel=slack)


def test_drawn_intercepts_lie_in_the_phase():
    labels = np.pad(discs(), ((30, 0), (10, 0)), constant_values=255)
    lines = measured(labels).intercepts.segments
    x, y = ((lines[:, :2] + lines[:, 2:]) / 2).astype(int).T
    assert len(lines) > 20
    assert (labels[y, x] == 1).all()


def test_grain_size_numbers_follow_the_published_table():
    assert [*map(grain_size_number, (320, 80, 20))] == pytest.approx([0, 4, 8], abs=0.01)


def test_the_interval_is_student_s():
    values = [10.0, 12.5, 9.0, 14.0]
    low, high = stats.t.interval(0.95, 3, np.mean(values), stats.sem(values))
    assert estimate(values).interval == pytest.approx((high - low) / 2)
    assert estimate(values[:1]).interval is None


def test_pixels_are_never_averaged_with_microns():
    fields = [
        measured(ellipses(20, 20)),
        measured(ellipses(40, 40), None),
        measured(np.zeros((50, 50))),
    ]
    survey = Survey(["a", "b"], "b", MeasureSettings(), fields)
    rows = {row[0]: row for row in survey.summary().rows}
    assert rows["b, particle diameter, µm"][1] == pytest.approx(10, rel=0.01)
    assert rows["b, area %"][-1] == 3
    counts, width = survey.size_histogram()
    assert (counts[-1], counts.sum(), width) == (25, 25, pytest.approx(0.5, rel=0.02))
    assert "pixel size is unknown" in survey.notes[0]
