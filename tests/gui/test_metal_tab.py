import csv
import shutil

import numpy as np
import PIL.Image
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from skimage import data

from sparsegui import read_image
from sparsegui.gui.tabs.metal.session import START
from sparsegui.saved import kinds
from tests.micrographs import class_folders, discs, photographed, saved, texture, with_bar

LEFT = Qt.MouseButton.LeftButton
HALVES = np.repeat(np.arange(260)[None] >= 65, 200, axis=0).astype(np.uint8)


@pytest.fixture
def tab(window):
    tab = window.bench.go_to("metal")
    tab.go_to(tab.recognise)
    return tab


@pytest.fixture
def fields(tab, drop, settle, tmp_path):
    """A quarter of the first is bright, and three quarters of the second."""
    tab.go_to(tab.mapping)
    paths = [
        saved(tmp_path / "fields" / f"f{number}.png", with_bar(photographed(labels)))
        for number, labels in enumerate([HALVES, 1 - HALVES])
    ]
    drop([tmp_path / "fields"])
    settle()
    return paths


@pytest.fixture
def painted(tab, fields, drag):
    drag(tab.mapping.view, (20, 20), (30, 180))
    assert "only “Phase 1” is" in tab.mapping.remark.text()
    tab.mapping.tools.list.setCurrentRow(1)
    drag(tab.mapping.view, (200, 20), (130, 180))
    return tab.mapping


def strokes(tab):
    return next(iter(tab.session.painting.layers.values())).raster()


def text_of(pdf):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages)


def test_the_sample_shows_every_step(tab, settle, window, answer_save, tmp_path):
    tab.sample_button.click()
    settle()
    step = tab.recognise
    assert step.headline.text() == "synthetic ductile iron"
    assert len(step.directions.rows[0].items) == len(step.weights.numbers.rows) == 8
    assert min(step.residuals.numbers.rows, key=lambda row: row[1])[0] == "synthetic ductile iron"
    assert step.nearest.count() == 5
    for plot in (step.residuals, step.coefficients, step.weights):
        for suffix in ("csv", "svg", "png"):
            plot.export(tmp_path / f"plot.{suffix}")
            settle()
            assert (tmp_path / f"plot.{suffix}").stat().st_size > 50
    step.all_button.click()
    answer_save(tmp_path / "kinds.pdf")
    step.report_button.click()
    settle()
    assert [row[1] for row in step.table.table.rows] == ["synthetic ductile iron"] * 3
    assert "100.0% of 12 images were right" in text_of(tmp_path / "kinds.pdf")
    tab.go_to(tab.measure)
    answer_save(tmp_path / "phases.pdf")
    tab.measure.report_button.click()
    settle()
    assert len(tab.measure.pages.by_field.table.rows) == 3
    assert "Graphite, particle diameter, µm" in text_of(tmp_path / "phases.pdf")
    assert not tab.window().bench.unsaved()
    tab.go_to(step)
    step.inspect_button.click()
    settle()
    assert window.tab is window.bench["dictionary"]
    assert window.bench["dictionary"].choice.value().atoms.shape == (48, 33**2)


def test_a_cat_is_a_stranger_to_the_starter_library(tab, drop, settle, tmp_path):
    drop([saved(tmp_path / "cat.png", data.chelsea())])
    settle()
    assert tab.recognise.headline.text() == "Unlike anything in this library"


def test_a_library_is_built_edited_validated_saved_and_reopened(
    tab, drop, settle, answer, answer_save, tmp_path
):
    step = tab.library
    drop([class_folders(tmp_path / "classes", ["dots", "stripes"], 2)])
    settle()
    answer("ask_text", "<b>veins")
    step.class_button.click()
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(saved(tmp_path / "odd.png", texture("stripes", 7))))])
    on_dots = QPointF(step.classes.visualItemRect(step.classes.item(0)).center())
    step.classes.dropEvent(
        QDropEvent(on_dots, Qt.DropAction.CopyAction, files, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    settle()
    step.validate_button.click()
    settle()
    step.references.matrix.setCurrentIndex(step.references.matrix.model().index(0, 2))
    assert [each.caption for each in step.references.gallery.thumbnails] == ["odd.png"]
    step.references.gallery.selectAll()
    step.drop_button.click()
    assert step.references.validation is None
    step.classes.setCurrentRow(2)
    drop([saved(tmp_path / "v.png", texture("veins", 0))])
    settle()
    step.classes.setCurrentRow(1)
    step.remove_button.click()
    step.classes.setCurrentRow(0)
    answer("ask_text", "Punkte")
    step.rename_button.click()
    assert tab.window().bench.unsaved() == ["the library “classes”"]
    answer_save(tmp_path / "mine.sgmodel")
    step.save_button.click()
    settle()
    assert not tab.window().bench.unsaved()
    step.new_button.click()
    settle()
    tab.go_to(tab.recognise)
    drop([tmp_path / "mine.sgmodel", saved(tmp_path / "query.png", texture("veins", 5))])
    settle()
    assert [step.classes.item(row).text() for row in (0, 1)] == ["Punkte (2)", "<b>veins (1)"]
    assert tab.recognise.headline.text() == "<b>veins"


def test_the_map_follows_strokes_eraser_undo_and_redo(tab, painted, drag, settle):
    assert np.mean(painted.overlay.phases.values[:200] == HALVES) > 0.99
    assert "Phase 1: 25.0%" in painted.legend.text()
    before = strokes(tab)
    painted.tools.eraser.click()
    painted.tools.width_box.setValue(41)
    drag(painted.view, (200, 20), (130, 180))
    assert set(np.unique(strokes(tab))) == {0, 255}
    assert painted.overlay is None
    painted.history.undo.click()
    settle()
    assert np.array_equal(strokes(tab), before)
    assert painted.overlay
    painted.history.redo.click()
    settle()
    assert painted.overlay is None


def test_a_folder_is_mapped_and_measured_with_a_drawn_scale(
    tab, painted, drag, settle, answer, answer_save, tmp_path
):
    answer("ask_folder", tmp_path)
    painted.all_button.click()
    settle()
    assert (
        np.mean(np.asarray(PIL.Image.open(tmp_path / "f1_phases.png"))[:200] == 1 - HALVES) > 0.99
    )
    before = strokes(tab)
    tab.calibration.modes["ruler"].click()
    answer("ask_text", "0.1 mm")
    drag(painted.view, (30, 215), (230, 217))
    assert np.array_equal(strokes(tab), before)
    tab.calibration.to_all.click()
    tab.go_to(tab.measure)
    tab.measure.choices.key = "fractions"
    settle()
    answer_save(tmp_path / "fields.csv")
    tab.measure.csv_button.menu().actions()[1].trigger()
    settle()
    rows = list(csv.DictReader((tmp_path / "fields.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["Pixel size, µm"]) for row in rows] == pytest.approx([0.5, 0.5], rel=0.01)
    assert [float(row["Phase 2, area %"]) for row in rows] == pytest.approx([75, 25], abs=0.5)
    assert tab.measure.pages.summary.table.rows[0][1] == "50.0 (fields 25.0 to 75.0)"
    tab.measure.picture.layer_box.setCurrentText("With test lines")
    assert len(tab.measure.picture.lines.xData) > 10


def test_strokes_on_a_second_image_teach_the_first(tab, fields, drag, settle):
    drag(tab.mapping.view, (20, 20), (30, 180))
    tab.stage.images.list.setCurrentRow(1)
    tab.mapping.tools.list.setCurrentRow(1)
    settle()
    drag(tab.mapping.view, (20, 20), (30, 180))
    tab.stage.images.list.setCurrentRow(0)
    settle()
    assert np.mean(tab.mapping.overlay.phases.values[:200] == HALVES) > 0.98
    tab.mapping.layer_box.setCurrentText("Doubt")
    assert tab.mapping.view.overlay.picture is tab.mapping.overlay.doubt


def test_a_table_of_specimens_changes_how_a_library_is_validated(
    tab, drop, settle, answer, tmp_path
):
    drop([class_folders(tmp_path / "classes", ["dots", "veins"], 2)])
    settle()
    rows = [f"{kind}{number}.png;heat {number}" for kind in ("dots", "veins") for number in (0, 1)]
    (tmp_path / "t.csv").write_text("\n".join(["File;Specimen", *rows]))
    answer("ask_tables", [tmp_path / "t.csv"])
    for button in (tab.library.specimens_button, tab.library.validate_button):
        button.click()
        settle()
    assert (
        "4 images were right, each tested without any image of its own"
        in tab.library.references.verdict.text()
    )


def test_the_crop_is_shown_adjusted_and_reset(tab, painted, settle):
    assert tab.stage.shown.crop == (0, 0, 260, 200)
    tab.calibration.modes["crop"].click()
    painted.view.crop_box.setSize((130, 200))
    settle()
    assert "Phase 1: 50.0%" in painted.legend.text()
    for button, width in ((tab.calibration.reset, 260), (painted.history.undo, 130)):
        button.click()
        settle()
        assert tab.stage.shown.crop == (0, 0, width, 200)


def test_strokes_outlive_the_list_a_closing_and_a_move(
    tab, painted, window, drop, settle, answer, answer_save, tmp_path
):
    before = strokes(tab)
    tab.stage.images.set_frames([])
    answer("confirm", False)
    answer("ask_to_save", None)
    assert not window.close()
    answer_save(tmp_path / "m.sgmodel")
    painted.save_button.click()
    settle()
    assert not tab.window().bench.unsaved()
    painted.new_button.click()
    assert tab.session.painting is START.painting
    shutil.move(tmp_path / "fields", tmp_path / "elsewhere")
    drop([tmp_path / "m.sgmodel"])
    settle()
    assert "f0.png: there is no such file" in tab.status.message.text()
    drop([saved(tmp_path / "other" / "f0.png", with_bar(photographed(HALVES, 5)))])
    answer("ask_text", "Ferrite")
    painted.editor.rename_button.click()
    settle()
    assert painted.strokes.picture is None
    assert "Ferrite" in painted.legend.text()
    drop([tmp_path / "elsewhere"])
    settle()
    assert np.array_equal(painted.strokes.picture.values, before)
    assert painted.overlay
    answer("confirm", True)
    answer("ask_to_save", False)


def test_a_pasted_image_is_kept_beside_its_model(
    tab, window, qapp, drag, settle, answer_save, tmp_path
):
    tab.go_to(tab.mapping)
    qapp.clipboard().setImage(QImage(str(saved(tmp_path / "a.png", photographed(HALVES)))))
    window.paste()
    settle()
    qapp.clipboard().clear()
    drag(tab.mapping.view, (20, 20), (30, 180))
    answer_save(tmp_path / "m.sgmodel")
    tab.save()
    settle()
    ((path, _),) = kinds.PHASE_MODEL.load(tmp_path / "m.sgmodel").painting.layers
    assert path.parent == tmp_path
    assert np.array_equal(read_image(path).pixels, photographed(HALVES))


def test_own_images_put_the_sample_away(tab, drop, settle, tmp_path):
    tab.sample_button.click()
    settle()
    drop([saved(tmp_path / "a.png", photographed(HALVES))])
    settle()
    assert ([each.name for each in tab.stage.fields], tab.session.ready) == (["a.png"], False)
    assert "UHCS" in tab.library.name


def test_strokes_of_one_phase_can_be_saved(tab, fields, drag, settle, answer_save, tmp_path):
    drag(tab.mapping.view, (20, 20), (30, 180))
    answer_save(tmp_path / "m.sgmodel")
    tab.save()
    settle()
    assert "holds the strokes, but no model yet" in tab.status.message.text()


def test_labels_are_imported_whole_or_not_at_all(tab, fields, settle, answer, tmp_path):
    good, bad = (
        saved(tmp_path / "f0_mask.png", HALVES * 7),
        saved(tmp_path / "f1.png", discs(shape=(64, 64))),
    )
    for paths, names in (([good, bad], ["Phase 1", "Phase 2"]), ([good], ["0", "7"])):
        answer("ask_images", paths)
        tab.mapping.editor.import_button.click()
        settle()
        assert tab.session.painting.names == names
        assert ("these labels are 64×64" in tab.status.message.text()) == (bad in paths)
    assert np.array_equal(tab.mapping.overlay.phases.values[:200], HALVES)
    answer("ask_text", "Ferrite")
    tab.mapping.editor.rename_button.click()
    tab.mapping.editor.import_labels([saved(tmp_path / "f1.png", 7 - HALVES * 7)])
    settle()
    assert len(tab.session.painting.names) == 2
