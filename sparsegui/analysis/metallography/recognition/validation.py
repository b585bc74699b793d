"""How well a library recognises its own references when it is not shown them."""

from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.recognition.library import Library, Reference
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser, classes_in_use
from sparsegui.analysis.metallography.recognition.weighing import folds_of
from sparsegui.errors import InputError
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, silent, span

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
    folds = folds_of(library.references, FOLDS)
    for number, fold in enumerate(folds):
        progress(number / len(folds), "Validating")
        rest = library.without(fold)
        known = {each.label for each in rest.references}
        if len(known) > 1:
            recogniser = Recogniser(
                rest, method, span(progress, number / len(folds), (number + 0.5) / len(folds))
            )
            for each in (each for each in fold if each.label in known):
                progress((number + 0.5) / len(folds), "Validating")
                answers[each] = recogniser.recognise(each.description, each.pixel_size).label
    by_specimen = any(each.specimen for each in library.references)
    if not answers:
        needed = "images of two specimens" if by_specimen else "two images"
        raise InputError(f"To be validated, a class needs {needed}.")
    pairs = np.array(
        [[classes.index(each.label), classes.index(answers[each])] for each in answers]
    )
    how = (
        "each tested without any image of its own specimen"
        if by_specimen
        else "each tested against the rest. If several show one specimen, expect less on new ones"
    )
    if by_specimen and (unknown := sum(not each.specimen for each in library.references)):
        how += f". {unknown} have no known specimen, so expect somewhat less on new ones"
    confusion = Confusion(classes, count_pairs(pairs[:, 0], pairs[:, 1], len(classes)), how)
    return Validation(confusion, answers, len(library.references) - len(answers))
