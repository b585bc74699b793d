"""How well a library recognises its own references when it is not shown them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser, classes_in_use
from sparsegui.errors import InputError
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, silent

FOLDS = 10


@dataclass(frozen=True)
class Validation:
    """`answers` says what each reference that could be tested was taken for."""

    confusion: Confusion
    answers: dict[Reference, str]
    untested: int

    def cell(self, truth: int, answer: int) -> list[Reference]:
        wanted = self.confusion.classes[truth], self.confusion.classes[answer]
        return [each for each, label in self.answers.items() if (each.label, label) == wanted]

    def __str__(self) -> str:
        text = f"{self.confusion.accuracy:.1%} of {len(self.answers)} images were right, "
        text += f"{self.confusion.method}."
        if self.untested:
            text += f" {self.untested} could not be tested: nothing else shows their class."
        return text


@serial_blas()
def validate_library(
    library: Library, method: str = "best", progress: Progress = silent
) -> Validation:
    """Whole specimens are held out where they are known, since their images resemble each other."""
    classes, answers = classes_in_use(library), {}
    folds = _folds(library)
    for number, fold in enumerate(folds):
        progress(number / len(folds), "Validating")
        rest = library.without(fold)
        known = {each.label for each in rest.references}
        if len(known) > 1:
            recogniser = Recogniser(rest, method)
            for each in (each for each in fold if each.label in known):
                progress((number + 0.5) / len(folds), "Validating")
                answers[each] = recogniser.recognise(each.description).label
    by_specimen = any(each.specimen for each in library.references)
    if not answers:
        needed = "images of two specimens" if by_specimen else "two images"
        raise InputError(f"To be validated, a class needs {needed}.")
    pairs = np.array(
        [[classes.index(each.label), classes.index(answers[each])] for each in answers]
    )
    how = (
        "holding out whole specimens"
        if by_specimen
        else "holding out single images, which flatters if several show one specimen"
    )
    if by_specimen and (unknown := sum(not each.specimen for each in library.references)):
        how += f", but singly the {unknown} images of unknown specimens, which flatters"
    confusion = Confusion(classes, count_pairs(pairs[:, 0], pairs[:, 1], len(classes)), how)
    return Validation(confusion, answers, len(library.references) - len(answers))


def _folds(library: Library) -> list[list[Reference]]:
    """Each group goes where its classes are scarcest, so that no fold takes a whole class."""
    groups: dict[object, list[Reference]] = {}
    for each in library.references:
        groups.setdefault(each.specimen or each, []).append(each)
    folds: list[list[Reference]] = [[] for _ in range(min(FOLDS, len(groups)))]
    for group in sorted(groups.values(), key=len, reverse=True):
        labels = Counter(each.label for each in group)
        crowding = [(sum(labels[each.label] for each in fold), len(fold)) for fold in folds]
        folds[crowding.index(min(crowding))] += group
    return folds
