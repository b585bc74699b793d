"""Reading image files."""

from dataclasses import replace

from sparsegui.digits.classifier import classifier_for
from sparsegui.digits.model import DigitModel, bundled_model
from sparsegui.digits.page.reader import read_page
from sparsegui.digits.page.reading import Reading
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import frame_source
from sparsegui.progress import Progress, span

ENOUGH_TO_FIND = 100  # examples of each digit: a smaller model takes real digits for stray marks


def read_frame(
    frame: ImageRef,
    model: DigitModel,
    settings: PageSettings,
    region: Region | None,
    progress: Progress,
) -> Reading:
    finding = model if model.counts.min() >= ENOUGH_TO_FIND else bundled_model()
    # Mostly they are ready, so preparing them gets no share of the progress.
    finder = classifier_for(finding, "best", span(progress, 0, 0))
    namer = classifier_for(model, settings.method, span(progress, 0, 0))
    progress(0, "Opening")
    pixels = frame.refreshed().read().with_alpha()
    source = frame_source(frame)
    reading = read_page(
        pixels,
        finder,
        namer,
        separators=settings.separators,
        region=region.on(pixels.shape) if region else None,
        name=frame.name,
        progress=progress,
    )
    return replace(reading, source=source)
