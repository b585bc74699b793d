import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import InputError
from sparsegui.files.images.labels import read_labels, write_labels
from sparsegui.files.report import Figure, Report
from sparsegui.files.tables import read_columns
from sparsegui.imaging.colours import class_colours
from sparsegui.tables import Table
from tests.micrographs import discs, photographed, saved

LABELS = discs(phases=3)
WANTED = {"file": ["file", "filename"], "specimen": ["specimen"]}


@given(st.lists(st.text(min_size=1), min_size=1, max_size=24, unique=True), st.integers(0, 99))
def test_label_images_round_trip(tmp_path, names, seed):
    labels = np.random.default_rng(seed).permutation([*range(len(names)), 255] * 3).reshape(3, -1)
    write_labels(
        tmp_path / "a.png", labels.astype(np.uint8), names, class_colours(len(names)), None
    )
    found = read_labels(tmp_path / "a.png")
    order = np.full(256, 255)
    order[: len(names)] = [value.rank for value in found.values]
    assert np.array_equal(order[found.indices], labels)
    assert [value.name for value in sorted(found.values)] == names


def test_a_viewer_sees_colours_and_a_program_sees_indices_and_the_size(tmp_path):
    write_labels(tmp_path / "a.png", LABELS, "abc", class_colours(3), (0.25, 0.25))
    opened = PIL.Image.open(tmp_path / "a.png")
    assert np.array_equal(np.asarray(opened), LABELS)
    assert np.asarray(opened.convert("RGB")).max(axis=2).min() > 100
    assert 25_400 / opened.info["dpi"][0] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (np.array([0, 85, 255], np.uint8), ["0", "85", "255"]),
        (np.array([1, 2, 1000], np.uint16), ["1", "2", "1000"]),
        (np.array([0, 1, 2], np.float32), ["0", "1", "2"]),
        (np.array([[0, 0, 0], [0, 0, 255], [255, 0, 0]], np.uint8), ["0", "#0000ff", "#ff0000"]),
    ],
)
def test_labels_may_be_greys_or_colours(tmp_path, values, names):
    found = read_labels(saved(tmp_path / "a.tif", values[LABELS]))
    assert np.array_equal(found.indices, LABELS)
    assert [value.name for value in found.values] == names


def test_a_photograph_is_no_label_image(tmp_path):
    with pytest.raises(InputError, match="no label image"):
        read_labels(saved(tmp_path / "a.png", photographed(LABELS)))


@pytest.mark.parametrize(
    "text",
    [
        "file,specimen\na b.tif,007\n",
        "\ufeffSpecimen;Size;File name\r\n007;1,5;a b.tif\r\n;;\r\n",
        'My steels, 2026\n\nfile\tspecimen\n"a b.tif"\t 007 \n',
    ],
)
def test_tables_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_columns(tmp_path / "t.csv", WANTED) == [["a b.tif", "007"]]


def test_a_table_without_the_columns_says_which_it_needs(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="“file” and “specimen”"):
        read_columns(tmp_path / "t.csv", WANTED)


def test_names_stay_text_in_a_report():
    report, name = Report("<i>", {}), "<b>α & β"
    report.paragraphs(name)
    report.signatures(name, name)
    report.table(Table([name], [[name]]))
    report.figure([Figure(np.zeros((4, 4, 3), np.uint8))], name, [(name, (0, 0, 0))])
    assert report.html.count("&lt;b&gt;α &amp; β") == 7
    assert "<i>" not in report.html
