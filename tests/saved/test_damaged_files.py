"""A damaged saved file is refused in one line, or else it works and can be saved again."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import read_image
from sparsegui.bundled import resource
from sparsegui.dictionaries.usage import code_image
from sparsegui.digits.classifier import DigitClassifier
from sparsegui.digits.model import load_model, save_model
from sparsegui.files.container import load_container
from sparsegui.files.dictionaries import load_dictionary, save_dictionary
from sparsegui.files.images.model import Image
from sparsegui.files.images.reader import list_frames
from sparsegui.metallography import saving as metal
from sparsegui.metallography.mapping.phase_map import map_phases
from sparsegui.metallography.mapping.tiles import Tiles
from sparsegui.metallography.micrograph import prepare
from sparsegui.metallography.recognition.descriptors import describe
from sparsegui.metallography.recognition.recogniser import Recogniser
from sparsegui.progress import silent
from sparsegui.recognition.saving import load_classifier, save_classifier
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.workflows.collections.classifying import classify_files
from sparsegui.workflows.collections.index_files import load_catalogue
from sparsegui.workflows.digits.exports import as_table
from sparsegui.workflows.project.saving import read_project, save_project
from tests.damage import ODD_ARRAYS, ODD_VALUES, Saved, edited, edits, outcome

FIRST = Path(__file__).parent / "format 1"
PARTICLE = resource("samples", "particles", "rings", "synthetic 2.jpg")
GREY = read_image(resource("samples", "camera.png")).pixels[100:164, 100:164]


def use_dictionary(path):
    dictionary = load_dictionary(path)
    save_dictionary(path, dictionary.without(np.array([0])))
    assert all(isinstance(each, dict) for each in dictionary.origin()["sources"])
    assert np.isfinite(code_image(dictionary, GREY.astype(np.float32), 3).rebuilt).all()


@cache
def description():
    return describe(prepare(Image(GREY), "a"))


def use_library(path):
    metal.save_library(path, library := metal.load_library(path))
    assert all(isinstance(each["sha256"], str | None) for each in library.sources())
    for method in ("best", "paper"):
        found = Recogniser(library, method).recognise(description())
        assert found.label in library.classes and np.isfinite(found.decision.residuals).all()


def check_phases(work):
    numbers = {each.number for each in work.painting.phases}
    assert len(numbers) == len(work.painting.phases)
    assert all({*np.unique(at.raster())} <= {*numbers, 255} for at in work.painting.layers.values())
    for adjustment in work.adjustments.values():
        micrograph = prepare(Image(np.tile(GREY, (9, 9))), "a", adjustment)
        assert min(micrograph.crop) >= 0 and min(micrograph.pixel_size or [1]) > 0


def use_phases(path):
    metal.save_phases(path, work := metal.load_phases(path))
    check_phases(work)
    if model := work.model:
        model.renamed(work.painting.phases)
        model.doubts_about(micrograph := prepare(Image(GREY), "a"))
        labels = map_phases(Tiles(micrograph, model.reduction_for(micrograph)), model).labels
        assert labels.max() < len(model.phases)
        assert not model.validation or 0 <= model.validation.accuracy <= 1


def use_digits(path):
    model = load_model(path)
    save_model(path, model.with_examples(model.glyphs[:1], model.labels[:1], [{"file": "a"}]))
    assert 0 <= model.added <= model.counts.sum()
    assert np.isfinite(DigitClassifier(model, "omp").classify(model.glyphs[:2]).doubts).all()


def use_classifier(path):
    save_classifier(path, model := load_classifier(path))
    (answer,) = classify_files(model, [PARTICLE], silent)[1]
    assert answer.label in model.classes and np.isfinite(answer.decision.residuals).all()


def use_index(path):
    catalogue = load_catalogue(path)
    index = catalogue.index
    # The kernels do not check their bounds.
    assert index.starts[-1] == len(index.words) and (np.diff(index.starts) >= 0).all()
    scores = catalogue.likeness(list_frames(PARTICLE)[0]).scores(SearchSettings())
    assert len(scores) == len(catalogue.entries) and np.isfinite(scores).all()
    assert all(catalogue.name(at) and not catalogue.path(at).is_fifo() for at in range(len(scores)))


def use_project(path):
    saved = read_project(path, path.parent)
    assert saved.home is None or saved.home.parts
    workbench = saved.searched(FIRST).workbench()
    save_project(path, workbench, saved.links.known)
    for state in workbench.tabs.values():
        assert all(abs(vars(state).get(at, 0)) < 2**31 for at in ("row", "step", "sparsity"))
        for frame in vars(state).get("frames", ()):
            assert isinstance(frame.key[1], int)
    if state := workbench.tabs.get("metal"):
        check_phases(state.work)
        assert isinstance(state.measured_phase, int | None)
        assert state.library is None or state.library.fingerprint
    if state := workbench.tabs.get("digits"):
        assert as_table(state.readings).header and (state.model is None or state.model.summary())
        assert all(each.summary() for each in state.readings.values())
        assert state.region is None or min(state.region.on((90, 90))) >= 0
    if state := workbench.tabs.get("fusion"):
        for _, touch in state.touches:
            assert touch.points and np.abs([*np.ravel(touch.points), touch.width]).max() < 2**31
    if state := workbench.tabs.get("change"):
        assert len(state.device_files) == 3
    if state := workbench.tabs.get("collections"):
        assert isinstance(state.label, str | None) and (state.model is None or state.model.classes)


USES = {
    "dictionary.sgdict": use_dictionary,
    "library.sgmodel": use_library,
    "phases.sgmodel": use_phases,
    "digits.sgmodel": use_digits,
    "classifier.sgmodel": use_classifier,
    "index.sgindex": use_index,
    "project.sgproj": use_project,
}
released = cache(lambda name: Saved(FIRST / name))


@pytest.mark.parametrize("name", USES)
@given(st.data())
def test_a_changed_value_or_array_is_refused_or_works(tmp_path, name, data):
    saved, path = released(name), tmp_path / name
    if data.draw(st.booleans()):
        place, value = (data.draw(st.sampled_from(at)) for at in (saved.places, ODD_VALUES))
        saved.with_value(path, place, value)
    else:
        array, change = (data.draw(st.sampled_from(at)) for at in (saved.arrays, [*ODD_ARRAYS]))
        saved.with_array(path, array, change)
    outcome(USES[name], path)


KINDS = {"dictionary.sgdict": "dictionary", "phases.sgmodel": "phase model"}


@pytest.mark.parametrize("name", KINDS)
@given(changes=edits)
def test_changed_bytes_are_refused_or_change_nothing(tmp_path, name, changes):
    whole = load_container(FIRST / name, KINDS[name])
    (tmp_path / name).write_bytes(edited((FIRST / name).read_bytes(), changes))
    found = outcome(load_container, tmp_path / name, KINDS[name])
    np.testing.assert_equal(vars(found or whole), vars(whole))
