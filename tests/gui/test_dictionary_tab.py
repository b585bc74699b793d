from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from sparsegui import denoise, fuse, load_dictionary, read_image
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.gui import dialogs
from sparsegui.sparse.dictionary import bundled_dictionary
from tests.scenes import focus_pair, photograph

GENERAL = bundled_dictionary("general")
QUICK = LearningSettings(atoms=40, rounds=3, samples=3000)


@pytest.fixture
def tab(window, settle):
    window.bench.go_to("dictionary")
    window.bench["dictionary"].sample_button.click()
    settle()
    return window.bench["dictionary"]


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def test_clicking_an_atom_shows_it_and_where_it_is_used(tab, click_pixel, qtbot):
    choose(tab.examiner.atoms.order, "By use")
    click_pixel(tab.examiner.atoms.view, 4, 4)
    counts = tab.examiner.study.trial.usage.counts
    assert tab.examiner.atoms.view.selected == [counts.argmax()]
    shown = tab.examiner.atoms.enlarged.rows[0].items[0].values
    np.testing.assert_allclose(shown.ravel(), GENERAL.atoms[counts.argmax()], atol=1e-6)
    assert np.count_nonzero(tab.examiner.image.view.overlay.picture.values) == counts.max()
    qtbot.keyClick(tab.examiner.atoms.view, Qt.Key.Key_Right)
    assert counts[tab.examiner.atoms.view.selected[0]] == np.sort(counts)[-2]
    assert not tab.grab().isNull()


def test_the_pointer_and_the_slider_update_the_code(tab, settle):
    before = tab.examiner.study.trial.usage.psnr
    tab.examiner.sparsity.setValue(9)
    settle()
    tab.examiner.image.view.pointed.emit(200.5, 120.5)
    patch = tab.examiner.study.trial.usage.levels[116:124, 196:204]
    errors = tab.examiner.image.residuals.series[0].values
    assert (len(errors), errors[0]) == (10, pytest.approx(patch.std(), rel=1e-4))
    assert tab.examiner.study.trial.usage.psnr > before + 2
    assert f"{tab.examiner.study.trial.usage.psnr:.2f} dB" in tab.examiner.image.summary.text()


def test_spare_atoms_are_found_removed_and_put_back(window, tab, settle, drop, tmp_path):
    np.save(tmp_path / "mine.npy", np.vstack([GENERAL.atoms[:30], -GENERAL.atoms[3], np.ones(64)]))
    window.bench.go_to("fusion")
    drop([tmp_path / "mine.npy"])
    settle()
    assert window.tab is tab
    assert "Duplicates: 1" in tab.examiner.health.summary.text()
    tab.examiner.select_button.click()
    tab.examiner.remove_button.click()
    settle()
    np.testing.assert_array_equal(tab.examiner.study.dictionary.atoms, GENERAL.atoms[:30])
    tab.examiner.undo_button.click()
    settle()
    assert len(tab.examiner.study.dictionary.atoms) == 32
    assert not tab.examiner.undo_button.isEnabled()


def test_two_dictionaries_compare_side_by_side(tab, settle):
    tab.examiner.comparison.choice.choose("DCT (bundled)")
    settle()
    learned, fixed = (series.values for series in tab.examiner.comparison.curves.series)
    assert learned[4] < fixed[4]
    assert "of the left atoms have a near twin" in tab.examiner.comparison.summary.text()
    assert len(tab.examiner.comparison.view.mosaic.order) == 256


def test_stopping_keeps_what_was_learned(tab, settle, qtbot, answer_save, tmp_path):
    tab.form.set_value(LearningSettings(atoms=40, rounds=1000))
    tab.learn_button.click()
    qtbot.waitUntil(
        lambda: any(len(s.values) > 2 for s in tab.learning.errors.series), timeout=180_000
    )
    assert len(tab.examiner.atoms.view.mosaic.order) == 40
    tab.learn_button.click()
    settle()
    errors = tab.learning.errors.series[0].values
    assert f"Stopped after round {len(errors)} of 1000" in tab.status.message.text()
    for name in ("a.sgdict", "a.png"):
        answer_save(tmp_path / name)
        tab.save_button.click()
        settle()
    assert load_dictionary(tmp_path / "a.sgdict").provenance["errors"] == errors.tolist()
    assert read_image(tmp_path / "a.png").pixels.shape[1] > 500


def test_closing_while_learning_ends_cleanly(window, tab, qtbot):
    tab.form.set_value(LearningSettings(atoms=40, rounds=1000))
    tab.learn_button.click()
    qtbot.waitUntil(lambda: tab.learning.latest is not None, timeout=180_000)
    window.close()
    qtbot.wait(50)
    assert not (tab.learning.runner.busy or tab.examiner.student.busy)


def test_learning_from_a_region_uses_only_its_patches(tab, settle):
    tab.form.set_value(QUICK)
    tab.region.click()
    tab.region.box.setPos(200, 110)
    tab.region.box.setSize((40, 30))
    tab.learn_button.click()
    settle()
    assert tab.examiner.study.dictionary.provenance["images"] == ["The region of camera.png"]
    assert 600 < tab.examiner.study.dictionary.provenance["patches"] <= 33 * 23


def test_settings_that_clash_are_refused_at_once(tab):
    tab.form.editors["atoms"].setValue(3)
    tab.learn_button.click()
    assert not tab.learning.runner.busy
    assert "“Atoms allowed” is 4, but cannot exceed “Atoms”, 3" in tab.status.message.text()


def test_a_learned_dictionary_is_chosen_in_fusion_and_denoise(window, tab, settle, pair_files):
    tab.form.set_value(QUICK)
    tab.learn_button.click()
    settle()
    dictionary, pair = tab.examiner.study.dictionary, focus_pair(photograph())
    for other, start in (
        (window.bench["fusion"], window.bench["fusion"].fuse),
        (window.bench["denoise"], window.bench["denoise"].denoise),
    ):
        other.open_files(pair_files)
        settle()
        other.dictionary.choose("Learned by Mini-batches")
        start()
        settle()
    np.testing.assert_array_equal(
        window.bench["fusion"].fused.result.image, fuse(pair, dictionary=dictionary).image
    )
    expected = denoise(pair[0], method="global", dictionary=dictionary).image
    np.testing.assert_array_equal(window.bench["denoise"].outcome.denoised.image.pixels, expected)


def test_fusion_opens_the_dictionary_behind_its_result(window, settle, pair_files):
    window.bench["fusion"].open_files(pair_files)
    settle()
    window.bench["fusion"].form.editors["method"].setCurrentIndex(1)
    window.bench["fusion"].fuse()
    settle()
    window.bench["fusion"].inspect_button.click()
    settle()
    assert window.tab.examiner.study.dictionary is bundled_dictionary("edge")
    assert window.tab.examiner.study.trial.usage.levels.shape == (256, 320)


def test_a_damaged_image_or_dictionary_is_named_and_the_atoms_still_show(
    tab, settle, pair_files, tmp_path
):
    pair_files[0].write_bytes(pair_files[0].read_bytes()[:5000])
    (tmp_path / "bad.sgdict").write_text("no zip")
    for path in (pair_files[0], tmp_path / "bad.sgdict"):
        tab.open_files([path])
        settle()
        assert f"{path.name}: this" in tab.status.message.text()
        assert tab.examiner.study.dictionary is GENERAL


def test_closing_asks_until_what_was_learned_is_saved(
    window, tab, settle, monkeypatch, answer_save, tmp_path
):
    tab.form.set_value(QUICK)
    tab.learn_button.click()
    settle()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: None)
    assert not window.close()
    answer_save(tmp_path / "a.sgdict")
    tab.save_button.click()
    settle()
    assert window.close()


def test_inspecting_replaces_no_dictionary_and_adds_no_training_image(
    window, tab, settle, pair_files
):
    for path in pair_files:
        window.bench["denoise"].open_files([path])
        settle()
        window.bench["denoise"].denoise()
        settle()
        window.bench["denoise"].inspect_button.click()
        settle()
    assert tab.choice.entry.name == "Denoise: Best 2"
    assert tab.examiner.study.trial.frame.path == pair_files[1]
    assert len(tab.images.frames) == 1


def test_a_bad_dictionary_does_not_keep_a_good_one_from_opening(tab, settle, tmp_path):
    (tmp_path / "bad.sgdict").write_text("no zip")
    np.save(tmp_path / "good.npy", GENERAL.atoms[:70])
    tab.open_files([tmp_path / "bad.sgdict", tmp_path / "good.npy"])
    settle()
    assert len(tab.examiner.study.dictionary.atoms) == 70
    assert "bad.sgdict" in tab.status.message.text()


def test_cancelling_puts_the_slider_back(tab):
    tab.examiner.sparsity.setValue(12)
    tab.status.cancel()
    assert tab.examiner.sparsity.value() == 4


@pytest.mark.parametrize("name", ["a.npy", "a.mat"])
def test_a_matrix_exported_from_the_window_opens_in_it(tab, settle, answer_save, tmp_path, name):
    answer_save(tmp_path / name)
    tab.save_button.click()
    settle()
    tab.open_files([tmp_path / name])
    settle()
    assert tab.choice.entry.name == name
    np.testing.assert_array_equal(tab.examiner.study.dictionary.atoms, GENERAL.atoms)


def test_three_solvers_follow_the_pointer(tab, settle):
    for x in (50.5, 120.5, 200.5):
        tab.examiner.image.view.pointed.emit(x, 120.5)
    settle()
    patch = tab.examiner.study.trial.usage.levels[116:124, 196:204]
    solvers, errors = tab.examiner.image.solvers, {}
    for name, tiles in solvers.codes.items():
        rebuilt, _, *atoms = tiles.rows[0].items
        errors[name] = np.std(patch - rebuilt.values)
        assert 0 < len(atoms) <= 4 < len(solvers.charts["Lasso"].series)
        assert f"{errors[name]:.1f}" in tiles.rows[0].title
    assert errors["OMP"] < errors["Lasso"] < patch.std()


def test_a_scratch_is_painted_filled_undone_saved_and_kept_in_the_project(
    window, tab, settle, drag, answer_save, tmp_path
):
    scratched = photograph().copy()
    scratched[100, 40:200] = 255
    Image.fromarray(scratched).save(tmp_path / "a.png")
    tab.open_files([tmp_path / "a.png"])
    settle()
    tab.examiner.pages.setCurrentWidget(page := tab.examiner.repair)
    settle()
    drag(page.view, (38, 100.5), (202, 100.5))
    page.history.undo.click()
    assert page.repair is None and not page.unsaved
    page.history.redo.click()
    settle()
    assert tab.unsaved()["a repaired image"] and len(page.atoms.rows[0].items) > 5
    answer_save(tmp_path / "b.png")
    page.save_button.click()
    settle()
    saved = read_image(tmp_path / "b.png").pixels
    assert np.abs(saved[100] - photograph()[100].astype(int)).mean() < 8 and not page.unsaved
    np.testing.assert_array_equal(saved[:90], scratched[:90])
    assert window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    again = window.bench.go_to("dictionary").examiner
    again.pages.setCurrentWidget(again.repair)
    settle()
    assert again.repair is not page
    np.testing.assert_array_equal(again.repair.repair.image.pixels, saved)


def test_colour_atoms_are_learned_and_rebuild_the_picture_in_colour(tab, settle, pair_files):
    tab.images.add(pair_files[:1], replace=True)
    settle()
    tab.form.set_value(replace(QUICK, colour=True))
    tab.learn_button.click()
    settle()
    assert tab.examiner.atoms.count.text() == "40 colour atoms, 8×8"
    assert tab.examiner.study.trial.usage.rebuilt.shape == photograph().shape
    tab.examiner.atoms.view.select([3])
    assert tab.examiner.atoms.enlarged.rows[0].items[0].values.shape == (8, 8, 3)
    assert not tab.grab().isNull()
