import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io

from sparsegui import InputError
from sparsegui.sparse.dictionary import Dictionary, bundled_dictionary
from sparsegui.sparse.learning import unit_rows
from sparsegui.workflows.dictionaries import open_dictionary, write_dictionary

ATOMS = bundled_dictionary("general").atoms


@pytest.mark.parametrize("suffix", ["sgdict", "npy", "mat"])
@given(count=st.sampled_from([1, 9, 16, 30, 64, 256]), side=st.integers(2, 9))
def test_what_is_exported_imports_the_same(tmp_path, suffix, count, side):
    atoms = unit_rows(np.random.default_rng(count).normal(size=(count, side**2)))
    write_dictionary(tmp_path / f"字典.{suffix}", Dictionary(atoms))
    np.testing.assert_array_equal(open_dictionary(tmp_path / f"字典.{suffix}").atoms, atoms)


def test_classes_and_records_are_saved(tmp_path):
    write_dictionary(
        tmp_path / "a.sgdict", Dictionary(ATOMS, {"a": 1}, {"b": "é"}, np.arange(256) // 99)
    )
    loaded = open_dictionary(tmp_path / "a.sgdict")
    assert (loaded.settings, loaded.provenance, loaded.classes[-1]) == ({"a": 1}, {"b": "é"}, 2)


def test_matlab_gets_upright_atoms_as_columns(tmp_path):
    write_dictionary(tmp_path / "a.mat", Dictionary(ATOMS))
    column = io.loadmat(tmp_path / "a.mat")["D"][:, 5]
    np.testing.assert_array_equal(column.reshape(8, 8, order="F"), ATOMS[5].reshape(8, 8))


@pytest.mark.parametrize("scale", [1, 7])
@pytest.mark.parametrize(
    "layout", [ATOMS, ATOMS.T, ATOMS.reshape(-1, 8, 8), np.moveaxis(ATOMS.reshape(-1, 8, 8), 0, 2)]
)
def test_numpy_arrays_import_either_way_round(tmp_path, layout, scale):
    np.save(tmp_path / "a.npy", layout * scale)
    np.testing.assert_array_equal(open_dictionary(tmp_path / "a.npy").atoms, ATOMS * scale)


def test_a_matlab_stack_imports_from_among_other_variables(tmp_path):
    io.savemat(tmp_path / "a.mat", {"bases": np.moveaxis(ATOMS.reshape(-1, 8, 8), 0, 2), "k": 4})
    np.testing.assert_array_equal(open_dictionary(tmp_path / "a.mat").atoms, ATOMS)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.ones((20, 50)), "a 20×50 matrix is no dictionary"),
        (np.arange(256 * 256).reshape(256, 256), "is a picture"),
        (unit_rows(np.random.default_rng(0).normal(size=(256, 190))).T, "no dictionary"),
        (np.ones(64), "is no dictionary"),
        (np.array([["a"] * 4] * 4), "is no dictionary"),
        (np.ones((9, 64)), "every atom is flat"),
        (np.full((9, 64), np.nan), "not finite"),
        (np.array([[print]]), "damaged"),
    ],
)
def test_a_matrix_that_is_no_dictionary_is_refused(tmp_path, matrix, message):
    np.save(tmp_path / "a.npy", matrix)
    with pytest.raises(InputError, match=rf"a\.npy: .*{message}"):
        open_dictionary(tmp_path / "a.npy")


def test_an_unclear_matlab_file_is_refused(tmp_path):
    io.savemat(tmp_path / "a.mat", {"A": ATOMS, "B": ATOMS})
    with pytest.raises(InputError, match=r"several matrices \(A, B\)"):
        open_dictionary(tmp_path / "a.mat")


@pytest.mark.parametrize("suffix", ["npy", "mat"])
@pytest.mark.parametrize("length", [9, 140, 5000])
def test_a_cut_matrix_file_is_refused(tmp_path, suffix, length):
    write_dictionary(path := tmp_path / f"a.{suffix}", Dictionary(ATOMS))
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        open_dictionary(path)
