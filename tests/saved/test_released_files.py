"""Files as releases saved them. They are never made again: a new format gets a new folder."""

from pathlib import Path

import numpy as np
import pytest

from sparsegui import load_dictionary
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.bundled import resource
from sparsegui.files.images.reader import list_frames
from sparsegui.progress import silent
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.collections.classifying import classify_files
from sparsegui.workflows.collections.index_files import load_index
from sparsegui.workflows.collections.loading import load_collection
from sparsegui.workflows.collections.searching import similarities
from sparsegui.workflows.metal.answers import recognise_field, recogniser_for
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.study import PhaseStudy
from tests.projects import opened

FIRST = Path(__file__).parent / "format 1"
PARTICLES = resource("samples", "particles")
IRON = resource("samples", "metal", "fields", "synthetic iron 2.png"), 0


def test_a_dictionary():
    dictionary = load_dictionary(FIRST / "dictionary.sgdict")
    assert dictionary.atoms.shape == (64, 64) and dictionary.provenance["images"] == ["camera.png"]
    np.testing.assert_allclose(np.linalg.norm(dictionary.atoms, axis=1), 1, atol=1e-4)


def test_a_library_still_recognises():
    library = kinds.LIBRARY.load(FIRST / "library.sgmodel")
    found = recognise_field(recogniser_for(library, "best"), Field.at(IRON))
    assert (found.label, found.verdict, len(library.references)) == ("ductile iron", "sure", 4)
    assert library.references[0].path.name == "synthetic ductile iron 1.jpg"


def test_a_phase_model_still_maps_as_it_did():
    work = kinds.PHASE_MODEL.load(FIRST / "phases.sgmodel")
    labels = PhaseStudy(work).mapped(Field.at(IRON)).labels
    assert len(work.painting.layers) == 1
    assert np.mean(labels[labels < 255] == 0) == pytest.approx(0.5469, abs=0.002)


def test_a_digit_model_still_reads():
    model, others = (
        kinds.DIGIT_MODEL.load(FIRST / "digits.sgmodel"),
        bundled_digit_model().first_of_each(20),
    )
    assert np.mean(DigitClassifier(model).classify(others.glyphs).labels == others.labels) > 0.85


def test_a_classifier_still_classifies():
    model = kinds.CLASSIFIER.load(FIRST / "classifier.sgmodel")
    found, answers = classify_files(model, sorted(PARTICLES.glob("r*/* 1?.jpg")), silent)
    assert [each.label for each in answers] == [frame.path.parent.name for frame in found.frames]
    again = load_collection([PARTICLES / "rings" / "synthetic 1.jpg"]).samples
    for kind, examples in model.examples.items():
        np.testing.assert_allclose(again.vectors(kind)[0], examples[0], atol=2e-3)


def test_an_index_still_knows_its_images():
    catalogue = load_index(FIRST / "index.sgindex")
    likeness = similarities(catalogue, list_frames(PARTICLES / "rings" / "synthetic 2.jpg")[0])
    number, score = catalogue.matches(likeness, SearchSettings())[0]
    assert catalogue.name(number) == "rings/synthetic 2.jpg" and score > 0.5


def test_a_project(tmp_path):
    project, tabs = opened(FIRST / "project.sgproj", tmp_path)
    fusion, metal, digits = tabs["fusion"], tabs["metal"], tabs["digits"]
    assert not project.unread and not project.links.trouble()
    assert [frame.read().pixels.ndim for frame in fusion.images] == [3, 3]
    ((picture, stroke),) = fusion.retouching
    assert stroke.width == 41 and any(frame.shows(picture) for frame in fusion.images)
    (layer,) = metal.painting.painting.layers.values()
    assert layer.raster()[100, [30, 100, 200]].tolist() == [0, 255, 1] and metal.phase_model
    assert [each.pixel_size for each in metal.painting.adjustments.values()] == [0.75] * 3
    assert metal.library[1].classes == ("ductile iron", "pearlite")
    assert dict(digits.corrections)[digits.images[0]].text()[0] == "9047120"
    assert len(digits.model[1].labels) == 50
    assert tabs["collections"].model.classes == ("rings", "rods")
    assert tabs["change"].settings.measurements == 9 and tabs["change"].paths[0].exists()
    assert tabs["change"].step == 1  # Simulate, which was the first
    assert tabs["dictionary"].shelf["dictionary.sgdict"].atoms.shape == (64, 64)
    assert (tabs["denoise"].settings.sigma, tabs["batch"].job) == (7.25, "denoise")
