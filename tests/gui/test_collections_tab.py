import csv
import shutil

import numpy as np
import pytest
from sklearn.datasets import load_wine

from sparsegui.bundled import resource
from sparsegui.files.provenance_reader import read_provenance
from tests.gui.test_window import assert_buttons_reachable

PARTICLES = resource("samples", "particles")


@pytest.fixture
def tab(window):
    window.bench.go_to("collections")
    return window.bench["collections"]


@pytest.fixture
def folder(tmp_path, tab, drop, settle):
    """Three classes of nine, with one ring among the rods."""
    unwanted = shutil.ignore_patterns("* 1?.jpg", "beads", "burrs")
    folder = shutil.copytree(PARTICLES, tmp_path / "lab" / "shapes", ignore=unwanted)
    (folder / "rings" / "synthetic 9.jpg").rename(folder / "rods" / "z misfiled.jpg")
    drop([folder])
    settle()
    return folder


def names(tab):
    return {
        title: [cell.name.split(".jpg")[0] for cell in cells] for title, cells in tab.browser.groups
    }


def classes_in(tab):
    return sorted({row[1] for row in tab.rows.table.table.rows})


def test_training_shows_a_misfiled_image_first_with_its_evidence(
    tab, folder, settle, window, qtbot
):
    step, pages = tab.classify, tab.classify.pages
    step.train_button.click()
    settle()
    assert (
        names(tab)["rods"][0] == "rods/z misfiled" and "Method used:" in tab.status.message.text()
    )
    tab.browser.turn_to(tab.browser.groups[1][1][0].number)
    assert pages.headline.text().endswith("z misfiled.jpg: rings")
    assert min(pages.residuals.numbers.rows, key=lambda row: row[1])[0] == "rings"
    assert pages.matrix.table.rows[1][1] == 1 and len(pages.plane.numbers.rows) == 27
    step.comparing.form.editors["splits"].setValue(2)
    step.form.editors["turns"].setValue(4)
    step.comparing.button.click()
    settle()
    assert len(tab.classify.comparing.table.table.rows) == 7
    for page in range(pages.count()):
        pages.setCurrentIndex(page)
        assert_buttons_reachable(window, qtbot)


def test_a_model_outlives_a_project_and_a_file_and_classifies_drops(
    window, tab, folder, drop, settle, answer_save, tmp_path
):
    tab.classify.train_button.click()
    settle()
    answer_save(tmp_path / "m.sgmodel")
    tab.classify.save_button.click()
    settle()
    window.projects.save(tmp_path / "a.sgproj")
    for reopen in (
        window.projects.open,
        lambda _: (window.projects.new(), drop([tmp_path / "m.sgmodel"])),
    ):
        reopen(tmp_path / "a.sgproj")
        settle()
        drop([PARTICLES / "stars" / "synthetic 11.jpg"])
        settle()
        assert names(window.tab) == {"stars": ["synthetic 11"]}
    answer_save(tmp_path / "a.csv")
    window.tab.classify.table_button.click()
    settle()
    assert read_provenance(tmp_path / "a.csv")["sources"][0]["file"] == "synthetic 11.jpg"


def test_a_dropped_table_is_ranked_and_its_class_column_can_be_changed(
    window, drop, settle, answer_save, tmp_path, qtbot
):
    wine = load_wine()
    rows = [
        [*row, "xy"[at % 2], label]
        for at, (row, label) in enumerate(zip(wine.data, wine.target, strict=True))
    ]
    with (tmp_path / "w.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([[*wine.feature_names, "site", "class"], *rows])
    drop([tmp_path / "w.csv"])
    settle()
    tab = window.bench["collections"]
    assert window.tab is tab and classes_in(tab) == ["0", "1", "2"] and not tab.grab().isNull()
    tab.go_to(tab.select)
    tab.select.rank_button.click()
    settle()
    tab.select.form.editors["keep"].setValue(2)
    tab.select.form.editors["method"].setCurrentText("Fisher score")
    assert len(tab.select.curve.series) == 4 and len(tab.select.objective.series[0].values) > 1
    answer_save(tmp_path / "k.csv")
    tab.select.save_button.click()
    settle()
    assert (tmp_path / "k.csv").read_text("utf-8-sig").startswith("name,flavanoids,proline,class")
    assert_buttons_reachable(window, qtbot)
    tab.source.label_box.setCurrentText("site")
    tab.source.label_box.activated.emit(0)
    settle()
    assert classes_in(tab) == ["x", "y"] and tab.select.found is None


def test_pixels_are_ranked_as_a_picture(tab, folder, settle):
    tab.go_to(tab.select)
    tab.select.form.editors["splits"].setValue(1)
    tab.select.form.editors["method"].setCurrentText("Fisher score")
    tab.select.rank_button.click()
    settle()
    heat = np.array(tab.select.heat.numbers.rows)[:, 1:]
    assert heat[8:24, 8:24].mean() > heat[:3].mean() + 0.3


def test_groups_come_as_rows_and_are_copied(tab, folder, settle, answer, tmp_path, window, qtbot):
    tab.go_to(tab.cluster)
    tab.cluster.form.editors["groups"].setValue(3)
    tab.cluster.group_button.click()
    settle()
    assert "rods/z misfiled" in names(tab)["Group 0"]
    assert np.shape(tab.cluster.memberships.numbers.rows) == (3, 1 + 27)
    answer("ask_folder", tmp_path / "out")
    tab.cluster.copy_button.click()
    settle()
    assert len(list((tmp_path / "out" / "group 0").iterdir())) == 9
    assert_buttons_reachable(window, qtbot)


def test_search_ranks_follows_the_sliders_and_notices_a_new_file(
    tab, folder, drop, settle, window, qtbot
):
    tab.go_to(tab.search)
    settle()
    drop([query := PARTICLES / "stars" / "synthetic 11.jpg"])
    settle()
    assert all(name.startswith("stars") for name in names(tab)[""][:3])
    scores = tab.search.table.table.rows
    tab.search.form.editors["sift"].slider.setValue(0)
    settle()
    assert tab.search.table.table.rows != scores
    shutil.copy(query, folder / "new.jpg")
    drop([query])
    settle()
    assert names(tab)[""][0] == "new" and "1 added" in tab.status.message.text()
    assert_buttons_reachable(window, qtbot)
    window.projects.new()
    window.bench["collections"].go_to(window.bench["collections"].search)
    window.bench["collections"].open_files([folder])
    settle()
    assert "28 images are indexed: 0 added" in window.bench["collections"].status.message.text()
