import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from sklearn.linear_model import Lasso

from sparsegui.sparse.neighbourhoods import code_by_class
from sparsegui.sparse.thresholding import half_thresholding, lasso


@given(st.integers(0, 999), st.integers(1, 50), st.sampled_from([0.5, 3, 20]))
def test_lasso_matches_scikit_learn(seed, count, penalty):
    random = np.random.default_rng(seed)
    atoms, signal = random.normal(size=(count, 30)), random.normal(size=30)
    peer = Lasso(penalty / 60, fit_intercept=False, tol=1e-10, max_iter=10**6).fit(atoms.T, signal)
    ours, theirs = (
        np.sum((signal - code @ atoms) ** 2) + penalty * np.abs(code).sum()
        for code in (lasso(atoms @ atoms.T, atoms @ signal, penalty)[0], peer.coef_)
    )
    assert ours == pytest.approx(theirs, rel=1e-5)


def test_half_thresholding_on_orthonormal_atoms_matches_a_search_of_every_value():
    signal, grid = np.linspace(-3, 3, 24), np.arange(-35_000, 35_001) / 10_000
    best = grid[((signal[:, None] - grid) ** 2 + 1.2 * np.abs(grid) ** 0.5).argmin(axis=1)]
    code = half_thresholding(np.eye(24), signal, 1.2, 1, np.zeros(24))[0]
    assert np.allclose(code, best, atol=2e-4)
    assert 0 < np.count_nonzero(code) < 24


@given(st.integers(0, 999))
def test_half_thresholding_finds_a_planted_code_more_sparsely_and_exactly_than_lasso(seed):
    random = np.random.default_rng(seed)
    atoms, planted = random.normal(size=(120, 64)) / 8, np.zeros(120)
    planted[random.choice(120, 5, replace=False)] = random.choice([-1, 1], 5) * random.uniform(
        1, 2, 5
    )
    gram, correlations = atoms @ atoms.T, atoms @ (planted @ atoms + random.normal(0, 0.02, 64))
    start = lasso(gram, correlations, 0.05)
    code = half_thresholding(gram, correlations, 0.05, np.linalg.eigvalsh(gram)[-1], start)[0]
    assert np.array_equal(code != 0, planted != 0)
    assert np.linalg.norm(code - planted) < np.linalg.norm(start - planted)


def test_each_class_is_coded_on_its_own_nearest_atoms():
    random = np.random.default_rng(0)
    atoms, signal = random.random((50, 20), np.float32), random.random(20, np.float32)
    starts, likeness = np.array([0, 3, 50]), atoms @ signal
    chosen, _, errors = code_by_class(signal, atoms, likeness, starts, np.array([8, 8]), 0.0)
    nearest = 3 + np.argsort(-likeness[3:])[:8]
    assert set(chosen[1]) == set(nearest)
    assert errors == pytest.approx(
        [nnls(each.T, signal)[1] ** 2 for each in (atoms[:3], atoms[nearest])], rel=1e-3
    )
