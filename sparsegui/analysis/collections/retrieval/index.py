"""Many pictures' signatures, laid out so that a query reads little of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsegui.analysis.collections.retrieval.descriptors import SUBJECT_LENGTH
from sparsegui.analysis.collections.retrieval.vocabulary import ATOMS, Signature, Vocabulary
from sparsegui.arrays import Array
from sparsegui.parallel import chunks


@dataclass(frozen=True, eq=False)
class Index:
    """`pooled` is pictures × kinds × atoms. Points are sorted by word, then by `owners`.

    `subjects` has a picture a row: zeros, if it was indexed without the pretrained descriptor.
    """

    vocabulary: Vocabulary
    pooled: Array
    subjects: Array
    words: Array
    owners: Array
    bits: Array
    angles: Array

    @classmethod
    def empty(cls, vocabulary: Vocabulary) -> "Index":
        points = (np.zeros(0, kind) for kind in (np.uint16, np.int32, np.uint64, np.uint8))
        return cls(
            vocabulary,
            np.zeros((0, 3, ATOMS), np.uint8),
            np.zeros((0, SUBJECT_LENGTH), np.int8),
            *points,
        )

    def __len__(self) -> int:
        return len(self.pooled)

    def updated(self, kept: Array, added: Sequence[Signature]) -> "Index":
        """The pictures that are `kept`, a mask, stay in order, and the added ones follow."""
        stays, numbers = kept[self.owners], np.cumsum(kept, dtype=np.int32) - 1
        first, counts = int(kept.sum()), [len(each.words) for each in added]
        new = np.arange(first, first + len(added), dtype=np.int32).repeat(counts)
        words, bits, angles = (
            np.concatenate([getattr(self, name)[stays], *(getattr(each, name) for each in added)])
            for name in ("words", "bits", "angles")
        )
        owners = np.concatenate([numbers[self.owners[stays]], new])
        order = np.argsort(words, kind="stable")
        pooled = np.concatenate([self.pooled[kept], *(each.pooled[None] for each in added)])
        subjects = np.vstack([self.subjects[kept], *(each.subject for each in added)])
        return Index(
            self.vocabulary,
            pooled,
            subjects,
            words[order],
            owners[order],
            bits[order],
            angles[order],
        )

    @cached_property
    def subject_lengths(self) -> Array:
        return np.sqrt(np.einsum("ij,ij->i", self.subjects, self.subjects, dtype=np.int32))

    @cached_property
    def starts(self) -> Array:
        return np.searchsorted(self.words, np.arange(ATOMS + 1, dtype=np.uint16))

    @cached_property
    def points(self) -> Array:
        return np.bincount(self.owners, minlength=len(self))

    @cached_property
    def moments(self) -> Array:
        """The sum, and the sum of squares, of each picture's pooled values of each kind."""
        moments = np.zeros((2, len(self), 3))
        for part in chunks(len(self), 2000):
            values = self.pooled[part].astype(np.float32)
            moments[:, part] = (
                values.sum(axis=2),
                np.einsum("ikj,ikj->ik", values, values, dtype=float),
            )
        return moments
