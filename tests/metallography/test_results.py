from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui.analysis.metallography.limits import Limit, limit_in
from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.analysis.metallography.markup import CountedPoint
from sparsegui.analysis.metallography.measuring import results
from sparsegui.analysis.metallography.measuring.intercepts import grain_size_number
from sparsegui.analysis.metallography.measuring.measurement import Measurement, Subject
from sparsegui.analysis.metallography.measuring.point_count import check_by_points, spread_points
from sparsegui.analysis.metallography.measuring.segmentation import PackedLabels, Segmentation
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.questions.grains import INTERCEPT, G
from sparsegui.analysis.metallography.questions.particles import AREA, LONGEST
from sparsegui.errors import InputError
from tests.micrographs import discs


def mapped(labels):
    return Segmentation((Phase(0, "Ferrite"), Phase(1, "Pearlite")), PackedLabels.of(labels))


def survey(quantity, *values, size=(1, 1)):
    subject = Subject("a", size, mapped(np.zeros((2, 2), np.uint8)))
    return Survey([Measurement(subject, {quantity: each}, []) for each in values])


def judged(fields, *limits):
    return results.results_of_specimens({"": fields}, limits)


@pytest.mark.parametrize(
    ("quantity", "value", "interval", "text"),
    [
        (G, 8.4377, 0.0123, "8.4 0.1"),
        (G, -0.02, None, "0.0"),
        (AREA, 9.6412, 0.437, "9.6 0.4"),
        (AREA, 0.04312, 0.0061, "0.043 0.006"),
        (AREA, 74.42, 6.8, "74 7"),
        (INTERCEPT, 18.734, 1.26, "18.7 1.3"),
        (INTERCEPT, 1873.4, None, "1873"),
    ],
)
def test_figures_are_rounded_to_what_is_known(quantity, value, interval, text):
    assert results.rounded(quantity, value, interval) == text.split()


def test_g_is_that_of_the_mean_intercept_and_an_extreme_has_no_interval():
    (found,) = survey(G, *map(grain_size_number, (10, 30))).pooled()
    assert found.estimate.mean == pytest.approx(grain_size_number(20))
    assert judged(survey(LONGEST, 3.0, 41.0, 7.0))[0].text == "41.0"


def test_limits_pass_fail_and_never_pass_what_was_not_measured():
    def verdict(fields, limit):
        return judged(fields, limit)[0].verdict

    close = survey(G, 7.9, 8.0, 8.1)
    limits = Limit("g", 7, 9), Limit("g", 8), Limit("g", None, 7.9)
    assert [verdict(close, each) for each in limits] == [results.PASS, results.NEAR, results.FAIL]
    unscaled = survey(INTERCEPT, 5.0, size=None)
    for fields, limit in (
        (survey(G, None), limits[0]),
        (unscaled, Limit("intercept", 1, 9)),
        (close, Limit("gone", 1)),
    ):
        assert results.overall_verdict(judged(fields, limit)).startswith("No verdict")


@given(st.lists(st.floats(0, 100), min_size=1, max_size=4), st.integers(0, 1000))
def test_the_printed_figure_never_belies_its_verdict(values, tenths):
    (found,) = judged(survey(AREA, *values), limit := Limit("area_percent", None, tenths / 10))
    assert limit.allows(float(found.text.split()[0])) == (found.verdict != results.FAIL)


def test_one_failing_specimen_fails_the_report():
    found = results.results_of_specimens(
        {"a": survey(G, 9.0), "b": survey(G, 6.0)}, [Limit("g", 7)]
    )
    assert results.overall_verdict(found) == "Fail: outside the limits: Grain size G of b."


@given(st.text("g=.-19e ", max_size=9))
def test_any_text_is_a_limit_or_is_refused(text):
    try:
        limit = limit_in(text)
    except InputError:
        return
    assert limit.allows(limit.most if limit.least is None else limit.least)


def counted(truth, labels, points):
    seen = [CountedPoint("", x, y, truth[y, x]) for x, y in islice(spread_points(labels), points)]
    return check_by_points({mapped(labels): seen})


def test_a_point_count_tells_a_map_that_lost_a_third_of_a_phase_from_a_true_one():
    truth = discs()
    thinned = truth * (np.indices(truth.shape)[0] % 9 < 6).astype(np.uint8)
    assert "That shows no bias" in str(counted(truth, truth, 100))
    assert "does not bear out the fractions: Ferrite is too high" in str(
        counted(truth, thinned, 100)
    )


def test_a_point_count_s_interval_covers_the_map_s_true_error():
    covered = []
    for seed in range(40):
        truth, labels = discs(seed=seed), discs(22, seed=seed)
        (_, found), error = counted(truth, labels, 50).phases, 100 * (labels.mean() - truth.mean())
        covered.append(abs(found.error - error) <= found.interval)
    assert np.mean(covered) >= 0.9


def test_points_avoid_what_is_left_out():
    labels = np.pad(discs(), 100, constant_values=255)
    assert all(labels[y, x] < 255 for x, y in islice(spread_points(labels), 200))
