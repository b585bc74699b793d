import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from sparsegui.analysis.digits.page.region import Region
from sparsegui.bundled import resource
from sparsegui.gui import autosave
from sparsegui.gui.window import MainWindow
from sparsegui.sparse.dictionary import bundled_dictionary
from tests.micrographs import saved
from tests.scenes import photograph


@pytest.fixture
def lab(window, settle, tmp_path, pair_files):
    """A folder with images, and a project that has work in every tab."""
    (lab := tmp_path / "实验").mkdir()
    bench, metal = window.bench, resource("samples", "metal", "fields", "synthetic iron 1.png")
    form = resource("samples", "digits", "synthetic form.jpg")
    near, far, field, page = (
        Path(shutil.move(at, lab) if at in pair_files else shutil.copy(at, lab))
        for at in (*pair_files, metal, form)
    )
    for tab, paths in (
        (bench["fusion"], [near, far]),
        (bench["metal"], [field]),
        (bench["digits"], [page]),
    ):
        tab.open_files(paths)
    bench["denoise"].open_files([saved(lab / "noisy.png", photograph()[:64, :64])])
    bench["dictionary"]._show_new("Mine", bundled_dictionary("edge").without(np.arange(9)), True)
    settle()
    bench["fusion"].dictionary.choose("Mine")
    bench["fusion"].form.editors["stride"].setValue(3)
    bench["fusion"].fuse()
    bench["denoise"].form.editors["sigma"].setText("7,25")
    bench["metal"].go_to(bench["metal"].mapping)
    bench["metal"].stage.adjust(bench["metal"].stage.fields, pixel_size=0.75)
    bench["digits"].pages.region = Region((0, 0, 750, 225))
    bench["digits"].refresh()
    bench["batch"].choices.set_folders([lab])
    settle()
    bench["fusion"].retouch.paint(((250, 80), (250, 120)))
    for row, x in enumerate((30, 200)):
        bench["metal"].mapping.tools.list.setCurrentRow(row)
        bench["metal"].mapping.view.painted.emit(((x, 20), (x, 180)))
    bench["digits"].pages.editor.view.typed.emit({(0, 0): "9047120"})
    settle()
    assert window.projects.save(lab / "work.sgproj")
    return lab


def what_shows(bench):
    strokes = next(iter(bench["metal"].session.painting.layers.values())).raster()
    return {
        "fused": bench["fusion"].fused.result.image.tobytes(),
        "fusion": (bench["fusion"].form.value(), bench["fusion"].dictionary.name),
        "strokes": strokes.tobytes(),
        "map": bench["metal"].mapping.overlay.phases.values.tobytes(),
        "size": bench["metal"].calibration.size_box.text(),
        "text": bench["digits"].pages.reading.text(),
        "region": bench["digits"].pages.region,
        "sigma": bench["denoise"].form.value().sigma,
        "atoms": bench["dictionary"].examiner.study.dictionary.atoms.tobytes(),
    }


def test_a_project_moved_with_its_images_opens_as_it_was(window, lab, settle, drop, qtbot, told):
    before, old = what_shows(window.bench), window.bench
    assert before["text"][0] == "9047120" and window.windowTitle() == "work – sparsegui"
    moved = lab.rename(lab.with_name("moved"))
    drop([moved / "work.sgproj"])
    qtbot.waitUntil(lambda: window.bench is not old, timeout=60_000)
    settle()
    assert what_shows(window.bench) == before
    assert window.bench["batch"].choices.folders == [moved]
    assert not window.projects.modified and not told


def test_missing_images_are_asked_for_and_their_work_outlasts_their_absence(
    window, lab, settle, answer, tmp_path, told
):
    before, away = what_shows(window.bench), tmp_path / "away" / "deeper"
    away.mkdir(parents=True)
    for path in [*lab.glob("*.png"), *lab.glob("*.jpg")]:
        path.rename(away / f"renamed {path.name}")
    saved(away.parent / "near.png", photograph())  # the right name, but another picture
    assert window.projects.save()  # while they are out of reach
    answer("choose", "Open without them")
    window.projects.open(lab / "work.sgproj")
    settle()
    assert "no such file" in window.bench["fusion"].status.message.text()
    window.bench["fusion"].fuse()
    assert window.projects.save()
    answer("choose", "Search a folder…")
    answer("ask_folder", away.parent)
    window.projects.open(lab / "work.sgproj")
    settle()
    assert what_shows(window.bench) == before and window.projects.modified and not told


def test_a_copy_keeps_its_results_to_itself_and_names_an_image_that_differs(
    window, loaded, pair_files, tmp_path, tmp_path_factory, told
):
    window.bench["batch"].choices.output.choose(tmp_path / "out")
    window.projects.save(tmp_path / "a.sgproj")
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("copy") / "lab")
    (tmp_path / "out").mkdir()
    saved(copy / "far.png", photograph())
    window.projects.open(copy / "a.sgproj")
    assert window.bench["batch"].choices.output.path == copy / "out"
    assert "far.png, were taken from their old place" in told[0]


def test_a_changed_image_is_named(window, loaded, pair_files, tmp_path, told):
    window.projects.save(tmp_path / "a.sgproj")
    saved(pair_files[1], photograph())
    window.projects.open(tmp_path / "a.sgproj")
    assert "far.png, have changed" in told[0]


def test_a_pasted_image_is_kept_inside_the_project(window, settle, qtbot, tmp_path):
    image = QImage(20, 10, QImage.Format.Format_RGB32)
    image.fill(QColor(1, 2, 3))
    QApplication.clipboard().setImage(image)
    window.paste()
    settle()
    QApplication.clipboard().clear()
    window.projects.save(tmp_path / "a.sgproj")
    window.close()
    qtbot.addWidget(again := MainWindow())
    again.projects.open(tmp_path / "a.sgproj")
    assert again.bench["fusion"].images.frames[0].read().pixels[0, 0].tolist() == [1, 2, 3]


def test_closing_asks_about_handwork_and_stays_open_if_saving_fails(
    window, fused, settle, answer, answer_save, tmp_path, told
):
    answer("ask_to_save", None)
    assert window.projects.may_leave()  # a result is made again with one click
    fused.retouch.paint(((250, 80),))
    settle()
    assert not window.close()
    answer("ask_to_save", True)
    answer_save(tmp_path / "nowhere" / "a.sgproj")
    assert not window.close() and "cannot be written" in told[0]
    answer_save(tmp_path / "a.sgproj")
    assert window.close() and (tmp_path / "a.sgproj").exists()
    assert not list(autosave.recovery_folder().glob("*"))


def test_a_damaged_project_leaves_the_work_as_it_is(window, loaded, tmp_path, told):
    (tmp_path / "a.sgproj").write_bytes(b"PK\x03\x04 and no more")
    window.projects.open(tmp_path / "a.sgproj")
    assert "damaged" in told[0] and window.bench["fusion"] is loaded


CRASH = """
import os, pathlib, sys
from PySide6.QtWidgets import QApplication
from sparsegui.gui import autosave
from sparsegui.gui.window import MainWindow
autosave.recovery_folder = lambda: pathlib.Path(sys.argv[1])
application, window = QApplication([]), MainWindow()
window.projects.open(pathlib.Path(sys.argv[2]))
window.bench["fusion"].form.editors["stride"].setValue(5)
while not list(autosave.recovery_folder().glob("*.sgproj")):
    application.processEvents()
os.kill(os.getpid(), 9)
"""


def test_work_is_recovered_after_a_crash_but_not_from_a_living_window(
    window, loaded, answer, qtbot, tmp_path
):
    window.projects.save(path := tmp_path / "a.sgproj")
    subprocess.run([sys.executable, "-c", CRASH, autosave.recovery_folder(), path], timeout=120)
    answer("choose", "Recover")
    window.projects.offer_recovery()
    assert window.bench["fusion"].form.value().stride == 5 and len(window.tab.images.frames) == 2
    assert window.projects.path == path and "not saved" in window.windowTitle()
    qtbot.addWidget(second := MainWindow())
    assert second.projects.autosave.orphans() == []
    window.projects.save()
    qtbot.waitUntil(lambda: not list(autosave.recovery_folder().glob("*.sgproj")))


def test_a_fault_on_any_thread_shows_details_that_can_be_copied(window, tab, settle, qtbot):
    tab.runner.run(lambda _: 1 / 0, print)
    settle()
    qtbot.waitUntil(window.faults.isVisible)
    window.faults.copy_button.click()
    assert "Traceback" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in tab.status.message.text()
    QApplication.clipboard().clear()
