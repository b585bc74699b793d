import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from sparsegui import InputError, load_dictionary
from sparsegui.files import archives
from sparsegui.saved.container import Container, load_container, save_container


def handmade(path, array=b"", **changes):
    manifest = {"kind": "dictionary", "format_version": 1, "settings": {}, "provenance": {}}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest | {"arrays": ["atoms"]} | changes))
        archive.writestr("atoms.npy", array)
    return path


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@given(
    arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)),
    st.dictionaries(st.text(), st.text() | st.integers() | st.booleans()),
)
def test_what_is_saved_comes_back_and_numpy_reads_it_too(tmp_path, array, settings):
    path = tmp_path / "字典.sgmodel"
    save_container(path, Container("model", {"values": array}, settings, {"from": "é"}))
    loaded = load_container(path, "model")
    assert (loaded.settings, loaded.provenance) == (settings, {"from": "é"})
    with np.load(path) as plain:
        for values in (loaded.arrays["values"], plain["values"]):
            np.testing.assert_array_equal(values, array, strict=True)


def test_a_file_made_with_plain_numpy_opens(tmp_path):
    path = handmade(tmp_path / "a.sgdict", npy(np.eye(4)))
    np.testing.assert_array_equal(load_dictionary(path).atoms, np.eye(4))


@pytest.mark.parametrize(
    ("array", "changes", "message"),
    [
        (b"", {"format_version": 2}, "format version 2"),
        (b"", {"kind": "model"}, "a model file, not a dictionary file"),
        (npy(np.array([print])), {}, "damaged"),
        (npy(np.eye(4)).replace(b"(4, 4), }     ", b"(4, 999999), }"), {}, "shorter than"),
        (npy(np.ones(4)), {}, "no table of atoms"),
    ],
    ids=["newer", "kind", "pickle", "header", "vector"],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, array, changes, message):
    with pytest.raises(InputError, match=message):
        load_dictionary(handmade(tmp_path / "a.sgdict", array, **changes))


def test_a_file_that_would_unpack_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpack"):
        load_dictionary(handmade(tmp_path / "a.sgdict", npy(np.eye(40))))


@given(st.floats(0, 0.99))
def test_a_cut_file_is_refused(tmp_path, share):
    path = handmade(tmp_path / "a.sgdict", npy(np.eye(9)))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"damaged|empty"):
        load_dictionary(path)
