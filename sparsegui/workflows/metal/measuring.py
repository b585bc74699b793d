"""Putting a question to fields, and remembering what was found."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from sparsegui.analysis.metallography.markup import Markup
from sparsegui.analysis.metallography.measuring.corrections import corrected
from sparsegui.analysis.metallography.measuring.layers import likeliest_layer
from sparsegui.analysis.metallography.measuring.measurement import Measurement, Subject
from sparsegui.analysis.metallography.measuring.point_count import PointCheck, check_by_points
from sparsegui.analysis.metallography.measuring.segmentation import PackedLabels, Segmentation
from sparsegui.analysis.metallography.measuring.survey import Survey
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.questions import Question
from sparsegui.files.images.labels import write_labels
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.fingerprints import fingerprint
from sparsegui.imaging.identity import FrameKey
from sparsegui.imaging.image import Image, PixelSize, Tags
from sparsegui.names import telling_tails
from sparsegui.progress import Progress, silent, span
from sparsegui.settings import Settings
from sparsegui.tables import Table
from sparsegui.workflows.many import results_of
from sparsegui.workflows.metal.arrays import made_ready
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.reports import validation_text
from sparsegui.workflows.metal.study import PhaseStudy

Measurements = Mapping[Field, Measurement]
Slot = tuple[str, FrameKey]  # a question's key, and a field's


@dataclass(frozen=True)
class Memory:
    """The last regions and figures of each field for each question, with what they follow from."""

    regions: dict[Slot, tuple[object, Segmentation, PixelSize | None]] = field(default_factory=dict)
    figures: dict[Slot, tuple[object, Measurement]] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)  # an export waits for the window


@dataclass(frozen=True)
class Inquiry:
    """A question with all that its answer depends on but the fields.

    A painted one has the `study`, and the number of the `phase` to measure: by default the last.
    """

    question: Question
    settings: Settings
    study: PhaseStudy | None = None
    phase: int | None = None
    markups: Mapping[FrameKey, Markup] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)

    def markup_on(self, field: Field) -> Markup:
        """Not one that was drawn on another picture, or for another question."""
        markup = self.markups.get(field.key)
        if markup and (markup.picture is None or field.frame.shows(markup.picture)):
            return markup.about(self.question.subject(self.settings))
        return Markup()

    def measure(self, field: Field, progress: Progress = silent) -> Measurement:
        slot, corrections = (self.question.key, field.key), self.markup_on(field).corrections
        regions = self._mapped if self.study else self._segmented
        with self.memory.lock:
            found, size = regions(field, span(progress, 0, 0.8))
        basis = found, size, field.name, self.settings, corrections
        known, measured = self.memory.figures.get(slot, (None, None))
        if known != basis or measured is None:
            subject = Subject(field.name, size, corrected(found, corrections))
            measured = self.question.measure(subject, self.settings, span(progress, 0.8, 1))
            self.memory.figures[slot] = basis, measured
        return measured

    def measure_all(
        self, fields: Sequence[Field], progress: Progress, problems: list[str]
    ) -> Measurements:
        if self.study:
            self.study.validated_model(progress)  # whose failure is no single field's
        return results_of(fields, self.measure, progress, problems)

    def point_check(self, measured: Measurements) -> PointCheck:
        counts = {each.subject.found: self.markup_on(at).counted for at, each in measured.items()}
        return check_by_points(counts)

    def checks(self, measured: Measurements) -> list[str]:
        """How far the fractions are known to be right, and what is amiss with the strokes."""
        sentences = [str(self.point_check(measured))] if self.question.countable else []
        if self.study:
            sentences += [validation_text(self.study.validated_model()), *self.study.notes]
        return list(filter(None, sentences))

    def provenance(self, fields: Iterable[Field]) -> Provenance:
        fields, settings = list(fields), self.settings.record()
        if self.study:
            model, mapping = self.study.model(), self.study.provenance(fields)
            settings |= mapping["settings"] | {"phase": model.names[model.place_of(self.phase)]}
            sources = mapping["sources"]
        else:
            sources = [each.source() for each in fields]
        for source, each in zip(sources, fields, strict=True):
            if corrections := self.markup_on(each).corrections:
                source["corrections"] = fingerprint(corrections)
        return provenance_of(f"metal {self.question.command}", settings, sources)

    def save_labels(self, field: Field, path: Path, progress: Progress = silent) -> None:
        """The numbered grains or particles as a TIFF, or else the phases as a palette PNG."""
        subject, provenance = self.measure(field, progress).subject, self.provenance([field])
        found, size = subject.found, subject.pixel_size
        if self.question.correctable and found.objects:
            numbers = found.objects.labels
            pixels = numbers.astype("uint16" if numbers.itemsize <= 2 else "float32")
            write_image(path, Image(pixels, tags=Tags().sized(size), provenance=provenance))
        else:
            names, colours = [at.name for at in found.phases], [at.colour for at in found.phases]
            write_labels(path, found.classes.labels, names, colours, size, provenance)

    def _segmented(
        self, listed: Field, progress: Progress
    ) -> tuple[Segmentation, PixelSize | None]:
        question, field = self.question, listed.refreshed()
        chosen = {
            name: at for name, at in vars(self.settings).items() if name not in question.later
        }
        typed = field.adjustment.pixel_size
        # So that typing a pixel size does not have the grains found again.
        field = replace(field, adjustment=replace(field.adjustment, pixel_size=None, picture=None))
        known, found, size = self.memory.regions.get(slot := (question.key, field.key), (None,) * 3)
        if found is None or known != (field, chosen):
            mount = question.leaves_out_mount(self.settings)
            micrograph = _prepared(field, chosen["even_light"], mount)
            found, size = (
                question.segment(micrograph, self.settings, progress),
                micrograph.pixel_size,
            )
            self.memory.regions[slot] = (field, chosen), found, size
        return found, (typed, typed) if typed else size

    def _mapped(self, field: Field, progress: Progress) -> tuple[Segmentation, PixelSize | None]:
        assert self.study
        model, slot = self.study.model(progress), (self.question.key, field.key)
        mapped, place = self.study.mapped(field, progress), model.place_of(self.phase)
        known, found, _ = self.memory.regions.get(slot, (None, None, None))
        if found is None or known != (mapped, model.phases, place):
            doubts = tuple(each.replace(field.name, "It", 1) for each in mapped.doubts)
            classes = PackedLabels.of(mapped.labels)
            found = Segmentation(model.phases, classes, None, place, None, doubts, mapped.unlike)
            self.memory.regions[slot] = (mapped, model.phases, place), found, mapped.pixel_size
        return found, mapped.pixel_size


def specimens_of(measured: Measurements) -> dict[str, Survey]:
    """Fields from different folders may be of different specimens, so each has its own result."""
    by_folder: dict[Path, list[Measurement]] = {}
    for each, found in measured.items():
        by_folder.setdefault(each.key[0].parent, []).append(found)
    return dict(zip(telling_tails(by_folder), map(Survey, by_folder.values()), strict=True))


def summary_of(measured: Measurements) -> Table:
    """The table of each specimen's figures, with a column for the folder if there are several."""
    tables = {name: each.summary() for name, each in specimens_of(measured).items()}
    first = next(iter(tables.values()))
    rows = [[name, *row] for name, table in tables.items() for row in table.rows]
    return Table(["Folder", *first.header], rows) if len(tables) > 1 else first


def layer_phase(study: PhaseStudy, field: Field, progress: Progress) -> int:
    """The number of the phase that is most like a layer in this field."""
    model = study.model(progress)
    return model.phases[likeliest_layer(study.mapped(field).labels, len(model.phases))].number


@lru_cache(1)
def _prepared(field: Field, even_light: bool, without_mount: bool) -> Micrograph:
    """Kept, for a threshold that follows its slider."""
    return made_ready(field.load(), even_light, without_mount)
