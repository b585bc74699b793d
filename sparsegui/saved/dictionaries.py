"""A dictionary in a file."""

import numpy as np

from sparsegui.saved.container import Container, Packed
from sparsegui.saved.places import Places
from sparsegui.saved.values import SourceRecords, typed
from sparsegui.sparse.dictionary import Dictionary


def pack(dictionary: Dictionary, _: Places) -> Packed:
    arrays = {"atoms": dictionary.atoms}
    if dictionary.classes is not None:
        arrays["classes"] = dictionary.classes
    return arrays, dictionary.settings, dictionary.provenance


def unpack(saved: Container, *_: object) -> Dictionary:
    atoms, classes = saved.arrays.get("atoms", np.empty(0)), saved.arrays.get("classes")
    about = saved.provenance
    if "sources" in about:
        about = about | {"sources": typed(SourceRecords, about["sources"])}
    typed(int, about.get("atoms_removed", 0))
    return Dictionary(atoms, saved.settings, about, classes)
