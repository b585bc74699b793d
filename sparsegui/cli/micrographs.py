"""What the `metal` commands share: their images, scales and phase model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment, microns_in
from sparsegui.analysis.metallography.mapping.work import PhaseWork
from sparsegui.cli.commands import Call, argument, box, images, switch, together
from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.workflows.metal.fields import Field, list_micrographs
from sparsegui.workflows.metal.objectives import load_objectives

PHASE_MODEL = argument("--model", None, "a phase model", required=True)
ADJUSTMENT = together(
    box("--crop", "the part to use. Default: all but the data bar."),
    argument(
        "--pixel-size", "LENGTH", "in µm, or with a unit. Default: from each file's tags.", type=str
    ),
    switch("--keep-annotations", "do not leave out what looks like a drawn scale bar or label"),
)
FIELDS = together(
    images(),
    ADJUSTMENT,
    argument("--objective", "NAME", "take the pixel size that was saved under this name", type=str),
    argument("--bar", "LENGTH", "what each image's scale bar stands for, as in 50um", type=str),
)
print_report = deferred("sparsegui.gui.pdf:write_pdf")


def adjustment_of(call: Call) -> Adjustment:
    size = microns_in(call.pixel_size) if call.pixel_size else None
    return Adjustment(call.box("crop"), size, keep_annotations=call.keep_annotations)


def fields_of(call: Call) -> tuple[list[Field], list[str]]:
    """The command's fields, and a sentence for each image that could not be opened or scaled."""
    if sum(map(bool, [call.pixel_size, call.objective, call.bar])) > 1:
        raise InputError("Give only one of --pixel-size, --objective and --bar.")
    adjustment, (frames, problems) = adjustment_of(call), call.frames(list_micrographs)
    fields = list({frame.key: Field(frame, adjustment) for frame in frames}.values())
    if call.objective or call.bar:
        size_of = _by_objective(call.objective) if call.objective else _by_bar(microns_in(call.bar))
        sizes = engine.results_of(fields, lambda at, _: size_of(at.load()), call.progress, problems)
        unlike = engine.bars_unlike([*sizes]) if call.bar else {}
        problems += unlike.values()
        kept = (at for at in sizes if at not in unlike)
        fields = [Field(at.frame, replace(adjustment, pixel_size=sizes[at])) for at in kept]
    return fields, problems


def open_study(call: Call) -> engine.PhaseStudy:
    """The model alone, so that a map does not depend on where its image lies."""
    study = engine.trained_study(call.model, call.progress)
    call.model_images = [path for path, _ in study.work.painting.layers]
    return engine.PhaseStudy(PhaseWork(model=study.model()))


def _by_objective(name: str) -> Callable[[engine.Micrograph], float]:
    def size_of(micrograph: engine.Micrograph) -> float:
        if misfit := known[name].misfit(name, micrograph.name, micrograph.shape[1]):
            raise InputError(f"{misfit} If so, give --pixel-size {known[name].pixel_size:.5g}.")
        return known[name].pixel_size

    if name not in (known := load_objectives()):
        saved = f"there is {', '.join(known)}" if known else "save one in the window first"
        raise InputError(f"No objective is called “{name}”; {saved}.")
    return size_of


def _by_bar(microns: float) -> Callable[[engine.Micrograph], float]:
    def size_of(micrograph: engine.Micrograph) -> float:
        if not (bar := micrograph.annotations.bar):
            raise InputError(f"{micrograph.name}: no scale bar was found in it.")
        return microns / bar.length

    return size_of
