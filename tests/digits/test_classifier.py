import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import InputError, classify_digits
from sparsegui.analysis.digits.classifier import Classified, DigitClassifier
from sparsegui.analysis.digits.evaluation import Evaluation
from sparsegui.analysis.digits.glyphs import glyph_of
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.single import dark_ink, drawing_of, ink_of_digit, spoiled
from sparsegui.files.idx import read_idx
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.classifiers import classifier_for
from sparsegui.workflows.digits.examples import evaluate_digits, read_examples
from tests.handwriting import digit, idx_files, on_paper

BUNDLED = bundled_digit_model()
UNSEEN = np.arange(5000).reshape(10, 500)[:, 400:410].ravel()  # not among the first 120 a class
TURNS = np.linspace(0, 2 * np.pi, 30)
DRAWINGS = {
    0: [np.column_stack([30 * np.sin(TURNS), 50 * np.cos(TURNS)])],
    1: [[(0, 0), (2, 100)]],
    4: [[(10, 0), (0, 55), (65, 55)], [(48, 5), (46, 100)]],
    7: [[(0, 0), (60, 0), (25, 100)], [(15, 52), (70, 50)]],
}


@pytest.mark.parametrize(
    ("method", "floor"), [("best", 0.97), ("half", 0.8), ("lasso", 0.8), ("omp", 0.8)]
)
def test_each_method_reads_digits_that_it_has_not_seen(method, floor):
    classifier, some = (
        DigitClassifier(BUNDLED.first_of_each(120), method),
        UNSEEN[:: 1 if floor > 0.9 else 4],
    )
    found = classifier.classify(BUNDLED.glyphs[some])
    assert np.mean(found.labels == BUNDLED.labels[some]) >= floor
    explained = classifier.explain(BUNDLED.glyphs[some[0]])
    assert np.allclose(explained.decision.residuals, found.residuals[0], atol=1e-4)
    assert (
        np.corrcoef(
            explained.reconstruction.ravel(),
            classifier.coder.pictures(explained.glyph[None]).ravel(),
        )[0, 1]
        > 0.7
    )


def test_size_place_depth_and_pen_do_not_matter():
    pictures = []
    for value in range(10):
        ink = digit(value, 3, 200)
        thin = cv2.erode(ink, np.ones((13, 13)))
        pictures += [
            np.pad(ink, ((0, 400), (300, 0))),
            thin > 0.4,
            (digit(value, 3, 14) * 900 + 80).astype(np.uint16),
        ]
    assert classify_digits(pictures).labels.tolist() == np.repeat(range(10), 3).tolist()


def test_a_digit_gets_the_same_answer_alone_and_in_a_batch():
    batch = classify_digits(BUNDLED.glyphs[UNSEEN])
    assert np.allclose(
        classify_digits(BUNDLED.glyphs[UNSEEN[57:58]]).residuals[0], batch.residuals[57], atol=1e-4
    )


def test_blank_empty_and_bad_input():
    assert classify_digits(np.zeros((1, 28, 28))).flagged.tolist() == [True]
    assert classify_digits([]).labels.shape == (0,)
    for bad in (np.zeros((28, 28)), np.full((1, 5, 5), np.nan)):
        with pytest.raises(InputError, match="N×H×W"):
            classify_digits(bad)


@pytest.mark.parametrize(("noise", "shade"), [(0, 0), (30, 0), (10, 0.7)])
@pytest.mark.parametrize(("zoom", "corner"), [(0.15, 3), (6, 200)])
def test_drawings_are_read_at_any_size_and_when_spoiled(zoom, corner, noise, shade):
    drawings = [
        drawing_of([np.multiply(each, zoom) + corner for each in strokes])
        for strokes in DRAWINGS.values()
    ]
    glyphs = np.array([glyph_of(dark_ink(spoiled(each, noise, shade))) for each in drawings])
    assert classifier_for(BUNDLED, "best").classify(glyphs).labels.tolist() == list(DRAWINGS)


def test_a_small_digit_on_a_shaded_sheet_is_found():
    glyph = glyph_of(
        ink_of_digit(on_paper(np.pad(digit(6, 0, 20), 110), shade=0.3).astype(np.float32))
    )
    assert classify_digits([glyph]).labels.tolist() == [6]


def test_a_correction_is_learned_can_be_changed_and_is_saved(tmp_path):
    odd, model = glyph_of(np.eye(40) + np.eye(40)[::-1])[None], BUNDLED.first_of_each(5)
    for label in (3, 8):
        model = model.with_examples(odd, np.array([label]))
        kinds.DIGIT_MODEL.save(tmp_path / "m.sgmodel", model)
        assert classify_digits(odd, tmp_path / "m.sgmodel").labels.tolist() == [label]
    reopened = kinds.DIGIT_MODEL.load(tmp_path / "m.sgmodel")
    assert (reopened.added, len(reopened.labels)) == (1, 51)


def test_a_model_of_two_digits_answers_only_those():
    model = DigitModel(BUNDLED.glyphs[[1500, 3500]], BUNDLED.labels[[1500, 3500]])
    assert set(DigitClassifier(model).classify(BUNDLED.glyphs[UNSEEN]).labels) == {3, 7}
    with pytest.raises(InputError, match="at least two"):
        DigitModel(model.glyphs[:1], model.labels[:1])


def test_the_rejection_curve_sets_the_most_doubtful_aside_first():
    doubts, labels = np.linspace(0, 1, 200), np.zeros(200, int)
    labels[[0, 198, 199]] = 1
    found = Evaluation(
        np.zeros(200), 0 * labels, Classified(labels, doubts, doubts > 0.999, doubts), 0
    )
    assert found.rejection_curve()[:4] == pytest.approx(
        [300 / 200, 200 / 199, 100 / 198, 100 / 197]
    )
    assert found.unflagged_error == 2 / 199


@given(st.integers(0, 5), st.integers(1, 9), st.sampled_from(["", ".gz"]), st.integers(1, 20))
def test_idx_files_round_trip_and_a_cut_one_is_refused(tmp_path, count, side, ending, cut):
    pictures = np.random.default_rng(side).integers(0, 256, (count, side, side + 1), np.uint8)
    path, _ = idx_files(tmp_path, pictures, np.zeros(count, np.uint8), ending)
    assert np.array_equal(read_idx(path), pictures)
    path.write_bytes(path.read_bytes()[:-cut])
    with pytest.raises(InputError):
        read_idx(path)


@pytest.mark.whole_set
def test_mnist(digit_sets):
    test = read_examples([digit_sets / "mnist"])
    assert evaluate_digits(test, BUNDLED.first_of_each(120), "best").confusion.accuracy >= 0.986
    found = evaluate_digits(test, BUNDLED, "best")
    assert found.confusion.accuracy >= 0.992
    assert found.answers.flagged.mean() <= 0.03
    assert found.unflagged_error <= 0.0025
    assert found.known == 0
