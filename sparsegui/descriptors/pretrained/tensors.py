"""The weights as arrays. They are kept at half precision, which halves the installers' load."""

import hashlib

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load

from sparsegui.arrays import Array

PUBLISHED_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
# Of the values in the order of their names, since the library may lay our copy out in another way.
HALVES_SHA256 = "15a5e8a5b9c7a0c493ee905cc984b1806d785043643c31b8e05527afed4f9ec7"


def checked_halves(content: bytes) -> dict[str, Array] | None:
    """None, unless this is exactly the published file or our copy of it."""
    try:
        tensors = load(content)
    except (SafetensorError, KeyError):  # the latter for a type that numpy lacks
        return None
    ours = all(each.dtype == np.float16 for each in tensors.values())
    if not ours and hashlib.sha256(content).hexdigest() != PUBLISHED_SHA256:
        return None
    halves = {name: tensors[name].astype("<f2", copy=False) for name in sorted(tensors)}
    digest = hashlib.sha256()
    for each in halves.values():
        digest.update(each.data)
    return halves if digest.hexdigest() == HALVES_SHA256 else None
