"""Dictionaries as other programs keep them: NumPy `.npy` and MATLAB `.mat`.

NumPy has an atom a row with its pixels row by row. MATLAB has an atom a column with its pixels
column by column, so that `reshape(D(:, k), 8, 8)` is upright.
"""

import math
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy import io

from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.matlab import matlab_shapes, read_matlab
from sparsegui.files.outputs import replacing
from sparsegui.files.provenance import dictionary_provenance, file_source, write_beside
from sparsegui.sparse.dictionary import MOST_ATOMS, SIDES, Dictionary, check_weights
from sparsegui.sparse.learning import unit_rows

USUAL_NAMES = ("d", "dictionary", "dict", "atoms")
MOST_VALUES = MOST_ATOMS * SIDES[-1] ** 2


def import_matrix(path: Path) -> Dictionary:
    matlab = path.suffix.lower() == ".mat"
    with reading(path, "matrix file") as stream:
        matrix = _read_mat(stream) if matlab else np.lib.format.open_memmap(path, "r")
        if (
            matrix.dtype.kind not in "uif"
            or matrix.ndim not in (2, 3)
            or not 0 < matrix.size <= MOST_VALUES
        ):
            raise InputError(f"an array of {matrix.dtype} shaped {matrix.shape} is no dictionary.")
        check_weights(matrix)
        # Transposing a MATLAB array gives the layout that NumPy would have used.
        atoms = _atoms_as_rows(np.array(matrix.T if matlab else matrix, np.float32))
        if matlab:
            atoms = _transpose_each(atoms)
        return Dictionary(
            atoms, provenance={"imported_from": path.name, "sources": [file_source(path)]}
        )


def export_matrix(path: Path, dictionary: Dictionary) -> None:
    """Atoms get unit length, by which an importer can tell which way round they lie."""
    atoms = dictionary.atoms if _unit(dictionary.atoms) else unit_rows(dictionary.atoms)
    with replacing(path) as stream:
        if path.suffix.lower() == ".mat":
            io.savemat(stream, {"D": _transpose_each(atoms).T.astype(float)})
        else:
            np.save(stream, atoms)
    write_beside(path, dictionary_provenance(dictionary))


def _read_mat(stream: BinaryIO) -> Array:
    shapes = matlab_shapes(stream)
    names = [name for name in shapes if name.lower() in USUAL_NAMES] or [
        name for name, shape in shapes.items() if min(shape) > 1
    ]
    if len(names) != 1:
        found = f"several matrices ({', '.join(names)})" if names else "no matrix"
        raise InputError(f"it holds {found}; save the dictionary under the name D.")
    if math.prod(shapes[names[0]]) > MOST_VALUES:
        raise InputError(f"{names[0]} is too large to be a dictionary.")
    return read_matlab(stream, names)[names[0]]


def _atoms_as_rows(matrix: Array) -> Array:
    """Either way round is common. Atoms are square, mostly of unit length, and mostly outnumber
    their pixels; failing all that, they are the rows.
    """
    if matrix.ndim == 3:
        if matrix.shape[1] != matrix.shape[2]:
            matrix = np.moveaxis(matrix, 2, 0)
        if matrix.shape[1] == matrix.shape[2]:
            return matrix.reshape(len(matrix), -1)
    options = [m for m in (matrix, matrix.T) if m.ndim == 2 and m.shape[1] in np.square(SIDES)]
    size = "×".join(map(str, matrix.shape))
    best = max(
        options, key=lambda atoms: (_unit(atoms), len(atoms) >= atoms.shape[1]), default=None
    )
    if best is None or (not _unit(best) and _unit(best.T)):
        raise InputError(f"a {size} matrix is no dictionary of square patches, such as 256×64.")
    if not _unit(best) and len(best) > 1 and 0 <= best.min() < best.max():
        raise InputError(
            f"this {size} matrix has no negative values, so it is a picture or a table."
        )
    return np.ascontiguousarray(best)


def _unit(atoms: Array) -> bool:
    return np.allclose(np.linalg.norm(atoms.astype(float), axis=1), 1, atol=0.01)


def _transpose_each(atoms: Array) -> Array:
    side = math.isqrt(atoms.shape[1])
    return atoms.reshape(-1, side, side).transpose(0, 2, 1).reshape(len(atoms), -1)
