"""A user's work is not lost, and is not applied to a picture that it was not made for."""

import shutil

import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import Base

from sparsegui.analysis.fusion.handwork import AlignmentPoints
from sparsegui.gui import autosave, dialogs
from sparsegui.gui.window import MainWindow
from sparsegui.saved import kinds
from sparsegui.workflows.project.saving import Project
from tests.handwriting import on_paper, written
from tests.micrographs import class_folders, discs, photographed, saved
from tests.projects import opened, rewrite

MODEL_PIECES = ("painting", "phase_model")


@pytest.fixture
def reopen(window, settle, tmp_path):
    """Saves, lets `meanwhile` happen, and opens the project again."""

    def reopen(meanwhile=lambda path: None):
        path = tmp_path / "a.sgproj"
        assert window.projects.save(path)
        meanwhile(path)
        window.projects.open(path)
        settle()
        return window.bench

    return reopen


@pytest.fixture
def painted(window, settle, tmp_path):
    tab = window.bench.go_to("metal")
    tab.open_files([path := saved(tmp_path / "field.png", photographed(discs()))])
    tab.go_to(tab.mapping)
    settle()
    for row, x in enumerate((30, 200)):
        tab.mapping.tools.list.setCurrentRow(row)
        tab.mapping.view.painted.emit(((x, 20), (x, 180)))
    tab.stage.adjust(tab.stage.fields, pixel_size=0.5)
    settle()
    return path


@pytest.fixture
def corrected(window, settle, tmp_path):
    tab = window.bench.go_to("digits")
    tab.open_files([path := saved(tmp_path / "page.png", on_paper(written(["4071"])[0]))])
    settle()
    tab.pages.editor.view.typed.emit({(0, 0): "9071"})
    assert tab.pages.reading.text() == ["9071"]
    return path


@pytest.fixture
def asked(monkeypatch):
    """The questions so far. Each is cancelled."""
    monkeypatch.setattr(dialogs, "choose", lambda _, question, *__: questions.append(question))
    return (questions := [])


def rate(path):
    """As a photo manager does: the same pixels in another file."""
    (exif := PIL.Image.Exif())[Base.Rating] = 5
    before = path.read_bytes()
    PIL.Image.fromarray(np.array(PIL.Image.open(path))).save(path, exif=exif)
    assert path.read_bytes() != before


def strokes_of(bench):
    (layer,) = bench["metal"].session.painting.layers.values()
    return layer.raster()


def test_a_library_keeps_its_paths_so_that_adding_its_images_again_doubles_none(
    window, settle, reopen, tmp_path
):
    window.bench["metal"].library.build_from([folder := class_folders(tmp_path / "c", each=2)])
    settle()
    step = reopen()["metal"].library
    assert sorted(each.path for each in step.library.references) == sorted(folder.glob("*/*"))
    step.add([folder / "dots"])
    settle()
    assert len(step.library.references) == 6


def test_what_is_not_understood_is_named_and_saved_again_and_the_rest_opens(
    window, painted, reopen, told, tmp_path
):
    def as_a_later_version(project):
        project.settings["metal"]["measuring"]["roundness"] = 3
        project.settings["metal"]["recognition"]["method"] = "deep"
        project.settings["metal"]["dendrites"] = {"lines": [1, 2]}
        project.settings["spectra"] = {"rows": {"array": "spectra", "row": 0}, "at": {"file": 0}}
        project.arrays["spectra"] = np.arange(4.0)

    before = strokes_of(window.bench)
    bench = reopen(lambda path: rewrite(path, kinds.PROJECT, as_a_later_version))
    np.testing.assert_array_equal(strokes_of(bench), before)
    for name in ("measuring › roundness", "recognition › method", "dendrites", "spectra"):
        assert name in told[0]
    bench["metal"].stage.images.add([saved(tmp_path / "a first.png", photographed(discs()))])
    window.projects.save()
    again = kinds.PROJECT.read(tmp_path / "a.sgproj")
    metal, files = again.settings["metal"], again.provenance["files"]
    assert (metal["measuring"]["roundness"], metal["recognition"]["method"]) == (3, "deep")
    assert metal["dendrites"] == {"lines": [1, 2]} and again.arrays["spectra"].tolist() == [
        0,
        1,
        2,
        3,
    ]
    assert files[again.settings["spectra"]["at"]["file"]]["relative"] == "field.png"


def test_a_setting_that_is_not_understood_is_set_aside_when_the_user_chooses_another(
    window, reopen, told, tmp_path
):
    def unknown_method(project):
        project.settings["fusion"]["settings"]["method"] = "deep"

    form = reopen(lambda path: rewrite(path, kinds.PROJECT, unknown_method))["fusion"].form
    form.editors["method"].setCurrentIndex(form.editors["method"].findData("dwt"))
    window.projects.save()
    again = kinds.PROJECT.read(tmp_path / "a.sgproj")
    assert again.settings["fusion"]["settings"]["method"] == "dwt"
    assert [each["saved"] for each in again.provenance["set_aside"]] == ["deep"]


def test_a_model_of_another_descriptor_length_is_learned_again_from_the_strokes(
    window, painted, reopen, told
):
    def lengthen(project):
        name = project.settings["metal"]["phase_model"]["arrays"]["atoms"]
        project.arrays[name] = np.tile(project.arrays[name], (2, 1))

    strokes, labels = strokes_of(window.bench), window.tab.mapping.overlay.phases.values
    bench = reopen(lambda path: rewrite(path, kinds.PROJECT, lengthen))
    np.testing.assert_array_equal(strokes_of(bench), strokes)
    assert np.mean(bench["metal"].mapping.overlay.phases.values == labels) > 0.99
    assert "phase_model" in told[0] and "learned again" in told[0]


def test_saving_over_another_windows_work_asks_first(window, qtbot, asked, answer, tmp_path):
    def stride():
        return opened(path, tmp_path)[1]["fusion"].settings.stride

    window.projects.save(path := tmp_path / "a.sgproj")
    qtbot.addWidget(other := MainWindow())
    other.projects.open(path)
    for each, value in ((other, 3), (window, 5)):
        each.bench["fusion"].form.editors["stride"].setValue(value)
    assert other.projects.save() and not asked
    assert not window.projects.save() and "another window" in asked[0] and stride() == 3
    answer("choose", "Replace it")
    assert window.projects.save() and stride() == 5


def test_saving_an_old_recovery_over_newer_work_asks_first(window, qtbot, answer, tmp_path):
    window.projects.save(path := tmp_path / "a.sgproj")
    window.tab.form.editors["stride"].setValue(3)
    qtbot.waitUntil(window.projects.autosave.path.exists, timeout=60_000)
    shutil.copy(window.projects.autosave.path, autosave.recovery_folder() / "crashed.sgproj")
    window.tab.form.editors["stride"].setValue(5)
    window.projects.save()
    newer = path.read_bytes()
    answer("choose", "Recover")
    window.projects.offer_recovery()
    assert window.tab.form.value().stride == 3
    answer("choose", None)
    assert not window.projects.save() and path.read_bytes() == newer


@pytest.mark.parametrize("saved_since", [False, True])
def test_strokes_and_scale_wait_while_their_image_is_replaced(
    window, painted, reopen, settle, told, saved_since
):
    def replace(_):
        saved(painted, photographed(discs(seed=5), 5))
        if saved_since:
            window.projects.save()

    strokes, original = strokes_of(window.bench), painted.read_bytes()
    tab = reopen(replace)["metal"]
    assert tab.held_back.isVisible() and tab.mapping.strokes.picture is None
    assert tab.stage.shown.picture.pixel_size is None
    assert "is not the picture that was painted" in tab.mapping.remark.text()
    tab = reopen(lambda _: painted.write_bytes(original))["metal"]
    assert not tab.held_back.isVisible() and tab.stage.shown.picture.pixel_size == (0.5, 0.5)
    np.testing.assert_array_equal(tab.mapping.strokes.picture.values, strokes)
    tab = reopen(replace)["metal"]
    tab.held_back.button.click()
    settle()
    np.testing.assert_array_equal(tab.mapping.strokes.picture.values, strokes)


@pytest.mark.parametrize("saved_since", [False, True])
def test_corrections_wait_while_their_page_is_replaced(
    window, corrected, reopen, told, saved_since
):
    def replace(_):
        saved(corrected, on_paper(written(["3562"])[0]))
        if saved_since:
            window.projects.save()

    original, step = corrected.read_bytes(), reopen(replace)["digits"].pages
    assert step.reading.text() == ["3562"] and step.held_back.isVisible()
    step = reopen(lambda _: corrected.write_bytes(original))["digits"].pages
    assert step.reading.text() == ["9071"] and not step.held_back.isVisible()


def test_new_work_on_a_replaced_image_asks_before_it_displaces_the_old(
    window, painted, reopen, settle, told, answer
):
    strokes, original = strokes_of(window.bench), painted.read_bytes()
    tab = reopen(lambda _: saved(painted, photographed(discs(seed=5), 5)))["metal"]
    answer("confirm", False)
    tab.mapping.view.painted.emit(((99, 99),))
    tab.stage.adjust(tab.stage.fields, pixel_size=3.0)
    settle()
    tab = reopen(lambda _: painted.write_bytes(original))["metal"]
    np.testing.assert_array_equal(tab.mapping.strokes.picture.values, strokes)
    assert tab.stage.shown.picture.pixel_size == (0.5, 0.5)


def test_a_size_for_all_reaches_an_image_that_was_replaced(window, painted, settle, tmp_path):
    stage = window.tab.stage
    stage.images.add([saved(tmp_path / "other.png", photographed(discs(seed=3)))])
    settle()
    saved(painted, photographed(discs(seed=5), 5))
    stage.adjust(stage.fields, pixel_size=2.0)
    settle()
    assert [each.in_force().pixel_size for each in stage.fields] == [2, 2]


def test_an_unknown_mapping_setting_leaves_the_strokes(window, painted, reopen, told):
    def as_a_later_version(project):
        metal = project.settings["metal"]
        for settings in (metal["mapping"], *(metal[at]["settings"] for at in MODEL_PIECES)):
            settings["evenness"] = 3

    before = strokes_of(window.bench)
    bench = reopen(lambda path: rewrite(path, kinds.PROJECT, as_a_later_version))
    np.testing.assert_array_equal(strokes_of(bench), before)
    assert "mapping › evenness" in told[0]


def test_reading_all_shows_the_picture_that_was_read(window, corrected, settle):
    step = window.tab.pages
    saved(corrected, page := on_paper(written(["3562"])[0]))
    step.all_button.click()
    settle()
    assert step.reading.text() == ["3562"]
    np.testing.assert_array_equal(step.view.item.picture.values, page)


def test_alignment_points_come_back_with_their_pair(loaded, reopen):
    pair = loaded.images.frames
    points = AlignmentPoints((((9, 9), (9, 9)),) * 2, tuple(frame.identify() for frame in pair))
    loaded.points = points
    loaded.images.set_frames(pair[:1])
    assert not loaded.points.pairs and loaded.unsaved()["the alignment points"]
    tab = reopen()["fusion"]
    tab.images.set_frames(pair)
    assert tab.points == points


def test_a_painted_image_that_was_rated_and_moved_is_found(window, painted, tmp_path):
    window.projects.save(path := tmp_path / "a.sgproj")
    (tmp_path / "moved").mkdir()
    rate(moved := painted.rename(tmp_path / "moved" / painted.name))
    links = Project.read(path, tmp_path).searched(tmp_path).links
    assert not links.missing and moved in links.paths.values()


def test_a_rating_takes_no_work_away(
    window, fused, painted, corrected, pair_files, reopen, settle, told
):
    fused.retouch.paint(((250, 80), (250, 120)))
    settle()
    retouched, strokes = fused.fused.result.image, strokes_of(window.bench)
    rate(pair_files[0])
    fused.fuse()
    settle()
    np.testing.assert_array_equal(fused.fused.result.image, retouched)
    bench = reopen(lambda _: [rate(path) for path in (pair_files[1], painted, corrected)])
    np.testing.assert_array_equal(bench["fusion"].fused.result.image, retouched)
    np.testing.assert_array_equal(bench["metal"].mapping.strokes.picture.values, strokes)
    assert bench["digits"].pages.reading.text() == ["9071"] and not told


def test_closing_with_only_alignment_points_asks(window, loaded, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda _, question: questions.append(question))
    questions, pictures = [], tuple(frame.identify() for frame in loaded.images.frames)
    loaded.points = AlignmentPoints((((9, 9), (9, 9)), ((90, 70), (90, 70))), pictures)
    assert not window.close() and "the alignment points" in questions[0]
    loaded.points = AlignmentPoints()
