import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.kernel_descent import kernel_code
from sparsegui.sparse.learning import unit_rows


def objective(signal, atoms, code, penalty):
    return np.sum((signal - code @ atoms) ** 2) / 2 + penalty * np.abs(code).sum()


@given(st.integers(0, 999), st.sampled_from([0, 3]), st.sampled_from([0.003, 0.03, 0.2]))
def test_both_solvers_reach_scikit_learns_minimum_also_on_near_and_repeated_atoms(
    seed, shift, penalty
):
    random = np.random.default_rng(seed)
    signal, *atoms = unit_rows(random.normal(size=(41, 20)) + shift)
    atoms = np.array([*atoms, atoms[0], -atoms[1]])
    theirs = Lasso(penalty / 20, fit_intercept=False, tol=1e-9, max_iter=10**6)
    least = objective(signal, atoms, theirs.fit(atoms.T.astype(float), signal).coef_, penalty)
    gram, products = atoms @ atoms.T, atoms @ signal
    assert objective(signal, atoms, lasso_path(gram, products, penalty)[0], penalty) < least + 1e-5
    assert objective(signal, atoms, kernel_code(gram, products, penalty), penalty) < least + 1e-3


def test_a_code_keeps_to_its_size_and_leaves_its_own_atom_out():
    atoms = unit_rows(np.random.default_rng(0).normal(size=(50, 30)))
    codes = lasso_path(atoms @ atoms.T, atoms @ atoms.T, 1e-3, 6, left_out=np.arange(50))
    assert not np.diag(codes).any() and set(np.count_nonzero(codes, axis=1)) == {6}
