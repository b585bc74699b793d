"""Telling the graphite in a cast iron from its ferrite and pearlite."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.etched_iron import (
    Etching,
    etching_of,
    graphite_in,
    pearlite_in,
)
from sparsegui.analysis.metallography.particles.planes import plane_of
from sparsegui.analysis.metallography.particles.relief import Relief, relief_of
from sparsegui.analysis.metallography.particles.thresholding import (
    particles_under,
    remembered,
)
from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent, span

MATRIX, GRAPHITE, PEARLITE = range(3)  # in an etched field, MATRIX is the ferrite
DOING = "Measuring graphite"


@dataclass(frozen=True)
class CastIron:
    """`classes` has MATRIX, GRAPHITE or PEARLITE at each pixel; only an `etched` field the last."""

    classes: Array
    threshold: float
    etched: bool


def find_graphite(
    micrograph: Micrograph, threshold: float | None = None, progress: Progress = silent
) -> CastIron:
    """Graphite is under `threshold`, which in an etched field parts it from pearlite."""
    present = micrograph.present
    relief, etching = remembered(micrograph, "iron", lambda: _survey(micrograph, progress))
    progress(0.5, DOING)
    if threshold is None:
        threshold = etching.threshold if etching else relief.threshold
    if not etching:
        return CastIron(
            particles_under(relief, present, threshold).astype(np.uint8), threshold, False
        )
    graphite = graphite_in(etching, present, threshold, partial(progress, 0.5, DOING))
    (pause := partial(progress, 0.7, DOING))()
    classes = graphite.astype(np.uint8)
    classes[pearlite_in(etching, present, graphite, pause)] = PEARLITE
    return CastIron(classes, threshold, True)


def _survey(micrograph: Micrograph, progress: Progress) -> tuple[Relief, Etching | None]:
    plane, present = plane_of(micrograph), micrograph.present
    relief = relief_of(plane, present, bright=False, iron=True, progress=span(progress, 0, 0.4))
    (pause := partial(progress, 0.4, DOING))()
    return relief, etching_of(plane, present, relief, pause)
