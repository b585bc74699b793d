"""Phase fractions by brightness."""

from sparsegui.analysis.metallography.measuring.measurement import (
    Measurement,
    Subject,
    area_percents,
    phase_tints,
)
from sparsegui.analysis.metallography.measuring.quantities import THRESHOLD, Quantity, percentage
from sparsegui.analysis.metallography.measuring.segmentation import Segmentation, segmentation_of
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.particles.phases import phases_by_brightness
from sparsegui.analysis.metallography.settings import FractionSettings
from sparsegui.progress import Progress

NAMES = {
    2: ("Dark phase", "Light phase"),
    3: ("Dark phase", "Grey phase", "Light phase"),
    4: ("Dark phase", "Dark grey phase", "Light grey phase", "Light phase"),
}


def segment(micrograph: Micrograph, settings: FractionSettings, progress: Progress) -> Segmentation:
    two = settings.phases == 2
    found = phases_by_brightness(
        micrograph, settings.phases, settings.threshold if two else None, progress
    )
    threshold = float(found.thresholds[0]) if two and len(found.thresholds) else None
    return segmentation_of(
        micrograph, NAMES[settings.phases], found.labels, None, threshold, found.doubts
    )


def measure(subject: Subject, _: FractionSettings, progress: Progress) -> Measurement:
    progress(0, "Measuring")
    phases = subject.found.phases
    keys = [each.name.lower().removesuffix(" phase").replace(" ", "_") for each in phases]
    quantities = [
        percentage(f"{key}_percent", f"{at.name}, area")
        for key, at in zip(keys, phases, strict=True)
    ]
    figures: dict[Quantity, float | None] = dict(
        zip(quantities, area_percents(subject.found), strict=True)
    )
    return Measurement(
        subject, figures | {THRESHOLD: subject.found.threshold}, phase_tints(subject.found)
    )
