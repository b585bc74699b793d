import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree
from skimage.measure import label, regionprops

from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.analysis.metallography.markup import Correction, Ruler, region_of
from sparsegui.analysis.metallography.measuring.corrections import corrected
from sparsegui.analysis.metallography.measuring.intercepts import grain_size_number
from sparsegui.analysis.metallography.measuring.measurement import Subject
from sparsegui.analysis.metallography.measuring.quantities import estimate
from sparsegui.analysis.metallography.measuring.segmentation import PackedLabels, Segmentation
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.questions import grains, phases
from sparsegui.analysis.metallography.settings import GrainSettings, MeasureSettings
from sparsegui.progress import silent
from tests.micrographs import discs
from tests.tessellations import bricks, cells, true_intercept

PHASES = Phase(0, "a"), Phase(1, "b")


def measured(mask, size=(0.5, 0.5), **settings):
    found = Segmentation(PHASES, PackedLabels.of(mask.astype(np.uint8)))
    return phases.measure(Subject("a", size, found), MeasureSettings(**settings), silent)


def numbered(labels, left_out=False):
    classes = np.where(left_out, 255, labels > 0).astype(np.uint8)
    return Segmentation(PHASES, PackedLabels.of(classes), PackedLabels.of(labels * (classes == 1)))


def grain_figures(labels, size=(1, 1), left_out=False):
    return grains.measure(
        Subject("a", size, numbered(labels, left_out)), GrainSettings(), silent
    ).record()


def after(labels, *strokes):
    return corrected(numbered(labels), [Correction("", *each) for each in strokes]).objects.labels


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
    assert found.record()["b, area %"] == pytest.approx(
        25 * np.pi * (diameter / 60.37) ** 2, rel=0.02
    )
    assert len(found.particles.areas) == 25
    assert found.particles.diameters.mean() == pytest.approx(diameter, rel=0.01)
    assert found.record()["mean intercept"] == pytest.approx(np.pi / 4 * diameter, rel=0.02)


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
    found = measured(labels, (1, 1), split=False).particles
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
    ).record()
    assert [found["intercept across"], found["intercept down"]] == pytest.approx([10, 15], rel=0.01)
    assert found["mean intercept"] == pytest.approx(12, rel=0.01)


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
    found = measured((depth < 2.4) & etched | specks, (1, 1), boundaries=True).record()
    assert found["mean intercept"] == pytest.approx(truth, rel=slack)


def test_drawn_intercepts_lie_in_the_phase():
    labels = np.pad(discs(), ((30, 0), (10, 0)), constant_values=255)
    lines = measured(labels).lines.segments
    x, y = ((lines[:, :2] + lines[:, 2:]) / 2).astype(int).T
    assert len(lines) > 10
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
    survey = Survey(fields)
    rows = {row[0]: row for row in survey.summary().rows}
    assert rows["b, particle diameter, µm"][1] == pytest.approx(10, rel=0.01)
    assert rows["b, area %"][-1] == 3
    sizes = survey.histogram()
    assert (sizes.counts[-2:].sum(), sizes.counts.sum(), sizes.width) == (25, 25, 0.5)
    assert "pixel size is unknown" in survey.notes[0]


def test_only_grains_get_a_grain_size():
    assert measured(ellipses(20, 20)).record()["grain size g"] is None
    assert "grain size" not in str(Survey([measured(ellipses(20, 20))]).summary())
    lines = np.indices((200, 200)).min(axis=0) % 20 == 5
    assert measured(lines, boundaries=True).record()["grain size g"] > 0


def test_touching_particles_of_a_painted_phase_are_split():
    pairs = ellipses(24, 24) | np.roll(ellipses(24, 24), 20, axis=1)
    assert [
        measured(pairs[:, :280], split=at).record()["whole particles"] for at in (True, False)
    ] == [40, 20]


def test_pixels_that_are_not_square_give_the_same_grain_size():
    labels = cells(300, (500, 500), stretch=3)
    square, tall = grain_figures(labels), grain_figures(labels[::2], (1, 2))
    for key in ("g", "g_planimetric"):
        assert tall[key] == pytest.approx(square[key], abs=0.1)
    edges = [
        np.diff(each, axis=0, prepend=0) | np.diff(each, prepend=0)
        for each in (labels, labels[::2])
    ]
    painted = (
        measured(at != 0, size, boundaries=True)
        for at, size in zip(edges, [(1, 1), (1, 2)], strict=True)
    )
    assert [each.record()["grain size g"] for each in painted] == pytest.approx(
        [square["g"]] * 2, abs=0.15
    )


def test_lines_circles_and_the_count_give_the_closed_forms_for_random_cells():
    found, density = grain_figures(cells(1200, (700, 850))[50:-50, 50:-50]), 1200 / 700 / 850
    intercept = np.pi / 4 / np.sqrt(density)  # Meijering 1953
    assert found["intercept"] == pytest.approx(intercept, rel=0.03)
    assert found["g_circles"] == pytest.approx(grain_size_number(intercept), abs=0.25)
    assert found["grains_per_mm2"] == pytest.approx(density * 1e6, rel=0.08)
    assert found["g_planimetric"] == pytest.approx(
        np.log2(found["grains_per_mm2"] / 15.5) + 1, abs=0.01
    )
    assert found["elongation"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 4, 2])
def test_elongation_is_found_whichever_way_the_grains_lie(angle):
    labels = cells(400, (500, 500), stretch=2, angle=angle)
    assert grain_figures(labels)["elongation"] == pytest.approx(2, rel=0.1)


def test_skipped_and_excluded_parts_do_not_change_the_grain_size():
    labels = cells(600, (500, 500))
    whole, left_out = true_intercept(labels), np.indices(labels.shape).sum(axis=0) % 200 < 40
    skipped = grain_figures(np.where(labels % 3, labels, 0))
    assert skipped["skipped_percent"] == pytest.approx(100 * np.mean(labels % 3 == 0))
    for found in (skipped, grain_figures(labels, left_out=left_out)):
        assert found["intercept"] == pytest.approx(whole, rel=0.03)


def test_a_cut_that_stops_short_or_runs_over_divides_only_its_grain():
    wall = bricks()  # one brick spans x 30 to 70 and y 45 to 75
    for start, end in ((48, 72), (40, 80)):
        cut = after(wall, ("cut", ((50, start), (50, end))))
        assert cut.max() == len(np.unique(wall)) + 1
        assert sorted(np.bincount(cut[45:75, 30:70].ravel()))[-2:] == pytest.approx(
            [600, 600], abs=30
        )


def test_cuts_that_meet_divide_and_a_join_undoes_them():
    wall, halves = bricks(), [("cut", ((50, 44), (50, 60))), ("cut", ((50, 60), (71, 60)))]
    count = len(np.unique(wall))
    assert [after(wall, *halves[:at]).max() for at in (1, 2)] == [count, count + 1]
    joined = after(wall, *halves, ("join", ((40, 50), (60, 50))), ("cut", ((33, 70), (36, 70))))
    assert joined.max() == count and np.ptp(joined[45:75, 30:70]) == 0


def test_a_loop_makes_a_grain_a_click_drops_one_and_a_stroke_outside_does_nothing():
    wall, loop = bricks(), ((40, 50), (60, 50), (60, 70), (40, 70), (40, 51))
    assert after(wall, ("cut", loop)).max() == len(np.unique(wall)) + 1
    assert np.count_nonzero(after(wall, ("drop", ((50, 60),))) == 0) == 40 * 30
    far = ((-90.0, -5.0), (-1e9, 7.0))
    assert after(wall, ("cut", far), ("join", far), ("cut", ((50, 60),))).max() == len(
        np.unique(wall)
    )


def test_rulers_read_to_scale_and_an_angle_however_its_arms_were_dragged():
    assert Ruler(((0, 0), (30, 20))).reading((1, 2)) == "50 µm"
    assert Ruler(((0, 0), (30, 40))).reading(None) == "50.0 px"
    for arm in (((1, 0), (-9, 10)), ((-9, 10), (1, 0))):
        assert Ruler(((0, 0), (10, 0), *arm)).reading(None) == "135.0°"
    assert Ruler(((0, 0), (10, 0), (0, 0), (10, 5))).reading((1, 2)) == "45.0°"


def test_a_diagonal_is_a_rectangle_and_a_click_no_region():
    assert region_of(((0, 0), (9, 11), (20, 20)), True).points == (
        (0, 0),
        (20, 0),
        (20, 20),
        (0, 20),
    )
    assert len(region_of(((0, 0), (20, 0), (20, 20)), True).points) == 3
    assert region_of(((5, 5), (5, 6)), True) is None
