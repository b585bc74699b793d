import numpy as np
import pytest
import tifffile

from sparsegui import denoise, read_image
from sparsegui.analysis.denoising.settings import DenoiseSettings
from sparsegui.gui.tabs.denoise.tab import SAMPLE


@pytest.fixture
def tab(window, settle):
    window.bench.go_to("denoise")
    window.bench["denoise"].sample_button.click()
    settle()
    return window.bench["denoise"]


def test_the_sample_is_denoised_scored_and_saved(tab, settle, answer_save, tmp_path):
    source = read_image(SAMPLE[0]).pixels
    assert tab.outcome.denoised.result.sigma == pytest.approx(20, rel=0.05)
    assert "PSNR" in tab.status.message.text()
    answer_save(tmp_path / "干净.png")
    tab.save_button.click()
    settle()
    saved = read_image(tmp_path / "干净.png").pixels
    np.testing.assert_array_equal(saved, denoise(source).image)
    np.testing.assert_array_equal(
        tab.pictures.removed.item.picture.values, source - saved.astype(int)
    )


def test_a_preview_follows_its_region_and_settings_and_cannot_be_saved(tab, settle):
    tab.region.click()
    tab.region.box.setPos(10, 20)
    tab.form.editors["sigma"].setText("12,5")
    settle()
    assert tab.outcome.denoised.region == (10, 20, 192, 192)
    assert tab.outcome.denoised.result.sigma == 12.5
    assert tab.pictures.split.item.place().getRect() == (10, 20, 192, 192)
    assert not tab.save_button.isEnabled()
    tab.region.click()
    assert tab.outcome.denoised.region is None
    assert tab.save_button.isEnabled()


def test_a_noise_level_that_is_no_number_is_refused(tab):
    tab.form.editors["sigma"].setText("much")
    tab.denoise_button.click()
    assert "“Noise level” must be" in tab.status.message.text()


def test_a_changed_setting_stops_the_job(tab, settle):
    earlier = tab.outcome
    tab.denoise_button.click()
    tab.form.editors["sigma"].setText("5")
    settle()
    assert tab.outcome is earlier
    assert "press Denoise" in tab.status.message.text()


def test_clusters_and_their_dictionaries_show_and_open_in_the_dictionary_tab(window, tab, settle):
    tab.form.set_value(DenoiseSettings("clustered"))
    tab.denoise_button.click()
    settle()
    assert len(np.unique(tab.pictures.clusters.overlay.picture.values)) == 15
    tab.inspect_button.click()
    settle()
    atoms = window.tab.examiner.atoms
    atoms.filter.setCurrentText("Class 3")
    atoms.rearrange()
    assert atoms.view.mosaic.order.tolist() == list(range(256, 384))


def test_a_click_shows_the_spots_own_atoms(tab, settle, click_pixel):
    tab.pictures.setCurrentIndex(2)
    before = tab.pictures.atoms.item.picture.values
    click_pixel(tab.pictures.clusters, 60, 90)
    settle()
    assert not np.array_equal(tab.pictures.atoms.item.picture.values, before)


def test_a_reference_scores_a_finished_result_or_says_why_not(tab, settle, pair_files):
    outcome = tab.outcome
    for path, words in ((pair_files[0], "must match"), (SAMPLE[1], "PSNR 22")):
        tab.reference.choose(path)
        settle()
        assert words in tab.status.message.text()
    assert tab.outcome is outcome


def test_another_image_forgets_the_typed_level_and_the_list_switches_between_them(
    tab, settle, pair_files
):
    tab.form.editors["sigma"].setText("20")
    tab.open_files(pair_files)
    settle()
    assert (tab.form.value().sigma, tab.reference.path, tab.outcome) == (None, None, None)
    tab.images.list.setCurrentRow(2)
    tab.denoise_button.click()
    settle()
    assert tab.outcome.denoised.frame.path == pair_files[1]


def test_the_curves_show_the_noise_and_the_result_follows_the_strength(tab, settle):
    assert np.nanmedian(tab.pictures.curves.by_brightness.series[0].values) == pytest.approx(
        20, 0.1
    )
    tab.form.set_value(DenoiseSettings(strength=0.5))
    settle()
    expected = denoise(read_image(SAMPLE[0]).pixels, strength=0.5).image
    np.testing.assert_array_equal(tab.outcome.denoised.image.pixels, expected)


def test_a_stack_is_saved_whole(tab, settle, answer_save, tmp_path):
    planes = read_image(SAMPLE[0]).pixels[:192, :64].reshape(3, 64, 64)
    tifffile.imwrite(tmp_path / "a.tif", planes, imagej=True, metadata={"axes": "ZYX"})
    tab.open_files([tmp_path / "a.tif"])
    settle()
    answer_save(tmp_path / "b.tif")
    tab.stack_button.click()
    settle()
    expected = [denoise(each).image for each in planes]
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "b.tif"), expected)


def test_the_line_starts_in_the_middle_of_a_new_picture(tab, pair_files, settle):
    tab.pictures.split.line.setValue(3)
    tab.open_files(pair_files[:1])
    settle()
    tab.denoise_button.click()
    settle()
    assert tab.pictures.split.line.value() == pytest.approx(
        tab.pictures.split.item.place().center().x()
    )
