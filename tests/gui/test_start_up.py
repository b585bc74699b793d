import os
import subprocess
import sys

SHOW_EVERY_TAB = """
import sys
from sparsegui.cli import main
from sparsegui.gui.window import MainWindow

def report(window):
    print(*window.bench.built)
    for _ in range(window.bench.count()):
        window.bench.step(1)
        window.repaint()
    print(*{name.partition(".")[0] for name in sys.modules})
    window.close()

MainWindow.warm_up = report  # which would import them, on a thread of its own
main([])
"""


def test_the_window_shows_one_tab_and_waits_for_no_engine(tmp_path):
    homes = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    words = [sys.executable, "-c", SHOW_EVERY_TAB]
    printed = subprocess.check_output(words, env=os.environ | homes, text=True, timeout=120)
    built, imported = (set(line.split()) for line in printed.splitlines())
    assert built == {"start"} and "PySide6" in imported
    assert not imported & {"numba", "scipy", "sklearn", "skimage", "cv2", "tifffile", "pydicom"}


def test_looking_at_tabs_changes_no_project_but_a_setting_in_one_does(window, tmp_path):
    window.projects.save(tmp_path / "a.sgproj")
    for _ in range(window.bench.count()):
        window.bench.step(1)
    assert not window.projects.modified
    window.bench["denoise"].form.editors["sigma"].setText("7")
    assert window.projects.modified
    window.bench.go_to("change")
    window.projects.save()
    window.projects.open(tmp_path / "a.sgproj")
    assert window.bench.key == "change" and window.bench["denoise"].form.value().sigma == 7
