from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sparsegui.workflows.batch.items import with_unique_names
from sparsegui.workflows.batch.pairs import pairs_across, sets_in


def found(items):
    return {
        item.name: " ".join(path.name for path in item.paths) for item in items if not item.problem
    }


def paths(names, folder="."):
    return [Path(folder, name) for name in names.split()]


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ("x_A.jpg x_B.jpg", "auto"),
        ("x-a.png X-B.TIF", "auto"),
        ("x_1.png x_2.png", "auto"),
        ("x_00.png x_01.png", "auto"),
        ("x_A.png x_B.png x_C.png", "auto"),
        (" ".join(f"x_{number}.png" for number in range(1, 12)), "auto"),
        ("x_vis.jpg x_ir.tif", "infrared"),
        ("x_Visible.jpg x_Thermal.tif", "infrared"),
        ("x_ct.dcm x_mri.dcm", "medical"),
    ],
)
def test_endings_make_a_set_in_the_order_that_fusion_needs(names, kind):
    (item,) = sets_in(paths(names)[::-1])
    assert (item.name.lower(), item.paths, item.kind) == ("x", tuple(paths(names)), kind)


def test_only_the_last_ending_counts():
    items = sets_in(paths("s_1_A.png s_1_B.png s_2_A.png s_2_B.png 样品_1.png 样品_2.png"))
    assert list(found(items)) == ["s_1", "s_2", "样品"]


@pytest.mark.parametrize(
    "names", ["x_A.png y_B.png", "x_2.png x_3.png", "x_A.png x_A.jpg x_B.png", "x_A.png x_ir.png"]
)
def test_what_is_doubtful_is_named_and_not_guessed(names):
    items = sets_in(paths(names))
    assert [item.problem.split(":")[0] for item in items] == names.split()


def test_two_folders_pair_by_name_and_then_by_ending():
    first = paths("p.jpg q_1.jpg q_2.jpg r_ir.jpg lone_1.jpg", "one")
    items = pairs_across(first, paths("p.png q_1.png q_2.png r_vis.png lone_2.png", "two"))
    assert found(items) == {
        "p": "p.jpg p.png",
        "q_1": "q_1.jpg q_1.png",
        "q_2": "q_2.jpg q_2.png",
        "r": "r_vis.png r_ir.jpg",
    }
    assert sum(bool(item.problem) for item in items) == 2


def test_folders_named_for_their_sensors_put_the_visible_image_first():
    (item,) = pairs_across(paths("p.png", "IR"), paths("p.png", "vis"))
    assert (item.inputs, item.kind) == ("vis/p.png + IR/p.png", "infrared")


def test_a_sensors_word_may_come_first_and_then_numbers_make_no_pair():
    items = sets_in(paths("vis_1.png vis_2.png IR_1.png IR_2.png a_ir_1.png a_ir_2.png"))
    assert found(items) == {"1": "vis_1.png IR_1.png", "2": "vis_2.png IR_2.png"}


def test_across_folders_endings_count_only_if_each_folder_has_one():
    assert list(found(pairs_across(paths("x_1.png y_1.png", "a"), paths("y_2.png", "b")))) == ["y"]
    assert not found(pairs_across(paths("d_1.png e_2.png", "a"), paths("d_2.png e_1.png", "b")))


PIECES = ["", " ", "_", "-", ".", "x", "A", "b", "1", "002", "٢", "²", "ir", "VIS", "ct", "mr"]
PIECES += ["ß", "ss", "İ", "ſ", "K", "é", "e\u0301", "\n", "\udce9", "fused", "_png", "图"]
ODD_NAMES = st.sets(
    st.builds(
        "{}{}".format,
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join),
        st.sampled_from(["_A.png", "_b.png", "_B.tif", "_vis.png", "_ir.png", ".png", ".PNG"]),
    ).filter(lambda name: name[0] != "."),
    max_size=12,
)


@given(ODD_NAMES, ODD_NAMES)
@example({"é_A.png", "é_B.png", "e\u0301_vis.png", "e\u0301_ir.png"}, set())
def test_any_names_give_results_that_no_file_system_takes_for_one(ones, others):
    first, second = [Path("a", at) for at in sorted(ones)], [Path("b", at) for at in sorted(others)]
    for items, files in ((sets_in(first), first), (pairs_across(first, second), first + second)):
        assert sorted(path for item in items for path in item.paths) == sorted(files)
        assert all(item.problem or len(item.paths) > 1 for item in items)
        names = {normalize("NFD", item.name).casefold() for item in with_unique_names(items)}
        assert len(names) == len(items) and all(name and name[0] != "." for name in names)
