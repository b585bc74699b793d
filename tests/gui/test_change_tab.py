import numpy as np
import pytest

from sparsegui.files.provenance_reader import read_provenance
from tests.change.test_estimating import FRAMES, ODD
from tests.gui.test_window import assert_buttons_reachable
from tests.micrographs import saved


@pytest.fixture
def tab(window):
    tab = window.bench.go_to("change")
    tab.go_to(tab.simulate)
    return tab


@pytest.fixture
def pair(tab, drop, settle, tmp_path):
    """Dropped one after the other."""
    paths = [saved(tmp_path / f"{at}.png", ODD[at].astype(np.uint8)) for at in (0, 1)]
    drop(paths[:1])
    settle()
    assert "needs two frames" in tab.status.message.text()
    drop(paths[1:])
    settle()
    return paths


def test_the_slider_shows_each_difference_with_its_estimate_error_and_mask(
    tab, settle, window, qtbot
):
    tab.sample_button.click()
    settle()
    step = tab.simulate
    assert (step.slider.value(), step.slider.maximum(), len(step.atoms.rows[0].items)) == (
        8,
        14,
        16,
    )
    step.slider.setValue(2)
    step.mask_box.click()
    settle()
    truth, estimate, error = (view.item.picture.values for view in step.views)
    np.testing.assert_array_equal(truth, FRAMES[3] - FRAMES[2])
    np.testing.assert_allclose(error, estimate - truth, atol=1e-3)
    area = np.count_nonzero(step.views[1].overlay.picture.values)
    assert area == np.sum(abs(estimate) > 20) and f"{area:,} px changed" in step.text.text()
    assert "is not scored" in step.text.text()
    assert_buttons_reachable(window, qtbot)
    step.inspect_button.click()
    settle()
    assert window.tab.examiner.study.dictionary.atoms.shape == (16, 64)


def test_settings_that_do_not_fit_leave_no_stale_picture(tab, pair, settle):
    tab.form.editors["measurements"].setValue(65)
    settle()
    assert "at most 64" in tab.status.message.text() and tab.simulate.views[1].item.picture is None


def test_a_sweep_is_drawn_and_saved(tab, pair, settle, answer_save, tmp_path):
    tab.form.editors["estimator"].setCurrentText("L2 (paper)")
    tab.go_to(tab.sweeps)
    tab.sweeps.form.editors["against"].setCurrentText("Signal to noise")
    tab.sweeps.sweep_button.click()
    settle()
    answer_save(tmp_path / "s.csv")
    tab.sweeps.save_button.click()
    settle()
    assert "Nothing changed,Two noisy full frames,Optimal" in (tmp_path / "s.csv").read_text(
        "utf-8"
    )
    assert len(read_provenance(tmp_path / "s.csv")["sources"]) == 2


def test_an_exported_matrix_serves_a_device_and_all_is_kept_in_the_project(
    window, tab, pair, settle, answer, drop, tmp_path
):
    answer("ask_folder", tmp_path / "out")
    tab.simulate.export_button.click()
    tab.form.editors["threshold"].setValue(30)
    settle()
    assert "Over all frames: The typical error" in tab.status.message.text()
    blocks = FRAMES[:3, :176].reshape(3, 22, 8, 30, 8).swapaxes(2, 3).reshape(3, 22, 30, 64)
    np.save(tmp_path / "y.npy", blocks @ np.load(tmp_path / "out" / "matrix.npy").T)
    drop([tmp_path / "y.npy", tmp_path / "out" / "matrix.npy"])
    settle()
    before = tab.device.views[1].item.picture.values
    assert np.corrcoef(before.ravel(), (FRAMES[1] - FRAMES[0])[:176].ravel())[0, 1] > 0.7
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    np.testing.assert_array_equal(window.tab.device.views[1].item.picture.values, before)
    assert window.tab.simulate.paths == pair
    np.save(tmp_path / "y.npy", np.load(tmp_path / "y.npy")[:1])
    window.tab.device.slider.setValue(1)
    settle()
    assert "the file has changed" in window.tab.status.message.text()
