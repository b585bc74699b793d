"""A damaged saved file is refused in one line, or else it works and can be saved again."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import load_dictionary, read_image
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.dictionaries.usage import code_image
from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.analysis.metallography.mapping.phase_map import map_phases
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.recognition.descriptors import describe
from sparsegui.analysis.metallography.recognition.recogniser import Recogniser
from sparsegui.bundled import resource
from sparsegui.files.images.reader import list_frames
from sparsegui.files.provenance import dictionary_provenance
from sparsegui.imaging.image import Image
from sparsegui.progress import silent
from sparsegui.saved import kinds
from sparsegui.saved.container import load_container
from sparsegui.workflows.collections.classifying import classify_files
from sparsegui.workflows.collections.index_files import load_index
from sparsegui.workflows.collections.searching import similarities
from sparsegui.workflows.digits.exports import save_digits, sheets_of
from tests.damage import ODD_ARRAYS, ODD_VALUES, Saved, edited, edits, outcome
from tests.projects import opened

FIRST = Path(__file__).parent / "format 1"
PARTICLE = resource("samples", "particles", "rings", "synthetic 2.jpg")
GREY = read_image(resource("samples", "camera.png")).pixels[100:164, 100:164]


def use_dictionary(path):
    dictionary = load_dictionary(path)
    kinds.DICTIONARY.save(path, dictionary.without(np.array([0])))
    assert all(isinstance(each, dict) for each in dictionary_provenance(dictionary)["sources"])
    assert np.isfinite(code_image(dictionary, GREY.astype(np.float32), 3).rebuilt).all()


@cache
def description():
    return describe(prepare_micrograph(Image(GREY), "a"))


def use_library(path):
    kinds.LIBRARY.save(path, library := kinds.LIBRARY.load(path))
    assert all(isinstance(each["sha256"], str | None) for each in library.sources())
    for method in ("best", "paper"):
        found = Recogniser(library, method).recognise(description())
        assert found.label in library.classes and np.isfinite(found.decision.residuals).all()


def check_phases(work):
    numbers = {each.number for each in work.painting.phases}
    assert len(numbers) == len(work.painting.phases)
    assert all({*np.unique(at.raster())} <= {*numbers, 255} for at in work.painting.layers.values())
    for adjustment in work.adjustments.values():
        micrograph = prepare_micrograph(Image(np.tile(GREY, (9, 9))), "a", adjustment)
        assert min(micrograph.crop) >= 0 and min(micrograph.pixel_size or [1]) > 0


def use_phases(path):
    kinds.PHASE_MODEL.save(path, work := kinds.PHASE_MODEL.load(path))
    check_phases(work)
    if model := work.model:
        model.renamed(work.painting.phases)
        model.doubts_about(micrograph := prepare_micrograph(Image(GREY), "a"))
        labels = map_phases(Tiles(micrograph, model.reduction_for(micrograph), True), model).labels
        assert labels.max() < len(model.phases)
        assert not model.validation or 0 <= model.validation.accuracy <= 1


def use_digits(path):
    model = kinds.DIGIT_MODEL.load(path)
    kinds.DIGIT_MODEL.save(
        path, model.with_examples(model.glyphs[:1], model.labels[:1], [{"file": "a"}])
    )
    assert 0 <= model.added <= model.counts.sum()
    assert np.isfinite(DigitClassifier(model, "omp").classify(model.glyphs[:2]).doubts).all()


def use_classifier(path):
    kinds.CLASSIFIER.save(path, model := kinds.CLASSIFIER.load(path))
    (answer,) = classify_files(model, [PARTICLE], silent)[1]
    assert answer.label in model.classes and np.isfinite(answer.decision.residuals).all()


def use_index(path):
    catalogue = load_index(path)
    index = catalogue.index
    # The kernels do not check their bounds.
    assert index.starts[-1] == len(index.words) and (np.diff(index.starts) >= 0).all()
    scores = similarities(catalogue, list_frames(PARTICLE)[0]).scores(SearchSettings())
    assert len(scores) == len(catalogue.entries) and np.isfinite(scores).all()
    assert all(catalogue.name(at) and not catalogue.path(at).is_fifo() for at in range(len(scores)))


def use_project(path):
    project, tabs = opened(path, path.parent)
    project.searched(FIRST).save(path, tabs, {})
    assert opened(path, path.parent)[0].unread.keys() == project.unread.keys()
    pieces = {(key, name): at for key, state in tabs.items() for name, at in vars(state).items()}
    for (_, name), value in pieces.items():
        assert name not in ("row", "step", "sparsity") or abs(value) < 2**31
        assert name != "images" or all(isinstance(frame.key[1], int) for frame in value)
    if work := pieces.get(("metal", "painting")):
        check_phases(work)
    if library := pieces.get(("metal", "library")):
        assert library[1].fingerprint
    readings = dict(pieces.get(("digits", "corrections"), ()))
    save_digits(path.with_suffix(".csv"), readings, {})
    assert len(sheets_of(readings)) <= len(readings) and all(
        at.summary() for at in readings.values()
    )
    if region := pieces.get(("digits", "region")):
        assert min(region.on((90, 90))) >= 0
    for _, touch in pieces.get(("fusion", "retouching"), ()):
        assert touch.points and np.abs([*np.ravel(touch.points), touch.width]).max() < 2**31
    assert isinstance(pieces.get(("collections", "label")), str | None)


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
