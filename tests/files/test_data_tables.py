import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import PatternFill
from scipy.io import savemat

from sparsegui import InputError
from sparsegui.files.data_matrices import read_data_matrix
from sparsegui.files.data_tables import read_data_table
from sparsegui.files.table_choices import TableChoices
from sparsegui.files.tables import save_table
from sparsegui.progress import silent
from sparsegui.tables import Table
from tests.scenes import grey, photograph

PLAIN = "id,width,mass,class\na,1.5,1200,pea\nb,2.25,30,pea\nc,-3,4,bean\nd,0.5,7,bean\n"
VALUES, LABELS = [[1.5, 1200], [2.25, 30], [-3, 4], [0.5, 7]], ["pea", "pea", "bean", "bean"]
FORMS = {
    "plain": PLAIN,
    "semicolons and decimal commas": PLAIN.replace(",", ";")
    .replace(".", ",")
    .replace("1200", "1.200"),
    "tabs, a mark and CRLF": "\ufeff" + PLAIN.replace(",", "\t").replace("\n", "\r\n"),
    "spaces": PLAIN.replace(",", "  "),
    "title and notes": "Seeds of 2024,,,\n\n"
    + PLAIN.replace("\nc", "\n,,,\nc")
    + "\nWeighed dry\n",
    "units and a total": PLAIN.replace("class\n", "class\n,mm,,\n") + "Total,1.25,1241,\n",
    "quoted thousands": PLAIN.replace("1200", '"1,200"').replace("-3", "−3"),
    "no header": "1.5,1200,pea\n2.25,30,pea\n-3,4,bean\n0.5,7,bean",
    "class first": "kind,w,m\npea,1.5,1200\npea,2.25,30\nbean,-3,4\nbean,0.5,7",
    "row names of R": PLAIN.removeprefix("id,"),
    "pandas index": ",w,m,y\n0,1.5,1200,pea\n1,2.25,30,pea\n2,-3,4,bean\n3,0.5,7,bean",
    "trailing commas": PLAIN.replace("a\n", "a,\n").replace("n\n", "n,\n"),
    "units in brackets": PLAIN.replace("class\n", "class\n[1],[millimetre],[gram],[kind]\n"),
    "mean and deviation": PLAIN + "Mean,1,2,\nSD,3,4,\n",
    "an unused last title": PLAIN.replace("class\n", "class,comment\n"),
    "NumPy's header": "# " + PLAIN,
    "two identifiers": ",SampleID,w,m,class\n"
    "0,7,1.5,1200,pea\n1,8,2.25,30,pea\n2,9,-3,4,bean\n3,11,0.5,7,bean",
    "money": PLAIN.replace("1200", '"$1,200.00"')
    .replace("-3", "($3.00)")
    .replace(",30,", ",30 €,"),
    "a sign that comes last": PLAIN.replace("-3", "3-"),
    "Excel's line that names the delimiter": "sep=;\r\n" + PLAIN.replace(",", ";"),
    "subtotals": PLAIN.replace("id,", "id,no,")
    .replace("\na,", "\na,1,")
    .replace("\nb,", "\nb,2,")
    .replace("\nc,", "\n,Summe,3.75,1230,\nc,3,")
    .replace("\nd,", "\nd,4,"),
    "no-break spaces": PLAIN.replace("1200", "1\u00a0200").replace("pea\nb", "pea\u00a0\nb"),
    "wavelengths as titles": PLAIN.replace("width,mass", "400,410"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, *rest):
        (tmp_path / "a.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_data_table(tmp_path / "a.csv", *rest)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    table = read(FORMS[form])
    assert (table.values.tolist(), table.labels) == (VALUES, LABELS)


@pytest.mark.parametrize(
    ("title", "cells", "is_class"),
    [
        ("year", "2007 2008 2009", False),
        ("built", "1999 2004 2004", False),
        ("Age (years)", "1 2 3", False),
        ("month", "Jan Feb Mar", False),
        ("number of pores", "0 1 2", False),
        ("furnace", "700 800 900", False),
        ("season", "2019/20 2020/21 2021/22", False),
        ("taken", "2024-03-01 2024-03-02 01.04.2024", False),
        ("outcome", "0 1 1", True),
        ("quality", "5 6 7", True),
        ("sign", "-1 1 1", True),
        ("age group", "young old old", True),
        ("class", "2007 2008 2009", True),
    ],
)
@pytest.mark.parametrize("form", ["{1},{0}", "{0},{1}"])
def test_a_time_or_an_amount_is_not_guessed_to_be_the_class(read, title, cells, is_class, form):
    rows = [form.format(cell, at + 0.5) for at, cell in enumerate(cells.split() * 4)]
    text = "\n".join([form.format(title, "mass"), *rows])
    assert (read(text).labels is not None) == is_class
    assert read(text, title).labels == cells.split() * 4


def test_a_sample_number_names_rows_but_another_number_is_measured(read):
    table = read("Sample Number,atomic number,mass\n4,26,1.5\n7,29,2.5\n4,13,3.5\n9,6,4.5\n")
    assert table.columns == ["atomic number", "mass"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Größe µm|Härte|Gefüge|Grün"),
        ("cp1252", "Température °C|Durée|chêne|hêtre"),
        ("cp1252", "Año|Tamaño|pequeño|niño"),
        ("cp1252", "Höhe|Länge|a|b"),
        ("cp1252", "Densità|d (µm)|a|b"),
        ("cp1252", "Año|Preço £|a|b"),
        ("cp1250", "Długość|Szerokość|żółty|biały"),
        ("cp1251", "Длина|Ширина|сталь|чугун"),
        ("gbk", "长度|硬度|马氏体|珠光体"),
        ("cp932", "長さ|硬さ|マルテンサイト|パーライト"),
        ("utf-16", "Größe|硬度|сталь|b"),
    ],
)
def test_text_as_excel_saves_it_in_any_language(read, encoding, words):
    *titles, one, other = words.split("|")
    rows = [f"{at},5;{200 + at};{(one, other)[at % 2]}" for at in range(8)]
    table = read("\r\n".join([";".join([*titles, "class"]), *rows]).encode(encoding))
    assert (table.columns, table.labels[:2], table.values[1, 0]) == (titles, [one, other], 1.5)


def test_a_point_in_a_german_table_is_thousands_or_is_asked_about(read):
    assert read("a;b\n950;x\n1.050;y\n").values[:, 0].tolist() == [950, 1050]
    with pytest.raises(InputError, match=r"“1\.051” in line 2 can be read in two ways"):
        read(doubtful := "a;b\n1.051;x\n2.345;y\n")
    for decimal, value in (("point", 1.051), ("comma", 1051)):
        assert (
            read(doubtful, None, None, silent, TableChoices(decimal=decimal)).values[0, 0] == value
        )


def test_a_bare_nought_is_no_sign_of_thousands(read):
    assert read("a\tb\n0\tx\n1.250\ty\n1.331\ty\n").values[:, 0].tolist() == [0, 1.25, 1.331]


def test_quoted_commas_are_thousands_only_on_evidence(read):
    assert read('a,b\n950,x\n"1,011",y\n').values[:, 0].tolist() == [950, 1011]
    assert read('a,b\n"$2,500",x\n"$1,011",y\n').values[:, 0].tolist() == [2500, 1011]
    with pytest.raises(InputError, match="can be read in two ways"):
        read('a,b\n"1,333",x\n"1,011",y\n')


def test_years_or_wavelengths_at_uneven_steps_are_titles(read):
    table = read("405,488,561,640\n3.1,1,4,1\n5.2,9,2,6\n5.3,3,5,8\n")
    assert (table.columns, len(table.values)) == (["405", "488", "561", "640"], 3)


def test_a_last_row_of_the_class_medium_is_no_total(read):
    assert read("a,class\n1,alta\n2,baja\n3,media\n").labels == ["alta", "baja", "media"]


def test_the_user_can_give_a_column_another_role(read):
    roles = ("width", "ignore"), ("3", "category"), ("class", "name"), ("id", "class")
    table = read(PLAIN, None, None, silent, TableChoices(roles))
    assert table.columns == ["mass=1200", "mass=30", "mass=4", "mass=7"]
    assert (table.names, table.labels) == (LABELS, list("abcd"))


def test_remarks_on_a_few_rows_are_no_slips_among_numbers(read):
    rows = [f"{at * 1.5},{'ab'[at % 2]},{'no blood' if at == 3 else 'NA'}" for at in range(20)]
    assert read("\n".join(["size,kind,remark", *rows])).labels[:2] == ["a", "b"]


def test_a_workbook_gives_its_first_table_or_the_sheet_that_is_named(tmp_path):
    (book := openpyxl.Workbook()).active.append(["A cover"])
    for name, gain in (("First", 1), ("Second", 2)):
        (sheet := book.create_sheet(name)).append(["width", "mass", "class"])
        for (width, mass), label in zip(VALUES, LABELS, strict=True):
            sheet.append([width * gain, mass, label])
        sheet["XFD9"].fill = PatternFill("solid")
    book.save(path := tmp_path / "a.xlsx")
    first, second = (
        read_data_table(path),
        read_data_table(path, choices=TableChoices(sheet="Second")),
    )
    assert (first.values.tolist(), first.labels, second.values[0, 0]) == (VALUES, LABELS, 3)
    assert "sheet “First”, one of 3" in " ".join(first.notes)


@given(
    st.lists(
        st.text("=+-@1a'é", min_size=1, max_size=4).filter(lambda at: at[0] != "'"),
        min_size=2,
        max_size=2,
    ),
    st.sampled_from(["csv", "xlsx"]),
)
def test_classes_that_are_exported_come_back_as_they_were_and_never_run(tmp_path, names, suffix):
    rows = [[0.5 * at, names[at % 2]] for at in range(6)]
    save_table(Table(["size", "class"], rows), path := tmp_path / f"a.{suffix}", None)
    assert read_data_table(path, "class").labels == names * 3
    if suffix == "xlsx":
        cells = openpyxl.load_workbook(path).active[2]
        assert [(each.value, each.data_type) for each in cells] == [(0, "n"), (names[0], "s")]


def test_dashes_in_place_of_units_are_no_sample(read):
    assert read("p,q,class\n-,-,\n1,2,a\n3,4,b\n").values.tolist() == [[1, 2], [3, 4]]


def test_gaps_categories_and_free_text_are_handled_and_named(read):
    rows = [
        f"{n},{n * 0.5 if n % 7 else 'NA'},{'ab'[n % 2]},remark {n // 2 * 3 + n % 2},{n % 3}"
        for n in range(30)
    ]
    table = read("id,size,site,remark,target\n" + "\n".join(rows))
    assert table.columns == ["size", "site=a", "site=b"] and table.labels[:3] == ["0", "1", "2"]
    notes = " ".join(table.notes)
    assert (
        "5 missing values" in notes
        and "“remark” was left out" in notes
        and "“site” counts" in notes
    )


def test_measurements_and_classes_with_misleading_names_are_kept(read):
    table = read("x,y,NO,element\n0,0,1.5,Na\n0,1,2.5,Na\n1,0,3.5,-\n1,1,4.5,-\n")
    assert table.columns == ["x", "y", "NO"] and table.labels == ["Na", "Na", "-", "-"]
    assert len(read("400,410,420,430,variety\n1,5,2,8,p\n3,1,4,1,p\n").names) == 2
    assert len(read("a,b\n0,0.1\n3,3.1\n3.2,\n,0.2\n", None, ["a", "b"]).names) == 4
    assert read("a\n1.5\n2\n", None, ["a"]).values.tolist() == [[1.5], [2]]


def test_a_models_columns_are_found_by_name_in_any_order(read):
    table = read("site,extra,size\nb,9,2\n", None, ["size", "site=a", "site=b"])
    assert table.values.tolist() == [[2, 0, 1]]
    with pytest.raises(InputError, match="lacks the column “mass”"):
        read(PLAIN.replace("mass", "weight"), None, ["width", "mass"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "e,1,2,pea\nf,about 3,2,pea\n", "line 7 has “about 3”"),
        (PLAIN + "e,1,5,2,pea\n", "line 6 has 5 cells"),
        ("a\tb\n1,200\tx\n3,400\ty\n", "can be read in two ways"),
        (bytes(range(256)), "no text, and is no xlsx"),
        ("a,b,c\n", "no rows of data"),
    ],
)
def test_what_cannot_be_known_is_refused_by_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(st.lists(st.tuples(*[st.floats(-1e30, 1e30)] * 2), min_size=3), st.sampled_from(",;\t"))
def test_numbers_survive_the_csv_module(tmp_path, rows, delimiter):
    with (tmp_path / "a.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [["p", "q", "class"], *([*at, "k"] for at in rows)]
        )
    assert read_data_table(tmp_path / "a.csv").values.tolist() == [list(row) for row in rows]


@given(st.text(',;\t"\n 1.a-e', max_size=60))
def test_any_text_is_read_or_refused_plainly(read, text):
    try:
        table = read(text)
    except InputError as error:
        assert "damaged" not in str(error)
    else:
        assert table.values.shape == (len(table.names), len(table.columns))


def test_matrices_give_upright_pictures_and_spectra_stay_rows(tmp_path):
    pictures = np.array([grey(photograph())[at : at + 16, 100:116] for at in range(0, 200, 5)])
    labels = np.arange(40) % 2
    savemat(
        tmp_path / "a.mat", {"fea": pictures.swapaxes(1, 2).reshape(40, -1).T, "gnd": labels + 1.0}
    )
    np.savez(tmp_path / "a.npz", X=pictures.reshape(40, -1), y=np.array(["x", "é"])[labels])
    for name, classes in (("a.mat", ["1", "2"]), ("a.npz", ["x", "é"])):
        data, found = read_data_matrix(tmp_path / name)
        assert np.array_equal(data, pictures) and found == classes * 20
    np.savez(tmp_path / "b.npz", X=np.random.default_rng(0).normal(size=(40, 256)).cumsum(axis=1))
    waves = np.sin(np.arange(256) * np.pi / 8 + np.arange(40)[:, None])
    np.savez(tmp_path / "c.npz", X=waves)
    assert read_data_matrix(tmp_path / "c.npz")[0].shape == (40, 256)
    assert read_data_matrix(tmp_path / "b.npz")[0].shape == (40, 256)
