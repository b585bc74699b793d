"""How like a query each indexed picture is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from sparsegui.analysis.collections.retrieval.index import Index
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.collections.retrieval.vocabulary import ATOMS, Signature
from sparsegui.arrays import Array
from sparsegui.descriptors import PRETRAINED
from sparsegui.descriptors.pretrained.weights import HOW_TO_GET
from sparsegui.errors import InputError
from sparsegui.kernels import kernel
from sparsegui.parallel import parallel_map

FARTHEST = 21  # bits in which two points may differ and still match
TURNS = 16  # bins of the angle between two matched points
WEIGHTS = np.append(0, ((np.arange(FARTHEST + 1) + 3) / (FARTHEST + 3)) ** 1.5).astype(np.float32)
LOOKS = 0.15  # the share of plain likeness, which orders the pictures that match in nothing
FEWEST_POINTS = 100  # with fewer, chance matches would count for too much
PARTS = 4
SUBJECT_POWER = 2
SELECTIVITY = 6  # the power of a pooled likeness: unrelated pictures have some too


@dataclass(frozen=True)
class Similarities:
    """What any weights can be applied to. Arrays have a picture a row and a kind a column.

    `subjects` are the pretrained descriptions' cosines, if the query and every picture have one.
    """

    cosines: Array
    correlations: Array
    matched: Array
    subjects: Array | None

    def used(self, settings: SearchSettings) -> dict[str, float]:
        """The share of each kind of description, by its setting's name."""
        weights = {"sift": settings.sift, "lbp": settings.lbp, "hog": settings.hog}
        if self.subjects is not None and settings.method == "best":
            weights[PRETRAINED] = settings.pretrained
        if not (total := sum(weights.values())):
            raise InputError(
                "Only the pretrained descriptor has a weight, and this search lacks it; "
                f"{HOW_TO_GET}, and update the index."
            )
        return {name: weight / total for name, weight in weights.items()}

    def scores(self, settings: SearchSettings) -> Array:
        """From 0 to 1. The paper's is the cosine of the three unit vectors, weighted and joined."""
        weights = np.array(settings.weights, np.float32)
        if settings.method == "pooled":
            return self.cosines @ weights**2 / np.sum(weights**2)
        parts = self.correlations.clip(0) ** SELECTIVITY
        parts[:, 0] = np.maximum(parts[:, 0], self.matched**0.75)
        parts += LOOKS * (self.cosines - parts)
        shares = np.array(list(self.used(settings).values()), np.float32)
        if self.subjects is None:
            return parts @ shares
        return parts @ shares[:-1] + shares[-1] * self.subjects.clip(0, 1) ** SUBJECT_POWER

    def ranked(self, settings: SearchSettings) -> Iterator[tuple[int, float]]:
        """Pictures' numbers and scores, from the best down."""
        scores = self.scores(settings)
        return ((int(at), float(scores[at])) for at in np.argsort(-scores, kind="stable"))


def compare(index: Index, query: Signature) -> Similarities:
    products, (sums, squares) = _products(index.pooled, query.pooled), index.moments
    own_sum = query.pooled.sum(axis=1, dtype=float)
    own_square = (query.pooled**2.0).sum(axis=1, dtype=float)
    cosines = products / np.sqrt(squares * own_square).clip(1)
    spreads = (squares - sums**2 / ATOMS) * (own_square - own_sum**2 / ATOMS)
    correlations = (products - sums * own_sum / ATOMS) / np.sqrt(spreads.clip(1))
    return Similarities(
        cosines.astype(np.float32),
        correlations.astype(np.float32),
        _matched(index, query),
        _subject_cosines(index, query.subject),
    )


def _subject_cosines(index: Index, subject: Array) -> Array | None:
    if not (subject.any() and index.subject_lengths.all()):
        return None
    products = _products(index.subjects[:, None], subject[None])[:, 0]
    return (products / (index.subject_lengths * np.linalg.norm(subject))).astype(np.float32)


def _matched(index: Index, query: Signature) -> Array:
    """About the share of the points that match under one turn of the picture."""
    points = index.starts, index.owners, index.bits, index.angles

    def votes_of(part: Array) -> Array:
        votes = np.zeros((len(index), TURNS), np.float32)
        _vote(*points, query.words[part], query.bits[part], query.angles[part], votes)
        return votes

    # In order of word, so that a word's list is still in the cache for its next point.
    votes = reduce(iadd, parallel_map(votes_of, np.array_split(np.argsort(query.words), PARTS)))
    return (_peaks(votes) / np.sqrt(index.points * len(query.words)).clip(FEWEST_POINTS)).clip(0, 1)


@kernel()
def _products(pooled: Array, query: Array) -> Array:
    products = np.zeros(pooled.shape[:2], np.float32)
    for picture in range(len(pooled)):
        for kind in range(len(query)):
            own, other, total = pooled[picture, kind], query[kind], np.int32(0)
            for atom in range(len(own)):
                total = np.int32(total + np.int32(own[atom]) * np.int32(other[atom]))
            products[picture, kind] = total
    return products


@kernel()
def _vote(
    starts: Array,
    owners: Array,
    bits: Array,
    angles: Array,
    words: Array,
    own_bits: Array,
    own_angles: Array,
    votes: Array,
) -> None:
    """Each query point votes once a picture, for its nearest point there: windows repeat."""
    room = np.diff(starts).max() // 8 + 1
    eights = np.zeros(room, np.uint64)
    nearness = eights.view(np.uint8)
    for point in range(len(words)):
        first, stop = starts[words[point]], starts[words[point] + 1]
        used = (stop - first) // 8 + 1
        eights[used - 1] = 0
        _measure(bits[first:stop], own_bits[point], nearness)
        owner, turn, given = -1, 0, np.float32(0)
        for eight in range(used):
            if eights[eight] == 0:
                continue
            for place in range(8 * eight, 8 * eight + 8):
                weight, entry = WEIGHTS[nearness[place]], first + place
                if weight == 0 or (owners[entry] == owner and weight <= given):
                    continue
                if owners[entry] == owner:
                    votes[owner, turn] -= given
                between = own_angles[point] + 256 - angles[entry]
                owner, turn = owners[entry], (between + 128 // TURNS) % 256 * TURNS // 256
                votes[owner, turn], given = votes[owner, turn] + weight, weight


@kernel()
def _measure(listed: Array, mine: np.uint64, nearness: Array) -> None:
    """0 is no match. A loop of its own, so that it is vectorised."""
    for place in range(len(listed)):
        nearness[place] = max(FARTHEST + 1 - _ones(listed[place] ^ mine), 0)


@kernel(inline="always")
def _ones(word: np.uint64) -> np.int64:
    """LLVM knows this form, and uses the processor's own instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel(fastmath=True)
def _peaks(votes: Array) -> Array:
    """Above the mean, which is what chance gives every turn."""
    peaks = np.zeros(len(votes), np.float32)
    for picture in range(len(votes)):
        own, peak = votes[picture], 0.0
        for turn in range(TURNS):
            peak = max(peak, own[turn] + 0.5 * (own[turn - 1] + own[(turn + 1) % TURNS]))
        peaks[picture] = max(peak - 2 * own.sum() / TURNS, 0.0)
    return peaks
