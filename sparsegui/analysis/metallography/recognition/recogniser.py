"""From a library to answers, each with its evidence and with how far to trust it."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from sparsegui.analysis.metallography.recognition.coders import PaperCoder, StatisticsCoder
from sparsegui.analysis.metallography.recognition.descriptors import LAYOUT_LENGTH, LENGTH, ZOOMS
from sparsegui.analysis.metallography.recognition.library import Description, Library
from sparsegui.analysis.metallography.recognition.recognition import Recognition, Verdict
from sparsegui.arrays import Array
from sparsegui.descriptors.gabor import DIRECTIONS
from sparsegui.errors import InputError
from sparsegui.parallel import chunks, serial_blas

NEAREST = 5
# Between statistics. A UHCS micrograph's nearest fellow is mostly nearer than the first, and a
# photograph is mostly farther from any of them than the second.
REACH = (3.9, 4.4)
# The directions together count as much as the layout.
SCALES = np.repeat([DIRECTIONS**-0.5, 1], [LENGTH - LAYOUT_LENGTH, LAYOUT_LENGTH]).astype(
    np.float32
)


class Recogniser:
    """Empty classes take no part."""

    @serial_blas()
    def __init__(self, library: Library, method: str = "best") -> None:
        self.classes = classes_in_use(library)
        self.references = [each for label in self.classes for each in library.of_class(label)]
        descriptions = [each.description for each in self.references]
        labels = np.array([self.classes.index(each.label) for each in self.references])
        self._coder = (PaperCoder if method == "paper" else StatisticsCoder)(descriptions, labels)
        self._statistics = SCALES * np.concatenate([each.statistics for each in descriptions])
        self._reach = self._usual_reach()

    def recognise(self, description: Description) -> Recognition:
        decision, distances = self._coder.decide(description), self._distances([description])[0]
        nearest = [
            (self.references[at], float(distances[at])) for at in distances.argsort()[:NEAREST]
        ]
        verdict: Verdict = "sure"
        if distances.min() > self._reach:
            verdict = "unlike"
        elif decision.margin < self._coder.uncertain_below:
            verdict = "uncertain"
        return Recognition(self.classes, decision, verdict, self._coder.weights, nearest)

    def _distances(self, descriptions: list[Description]) -> Array:
        """From each to every reference, at the zoom that is most like it."""
        own = SCALES * np.array([each.statistics[0] for each in descriptions])
        return (
            euclidean_distances(own, self._statistics).reshape(len(own), -1, len(ZOOMS)).min(axis=2)
        )

    def _usual_reach(self) -> float:
        """How far from its nearest reference a picture may lie and still belong."""
        gaps = []
        for part in chunks(len(self.references), 256):
            distances = self._distances([each.description for each in self.references[part]])
            gaps += np.sort(distances, axis=1)[:, 1].tolist()  # the nearest is itself
        median, high = np.quantile(gaps, [0.5, 0.95])
        return float(np.clip(1.1 * high, REACH[0], max(REACH[1], 1.2 * median)))


def classes_in_use(library: Library) -> tuple[str, ...]:
    if len(classes := library.used_classes) < 2:
        has = f"only “{classes[0]}” has any" if classes else "none has any"
        raise InputError(f"A library needs images of at least two classes, and {has}.")
    return classes
