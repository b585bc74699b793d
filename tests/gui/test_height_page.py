import csv
import json

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF
from scipy.ndimage import gaussian_filter

from sparsegui import read_image
from sparsegui.imaging.transects import profile_along
from sparsegui.workflows.settings import FileFusionSettings

PLANES, TERRACE, PIXEL, STEP = 4, 60, 0.25, 1.5


@pytest.fixture
def page(tab, settle, tmp_path):
    """Of stairs that rise to the right, one plane a terrace."""
    ground = gaussian_filter(np.random.default_rng(0).uniform(0, 255, (120, PLANES * TERRACE)), 0.7)
    blurs = [gaussian_filter(ground, 1.2 * away) for away in range(PLANES)]
    away = abs(np.arange(ground.shape[1]) // TERRACE - np.arange(PLANES)[:, None])
    stack = np.array([np.choose(each, blurs) for each in away], np.uint8)
    facts = {"axes": "ZYX", "spacing": STEP, "unit": "um"}
    path = tmp_path / "stairs.tif"
    tifffile.imwrite(path, stack, imagej=True, resolution=(1 / PIXEL,) * 2, metadata=facts)
    tab.open_files([path])
    settle()
    tab.fuse()
    settle()
    tab.pages.setCurrentWidget(tab.height_page)
    settle()
    return tab.height_page


def test_a_profile_of_a_plane_is_straight_and_true_to_oblong_pixels():
    rows, columns = np.mgrid[:50, :50].astype(float)
    distances, values = profile_along(2 * columns + rows, ((4, 2), (34, 22)), (1, 2))
    np.testing.assert_allclose(values, 10 + 80 * distances / 50)


def test_stairs_are_measured_in_microns_along_a_drawn_line(
    tab, page, drag, settle, answer_save, tmp_path
):
    *_, value, unit = page.view.describe(QPointF(150, 60)).split()
    assert (float(value), unit) == (pytest.approx(2 * STEP, abs=0.3), "µm")
    drag(page.result_view, (30, 20), (90, 20))
    drag(page.view, (90, 20), (210, 20))  # its end
    drag(page.view, (120, 20), (120, 90))  # all of it
    assert np.allclose(page.line, [(30, 90), (210, 90)], atol=2)
    page.chart.export(tmp_path / "profile.csv")
    settle()
    header, *rows = csv.reader((tmp_path / "profile.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Distance, µm", "Height, µm"]
    ends = np.array(rows, float)[[0, -1]]
    assert np.allclose(ends, [(0, 0), (180 * PIXEL, 3 * STEP)], atol=0.5)
    made = json.loads((tmp_path / "profile.csv.provenance.json").read_text())
    assert made["profile"] == {"line": [list(at) for at in page.line], "step_um": STEP}
    page.form.editors["step"].setText("10")
    answer_save(tmp_path / "height.tif")
    page.save_button.click()
    settle()
    saved = read_image(tmp_path / "height.tif").pixels
    np.testing.assert_array_equal(saved, page.view.item.picture.values)
    assert saved[60, 150] == pytest.approx(20, abs=2)


def test_a_typed_step_and_the_line_stay_with_their_stack(
    window, page, settle, tmp_path, pair_files
):
    page.form.editors["step"].setText("-1")
    assert "must be a number" in page.summary.text() and not page.save_button.isEnabled()
    page.form.editors["step"].setText("7")
    page.set_line(line := ((5.0, 6.0), (70.0, 80.0)))
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    tab = window.bench["fusion"]
    assert (tab.height_page.step(), tab.height_page.line) == (7, line)
    tab.open_files(pair_files)
    settle()
    tab.fuse()
    settle()
    tab.pages.setCurrentWidget(page := tab.height_page)
    settle()
    assert page.chart.numbers.header == ["Distance, px", "Depth, frames"]
    assert "Give the step" in page.summary.text() and not page.save_button.isEnabled()
    tab.form.set_value(FileFusionSettings("infrared"))
    tab.fuse()
    settle()
    assert not page.isVisible()
