"""Dictionaries as other programs keep them: NumPy `.npy` and MATLAB `.mat`.

NumPy has an atom a row, with its pixels row by row and a pixel's colours together. MATLAB has an
atom a column, so that `reshape(D(:, k), 8, 8, [])` is upright.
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
from sparsegui.sparse.dictionary import MOST_ATOMS, SIDES, Dictionary, check_weights, patch_shape
from sparsegui.sparse.learning import unit_rows

USUAL_NAMES = ("d", "dictionary", "dict", "atoms")
MOST_VALUES = MOST_ATOMS * SIDES[-1] ** 2
LENGTHS = {colours * side**2 for side in SIDES for colours in (1, 3)}
SMOOTH, CLEARLY = 0.7, 0.8  # of the roughness of noise; and of that of the usual layout


def import_matrix(path: Path) -> Dictionary:
    matlab = path.suffix.lower() == ".mat"
    with reading(path, "matrix file") as stream:
        matrix = _read_mat(stream) if matlab else np.lib.format.open_memmap(path, "r")
        if (
            matrix.dtype.kind not in "uif"
            or matrix.ndim not in (2, 3, 4)
            or not 0 < matrix.size <= MOST_VALUES
        ):
            raise InputError(f"an array of {matrix.dtype} shaped {matrix.shape} is no dictionary.")
        check_weights(matrix)
        # Transposing a MATLAB array gives the layout that NumPy would have used.
        atoms = _atoms_as_rows(np.array(matrix.T if matlab else matrix, np.float32), matlab)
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
            io.savemat(
                stream,
                {"D": _squares(atoms).transpose(3, 2, 1, 0).reshape(-1, len(atoms)).astype(float)},
            )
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


def _atoms_as_rows(matrix: Array, matlab: bool) -> Array:
    """Either way round is common. Atoms are square, mostly of unit length, smoother than noise, and
    outnumber their pixels; failing all that, they are the rows.
    """
    if matrix.ndim > 2:
        last = matrix.shape[0] == matrix.shape[1] != matrix.shape[2] and matrix.shape[2:-1] in (
            (),
            (3,),
        )
        stack = np.moveaxis(matrix, -1, 0) if last else matrix
        sides = sorted(stack.shape[1:])
        if sides[-1] == sides[-2] and sides[:-2] in ([], [3]):
            return _with_colours_together(stack.reshape(len(stack), -1), stack.shape[-1] != 3)
    rows = [at for at in (matrix, matrix.T) if at.ndim == 2 and at.shape[1] in LENGTHS]
    size = "×".join(map(str, matrix.shape))
    best = max(
        (_with_colours_together(each, matlab) for each in rows),
        key=lambda atoms: (_unit(atoms), _roughness(atoms) < SMOOTH, len(atoms) >= atoms.shape[1]),
        default=None,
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


def _with_colours_together(atoms: Array, apart: bool) -> Array:
    """Whether they are usually `apart`, plane by plane, decides unless the atoms clearly say."""
    if len(patch_shape(atoms.shape[1])) == 2:
        return atoms
    joined = atoms.reshape(len(atoms), 3, -1).swapaxes(1, 2).reshape(atoms.shape)
    usual, other = (joined, atoms) if apart else (atoms, joined)
    return other if _roughness(other) < CLEARLY * _roughness(usual) else usual


def _roughness(atoms: Array) -> float:
    """How much neighbours differ along the rougher side: 1 for noise."""
    squares = _squares(atoms[:1024]).astype(float)
    steps = max(np.mean(np.diff(squares, axis=axis) ** 2) for axis in (1, 2))
    return float(steps / (2 * squares.var(axis=(1, 2, 3)).mean() + 1e-300))


def _squares(atoms: Array) -> Array:
    return atoms.reshape(len(atoms), *patch_shape(atoms.shape[1])[:2], -1)


def _transpose_each(atoms: Array) -> Array:
    return _squares(atoms).swapaxes(1, 2).reshape(len(atoms), -1)
