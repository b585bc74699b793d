import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from benchmarks.clustering import accuracy, subspaces
from benchmarks.mixed_tables import bundled, formless, mixed, moons, samples_of
from sparsegui import InputError
from sparsegui.analysis.collections.clustering.columns import Mixed
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.mixture import fit_mixture
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.clustering.suggestion import Suggestion
from sparsegui.bundled import resource
from sparsegui.progress import silent
from sparsegui.workflows.collections.loading import load_collection


def planted_subspaces():
    signals, truths = subspaces(300, 20)
    return samples_of(signals), truths


TABLES = {
    "mixed columns with gaps": lambda: mixed(20, 4),
    "only the categories tell": lambda: mixed(21, 3, apart=0, telling=6),
    "iris": lambda: bundled("iris"),
    "arcs": moons,
    "subspaces": planted_subspaces,
}


@pytest.mark.parametrize("name", TABLES)
def test_known_groups_are_counted_and_found(name):
    samples, truths = TABLES[name]()
    found = cluster(samples, ClusterSettings())
    assert found.suggestion == Suggestion(len(set(truths)), clear=True)
    assert accuracy(truths, found.labels) > 0.95


@pytest.mark.parametrize("shape", ["normal", "uniform", "lognormal"])
def test_one_cloud_has_no_clear_grouping(shape):
    assert "no clear grouping" in str(cluster(formless(20, shape, 200), ClusterSettings()))


def test_a_category_that_goes_with_nothing_makes_no_groups():
    assert not cluster(mixed(20, 1)[0], ClusterSettings()).suggestion.clear


def test_a_slip_of_the_pen_gets_no_group_of_its_own():
    samples, truths = bundled("iris")
    samples.data[7, 2] = 1400
    assert accuracy(truths, cluster(samples, ClusterSettings(3)).labels) > 0.93


def test_rows_past_those_fitted_are_placed_with_their_gaps():
    samples, truths = mixed(22, 3, rows=2000, numbers=1, apart=8)
    assert accuracy(truths, cluster(samples, ClusterSettings(3)).labels) > 0.97


def test_a_row_with_a_gap_is_judged_by_the_numbers_that_it_has():
    points = bundled("iris")[0].data
    mixture = fit_mixture(Mixed(points, np.zeros((150, 0)), np.zeros(0, int)), 2, [], silent)
    covariances = np.linalg.inv(mixture.whiteners @ mixture.whiteners.transpose(0, 2, 1))
    marginals = map(multivariate_normal, mixture.means[:, :2], covariances[:, :2, :2])
    expected = np.array([each.pdf(points[:, :2]) for each in marginals]).T * mixture.sizes
    gappy = Mixed(points, np.zeros((150, 0)), np.zeros(0, int), np.tile(np.arange(4) > 1, (150, 1)))
    np.testing.assert_allclose(mixture.memberships(gappy), expected / expected.sum(1)[:, None])


def test_on_numbers_alone_the_mixture_is_scikit_learn_s():
    shapes = [([0, 0], [[1, 0.8], [0.8, 1]]), ([3, 0], [[1, -0.6], [-0.6, 0.6]])]
    points = np.vstack([multivariate_normal(*each, seed=0).rvs(500) for each in shapes])
    rows = Mixed(points, np.zeros((1000, 0)), np.zeros(0, int))
    ours, theirs = fit_mixture(rows, 2, [], silent), GaussianMixture(2, tol=1e-5, random_state=0)
    expected = theirs.fit(points).predict_proba(points)[:, theirs.means_[:, 0].argmin()]
    assert abs(ours.memberships(rows)[:, ours.means[:, 0].argmin()] - expected).mean() < 0.01


@settings(max_examples=15, deadline=None)
@given(
    arrays(
        float,
        st.tuples(st.integers(2, 30), st.sampled_from([1, 2, 3, 20])),
        elements=st.sampled_from([np.nan, 0, 1]) | st.floats(-1e9, 1e9, width=32),
    ),
    st.sampled_from([0, 2]),
)
def test_any_table_is_grouped_or_refused_in_words(table, count):
    try:
        found = cluster(samples_of(table), ClusterSettings(count))
    except InputError as error:
        assert "alike" in str(error)
    else:
        np.testing.assert_allclose(found.memberships.sum(axis=1), 1, rtol=1e-5)


def test_the_shapes_of_particles_are_counted():
    shapes = [resource("samples", "particles", name) for name in ("rings", "rods", "stars")]
    found = load_collection(shapes)
    grouping = cluster(found.samples, ClusterSettings())
    assert grouping.count == 3 and accuracy(found.labels, grouping.labels) == 1


def test_the_paper_s_method_takes_a_suggested_count():
    found = cluster(planted_subspaces()[0], ClusterSettings(method="subspace"))
    assert (found.model, found.count) == ("subspaces", 10)
