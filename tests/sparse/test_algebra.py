import numpy as np
import pytest

from sparsegui.progress import silent
from sparsegui.sparse import algebra

POINTS = np.random.default_rng(0).normal(size=(20, 30))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(algebra, "GRAM_ROWS", 7)
    monkeypatch.setattr(algebra, "FACTOR_ROWS", 7)


def test_a_gram_matrix_in_blocks_is_the_whole_product():
    np.testing.assert_allclose(algebra.gram_of(POINTS, silent, ""), POINTS @ POINTS.T)


@pytest.mark.parametrize("shift", [0, -3])
def test_the_factors_solve_also_what_is_not_positive_definite(shift):
    matrix = POINTS @ POINTS.T + shift * np.eye(20)
    found = algebra.SymmetricFactors(matrix.copy(), silent, "").solve(POINTS)
    np.testing.assert_allclose(found, np.linalg.solve(matrix, POINTS), atol=1e-9)


@pytest.mark.parametrize("in_doubles", [0, 20])
@pytest.mark.parametrize(("size", "count"), [(1, 1), (2, 2), (20, 3), (20, 20)])
def test_the_leading_eigenpairs_are_numpys(size, count, in_doubles, monkeypatch):
    monkeypatch.setattr(algebra, "MOST_IN_DOUBLES", in_doubles)
    matrix = POINTS[:size] @ POINTS[:size].T
    values, axes = algebra.leading_eigenpairs(matrix, count, silent, "")
    wanted, wanted_axes = np.linalg.eigh(matrix)
    np.testing.assert_allclose(values, wanted[-count:], rtol=1e-4)
    np.testing.assert_allclose(abs(axes.T @ wanted_axes[:, -count:]), np.eye(count), atol=1e-3)
