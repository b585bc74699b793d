"""The thickness of a painted layer."""

from dataclasses import replace

import numpy as np

from sparsegui.analysis.metallography.measuring.layers import measure_layer
from sparsegui.analysis.metallography.measuring.measurement import Lines, Measurement, Subject, Tint
from sparsegui.analysis.metallography.measuring.quantities import UNIT, Quantity, averaged
from sparsegui.analysis.metallography.measuring.segmentation import PackedLabels
from sparsegui.analysis.metallography.settings import LayerSettings
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress

LENGTHS = (
    averaged("mean", "Mean thickness", length=True, main=True),
    Quantity("min", "Least thickness", "Least thickness", True, True, pooling=min),
    Quantity("max", "Greatest thickness", "Greatest thickness", True, True, pooling=max),
    averaged("sd", "Spread along the layer (SD)", length=True, main=True),
)
PHASE = Quantity("phase", "Layer")
NO_LAYER = "It shows no layer of {}."


def measure(subject: Subject, _: LayerSettings, progress: Progress) -> Measurement:
    found, labels = subject.found, subject.found.classes.labels
    phase, field = found.phases[found.chosen], labels != UNLABELLED
    layer = measure_layer(labels == found.chosen, field, subject.spacing, progress)
    there = len(layer.values) > 0
    lengths = [layer.mean, layer.least, layer.most, layer.deviation] if there else [None] * 4
    figures: dict[Quantity, float | str | None] = dict(zip(LENGTHS, lengths, strict=True))
    figures |= {UNIT: subject.unit, PHASE: phase.name}
    for each, length in zip(LENGTHS, lengths, strict=True):
        in_pixels = Quantity(f"{each.key}_px", f"{each.title}, px")
        figures[in_pixels] = length and length / subject.spacing[0]
    if not there:
        return Measurement(subject, figures, [], more_doubts=[NO_LAYER.format(phase.name)])
    return Measurement(
        replace(subject, found=replace(found, objects=PackedLabels.of(layer.mask.view(np.uint8)))),
        figures,
        [Tint(f"The layer: {phase.name}", phase.colour, numbers=np.array([1]))],
        layer.values,
        lines=Lines(layer.segments),
        more_doubts=layer.doubts,
    )
