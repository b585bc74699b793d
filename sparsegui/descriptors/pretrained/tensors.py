"""The weights as arrays. They are kept at half precision, which halves the installers' load."""

import hashlib

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load

from sparsegui.arrays import Array

# Of the halves, in the order of their names, so the published file and our copy share it.
SHA256 = "15a5e8a5b9c7a0c493ee905cc984b1806d785043643c31b8e05527afed4f9ec7"


def checked_halves(content: bytes) -> dict[str, Array] | None:
    """None, unless this safetensors file holds exactly DINOv2-small's weights."""
    try:
        tensors = load(content)
    except (SafetensorError, KeyError):  # the latter for a type that numpy lacks
        return None
    with np.errstate(all="ignore"):
        halves = {name: tensors[name].astype("<f2", copy=False) for name in sorted(tensors)}
    digest = hashlib.sha256()
    for each in halves.values():
        digest.update(each.data)
    return halves if digest.hexdigest() == SHA256 else None
