"""Reading image files."""

from dataclasses import replace

from sparsegui.analysis.digits.classifier import classifier_for
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.reader import read_page
from sparsegui.analysis.digits.page.reading import Reading
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.files.images.reader import ImageRef, frame_source
from sparsegui.progress import Progress, span
from sparsegui.saved.kinds import bundled_digit_model

ENOUGH_TO_FIND = 100  # examples of each digit: a smaller model takes real digits for stray marks


def read_frame(
    frame: ImageRef,
    model: DigitModel,
    settings: PageSettings,
    region: Region | None,
    progress: Progress,
) -> Reading:
    finding = model if model.counts.min() >= ENOUGH_TO_FIND else bundled_digit_model()
    # Mostly they are ready, so preparing them gets no share of the progress.
    finder = classifier_for(finding, "best", span(progress, 0, 0))
    namer = classifier_for(model, settings.method, span(progress, 0, 0))
    progress(0, "Opening")
    image = frame.refreshed().read()
    pixels, source, picture = image.with_alpha(), frame_source(frame), frame.identify(image)
    del image
    reading = read_page(
        pixels,
        finder,
        namer,
        separators=settings.separators,
        region=region.on(pixels.shape) if region else None,
        name=frame.name,
        progress=progress,
    )
    return replace(reading, source=source, picture=picture)
