import csv

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from tests.handwriting import FIELDS, TABLE, askew, digit, filled_form, idx_files, on_paper, written
from tests.micrographs import saved

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


@pytest.fixture
def tab(window):
    window.bench.go_to("digits")
    return window.bench["digits"]


@pytest.fixture
def pages(tab, drop, settle, tmp_path):
    """The second page has a blot for its third digit."""
    for name, lines in (("a", ["0042", "35"]), ("b", ["9603", "78"])):
        ink, boxes = written(lines, gap=16)
        if name == "b":
            left, top, width, height = boxes[2]
            ink[top : top + height, left : left + width] = 1
        saved(tmp_path / "forms" / f"{name}.png", on_paper(ink))
    drop([tmp_path / "forms"])
    settle()
    return tab.pages


@pytest.fixture
def press(qtbot, tab, settle):
    """Keys go to the cell that is being typed, if there is one."""

    def press(*keys, held=Qt.KeyboardModifier.NoModifier):
        grid = tab.pages.editor.view
        for key in keys:
            qtbot.keyClick(
                next(filter(QLineEdit.isVisible, grid.findChildren(QLineEdit)), grid), key, held
            )
            QApplication.processEvents()  # Enter is handled in the next round
            settle()

    return press


def shown(pages):
    cells = pages.editor.view.cells
    columns = range(cells.columnCount())
    return [" ".join(cells.index(y, x).data() for x in columns) for y in range(cells.rowCount())]


def test_the_sample_becomes_a_workbook_with_its_blot_marked(tab, settle, answer_save, tmp_path):
    tab.sample_button.click()
    settle()
    assert shown(tab.pages)[0] == "0412 12.50 +1.6 307" and tab.pages.place == (0, 3, 2)
    assert len(tab.pages.evidence.residuals.numbers.rows) == 10
    answer_save(tmp_path / "out.xlsx")
    tab.pages.table_button.click()
    settle()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0]
    assert [cell.value for cell in sheet[2]] == [413, 9.84, -3.7, 58]
    assert [at.coordinate for row in sheet for at in row if at.comment] == ["C4"]
    tab.form.editors["separators"].click()
    settle()
    assert shown(tab.pages)[0] == "0412 1250 16 307"


def test_the_keyboard_finds_and_corrects_a_flagged_cell_on_another_page(
    tab, pages, press, settle, answer_save, tmp_path
):
    pages.all_button.click()
    settle()
    press(Key.Key_F3)
    assert (pages.frame.name, pages.place) == ("b.png", (0, 0, 0))
    press(*"9653", Key.Key_Return)
    assert shown(pages) == ["9653", "78"]
    assert tab.window().bench.unsaved() == ["the corrections to b.png"]
    answer_save(tmp_path / "out.csv")
    pages.digits_button.click()
    settle()
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Number"] for row in rows if row["Place"] == "1"] == ["0042", "35", "9653", "78"]
    assert "".join(row["Digit"] for row in rows if row["Checked"] == "yes") == "9653"
    assert not tab.window().bench.unsaved()


def test_cells_are_emptied_typed_undone_and_kept_through_a_change(
    tab, pages, press, settle, click_pixel
):
    press(Key.Key_Delete)
    click_pixel(pages.view, 70, 140)
    press(Key.Key_F2, Key.Key_End, "1", Key.Key_Return)
    tab.form.editors["method"].setCurrentText("Pixels, OMP")
    settle()
    assert shown(pages) == ["", "351"]
    pages.undo()
    assert shown(pages) == ["", "35"]
    tab.form.editors["method"].setCurrentIndex(0)
    pages.again_button.click()
    settle()
    assert shown(pages) == ["0042", "35"]
    press(Key.Key_PageDown)
    assert pages.frame.name == "b.png"


def test_rows_and_columns_are_added_moved_formatted_and_copied(
    pages, press, answer_save, settle, tmp_path
):
    changes = pages.editor.changes
    for change in ("Move rows down", "Add a column to the left"):
        changes[change].trigger()
    press(*"=A1", Key.Key_Return)
    for change in ("Move cells up", "Move columns right", "Add a row below", "Remove rows"):
        changes[change].trigger()
    press(Key.Key_Left)
    pages.editor.format.setCurrentText("1 decimal")
    pages.editor.format.activated.emit(0)
    press("a", "c", held=Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "3.5\t=A1\n004.2\t"
    pages.images.set_frames(pages.images.frames[:1])
    answer_save(tmp_path / "out.csv")
    pages.table_button.click()
    settle()
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == ["3.5,'=A1", "004.2,"]


def test_fields_are_added_where_nothing_was_found(tab, drop, settle, drag, press, tmp_path):
    drop([saved(tmp_path / "a.png", on_paper(np.zeros((300, 500))))])
    settle()
    tab.pages.field_button.click()
    drag(tab.pages.view, (50, 50), (250, 120))
    press(*"-4.5", Key.Key_Return)
    assert shown(tab.pages) == ["-4.5"]


def test_what_is_being_typed_outlasts_a_new_setting_and_undoing_it_reads_anew(
    tab, pages, press, settle
):
    press(*"77")
    tab.form.editors["separators"].click()
    settle()
    press(Key.Key_Return)
    assert shown(pages) == ["77", "35"]
    pages.undo()
    settle()
    assert shown(pages) == ["0042", "35"] and not pages.review.stale


def test_an_added_field_is_read(pages, press, drag):
    pages.editor.changes["Remove rows"].trigger()
    pages.field_button.click()
    drag(pages.view, (25, 25), (260, 95))
    assert shown(pages) == ["35", "0042"]


def test_a_template_is_marked_saved_and_reads_each_form_into_a_row(
    tab, window, drop, drag, settle, qtbot, answer_save, tmp_path
):
    saved(tmp_path / "forms" / "a.png", on_paper(filled_form("0042", "12.50")))
    rows = [["12", "", "98"], ["", "460", ""]]
    saved(tmp_path / "forms" / "b.png", np.rot90(askew(on_paper(filled_form("35", "7.5", rows)))))
    drop([tmp_path / "forms"])
    settle()
    tab.go_to(step := tab.marking)
    step.new_button.click()
    settle()
    for name, (left, top, width, height) in (FIELDS | {"n": TABLE}).items():
        drag(step.view, (left, top), (left + width, top + height))
        qtbot.keyClicks(step.field_name, f"{name}\r")
    assert window.bench.unsaved() == ["the template “a”"]
    answer_save(tmp_path / "record.sgmodel")
    step.save_button.click()
    settle()
    step.close_button.click()
    drop([tmp_path / "record.sgmodel"])
    settle()
    step.read_button.click()
    answer_save(tmp_path / "out.csv")
    tab.pages.table_button.click()
    settle()
    header, *forms = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith("Image,Batch,Mass,n r1 c1,n r1 c2,")
    assert forms == ["a.png,0042,12.50,,,,,,", "b.png,35,7.5,12,,98,,460,"]


def test_an_export_outlasts_other_work_and_names_kept_pages(
    tab, pages, press, settle, answer_save, tmp_path
):
    press("7", Key.Key_Return)
    answer_save(tmp_path / "out.txt")
    pages.text_button.click()
    pages.all_button.click()
    tab.form.editors["separators"].click()
    settle()
    assert (tmp_path / "out.txt").read_text().split()[:3] == ["a.png:", "7", "35"]
    assert "such as a.png" in tab.status.message.text()


def test_a_learned_correction_is_saved_and_used_after_reopening(
    tab, pages, press, window, drop, settle, answer_save, tmp_path
):
    press(Key.Key_Down, *"85", Key.Key_Return)
    pages.learn_button.click()
    settle()
    assert "the digit model “My digits”" in tab.window().bench.unsaved()
    answer_save(tmp_path / "mine.sgmodel")
    tab.model.save_button.click()
    settle()
    assert kinds.DIGIT_MODEL.load(tmp_path / "mine.sgmodel").added == 2
    tab.training.bundled_button.click()
    window.bench.go_to("fusion")
    drop([tmp_path / "mine.sgmodel"])
    settle()
    pages.again_button.click()
    settle()
    assert (window.tab, pages.reading.text()) == (tab, ["0042", "85"])


def test_a_region_holds_for_every_form(pages, settle, answer_save, tmp_path):
    pages.region_choice.click()
    pages.region_choice.box.setPos((10, 105), finish=False)
    pages.region_choice.box.setSize((400, 75))
    pages.images.list.setCurrentRow(1)
    answer_save(tmp_path / "out.txt")
    pages.text_button.click()
    settle()
    assert pages.region_choice.region() == (10, 105, 400, 75)
    assert (tmp_path / "out.txt").read_text().split() == ["a.png:", "35", "b.png:", "78"]


def test_the_pad_reads_at_each_lift_of_the_pen(tab, qtbot, settle):
    tab.go_to(step := tab.draw)
    for answer, points in (("1", [(40, 10), (39, 50)]), ("4", [(24, 10), (20, 32), (48, 32)])):
        qtbot.mousePress(step.pad, LEFT, pos=QPoint(*points[0]))
        for point in points[1:]:
            qtbot.mouseMove(step.pad, QPoint(*point))
        qtbot.mouseRelease(step.pad, LEFT, pos=QPoint(*points[-1]))
        settle()
        assert step.answer.text() == answer
    clean = step.evidence.panels.rows[0].items[0].values
    step.noise.setValue(20)
    step.shade.setValue(50)
    settle()
    tiles = step.evidence.panels.rows[0].items
    assert [tile.caption for tile in tiles] == ["Input", "Ink", "Rebuilt"]
    assert tiles[0].values.mean() < clean.mean() - 30
    assert step.answer.text() == "4"
    step.clear_button.click()
    settle()
    assert not step.evidence.atoms.rows


def test_a_model_is_trained_evaluated_and_inspected(tab, window, drop, settle, tmp_path):
    few, step = bundled_digit_model().first_of_each(8), tab.training
    drop(idx_files(tmp_path, few.glyphs, few.labels))
    settle()
    step.train_button.click()
    settle()
    wrong = few.labels.copy()
    wrong[0] = 5
    drop(idx_files(tmp_path, few.glyphs, wrong)[:1])
    settle()
    step.evaluate_button.click()
    settle()
    assert "98.75% of 80 digits" in step.verdict.text()
    assert "expect less" in step.verdict.text()
    assert step.curve.series[0].values[0] == 1.25
    step.matrix.setCurrentIndex(step.matrix.model().index(5, 1))
    assert (step.cell.rows[0].title, len(step.cell.rows[0].items)) == ("5, taken for 0: 1", 1)
    step.inspect_button.click()
    settle()
    assert window.bench["dictionary"].choice.value().atoms.shape == (80, 784)


def test_a_folder_of_examples_is_added_to_the_model(tab, drop, settle, tmp_path):
    for value in (2, 6):
        saved(tmp_path / "own" / str(value) / "a.png", on_paper(np.pad(digit(value), 9)))
    drop([tmp_path / "own"])
    settle()
    tab.training.add_button.click()
    settle()
    model = tab.model.load()
    assert (model.added, len(model.labels)) == (2, len(bundled_digit_model().labels) + 2)
    assert model.labels[:2].tolist() == [2, 6]
