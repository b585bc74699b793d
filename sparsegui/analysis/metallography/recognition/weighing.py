"""How much the pretrained description counts, by holding out a library's own references."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sparsegui.analysis.choosing import first_as_good, leads_of
from sparsegui.analysis.metallography.recognition.coders import (
    PretrainedCoder,
    StatisticsCoder,
    joined,
)
from sparsegui.analysis.metallography.recognition.library import Reference
from sparsegui.descriptors.cache import remembered
from sparsegui.progress import Progress, reporting

SHARES = (0.7, 0.9, 0.4, 0.1)  # the first stays unless another is better by more than chance
FOLDS, MOST_TESTED = 3, 25  # in a fold


def pretrained_share(references: Sequence[Reference], progress: Progress) -> float:
    basis = "pretrained share 1", SHARES, [(each.label, each.specimen) for each in references]
    vectors = np.array([each.description.pretrained for each in references])
    return SHARES[int(remembered(basis, vectors, lambda _: np.array(_best(references, progress))))]


def _best(references: Sequence[Reference], progress: Progress) -> int:
    leads, tested = [], []
    for fold in reporting(folds_of(references, FOLDS), progress, "Weighing the descriptions"):
        rest = [each for each in references if each not in fold]
        classes, labels = np.unique([each.label for each in rest], return_inverse=True)
        held = [each for each in fold if each.label in classes]
        if len(classes) < 2 or not held:
            continue
        known = [each.description for each in rest], labels
        coders = StatisticsCoder(*known), PretrainedCoder(*known)
        for each in held[:: -(-len(held) // MOST_TESTED)]:
            gabor, pretrained = (coder.decide(each.description) for coder in coders)
            errors = np.array([joined(gabor, pretrained, at).residuals for at in SHARES]) ** 2
            leads.append(leads_of(-errors, np.searchsorted(classes, [each.label] * len(SHARES))))
            tested.append(each.label)
    if not tested:
        return 0
    return first_as_good(list(np.transpose(leads)), np.unique(tested, return_inverse=True)[1])


def folds_of(references: Sequence[Reference], most: int) -> list[list[Reference]]:
    """Deal the references into folds.

    Each group goes where its classes are scarcest, so that no fold takes a whole class.
    """
    groups: dict[object, list[Reference]] = {}
    for each in references:
        groups.setdefault(each.specimen or each, []).append(each)
    folds: list[list[Reference]] = [[] for _ in range(min(most, len(groups)))]
    for group in sorted(groups.values(), key=len, reverse=True):
        labels = Counter(each.label for each in group)
        crowding = [(sum(labels[each.label] for each in fold), len(fold)) for fold in folds]
        folds[crowding.index(min(crowding))] += group
    return folds
