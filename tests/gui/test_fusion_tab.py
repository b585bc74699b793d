import csv
import shutil
import threading
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from sparsegui import Cancelled, denoise, fuse, read_image
from sparsegui.analysis.fusion import focus_mode
from sparsegui.analysis.fusion.alignment import links
from sparsegui.analysis.fusion.settings import METHODS
from sparsegui.files.images import reader
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image
from sparsegui.workflows.settings import FileFusionSettings
from tests.scenes import focus_pair, photograph, psnr, thermal_view


def save_images(folder, **images):
    for name, pixels in images.items():
        PIL.Image.fromarray(pixels).save(folder / f"{name}.png")
    return [folder / f"{name}.png" for name in images]


def colour_at(view, x, y):
    position = view.mapFromScene(view.box.mapViewToScene(QPointF(x, y)))
    return view.viewport().grab().toImage().pixelColor(position).getRgb()[:3]


def test_drop_fuse_and_save(tab, drop, settle, answer_save, tmp_path):
    (folder := tmp_path / "样品 é").mkdir()
    near, far = focus_pair(photograph())
    drop(save_images(folder, 近2=near, 近10=far)[::-1])
    settle()
    assert [frame.name for frame in tab.images.frames] == ["近2.png", "近10.png"]
    assert not tab.save_button.isEnabled()
    tab.fuse_button.click()
    settle()
    assert tab.status.message.text().startswith("Fused as a focus stack")
    answer_save(folder / "结果.png")
    tab.save_button.click()
    settle()
    np.testing.assert_array_equal(read_image(folder / "结果.png").pixels, fuse([near, far]).image)


def test_one_click_on_the_sample_gives_a_result(tab, settle):
    tab.sample_button.click()
    settle()
    assert tab.fused.result.mode == "focus"
    assert tab.pictures.result_view.isVisible()


def test_a_source_is_never_saved_over(fused, settle, answer_save, pair_files):
    before = pair_files[0].read_bytes()
    answer_save(pair_files[0])
    fused.save_button.click()
    settle()
    assert "one of the source files" in fused.status.message.text()
    assert pair_files[0].read_bytes() == before


def test_a_click_shows_the_patchs_evidence_and_its_charts_export(
    fused, settle, click_pixel, tmp_path
):
    click_pixel(fused.pictures.result_view, 250, 160)
    settle()
    evidence = fused.evidence
    assert "source 2" in evidence.title.text()
    assert [len(row.items) for row in evidence.atoms.rows] == [6, 6]  # patch, sign, four atoms
    assert evidence.atoms.isVisible() and not evidence.grab().isNull()
    for suffix in ("csv", "png", "svg"):
        evidence.residuals.export(tmp_path / f"图.{suffix}")
        settle()
    header, *rows = csv.reader((tmp_path / "图.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Atoms used", "near.png", "far.png"]
    assert (np.diff(np.array(rows, float)[:, 1:], axis=0) < 0).all()
    bars = np.asarray(PIL.Image.open(tmp_path / "图.png").convert("RGB"))
    assert (bars == evidence.residuals.series[1].colour).all(axis=2).any()
    assert len(list(ElementTree.parse(tmp_path / "图.svg").iter())) > 20


def test_overlays_colour_the_result(fused, settle):
    pictures = fused.pictures
    plain = colour_at(pictures.result_view, 280, 200)
    pictures.overlay_choice.setCurrentText("Source used")
    settle()
    assert colour_at(pictures.result_view, 280, 200)[2] > plain[2] + 20  # source 2 is blue
    pictures.overlay_choice.setCurrentText("Smooth, edge or texture")
    settle()
    assert "Texture" in pictures.legend.text()
    assert set(np.unique(pictures.result_view.overlay.picture.values)) == {0, 1, 2}


def test_the_split_shows_a_source_on_the_left_and_the_result_on_the_right(tab, settle, tmp_path):
    tab.open_files(
        save_images(tmp_path, a=np.full((64, 64), 40, "u1"), b=np.full((64, 64), 200, "u1"))
    )
    settle()
    tab.form.set_value(FileFusionSettings("infrared", "dwt"))
    tab.fuse()
    settle()
    tab.pages.setCurrentWidget(tab.pictures.split_page)
    view = tab.pictures.split_view
    view.line.setValue(20)
    assert [colour_at(view, x, 9)[0] for x in (10, 30)] == [40, 120]
    assert [view.describe(QPointF(x, 9)) for x in (10, 30)] == ["x 10, y 9:  40", "x 30, y 9:  120"]


def test_views_zoom_and_pan_together(fused, qtbot):
    view = fused.pictures.source_views[0]
    view.box.scaleBy((0.2, 0.2), QPointF(40, 50))
    view.box.sigRangeChangedManually.emit([True, True])
    qtbot.keyClick(view, Qt.Key.Key_Right, Qt.KeyboardModifier.ControlModifier)
    shown = fused.pictures.result_view.box.viewRect()
    assert (shown.center() - view.box.viewRect().center()).manhattanLength() < 0.01
    assert shown.height() < 120


def test_compare_methods_scores_all_and_any_can_be_chosen(loaded, settle, tmp_path, answer_save):
    loaded.compare_button.click()
    settle()
    table = loaded.methods.table
    assert table.isVisible()
    assert all(cell > 0 for _, *cells in table.table.rows for cell in cells)
    table.selectRow(3)
    assert loaded.form.value().method == "dwt"
    expected = fuse(focus_pair(photograph()), method="dwt").image
    np.testing.assert_array_equal(loaded.fused.result.image, expected)
    answer_save(tmp_path / "scores.csv")
    table.ask_and_export()
    settle()
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Method"] for row in rows] == list(METHODS)


def test_clicked_points_align_two_sensors(tab, settle, click_pixel, tmp_path, qtbot):
    tab.open_files(save_images(tmp_path, a=photograph(), b=thermal_view(photograph())[30:, 50:]))
    settle()

    def pick():
        dialog = QApplication.activeModalWidget()
        for x, y in ((70, 50), (290, 230)):
            click_pixel(dialog.views[0], x, y)
            click_pixel(dialog.views[1], x - 50, y - 30)
        dialog.accept()

    QTimer.singleShot(100, pick)
    tab.points_button.click()
    settle()
    transform = tab.fused.result.scene.placement.transforms[1]
    assert transform @ [180, 140, 1] == pytest.approx([130, 110, 1], abs=1.5)


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda tab: tab.status.cancel_button.click(),
        lambda tab: tab.form.editors["align"].click(),
        lambda tab: tab.images.set_frames(tab.images.frames[::-1]),
        lambda tab: tab.window().close(),
    ],
    ids=["cancel", "setting", "input", "close"],
)
def test_an_interrupted_job_stops_and_never_shows(loaded, settle, qtbot, monkeypatch, interrupt):
    started, stopped = threading.Event(), threading.Event()

    def endless(*asked):
        *asked, progress = asked
        started.set()
        with pytest.raises(Cancelled):
            while True:
                progress(0.5, "Working")
        stopped.set()
        return real(*asked, lambda *_: None)

    real = focus_mode.fuse_focus
    monkeypatch.setattr(focus_mode, "fuse_focus", endless)
    loaded.fuse_button.click()
    qtbot.waitUntil(started.is_set, timeout=180_000)
    assert loaded.status.bar.isVisible()
    interrupt(loaded)
    loaded.runner.shut_down()
    qtbot.wait(20)
    assert stopped.is_set()
    assert loaded.fused is None
    assert not loaded.status.bar.isVisible()


def test_a_job_that_raises_is_reported_and_the_tab_works_on(loaded, settle, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(focus_mode, "fuse_focus", lambda *_: 1 / 0)
        loaded.fuse_button.click()
        settle()
    assert "division by zero" in loaded.status.message.text()
    loaded.fuse_button.click()
    settle()
    assert psnr(loaded.fused.result.image, photograph()) > 45


def test_a_changed_setting_does_not_repeat_the_alignment(fused, settle, monkeypatch):
    monkeypatch.setattr(links, "refine", lambda *_: 1 / 0)
    fused.form.editors["method"].setCurrentText(METHODS["dwt"])
    assert "press Fuse" in fused.status.message.text()
    fused.fuse_button.click()
    settle()
    assert fused.fused.result.settings.method == "dwt"


def test_a_file_that_changed_on_disk_is_read_again(fused, settle, pair_files):
    shutil.copy(*pair_files)
    fused.fuse_button.click()
    settle()
    np.testing.assert_array_equal(fused.fused.result.image, read_image(pair_files[0]).pixels)


def test_a_bad_file_is_named_as_plain_text_and_the_others_are_kept(tab, drop, settle, pair_files):
    (bad := pair_files[0].with_name("a &amp; b.png")).write_text("no picture")
    drop([*pair_files, bad])
    settle()
    assert len(tab.images.frames) == 2
    assert "a &amp; b.png: this is not a PNG" in tab.status.message.text()
    assert tab.status.message.textFormat() == Qt.TextFormat.PlainText


def test_300_dropped_files_are_opened_off_the_gui_thread(tab, drop, settle, tmp_path, monkeypatch):
    paths = save_images(tmp_path, **{f"f{number}": photograph()[:32] for number in range(300)})
    threads, reading = set(), reader.reading
    monkeypatch.setattr(
        reader, "reading", lambda *a: threads.add(threading.get_ident()) or reading(*a)
    )
    drop(paths[:150])
    drop(paths[150:])
    settle()
    assert [frame.path for frame in tab.images.frames] == paths
    assert threads and threading.get_ident() not in threads


def test_after_fusing_dropped_images_start_the_next_set(fused, drop, settle, tmp_path):
    more = save_images(tmp_path, a=photograph(), b=photograph())
    for path in more:
        drop([path])
        settle()
    assert [frame.path for frame in fused.images.frames] == more
    assert fused.fused is None


def test_a_stack_that_gained_pages_on_disk_is_not_fused_in_part(tab, settle, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", focus_pair(photograph()), photometric="rgb")
    tab.open_files([tmp_path / "a.tif"])
    settle()
    tifffile.imwrite(tmp_path / "a.tif", focus_pair(photograph()) * 2, photometric="rgb")
    tab.fuse()
    settle()
    assert "number of pages has changed" in tab.status.message.text()


def test_the_sources_can_be_denoised_first(loaded, settle):
    loaded.form.editors["denoise"].click()
    loaded.fuse_button.click()
    settle()
    expected = fuse([denoise(frame).image for frame in focus_pair(photograph())]).image
    np.testing.assert_array_equal(loaded.fused.result.image, expected)


def test_images_can_be_reordered_and_removed(loaded, pair_files):
    loaded.images.list.setCurrentRow(1)
    loaded.images.move_up()
    assert [frame.path for frame in loaded.images.frames] == pair_files[::-1]
    loaded.images.remove_selected()
    assert [frame.path for frame in loaded.images.frames] == pair_files[:1]
    assert not loaded.fuse_button.isEnabled()


def test_only_the_settings_that_apply_are_shown_and_named_for_a_batch(tab):
    def shown():
        names = {name for name, editor in tab.form.editors.items() if not editor.isHidden()}
        return names - {"mode", "method", "denoise"} | (
            set() if tab.dictionary.isHidden() else {"dictionary"}
        )

    tab.form.set_value(FileFusionSettings("focus", stride=4))
    assert shown() == {"align", "match_exposure", "smoothness", "dictionary"}
    assert tab.batch_offer("fuse").words == ["Kind: Different focus"]
    tab.form.set_value(FileFusionSettings("medical", "sparse", stride=4))
    assert shown() == {"align", "align_sensors", "max_atoms", "error_bound", "stride", "dictionary"}
    assert "Patch step: 4 px" in tab.batch_offer("fuse").words
    tab.form.set_value(FileFusionSettings(method="max"))
    assert shown() == {"align", "align_sensors", "match_exposure"}


def test_smoothness_shows_by_itself_once_with_zoom_and_strokes_kept(fused, settle, monkeypatch):
    fused.retouch.paint(((250, 80), (250, 120)))
    fused.link.zoom(3)
    settle()
    zoomed, files, runs = fused.link.shown, fused.fused.files, []
    real = files.fuse
    monkeypatch.setattr(files, "fuse", lambda *asked: runs.append(asked) or real(*asked))
    for value in (0.6, 0.7, 0.9):
        fused.form.editors["smoothness"].setValue(value)
    settle()
    assert fused.fused.result.settings.smoothness == 0.9 and len(runs) < 3
    assert fused.link.shown == zoomed and len(fused.fused.touches) == 1
    fused.form.editors["align"].click()
    fused.form.editors["smoothness"].setValue(0.1)
    assert not fused.runner.busy and "press Fuse" in fused.status.message.text()


def test_a_projection_is_shown_inspected_and_compared(loaded, settle, click_pixel):
    loaded.form.set_value(FileFusionSettings(method="max"))
    loaded.fuse()
    settle()
    np.testing.assert_array_equal(loaded.fused.result.image, np.maximum(*focus_pair(photograph())))
    click_pixel(loaded.pictures.result_view, 250, 160)
    settle()
    assert "projection" in loaded.evidence.summary.text()
    loaded.form.editors["stride"].setValue(8)
    loaded.compare()
    settle()
    assert loaded.methods.table.selectedIndexes()
    assert loaded.fused.result.settings == loaded.form.value()


def test_points_are_offered_when_sensors_could_not_be_aligned(loaded, settle, tmp_path):
    loaded.fuse_button.click()
    settle()
    assert not loaded.points_offer.isVisible()
    for name in ("chelsea", "grass"):
        write_image(tmp_path / f"{name}.png", Image(photograph(name)))
    loaded.form.set_value(FileFusionSettings("infrared"))
    loaded.images.add(
        [tmp_path / "chelsea.png", tmp_path / "grass.png"], replace=True, then=loaded.fuse
    )
    settle()
    assert loaded.points_offer.isVisible() and "too few edges" in loaded.status.message.text()
