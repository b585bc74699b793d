import gc
import threading
from pathlib import Path

import pytest
import scipy.linalg  # noqa: F401 (so that its BLAS is found too)
from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication
from threadpoolctl import ThreadpoolController

from sparsegui.gui import autosave, dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.window import MainWindow

PATIENCE = 180_000  # ms: the first job may have to compile the kernels
BLAS = ThreadpoolController()


@pytest.fixture(autouse=True, scope="module")
def settled_heap():
    """So that collecting after each test need not walk through all the libraries."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def tidy(qapp, tmp_path_factory, monkeypatch):
    """Fresh settings, garbage collected on this thread only, as in the app, and no thread left."""
    qapp.setOrganizationName("tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    folder = str(tmp_path_factory.mktemp("settings"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: False)
    monkeypatch.setattr(autosave, "recovery_folder", lambda: Path(folder, "recovery"))
    monkeypatch.setattr("sparsegui.workflows.fetching.ADDRESS", Path(folder, "no hub").as_uri())
    before = set(threading.enumerate())
    gc.disable()
    with BLAS.limit(limits=1):  # its threads spin for each other when other tests have the cores
        yield
    gc.collect()
    gc.enable()
    assert set(threading.enumerate()) <= before


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1280, 720)
    window.bench.go_to("fusion")
    window.show()
    return window


@pytest.fixture
def tab(window):
    return window.tab


@pytest.fixture
def settle(qtbot, window):
    def settle():
        runners = window.bench.findChildren(JobRunner)
        qtbot.waitUntil(lambda: not any(runner.busy for runner in runners), timeout=PATIENCE)

    return settle


@pytest.fixture
def drop(window):
    def drop(paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        rest = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(window, QDragEnterEvent(QPoint(600, 300), *rest))
        QApplication.sendEvent(window, QDropEvent(QPointF(600, 300), *rest))

    return drop


@pytest.fixture
def loaded(tab, pair_files, settle):
    tab.open_files(pair_files)
    settle()
    return tab


@pytest.fixture
def fused(loaded, settle):
    loaded.fuse_button.click()
    settle()
    return loaded


@pytest.fixture
def answer_save(monkeypatch):
    return lambda path: monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)


@pytest.fixture
def click_pixel(qtbot):
    def click(view, x, y):
        position = view.mapFromScene(view.box.mapViewToScene(QPointF(x + 0.5, y + 0.5)))
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position)

    return click


@pytest.fixture
def answer(monkeypatch):
    return lambda dialog, value: monkeypatch.setattr(dialogs, dialog, lambda *_: value)


@pytest.fixture
def drag(qtbot, settle):
    def drag(view, *points):
        places = [view.mapFromScene(view.box.mapViewToScene(QPointF(*each))) for each in points]
        qtbot.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=places[0])
        for place in places[1:]:
            qtbot.mouseMove(view.viewport(), place)
        qtbot.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=places[-1])
        settle()

    return drag


@pytest.fixture
def told(monkeypatch):
    monkeypatch.setattr(dialogs, "tell", lambda _, text: texts.append(text))
    return (texts := [])
