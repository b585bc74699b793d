import csv
import json

import numpy as np
import openpyxl
import pytest
from PIL import Image

from benchmarks.datasets import DIGITS
from sparsegui.analysis.digits.form.template import FormField, Template
from sparsegui.cli import main
from sparsegui.files.provenance import provenance_of
from sparsegui.files.tables import save_sheets
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.tables import Written
from tests.handwriting import FIELDS, digit, filled_form, idx_files, on_paper, tabled, written
from tests.micrographs import saved

FEW = bundled_digit_model().first_of_each(12)


@pytest.fixture
def run(capsys):
    def run(*words, code=0):
        assert main(["digits", *map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if out else None, err

    return run


def test_a_line_that_cannot_be_read_is_not_dropped_in_silence(run, public_sets):
    (found,), err = run("read", DIGITS / "tables" / "tally" / "k05.jpg")
    assert len(found["lines"]) == 4 or "1 unreadable cell" in err


def test_pages_are_read_and_exported_with_their_zeros(run, tmp_path):
    page = saved(tmp_path / "=表.png", on_paper(written(["007 4.5", "28"])[0]))
    blank, bad = saved(tmp_path / "blank.png", np.zeros((50, 50), np.uint8)), tmp_path / "bad.png"
    bad.write_text("no image")
    exports = "--csv", tmp_path / "a.csv", "--text", tmp_path / "a.txt"
    found, err = run("read", page, bad, blank, "--separators", *exports, code=1)
    assert [(each["file"], each["lines"]) for each in found] == [
        (str(page), ["007 4.5", "28"]),
        (str(blank), []),
    ]
    assert "bad.png" in err
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Number"] for row in rows] == ["007"] * 3 + ["4.5"] * 2 + ["28"] * 2 + [""]
    assert (rows[0]["Image"], int(rows[0]["x"])) == ("'=表.png", found[0]["digits"][0]["box"][0])
    assert "007 4.5\n28" in (tmp_path / "a.txt").read_text("utf-8")
    assert run("read", page, "--region", 0, 100, 300, 90, "--method", "omp")[0][0]["lines"] == [
        "28"
    ]


@pytest.mark.parametrize("ink", ["dark", "bright"])
def test_a_model_trained_on_folders_follows_their_labels(run, tmp_path, ink):
    for value, folder in ((3, "7"), (7, "digit_3"), (0, "zero"), (5, "notes")):
        for number in range(6):
            picture = on_paper(np.pad(digit(value, number), 8 * (number % 2)))
            saved(
                tmp_path / "own" / folder / f"{number}.png",
                picture if ink == "dark" else 255 - picture,
            )
    (tmp_path / "own" / "7" / "broken.png").write_text("no image")
    record, err = run("train", tmp_path / "own", "-o", tmp_path / "m.sgmodel")
    assert record["examples"] == [6, 0, 0, 6, 0, 0, 0, 6, 0, 0]
    assert all(part in err for part in ("“notes”", "broken.png", "none of 1, 2, 4"))
    page = saved(tmp_path / "page.png", on_paper(written(["3077"], seed=20)[0]))
    assert run("read", page, "--model", tmp_path / "m.sgmodel")[0][0]["lines"] == ["7033"]


def test_idx_files_train_and_evaluate(run, tmp_path):
    pictures, _ = idx_files(tmp_path, FEW.glyphs, FEW.labels, ".gz")
    assert (
        run("train", pictures, "--each", 6, "-o", tmp_path / "m.sgmodel")[0]["examples"] == [6] * 10
    )
    found, _ = run("evaluate", tmp_path, "--model", tmp_path / "m.sgmodel")
    assert found["accuracy"] == np.trace(found["confusion"]) / 120 > 0.9
    assert found["percent_rejected_and_wrong"][0] == pytest.approx(
        [0, 100 - 100 * found["accuracy"]]
    )


def test_mistakes_get_one_line_that_names_the_cause(run, tmp_path):
    page, out = (
        saved(tmp_path / "pages" / "a.png", on_paper(written(["12"])[0])),
        ["-o", tmp_path / "m.sgmodel"],
    )
    mistakes = {
        "120 pictures, for 5 labels": [
            "train",
            *idx_files(tmp_path, FEW.glyphs, FEW.labels[:5]),
            *out,
        ],
        "named 0 to 9": ["train", page.parent, *out],
        "no IDX file": ["evaluate", page],
        "region lies outside": ["read", page, "--region", 900, 0, 50, 50],
        "one of the source": ["read", page, "--csv", page, "--overwrite"],
    }
    for cause, words in mistakes.items():
        error = run(*words, code=2)[1]
        assert cause in error
        assert error.count("\n") == 1


def test_a_table_is_saved_in_its_shape_with_its_zeros(run, tmp_path):
    rows = [["007", "-3.70"], ["215", ""], ["938", "-8.21"]]
    page = saved(tmp_path / "=a.png", on_paper(tabled(rows)))
    for name in ("t.csv", "t.xlsx"):
        (found,), _ = run("table", page, "-o", tmp_path / name)
    assert [[cell["text"] for cell in row] for row in found["rows"]] == rows
    lines = (
        (tmp_path / "t.csv").read_text("utf-8-sig").replace("?", "").replace("'", "").splitlines()
    )
    assert list(csv.reader(lines)) == rows
    first = next(openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows)
    assert [(each.value, each.number_format) for each in first] == [(7, "000"), (-3.7, "0.00")]


def test_doubts_are_marked_and_nothing_runs_as_a_formula(tmp_path):
    row = [Written("=1+1"), Written("-1-2"), Written("1,250"), Written("+1,6"), Written("5", "Why")]
    for name in ("t.csv", "t.xlsx"):
        save_sheets(
            {"@a[1]": [row], "b": [row[-1:]]}, tmp_path / name, provenance_of("test", {}, [])
        )
    lines = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert lines == [["'@a[1]"], ["'=1+1", "'-1-2", "1,250", "+1,6", "5?"], [], ["b"], ["5?"]]
    cells = next(openpyxl.load_workbook(tmp_path / "t.xlsx").worksheets[0].rows)
    assert [each.data_type for each in cells] == [*"sssnn"]
    assert cells[-1].comment.text == "Why"


def test_pictures_stored_column_by_column_are_turned(run, tmp_path):
    found, said = run("evaluate", *idx_files(tmp_path, FEW.glyphs.swapaxes(1, 2), FEW.labels))
    assert found["accuracy"] > 0.95 and "EMNIST" in said


def test_a_pdf_of_forms_gives_a_row_each_by_command_and_in_a_batch(run, tmp_path, capsys):
    fields = tuple(FormField(*each) for each in FIELDS.items())
    kinds.TEMPLATE.save(tmp_path / "t.sgmodel", Template(on_paper(filled_form()), fields))
    inks = filled_form("0042", "12.50"), tabled([["1"]] * 4), filled_form("35", "7.5")
    first, *rest = (Image.fromarray(on_paper(each, 2)) for each in inks)
    first.save(tmp_path / "a.pdf", save_all=True, append_images=rest)
    chosen = tmp_path / "a.pdf", "--template", tmp_path / "t.sgmodel"
    assert "does not look like" in run("table", *chosen, "-o", tmp_path / "o.xlsx", code=1)[1]
    rows = [row[1:] for row in openpyxl.load_workbook(tmp_path / "o.xlsx").active.values]
    assert rows == [("Batch", "Mass"), (42, 12.5), (35, 7.5)]
    words = "batch", "digits", tmp_path, *chosen[1:], "-o", tmp_path / "out"
    assert main([*map(str, words)]) == 1
    summary = csv.DictReader((tmp_path / "out" / "summary.csv").read_text("utf-8-sig").splitlines())
    assert [row["Batch"] for row in summary] == ["0042", "", "35"]
