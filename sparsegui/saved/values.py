"""Holding what a saved file says to the types and sizes that its reader expects.

Each raises ValueError or TypeError, which `kinds.checking` reports as damage to the file.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from cattrs import Converter
from cattrs.errors import ForbiddenExtraKeysError
from numpy.typing import DTypeLike

from sparsegui.arrays import LARGEST_WEIGHT, Array
from sparsegui.errors import require

LARGEST_WHOLE = 2**31 - 1  # what Qt and OpenCV take

SourceRecords = list[dict[str, Any]]


def strict_converter() -> Converter:
    """A converter that takes no value of another type, and no key that a dataclass lacks."""
    converter = Converter(
        forbid_extra_keys=True,
        detailed_validation=False,
        unstruct_collection_overrides={set: list, frozenset: list},
    )
    for kind in (bool, int, float, str):
        converter.register_structure_hook(kind, _plain)
    return converter


def _plain(value: Any, kind: type) -> Any:
    if kind is float:
        fits = type(value) in (int, float) and math.isfinite(value := float(value))
    else:
        fits = type(value) is kind and not (type(value) is int and abs(value) > LARGEST_WHOLE)
    require(fits, f"{value!r:.30} is out of place")
    return value


_CONVERTER = strict_converter()


def typed(kind: Any, value: Any, converter: Converter = _CONVERTER) -> Any:
    """JSON as this annotation. A dataclass's missing fields get their defaults."""
    try:
        return converter.structure(value, kind)
    except ForbiddenExtraKeysError as error:
        raise ValueError(f"it has an unknown “{min(error.extra_fields)}”") from error


def joined(pictures: Sequence[bytes]) -> dict[str, Array]:
    """Encoded pictures as two arrays, since a member each would be slow."""
    sizes = np.array([len(each) for each in pictures], np.int64)
    return {"pictures": np.frombuffer(b"".join(pictures), np.uint8), "picture_sizes": sizes}


def parted(arrays: Mapping[str, Array], count: int) -> list[bytes]:
    """What was `joined`. A picture that the file does not keep is empty."""
    if "pictures" not in arrays:
        return [b""] * count
    ends = np.cumsum(shaped(arrays["picture_sizes"], np.uint32, count), dtype=np.int64).tolist()
    return [arrays["pictures"][start:end].tobytes() for start, end in pairwise([0, *ends])]


def shaped(array: Array, dtype: DTypeLike, *shape: int) -> Array:
    """A saved array of this shape as `dtype`, which must be able to hold its values."""
    require(array.shape == shape, "an array has the wrong size")
    if np.issubdtype(dtype, np.integer):
        limits: Any = np.iinfo(np.dtype(dtype).name)
        kinds, low, high = "iu", limits.min, limits.max
    else:
        high = min(LARGEST_WEIGHT, float(np.finfo(np.dtype(dtype).name).max))
        kinds, low = "iuf", -high
    require(array.dtype.kind in kinds, "an array has the wrong type")
    least, most = array.min(initial=0).item(), array.max(initial=0).item()
    require(low <= least and most <= high, "an array has impossible values")
    return np.ascontiguousarray(array, dtype)
