import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from sparsegui.sparse.decision import Decision, class_errors
from sparsegui.sparse.nonnegative import nonnegative_pursuit


@given(st.integers(0, 999), st.integers(1, 40), st.integers(2, 30), st.sampled_from([0, 0.05, 1]))
def test_without_a_limit_it_matches_scipy(seed, count, length, ridge):
    random = np.random.default_rng(seed)
    atoms, signal = random.normal(size=(count, length)) + 0.5, random.normal(size=length) + 0.5
    code = nonnegative_pursuit(atoms @ atoms.T, atoms @ signal, count, ridge)[0]
    matrix, target = (
        np.vstack([atoms.T, ridge**0.5 * np.eye(count)]),
        np.r_[signal, np.zeros(count)],
    )
    assert code.min() >= 0
    assert np.isclose(np.linalg.norm(matrix @ code - target), nnls(matrix, target)[1], atol=1e-6)


def test_a_planted_code_is_found_and_a_negative_one_is_not_used():
    atoms = np.random.default_rng(0).normal(size=(80, 60))
    planted = np.zeros(80)
    planted[[3, 40, 77]] = 2, 1, 0.5
    signals = np.array([planted @ atoms, -atoms[5], 0 * atoms[0]])
    codes = nonnegative_pursuit(atoms @ atoms.T, signals @ atoms.T, 3)
    assert np.allclose(codes[0], planted)
    assert codes[1, 5] == 0
    assert np.count_nonzero(codes, axis=1).tolist() == [3, 3, 0]


def test_class_errors_keep_only_each_class_s_own_atoms():
    signal, classes = np.array([3.0, 4, 0]), np.array([0, 1, 1])
    residuals = class_errors(signal, np.eye(3), signal, classes, 3) ** 0.5
    decision = Decision(signal, classes, residuals)
    assert residuals.tolist() == [4, 3, 5]
    assert (decision.label, decision.runner_up, decision.margin) == (1, 0, 0.25)
