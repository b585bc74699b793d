import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from sparsegui.gui import dialogs
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from tests.handwriting import digit, idx_files, on_paper, written
from tests.micrographs import saved

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


@pytest.fixture
def tab(window):
    window.bench.go_to("digits")
    return window.bench["digits"]


@pytest.fixture
def pages(tab, drop, settle, tmp_path):
    """The second form has a cross for its third digit."""
    for name, lines in (("a", ["0042", "35"]), ("b", ["9603", "78"])):
        ink, boxes = written(lines, gap=16)
        if name == "b":
            left, top, width, height = boxes[2]
            rows, columns = np.indices((height, width)) / [[[height]], [[width]]]
            ink[top : top + height, left : left + width] = (
                np.minimum(abs(rows - columns), abs(rows + columns - 1)) < 0.07
            )
        saved(tmp_path / "forms" / f"{name}.png", on_paper(ink))
    drop([tmp_path / "forms"])
    settle()
    return tab.pages


@pytest.fixture
def press(qtbot, tab, settle):
    def press(*keys):
        for key in keys:
            qtbot.keyClick(tab.pages.view, key)
        settle()

    return press


def shown(pages):
    return pages.text.toPlainText().split("\n")


def test_the_sample_is_read_with_and_without_separators(tab, settle):
    tab.sample_button.click()
    settle()
    assert shown(tab.pages) == ["0047120", "1950 386", "2027 01 15", "604918273"]
    tab.form.editors["separators"].click()
    settle()
    assert shown(tab.pages)[1] == "19.50 386"
    assert len(tab.pages.evidence.residuals.numbers.rows) == 10


def test_the_keyboard_finds_and_corrects_a_doubtful_digit_on_another_page(
    tab, pages, press, settle, answer_save, tmp_path
):
    pages.all_button.click()
    settle()
    press(Key.Key_Down)
    assert (pages.frame.name, pages.place) == ("b.png", (0, 2))
    press("5")
    assert shown(pages) == ["9653", "78"]
    assert tab.window().bench.unsaved() == ["the corrections to b.png"]
    answer_save(tmp_path / "out.csv")
    pages.csv_button.click()
    settle()
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Number"] for row in rows if row["Place"] == "1"] == ["0042", "35", "9653", "78"]
    assert [(row["Digit"], row["Flagged"]) for row in rows if row["Checked"] == "yes"] == [
        ("5", "yes")
    ]
    assert not tab.window().bench.unsaved()


def test_digits_are_removed_replaced_undone_and_kept_through_a_change(
    tab, pages, press, settle, click_pixel, monkeypatch
):
    press(Key.Key_Right, Key.Key_Delete, Key.Key_Return)
    left, top, width, height = pages.reading[1, 1].box
    click_pixel(pages.view, left + width // 2, top + height // 2)
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "51")
    press(Key.Key_F2)
    tab.form.editors["method"].setCurrentText("Pixels, OMP")
    settle()
    assert shown(pages) == ["042", "351"]
    pages.undo()
    assert shown(pages) == ["042", "35"]
    tab.form.editors["method"].setCurrentIndex(0)
    pages.again_button.click()
    settle()
    assert shown(pages) == ["0042", "35"]


def test_typing_stays_on_its_line_and_adds_past_the_end(pages, press):
    press(*"12345")
    assert shown(pages) == ["12345", "35"]
    press(Key.Key_PageDown)
    assert pages.frame.name == "b.png"


def test_an_export_outlasts_other_work_and_names_kept_pages(
    tab, pages, press, settle, answer_save, tmp_path
):
    press("7")
    answer_save(tmp_path / "out.txt")
    pages.text_button.click()
    pages.all_button.click()
    tab.form.editors["separators"].click()
    settle()
    assert (tmp_path / "out.txt").read_text().split()[:3] == ["a.png:", "7042", "35"]
    assert "such as a.png" in tab.status.message.text()


def test_a_learned_correction_is_saved_and_used_after_reopening(
    tab, pages, press, window, drop, settle, answer_save, tmp_path
):
    pages.images.list.setCurrentRow(1)
    settle()
    press("5")
    pages.learn_button.click()
    settle()
    assert "the digit model “My digits”" in tab.window().bench.unsaved()
    answer_save(tmp_path / "mine.sgmodel")
    tab.model.save_button.click()
    settle()
    assert kinds.DIGIT_MODEL.load(tmp_path / "mine.sgmodel").added == 1
    tab.training.bundled_button.click()
    window.bench.setCurrentIndex(0)
    drop([tmp_path / "mine.sgmodel"])
    settle()
    pages.again_button.click()
    settle()
    assert (window.tab, shown(pages)) == (tab, ["9653", "78"])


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
    assert [tile.caption for tile in tiles] == ["Input", "Binarised", "Rebuilt"]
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
    assert "which flatters" in step.verdict.text()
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
