"""A batch in the window takes its settings and models from the job's own tab."""

from dataclasses import replace

from sparsegui.digits.model import bundled_model
from sparsegui.errors import InputError
from sparsegui.files import BUNDLED_DICTIONARIES
from sparsegui.files.dictionaries import Dictionary, bundled_dictionary
from sparsegui.fusion.coders import coders_for
from sparsegui.metallography.adjustment import Adjustment
from sparsegui.metallography.lengths import microns_in
from sparsegui.metallography.recognition.recogniser import classes_in_use
from sparsegui.progress import Progress
from sparsegui.workflows.batch.recipes import Recipe
from sparsegui.workflows.batch.recipes.denoising import Denoising
from sparsegui.workflows.batch.recipes.digits import Reading
from sparsegui.workflows.batch.recipes.fusing import Fusing
from sparsegui.workflows.batch.recipes.metal import Adjustments, Measuring, Recognising
from sparsegui.workflows.metal.libraries import starter_library
from sparsegui.workflows.metal.study import Study
from sparsegui.workflows.project.state import BatchState, DigitsState, MetalState, Workbench


def recipe_from(workbench: Workbench, progress: Progress) -> Recipe:
    batch: BatchState = workbench.tabs["batch"]
    if batch.job == "fuse":
        dictionary = _dictionary(workbench, "fusion")
        coders_for(dictionary)  # refuses one that does not fit
        return Fusing(workbench.tabs["fusion"].settings, dictionary)
    if batch.job == "denoise":
        settings = workbench.tabs["denoise"].settings
        return Denoising(settings, _dictionary(workbench, "denoise"))
    if batch.job == "digits":
        digits: DigitsState = workbench.tabs["digits"]
        return Reading(digits.model or bundled_model(), digits.settings, digits.region)
    metal: MetalState = workbench.tabs["metal"]
    size = microns_in(batch.pixel_size) if batch.pixel_size else None
    adjustments = Adjustments(Adjustment(pixel_size=size), metal.work.adjustments)
    if batch.job == "recognise":
        classes_in_use(library := metal.library or starter_library())
        return Recognising(library, metal.recognition, adjustments)
    if not (metal.work.model or metal.work.painting.layers):
        raise InputError("There is no phase model yet; paint or open one under Metallography.")
    model = metal.learned or Study(metal.work).model(progress)
    phase = model.place_of(metal.measured_phase)
    return Measuring(replace(metal.work, model=model), phase, metal.measuring, adjustments)


def _dictionary(workbench: Workbench, tab: str) -> Dictionary | None:
    name = workbench.tabs[tab].dictionary
    if name in BUNDLED_DICTIONARIES:
        return bundled_dictionary(BUNDLED_DICTIONARIES[name])
    return workbench.tabs["dictionary"].shelf.get(name)
