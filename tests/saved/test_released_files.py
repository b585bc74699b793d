"""Files as releases saved them. They are never made again: a new format gets a new folder."""

from pathlib import Path

import numpy as np
import pytest

from sparsegui import load_dictionary
from sparsegui.bundled import resource
from sparsegui.digits.classifier import DigitClassifier
from sparsegui.digits.model import bundled_model, load_model
from sparsegui.files.images.reader import list_frames
from sparsegui.metallography.saving import load_library, load_phases
from sparsegui.progress import silent
from sparsegui.recognition.saving import load_classifier
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.workflows.collections.classifying import classify_files
from sparsegui.workflows.collections.index_files import load_catalogue
from sparsegui.workflows.collections.loading import load_collection
from sparsegui.workflows.metal.answers import recognise_field, recogniser_for
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.study import Study
from sparsegui.workflows.project.saving import read_project

FIRST = Path(__file__).parent / "format 1"
PARTICLES = resource("samples", "particles")
IRON = resource("samples", "metal", "fields", "synthetic iron 2.png"), 0


def test_a_dictionary():
    dictionary = load_dictionary(FIRST / "dictionary.sgdict")
    assert dictionary.atoms.shape == (64, 64) and dictionary.provenance["images"] == ["camera.png"]
    np.testing.assert_allclose(np.linalg.norm(dictionary.atoms, axis=1), 1, atol=1e-4)


def test_a_library_still_recognises():
    library = load_library(FIRST / "library.sgmodel")
    found = recognise_field(recogniser_for(library, "best"), Field.at(IRON))
    assert (found.label, found.verdict, len(library.references)) == ("ductile iron", "sure", 4)


def test_a_phase_model_still_maps_as_it_did():
    work = load_phases(FIRST / "phases.sgmodel")
    labels = Study(work).mapped(Field.at(IRON)).labels
    assert len(work.painting.layers) == 1
    assert np.mean(labels[labels < 255] == 0) == pytest.approx(0.5469, abs=0.002)


def test_a_digit_model_still_reads():
    model, others = load_model(FIRST / "digits.sgmodel"), bundled_model().first_of_each(20)
    assert np.mean(DigitClassifier(model).classify(others.glyphs).labels == others.labels) > 0.85


def test_a_classifier_still_classifies():
    model = load_classifier(FIRST / "classifier.sgmodel")
    found, answers = classify_files(model, sorted(PARTICLES.glob("r*/* 1?.jpg")), silent)
    assert [each.label for each in answers] == [frame.path.parent.name for frame in found.frames]
    again = load_collection([PARTICLES / "rings" / "synthetic 1.jpg"]).samples
    for kind, examples in model.examples.items():
        np.testing.assert_allclose(again.vectors(kind)[0], examples[0], atol=2e-3)


def test_an_index_still_knows_its_images():
    catalogue = load_catalogue(FIRST / "index.sgindex")
    likeness = catalogue.likeness(list_frames(PARTICLES / "rings" / "synthetic 2.jpg")[0])
    number, score = catalogue.matches(likeness, SearchSettings())[0]
    assert catalogue.name(number) == "rings/synthetic 2.jpg" and score > 0.5


def test_a_project(tmp_path):
    tabs = read_project(FIRST / "project.sgproj", tmp_path).workbench().tabs
    fusion, metal, digits = tabs["fusion"], tabs["metal"], tabs["digits"]
    assert [frame.read().pixels.ndim for frame in fusion.frames] == [3, 3]
    assert [(len(key[0]), touch.width) for key, touch in fusion.touches] == [(64, 41)]
    (layer,) = metal.work.painting.layers.values()
    assert layer.raster()[100, [30, 100, 200]].tolist() == [0, 255, 1] and metal.work.model
    assert [each.pixel_size for each in metal.work.adjustments.values()] == [0.75] * 3
    assert metal.library.classes == ("ductile iron", "pearlite")
    assert (
        digits.readings[digits.frames[0]].text()[0] == "9047120" and len(digits.model.labels) == 50
    )
    assert tabs["collections"].model.classes == ("rings", "rods")
    assert tabs["change"].settings.measurements == 9 and tabs["change"].paths[0].exists()
    assert tabs["dictionary"].shelf["dictionary.sgdict"].atoms.shape == (64, 64)
    assert (tabs["denoise"].settings.sigma, tabs["batch"].job) == (7.25, "denoise")
