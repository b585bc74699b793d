"""Holding what a saved file says to the types and sizes that its reader expects.

Each raises ValueError or TypeError, which `container.checking` reports as damage to the file.
"""

import math
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import DTypeLike

from sparsegui.arrays import Array

LARGEST_WHOLE = 2**31 - 1  # what Qt and OpenCV take
LARGEST_WEIGHT = 1e12  # products of larger ones overflow in single precision

Sources = list[dict[str, Any]]

_fields_of = cache(get_type_hints)


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def typed(kind: Any, value: Any) -> Any:
    """JSON as this annotation: a plain type, a tuple, list or dict, `X | None`, or a dataclass."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin in (UnionType, Union):
        return None if value is None else typed(parts[0], value)
    if origin is dict:
        return {key: typed(parts[1], each) for key, each in _plain(dict, value).items()}
    if origin is list or (origin is tuple and parts[-1] is ...):
        return origin(typed(parts[0], each) for each in _plain(list, value))
    if origin is tuple:
        require(len(_plain(list, value)) == len(parts), "a list has the wrong length")
        return tuple(map(typed, parts, value))
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: typed(each, value[name]) for name, each in _fields_of(kind).items()})
    return _plain(kind, value)


def _plain(kind: type, value: Any) -> Any:
    if kind is float:
        fits = type(value) in (int, float) and math.isfinite(value := float(value))
    else:
        fits = type(value) is kind and not (type(value) is int and abs(value) > LARGEST_WHOLE)
    require(fits, f"{value!r:.30} is out of place")
    return value


def shaped(array: Array, dtype: DTypeLike, *shape: int) -> Array:
    """As `dtype`, which must be able to hold its values."""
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
