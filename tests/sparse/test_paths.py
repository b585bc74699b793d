import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from sparsegui.sparse.paths import PathFinder


@given(st.integers(0, 99))
def test_the_lasso_s_path_is_scikit_learn_s_and_omp_s_codes_are_least_squares(seed):
    random = np.random.default_rng(seed)
    atoms = random.normal(size=(30, 20))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    paths = PathFinder(atoms).paths(signal := random.normal(size=20).astype(np.float32))
    for step in (5, 20, 35):
        peer = Lasso(paths.penalties[step] / 20, fit_intercept=False, tol=1e-9, max_iter=10**5)
        expected = peer.fit(atoms.T, signal).coef_[paths.indices]
        np.testing.assert_allclose(paths.codes["Lasso"][step], expected, atol=2e-3)
        code = paths.codes["OMP"][step]
        np.testing.assert_allclose(
            paths.atoms[code != 0] @ (signal - code @ paths.atoms), 0, atol=1e-4
        )


def test_on_unrelated_atoms_all_three_take_each_at_the_same_penalty():
    signal = np.array([9, -5, 2, 0.7], np.float32)
    paths = PathFinder(np.eye(4)).paths(signal)
    for codes in paths.codes.values():
        clear = np.abs(np.log(np.abs(signal) / paths.penalties[:, None])) > 0.1
        assert ((codes != 0) == (np.abs(signal) > paths.penalties[:, None]))[clear].all()
    greedy, lasso, half = (np.abs(each[30, :3]) for each in paths.codes.values())
    assert (lasso < half).all() and (half < greedy).all()
    assert np.count_nonzero(paths.codes["Lasso"][paths.step_within("Lasso", 2)]) == 2


def test_a_flat_patch_needs_no_atoms():
    assert not PathFinder(np.eye(4)).paths(np.zeros(4, np.float32)).atoms.size
