"""Ways to damage files, and the check that a reader either copes or says why not."""

import io
import json
import warnings
import zipfile

import numpy as np
from hypothesis import strategies as st

from sparsegui import InputError

GONE = object()
ODD_VALUES = [GONE, None, True, 0, -1, 1, 3, 2**31, 10**30, 0.5, 1e-320, 1e300, np.nan, np.inf]
ODD_VALUES += ["", "7", "a\nb", "\0", "../..", [], [0], [0, 0], [-5, 9, 1, 0], ["a", "b"], [[]]]
ODD_VALUES += [{}, {"a": 1}, json.loads("[" * 400 + "]" * 400)]
ODD_WORDS = [b"\0", b"\xff", b"\x80", b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\1"]


def _with_first(value):
    def change(array):
        array = array.astype(np.result_type(array, np.array(value)))
        array.flat[:1] = value
        return array

    return change


ODD_ARRAYS = {
    "scalar": lambda array: array.sum(),
    "empty": lambda array: array[:0],
    "one": lambda array: array[:1],
    "shorter": lambda array: array[1:],
    "narrower": lambda array: array[..., 1:],
    "no columns": lambda array: array[..., :0],
    "flat": np.ravel,
    "deeper": lambda array: array[..., None],
    "turned": np.transpose,
    "by columns": np.asfortranarray,
    "reversed": np.flip,
    "zero": np.zeros_like,
    "negative": lambda array: -array.astype(np.result_type(array, np.int8)),
    "tiny": lambda array: array.astype(float) * 1e-40,
    "huge": lambda array: array.astype(float) * 1e30,
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "records": lambda array: np.zeros(array.shape, "f4,f4"),
    **{f"first {at}": _with_first(at) for at in (np.nan, np.inf, 1e300, -1, 99, 60_000, 2**40)},
    **{
        name: lambda array, name=name: array.astype(name)
        for name in ("?", "i1", "u8", "f2", "f8", "longdouble", "c8", "U2", "m8[s]")
    },
}

# Each is a place from 0 to 1, and what to write there; None cuts the file short.
edits = st.lists(
    st.tuples(
        st.integers(0, 9999).map(lambda at: at / 10_000),
        st.sampled_from([*ODD_WORDS, None]) | st.binary(min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=3,
)


def odd_array(array, change):
    with warnings.catch_warnings(action="ignore"):
        return ODD_ARRAYS[change](array)


def edited(content, changes):
    for share, word in changes:
        at = int(share * len(content))
        content = content[:at] + (word + content[at + len(word) :] if word else b"")
    return content


def outcome(work, *arguments):
    """The result, or None if it was refused in one line."""
    try:
        return work(*arguments)
    except InputError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 600, str(error)
        return None


def places_in(value, above=()):
    """Of everything in a manifest. Two entries stand for a long list."""
    keys = range(len(value))[:2] if isinstance(value, list) else value
    for key in keys if isinstance(value, list | dict) else ():
        yield (*above, key)
        yield from places_in(value[key], (*above, key))


class Saved:
    """A saved file, to be written again as a valid zip with one thing changed."""

    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}
        self.places = list(places_in(json.loads(self.members["manifest.json"])))
        self.arrays = [name for name in self.members if name.endswith(".npy")]

    def with_value(self, path, place, value):
        holder = manifest = json.loads(self.members["manifest.json"])
        for key in place[:-1]:
            holder = holder[key]
        if value is GONE:
            del holder[place[-1]]
        else:
            holder[place[-1]] = value
        return self.written(path, {"manifest.json": json.dumps(manifest)})

    def with_array(self, path, name, change):
        np.save(stream := io.BytesIO(), odd_array(np.load(io.BytesIO(self.members[name])), change))
        return self.written(path, {name: stream.getvalue()})

    def written(self, path, changed):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (self.members | changed).items():
                archive.writestr(name, content)
        return path
