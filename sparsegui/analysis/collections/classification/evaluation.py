"""Testing on samples that the model, and the choice of it, have not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sparsegui.analysis.collections.classification.model import SURE_MARGIN, ClassifierModel
from sparsegui.analysis.collections.classification.settings import (
    METHODS,
    ClassifySettings,
    SplitSettings,
)
from sparsegui.analysis.collections.classification.strangers import Stranger
from sparsegui.analysis.collections.classification.training import numbered, train
from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.arrays import Array
from sparsegui.descriptors.samples import Samples
from sparsegui.errors import InputError
from sparsegui.names import counting_key
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.decision import Decision
from sparsegui.tables import Table

FOLDS = 5
MOST_TESTED = 1000  # samples a fold: each keeps a coefficient for every example


@dataclass(frozen=True)
class Answer:
    classes: tuple[str, ...]
    decision: Decision
    stranger: Stranger | None = None
    sure_margin: float = SURE_MARGIN

    @property
    def label(self) -> str:
        return self.classes[self.decision.label]

    @property
    def verdict(self) -> str:
        if self.stranger:
            return "uncertain" if self.stranger.doubt else "unlike"
        sure = self.decision.margin >= self.sure_margin
        return "rejected" if self.decision.rejected else "sure" if sure else "uncertain"

    @property
    def reason(self) -> str:
        return self.stranger.reason if self.stranger else ""

    def __str__(self) -> str:
        if self.stranger and self.stranger.doubt:
            return f"uncertain: {self.label}, but {self.reason}"
        return {
            "unlike": ": ".join(filter(None, ["unlike the examples", self.reason])),
            "sure": self.label,
            "uncertain": f"uncertain: {self.label} or {self.classes[self.decision.runner_up]}",
            "rejected": f"rejected (nearest: {self.label})",
        }[self.verdict]


@dataclass(frozen=True)
class SplitTrial:
    """One method over the splits. `picked` is what it chose in each."""

    method: str
    accuracies: list[float]
    rejected: float
    confusion: Confusion
    picked: list[str]

    @property
    def mean(self) -> float:
        return float(np.mean(self.accuracies))

    @property
    def deviation(self) -> float:
        return float(np.std(self.accuracies, ddof=1))


def answers_of(
    model: ClassifierModel, samples: Samples, progress: Progress = silent
) -> Iterator[Answer]:
    decisions = list(model.decide(samples, span(progress, 0, 0.8)))
    strangers = model.strangers(samples, span(progress, 0.8, 1))
    return map(partial(Answer, model.classes, sure_margin=model.sure_margin), decisions, strangers)


def confusion_of(truths: Sequence[str], answers: Sequence[str], method: str) -> Confusion:
    numbers = {name: at for at, name in enumerate(sorted({*truths, *answers}, key=counting_key))}
    rows, columns = (np.array([numbers[name] for name in at], int) for at in (truths, answers))
    return Confusion(tuple(numbers), count_pairs(rows, columns, len(numbers)), method)


def held_out_answers(
    samples: Samples, names: Sequence[str], settings: ClassifySettings, progress: Progress = silent
) -> dict[int, Answer]:
    """By sample, from a model of the other folds. A class's only example has none."""
    labels, answers = numbered(names)[1], dict[int, Answer]()
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    order = order[np.bincount(labels)[labels[order]] > 1]
    for fold in range(min(FOLDS, len(order))):
        rest = np.setdiff1d(np.arange(len(labels)), order[fold::FOLDS])
        tested = np.random.default_rng(0).permutation(order[fold::FOLDS])[:MOST_TESTED]
        part = span(progress, fold / FOLDS, (fold + 1) / FOLDS)
        known = [names[row] for row in rest]
        model = train(samples.take(rest), known, settings, span(part, 0, 0.5))
        found = answers_of(model, samples.take(tested), span(part, 0.5, 1))
        answers.update(zip(tested.tolist(), found, strict=True))
    return answers


def splits_of(labels: Array, settings: SplitSettings) -> Iterator[tuple[Array, Array]]:
    """The rows to train on and to test. Each class trains on one at least, and tests if it can."""
    if np.bincount(labels).max() < 2:
        raise InputError("Every class has only one example, so there is none to test on.")
    for seed in range(settings.splits):
        random, chosen = np.random.default_rng(seed), []
        for label in range(labels.max() + 1):
            own = random.permutation(np.flatnonzero(labels == label))
            chosen.append(own[: max(1, min(settings.per_class or len(own) // 2, len(own) - 1))])
        training = np.sort(np.concatenate(chosen))
        yield training, np.setdiff1d(np.arange(len(labels)), training)


def split_trial(
    samples: Samples,
    names: Sequence[str],
    settings: ClassifySettings,
    splits: SplitSettings,
    progress: Progress = silent,
) -> SplitTrial:
    """A rejected sample counts by its nearest class."""
    accuracies, picked, truths, given, rejected = [], [], [], [], 0
    for number, (training, tested) in enumerate(splits_of(numbered(names)[1], splits)):
        part = span(progress, number / splits.splits, (number + 1) / splits.splits)
        known = [names[row] for row in training]
        model = train(samples.take(training), known, settings, span(part, 0, 0.5), wary=False)
        decisions = model.decide(samples.take(tested), span(part, 0.5, 1))
        found = [(model.classes[each.label], each.rejected) for each in decisions]
        truths += [names[row] for row in tested]
        given += [label for label, _ in found]
        rejected += sum(refused for _, refused in found)
        accuracies.append(float(np.mean(np.equal(truths[-len(found) :], given[-len(found) :]))))
        picked.append(str(model))
    confusion = confusion_of(truths, given, f"summed over {splits.splits} random splits")
    return SplitTrial(settings.method, accuracies, rejected / len(given), confusion, picked)


def compare_classifiers(
    samples: Samples,
    names: Sequence[str],
    settings: ClassifySettings,
    splits: SplitSettings,
    progress: Progress = silent,
) -> Iterator[SplitTrial]:
    """Every method that fits, on the same splits."""
    methods = [each for each in METHODS if each != "rotation" or not samples.columns]
    for method, part in in_stages(methods, progress):
        yield split_trial(samples, names, replace(settings, method=method), splits, part)


def trial_table(trials: Sequence[SplitTrial]) -> Table:
    rows = [
        [
            METHODS[each.method],
            *(100 * value for value in (each.mean, each.deviation, each.rejected)),
            max(each.picked, key=each.picked.count),
        ]
        for each in trials
    ]
    return Table(["Method", "Right, %", "SD", "Rejected, %", "Mostly picked"], rows)
