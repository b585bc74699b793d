"""What a dictionary's atoms are like, alone and to each other."""

from dataclasses import dataclass

import numpy as np

from sparsegui.arrays import Array
from sparsegui.parallel import chunks
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.learning import duplicates, unit_rows

BINS = 20
TWIN = 0.95  # coherence


@dataclass(frozen=True)
class Anatomy:
    """A value an atom. Coherence is the |cosine| between two atoms.

    `orientations` are the stripes' angles in degrees, anticlockwise from level, and `frequencies`
    are in cycles a pixel. `coherence` holds every pair's, scaled to 255, and `histogram` counts
    the pairs in twenty even steps. A `duplicate` repeats an earlier atom.
    """

    dictionary: Dictionary
    unit_atoms: Array
    orientations: Array
    frequencies: Array
    coherence: Array
    histogram: Array
    largest_coherence: float
    duplicate: Array

    def spectrum(self, index: int) -> Array:
        """The magnitude of an atom's Fourier transform, with frequency zero in the middle."""
        return np.fft.fftshift(_spectra(_planes(self.unit_atoms[[index]], self.dictionary))[0])

    def nearest(self, index: int, count: int) -> tuple[Array, Array]:
        """The other atoms most like this one, and their coherence with it."""
        likeness = np.abs(self.unit_atoms @ self.unit_atoms[index])
        order = np.argsort(-likeness, kind="stable")
        order = order[order != index][:count]
        return order, likeness[order]


def dissect(dictionary: Dictionary) -> Anatomy:
    atoms = unit_rows(dictionary.atoms)
    coherence, histogram, largest = np.empty((len(atoms),) * 2, np.uint8), np.zeros(BINS, int), 0.0
    waves = []
    for part in chunks(len(atoms), 256):
        likeness = np.abs(atoms[part] @ atoms.T).clip(0, 1)
        coherence[part] = np.rint(255 * likeness)
        pairs = likeness[np.arange(len(atoms)) > np.arange(part.start, part.stop)[:, None]]
        histogram += np.histogram(pairs, BINS, (0, 1))[0]
        largest = max(largest, float(pairs.max(initial=0)))
        waves.append(_waves(_planes(atoms[part], dictionary)))
    orientations, frequencies = np.concatenate(waves, axis=1)
    return Anatomy(
        dictionary,
        atoms,
        orientations,
        frequencies,
        coherence,
        histogram,
        largest,
        duplicates(atoms),
    )


def best_matches(first: Anatomy, second: Anatomy) -> Array | None:
    """For each atom of the first, its highest coherence with the second; None if sizes differ."""
    if first.dictionary.shape != second.dictionary.shape:
        return None
    parts = chunks(len(first.unit_atoms), 256)
    return np.concatenate(
        [np.abs(first.unit_atoms[p] @ second.unit_atoms.T).max(axis=1) for p in parts]
    )


def twin_share(first: Anatomy, second: Anatomy) -> float | None:
    """The share of the first's atoms that the second nearly has; None if sizes differ."""
    matches = best_matches(first, second)
    return None if matches is None else float(np.mean(matches > TWIN))


def _planes(atoms: Array, dictionary: Dictionary) -> Array:
    """Atoms × side × side × colours."""
    return atoms.reshape(len(atoms), dictionary.side, dictionary.side, -1)


def _spectra(atoms: Array) -> Array:
    """Padded, which samples the transform more finely than the atom's few pixels would."""
    return np.linalg.norm(np.fft.fft2(atoms, (max(32, 2 * atoms.shape[1]),) * 2, (1, 2)), axis=3)


def _waves(atoms: Array) -> Array:
    """Orientation from the atoms' gradients; frequency from where the spectrum is strongest."""
    down = (np.diff(atoms, axis=1)[:, :, 1:] + np.diff(atoms, axis=1)[:, :, :-1]).astype(float)
    across = np.diff(atoms, axis=2)[:, 1:] + np.diff(atoms, axis=2)[:, :-1]
    doubled = np.sum((down + 1j * across) ** 2, axis=(1, 2, 3))
    weights = _spectra(atoms) ** 4
    steps = np.fft.fftfreq(weights.shape[-1])
    frequencies = np.sum(weights * np.hypot(steps[:, None], steps), axis=(1, 2))
    frequencies /= weights.sum(axis=(1, 2)) + 1e-30
    return np.stack([np.degrees(np.angle(doubled) / 2).round(3) % 180, frequencies])
