import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp

from sparsegui import Cancelled, InputError, omp


def problem(seed=0, signals=50, atoms=96, length=32):
    random = np.random.default_rng(seed)
    dictionary = random.normal(size=(atoms, length))
    dictionary /= np.linalg.norm(dictionary, axis=1, keepdims=True)
    return random.normal(size=(signals, length)), dictionary


def least_squares_residual(signal, atoms):
    return np.linalg.norm(signal - np.linalg.lstsq(atoms.T, signal)[0] @ atoms)


def test_the_textbook_rule_gives_scikit_learns_codes():
    signals, atoms = problem()
    expected = orthogonal_mp(atoms.T, signals.T, n_nonzero_coefs=8).T
    codes = omp(signals, atoms, 8, order_recursive=False)
    np.testing.assert_allclose(codes.dense(), expected, atol=1e-4)


def test_each_step_takes_the_atom_that_lowers_the_residual_most():
    signals, atoms = problem(signals=5, atoms=40, length=12)
    for signal, found in zip(signals, omp(signals, atoms, 5).indices, strict=True):
        chosen = []
        for _ in range(5):
            errors = [least_squares_residual(signal, atoms[[*chosen, new]]) for new in range(40)]
            chosen.append(np.argmin(errors))
        assert found.tolist() == chosen


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_a_planted_code_is_recovered_exactly_on_atoms_of_any_length(scale):
    random = np.random.default_rng(1)
    atoms = random.normal(size=(200, 64)) * random.uniform(0.1, 10, (200, 1))
    planted = np.zeros((30, 200))
    for code in planted:
        used = random.choice(200, 3, replace=False)
        code[used] = random.uniform(1, 2, 3) / np.linalg.norm(atoms[used], axis=1)
    codes = omp(planted @ atoms * scale, atoms)
    assert (codes.counts == 3).all()
    np.testing.assert_allclose(codes.dense() / scale, planted, atol=1e-4)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 70), st.integers(1, 30), st.data())
def test_the_residual_is_the_least_that_the_chosen_atoms_allow(seed, count, size, length, data):
    signals, atoms = problem(seed, count, size, length)
    limit = data.draw(st.integers(1, size))
    codes = omp(signals, atoms, limit)
    assert codes.counts.max() <= min(limit, length)
    for signal, rebuilt, indices, used in zip(
        signals, codes.reconstruct(), codes.indices, codes.counts, strict=True
    ):
        least = least_squares_residual(signal, atoms[indices[:used]])
        assert np.linalg.norm(signal - rebuilt) == pytest.approx(least, abs=5e-3)


def test_coding_stops_at_the_first_atom_that_meets_the_tolerance():
    signals, atoms = problem()
    codes = omp(signals, atoms, 32, tolerance=2.5)
    assert np.linalg.norm(signals - codes.reconstruct(), axis=1).max() <= 2.5
    for signal, indices, used in zip(signals, codes.indices, codes.counts, strict=True):
        assert least_squares_residual(signal, atoms[indices[: used - 1]]) > 2.5


def test_repeated_and_empty_atoms_and_empty_signals_do_no_harm():
    signals, atoms = problem(atoms=4)
    signals[0] = 0
    codes = omp(signals, np.vstack([np.zeros(32), atoms, atoms]), 8)
    assert codes.counts.tolist() == [0] + [4] * 49
    np.testing.assert_allclose(codes.reconstruct(), omp(signals, atoms, 4).reconstruct(), atol=1e-5)


def test_a_signal_gets_the_same_code_alone_and_on_any_number_of_threads(monkeypatch):
    signals, atoms = problem(signals=10_001)
    signals.flags.writeable = False
    results = []
    for threads in "13":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        results.append(omp(signals, atoms).dense())
    np.testing.assert_array_equal(*results)
    np.testing.assert_array_equal(omp(signals[5002], atoms).dense()[0], results[0][5002])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_atoms": 97}, "max_atoms is 97, but must be from 1 to the number of atoms, 96"),
        ({"tolerance": -1}, "tolerance"),
        ({"signals": np.ones((3, 5))}, "have 5 values"),
        ({"signals": np.full((3, 32), np.nan)}, "not finite"),
        ({"signals": np.full((3, 32), np.inf)}, "not finite"),
        ({"atoms": np.full((9, 32), np.inf)}, "finite"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    signals, atoms = problem()
    with pytest.raises(InputError, match=message):
        omp(**{"signals": signals, "atoms": atoms} | change)


def test_progress_can_cancel():
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        omp(*problem(signals=20_000), progress=cancel)


def test_an_atom_that_nearly_repeats_a_chosen_one_does_not_end_the_pursuit():
    signals, atoms = problem(atoms=6)
    twins = atoms + 1e-4 * problem(1, atoms=6)[1]
    assert (omp(signals, np.vstack([atoms, twins]), 8).counts == 6).all()
