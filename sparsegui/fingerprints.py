"""Identifying a model by all that its answers depend on, whether or not it is in a file."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from numbers import Real

import numpy as np


def fingerprint(value: object) -> str:
    """A SHA-256. Every field of a dataclass counts, but for those with `compare=False`."""
    digest = hashlib.sha256()
    for part in _parts(value):
        digest.update(part)
    return digest.hexdigest()


def _parts(value: object) -> Iterator[bytes]:
    if is_dataclass(value):
        value = [getattr(value, each.name) for each in fields(value) if each.compare]
    elif isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        yield from (part for each in value for part in _parts(each))
    else:
        yield f"{float(value) if isinstance(value, Real) else value!a},".encode()
