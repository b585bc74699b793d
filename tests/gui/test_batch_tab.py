import numpy as np
import pytest

from sparsegui import fuse, read_image
from tests.cards import shot
from tests.micrographs import saved
from tests.scenes import focus_pair, photograph


@pytest.fixture
def tab(window):
    window.bench.go_to("batch")
    return window.bench["batch"]


@pytest.fixture
def folder(tmp_path):
    for name in range(30):
        for ending, frame in zip("12", focus_pair(photograph()[:96, :128]), strict=True):
            saved(tmp_path / "shots" / f"s{name}_{ending}.png", frame)
    return tmp_path / "shots"


def column(tab, title):
    return [row[title] for row in tab.table.table.records()]


def test_pairs_are_listed_first_and_fused_with_the_fusion_tabs_settings(
    window, tab, folder, drop, settle, tmp_path
):
    window.bench["fusion"].form.editors["method"].setCurrentText("Wavelet (DWT)")
    (folder / "s1_2.png").write_bytes(b"no picture")
    drop([folder])
    settle()
    assert column(tab, "Input")[:2] == ["s0_1.png + s0_2.png", "s1_1.png + s1_2.png"]
    assert tab.headline.text() == "30 to do." and not (tmp_path / "shots fused").exists()
    tab.run_button.click()
    settle()
    assert column(tab, "Status")[:3] == ["done", "failed", "done"]
    assert "s1_2.png: this is not a PNG" in tab.status.message.text()
    assert "Method: Wavelet (DWT)" in tab.choices.settings_text.text()
    expected = fuse(focus_pair(photograph()[:96, :128]), method="dwt").image
    np.testing.assert_array_equal(read_image(tmp_path / "shots fused" / "s0.png").pixels, expected)


def test_cancel_stops_and_run_goes_on_from_there(tab, folder, drop, settle, qtbot):
    drop([folder])
    settle()
    tab.run_button.click()
    qtbot.waitUntil(lambda: tab.outcomes[0].status == "done", timeout=180_000)
    tab.status.cancel_button.click()
    assert "to do" in tab.headline.text()
    tab.run_button.click()
    settle()
    assert set(column(tab, "Status")) == {"skipped", "done"}


def test_phases_painted_in_the_window_are_measured_without_saving_a_model(
    window, tab, drop, settle, tmp_path
):
    metal = window.bench["metal"]
    tab.choices.job_box.setCurrentText("Map and measure phases")
    metal.measure.choices.key = "fractions"
    metal.try_sample()
    settle()
    drop([metal.stage.fields[0].frame.path])
    tab.choices.output.choose(tmp_path / "out")
    tab.choices.pixel_size.setText("2 µm")
    settle()
    tab.run_button.click()
    settle()
    assert column(tab, "Pixel size, µm") == [2] * 3
    assert len(list((tmp_path / "out").glob("*_phases.png"))) == 3


def test_a_row_shows_its_frames_and_after_the_run_its_result(tab, drop, settle, tmp_path):
    frames = [at for top in (0, 99) for at in focus_pair(photograph()[top : top + 96, :128])]
    for number, (time, frame) in enumerate(zip([0, 0.3, 20, 20.3], frames, strict=True)):
        shot(tmp_path / "card" / f"IMG_100{number}.png", time, frame)
    drop([tmp_path / "card"])
    settle()
    assert "Found 2 by capture time." in tab.status.message.text()

    def shown():
        settle()
        return tab.preview.view.item.picture.values

    np.testing.assert_array_equal(shown(), frames[0])
    tab.table.selectRow(1)
    np.testing.assert_array_equal(shown(), frames[2])
    tab.run_button.click()
    np.testing.assert_array_equal(shown(), fuse(frames[2:]).image)
    tab.preview.list.setCurrentRow(1)
    np.testing.assert_array_equal(shown(), frames[3])
    tab.preview.result_button.click()
    np.testing.assert_array_equal(shown(), fuse(frames[2:]).image)


def test_the_list_follows_how_stacks_are_split(tab, folder, drop, settle):
    drop([folder])
    editors = tab.choices.split_form.editors
    assert not editors["gap"].isVisible() and not editors["every"].isVisible()
    editors["split"].setCurrentText("By capture time")
    editors["gap"].setText("soon")
    tab.run_button.click()
    assert "must be a number" in tab.status.message.text() and not tab.runner.busy
    editors["split"].setCurrentText("Every N frames")
    settle()
    assert editors["every"].isVisible() and not editors["gap"].isVisible()
    assert column(tab, "Input")[0] == "3 files: s0_1.png … s1_1.png" and len(tab.outcomes) == 20
