import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt

from sparsegui.gui.tabs.metal.measure.count_dialog import CountDialog
from sparsegui.gui.tabs.metal.measure.report_page import ReportPage
from sparsegui.workflows.metal.objectives import load_objectives, objectives_path
from tests.micrographs import discs, labelled, photographed, saved
from tests.tessellations import bricks, cells, etched, true_intercept


@pytest.fixture
def tab(window):
    return window.bench.go_to("metal")


@pytest.fixture
def ask(tab, drop, settle, tmp_path):
    def ask(question, *pictures):
        for number, each in enumerate(pictures):
            saved(tmp_path / "heat 7" / f"f{number}.png", each)
        drop([tmp_path / "heat 7"])
        settle()
        tab.measure.asking.buttons[question].click()
        settle()
        return tab.measure

    return ask


@pytest.fixture
def type_in(qtbot, settle):
    def type_in(box, text, wait=True):
        box.selectAll()
        qtbot.keyClicks(box, text)
        qtbot.keyClick(box, Qt.Key.Key_Return)
        if wait:
            settle()

    return type_in


def figure(step, key):
    return [each[key] for each in step.pages.by_field.table.records()]


def text_of(pdf):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages)


def test_a_folder_a_question_a_size_and_a_click_give_the_report(
    tab, ask, type_in, answer_save, qtbot, tmp_path
):
    fields = [cells(seed=seed) for seed in range(3)]
    step = ask("grains", *map(etched, fields))
    answer_save(tmp_path / "r.pdf")
    type_in(tab.calibration.size_box, "0,5", wait=False)
    step.report_button.click()
    qtbot.waitUntil(lambda: (tmp_path / "r.pdf").exists() and not step.runner.busy, timeout=60_000)
    g = -6.6439 * np.log10(np.mean([*map(true_intercept, fields)]) / 2000) - 3.288
    _, printed, count = step.pages.summary.table.rows[0]
    assert (float(printed.split()[0]), count) == (pytest.approx(g, abs=0.15), 3)
    assert f"Grain size G {printed} 3" in text_of(tmp_path / "r.pdf")


def test_boundaries_are_added_removed_and_undone_on_the_picture(ask, drag, settle, click_pixel):
    step = ask("grains", etched(bricks()))
    picture, whole = step.picture, len(step.pages.numbers)
    for tool, line, change in (
        ("cut", [(50, 47), (50, 73)], 1),
        ("join", [(90, 60), (130, 60)], 0),
        ("drop", [(170, 60)], -1),
    ):
        picture.tools[tool].click()
        drag(picture.view, *line)
        assert len(step.pages.numbers) == whole + change
    picture.history.undo.click()
    picture.tools["move"].click()
    settle()
    click_pixel(picture.view, 100, 60)
    row = step.pages.objects.table.rows[step.pages.objects.currentIndex().row()]
    assert row[1] == pytest.approx(2 * 40 * 30, rel=0.05)
    picture.history.clear.click()
    settle()
    assert len(step.pages.numbers) == whole and not step.session.markups


def test_the_threshold_follows_its_slider_and_goes_back_to_automatic(ask, settle):
    labels = discs(12, phases=3)
    step = ask("particles", photographed(labels))
    editor, automatic = (
        step.choices.forms["particles"].editors["threshold"],
        figure(step, "area_percent"),
    )
    assert editor.slider.value() == round(figure(step, "threshold")[0])
    for level, dark in ((102, labels == 1), (146, labels > 0)):
        editor.slider.setValue(0)
        editor.slider.setValue(level)
        settle()
        assert figure(step, "area_percent") == pytest.approx([100 * dark.mean()], rel=0.12)
    editor.unset.click()
    settle()
    assert figure(step, "area_percent") == automatic


def test_regions_are_included_and_excluded(tab, ask, drag):
    step = ask("fractions", photographed(labels := discs()))
    for mode, line in (("include", [(20, 20), (200, 180)]), ("exclude", [(100, -5), (250, 195)])):
        tab.calibration.modes[mode].click()
        drag(step.picture.view, *line)
    assert figure(step, "dark_percent") == pytest.approx(
        [100 * labels[20:180, 20:100].mean()], abs=1.5
    )
    assert tab.stage.shown.left_out.values[[100, 100, 5], [50, 150, 50]].astype(bool).tolist() == [
        False,
        True,
        True,
    ]


def test_a_pixel_size_goes_only_to_images_like_its_own_and_can_be_named(
    tab, ask, type_in, answer, settle, tmp_path
):
    saved(tmp_path / "heat 7" / "tagged.tif", photographed(discs()), 2)
    step = ask("particles", *map(photographed, (discs(), discs(seed=1), discs(shape=(100, 130)))))
    type_in(tab.calibration.size_box, "500 nm")
    assert figure(step, "Pixel size, µm") == [0.5, 0.5, None, 2]
    menu = tab.calibration.objectives.menu()
    answer("ask_text", "A & B")
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text().startswith("Save")).trigger()
    tab.stage.images.list.setCurrentRow(2)
    settle()
    menu.aboutToShow.emit()
    for agreed, size in ((False, None), (True, 0.5)):
        answer("confirm", agreed)  # that this picture of another width was only cropped
        menu.actions()[0].trigger()
        settle()
        assert figure(step, "Pixel size, µm")[2] == size
    assert list(load_objectives()) == ["A & B"]
    objectives_path().unlink()


def test_a_drawn_bar_is_offered_and_scales_only_images_with_the_same_label(
    tab, ask, type_in, answer
):
    step = ask("particles", labelled(0, "50 um"), labelled(1, "50 um"), labelled(2, "20 um"))
    assert "100.0 pixels" in tab.calibration.bar_text.text()
    type_in(tab.calibration.bar_box, "50 um")
    assert figure(step, "Pixel size, µm") == [pytest.approx(0.5, rel=0.01)] * 2 + [None]
    answer("confirm", True)  # that the image which got this size follows
    type_in(tab.calibration.bar_box, "40 um")
    assert figure(step, "Pixel size, µm") == [pytest.approx(0.4, rel=0.01)] * 2 + [None]


def test_no_report_is_saved_while_a_limit_is_no_number(
    tab, ask, type_in, answer_save, settle, tmp_path
):
    step = ask("particles", photographed(discs()))
    for text, saves in (("ten", False), ("1 %", True)):
        type_in(step.report_page.bounds["area_percent"][1], text)
        answer_save(tmp_path / "r.pdf")
        step.report_button.click()
        settle()
        assert (tmp_path / "r.pdf").exists() == saves
    assert "Fail" in text_of(tmp_path / "r.pdf")


def test_a_point_count_rulers_and_limits_reach_the_report_and_the_project(
    tab, window, ask, drag, settle, type_in, answer_save, monkeypatch, tmp_path
):
    def correct_ten(dialog):
        for row in range(10):
            dialog.change(row)
        return True

    step = ask("fractions", photographed(discs()), photographed(discs(seed=1)))
    assert "not been checked" in step.remark.text()
    for confirm in (lambda _: True, correct_ten):
        monkeypatch.setattr(CountDialog, "exec", confirm)
        step.count_button.click()
        settle()
    assert [len({*each.counted}) for each in step.session.markups.values()] == [50, 50]
    step.picture.tools["ruler"].click()
    drag(step.picture.view, (20, 20), (120, 20))
    page = step.report_page
    type_in(page.lines["lab"], "North Lab")
    type_in(page.lines["sample"], "S-1")
    type_in(page.bounds["dark_percent"][1], "5")
    assert "Fail" in step.pages.headline.text()
    assert ReportPage(tab.status).details.lab == "North Lab"
    assert window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    answer_save(tmp_path / "r.pdf")
    (step := window.bench["metal"].measure).report_button.click()
    settle()
    wanted = "100 points, the map was right at 90|Dark phase is too high by 10|S-1|at most 5| px"
    assert [each for each in wanted.split("|") if each not in text_of(tmp_path / "r.pdf")] == []
    step.stage.images.set_frames([])
    assert step.report_page.details.sample == ""


def test_corrections_wait_while_their_file_holds_another_picture(tab, ask, drag, settle, tmp_path):
    step = ask("particles", photographed(discs(8)))
    step.picture.tools["drop"].click()
    drag(step.picture.view, (0, 100), (259, 100))
    saved(tmp_path / "heat 7" / "f0.png", photographed(other := discs(8, seed=3)))
    tab.refresh()
    settle()
    assert figure(step, "area_percent") == pytest.approx([100 * other.mean()], rel=0.02)
    assert tab.held_back.isVisible()
    tab.held_back.button.click()
    settle()
    assert figure(step, "area_percent")[0] < 95 * other.mean()


def test_each_question_has_its_sample(tab, settle):
    tab.sample_button.click()
    for key, first in (
        ("", "Grain size G"),
        ("particles", "Area %"),
        ("graphite", "Graphite"),
        ("layer", "Mean thickness, µm"),
    ):
        if key:
            tab.measure.choices.key = key
        settle()
        assert tab.measure.pages.headline.text().startswith(first)
        assert len(tab.measure.pages.by_field.table.rows) == 3
    assert not tab.window().bench.unsaved()
