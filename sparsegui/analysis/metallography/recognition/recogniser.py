"""From a library to answers, each with its evidence and with how far to trust it."""

from dataclasses import replace

import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.recognition.coders import (
    PaperCoder,
    PretrainedCoder,
    StatisticsCoder,
    joined,
)
from sparsegui.analysis.metallography.recognition.descriptors import (
    QUERY_ZOOMS,
    ZOOMS,
    describe,
    own_zoom,
    size_in_view,
)
from sparsegui.analysis.metallography.recognition.library import Description, Library
from sparsegui.analysis.metallography.recognition.likeness import LibraryLikeness
from sparsegui.analysis.metallography.recognition.recognition import Recognition, Verdict
from sparsegui.analysis.metallography.recognition.weighing import pretrained_share
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.errors import InputError
from sparsegui.parallel import serial_blas
from sparsegui.progress import Progress, silent
from sparsegui.sparse.decision import Decision

NEAREST = 5
SAME_SCALE, FARTHEST_SCALE = 1.2, 4.2  # ratios of pixel sizes; the zooms bridge the second
SMALLEST_REDUCED = 96  # pixels a side
CLEARLY_NEARER = 0.78  # at a reduced zoom; at 0.9, some at the usual magnification were misread


class Recogniser:
    """Empty classes take no part. `share` is how much the pretrained description counts."""

    @serial_blas()
    def __init__(self, library: Library, method: str = "best", progress: Progress = silent) -> None:
        self.classes = classes_in_use(library)
        self.references = [each for label in self.classes for each in library.of_class(label)]
        descriptions = [each.description for each in self.references]
        self._labels = np.array([self.classes.index(each.label) for each in self.references])
        self._sizes = np.array([each.pixel_size for each in self.references], float)
        self._paper, self.share = method == "paper", 0.0
        self._coder = (PaperCoder if self._paper else StatisticsCoder)(descriptions, self._labels)
        if not self._paper and library.is_pretrained and has_weights():
            self.share = pretrained_share(self.references, progress)
            self._pretrained = PretrainedCoder(descriptions, self._labels)
        self._likeness = LibraryLikeness(self.references, bool(self.share))

    def recognise_micrograph(
        self, micrograph: Micrograph, progress: Progress = silent
    ) -> Recognition:
        """One of a known pixel size is first brought toward the references' magnification."""
        size = size_in_view(micrograph)
        zoom = 1.0 if self._paper else self._zoom_for(micrograph, size)
        zooms = tuple(zoom * at for at in QUERY_ZOOMS)
        found = describe(micrograph, zooms, bool(self.share), progress)
        return self.recognise(found, size and size / zoom)

    def recognise(self, description: Description, pixel_size: float | None = None) -> Recognition:
        distances = self._likeness.distances(description, len(QUERY_ZOOMS))
        ratios = np.nan_to_num(self._sizes / (pixel_size or np.nan), nan=1)
        by_zoom, least = distances.min(axis=(1, 2)), distances.min(axis=(0, 2))
        nearness, views = by_zoom[2:].mean() / max(by_zoom[:2].mean(), 1e-6), [description]
        if nearness < 1:  # it may be more magnified than the references
            reduced = replace(description, statistics=description.statistics[2:])
            views = [reduced] if nearness < CLEARLY_NEARER else [description, reduced]
        decision, *others = map(self._decide, views)
        likeness = self._likeness.judge(description, distances, ratios, decision.margin)
        clear = decision.margin >= self._coder.uncertain_below
        apart = np.exp(np.abs(np.log(ratios[self._labels == decision.label])).min())
        doubt = "far from its references" if likeness == "doubtful" and clear else ""
        if clear and any(each.label != decision.label for each in others):
            doubt = f"{self.classes[others[0].label]} if it is more magnified"
        if apart > FARTHEST_SCALE:
            doubt = f"{apart:.0f} times off its references' magnification"
        sure = clear and not doubt
        verdict: Verdict = "unlike" if likeness == "unlike" else "sure" if sure else "uncertain"
        nearest = [(self.references[at], float(least[at])) for at in least.argsort()[:NEAREST]]
        return Recognition(
            self.classes, decision, verdict, self._coder.weights, nearest, self.share, doubt
        )

    def _decide(self, description: Description) -> Decision:
        found = self._coder.decide(description)
        return (
            joined(found, self._pretrained.decide(description), self.share) if self.share else found
        )

    def _zoom_for(self, micrograph: Micrograph, size: float | None) -> float:
        """Enlarging adds no detail, so it does only what the references' reduced copies cannot."""
        if size is None or np.isnan(self._sizes).any():
            return 1
        ratio = size / self._sizes[np.abs(np.log(self._sizes / size)).argmin()]
        if ratio < 1 / SAME_SCALE:
            side = min(micrograph.levels.shape) * own_zoom(micrograph.levels)
            return float(min(1, max(ratio, SMALLEST_REDUCED / side)))
        return float(np.clip(ratio * min(ZOOMS), 1, 2))


def classes_in_use(library: Library) -> tuple[str, ...]:
    if len(classes := library.used_classes) < 2:
        has = f"only “{classes[0]}” has any" if classes else "none has any"
        raise InputError(f"A library needs images of at least two classes, and {has}.")
    return classes
