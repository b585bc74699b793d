import struct
from datetime import datetime, timedelta

import numpy as np
import PIL.ImageFile
import pytest
import tifffile

from sparsegui.errors import InputError
from sparsegui.files.images.capture import Capture, capture_of
from sparsegui.workflows.batch.bursts import gaps_between, runs_of
from sparsegui.workflows.batch.splitting import SplitSettings
from sparsegui.workflows.batch.stacks import plan_stacks
from tests.cards import START, card, exif_at, shot

# Seconds between frames, and between stacks.
HABITS = {
    "burst": ((0.05, 0.4), (4, 90)),
    "rail": ((2, 3), (15, 600)),
    "by hand": ((3, 8), (30, 600)),
}


def plan(folder, **split):
    return plan_stacks([folder], SplitSettings(**split))


def sizes(plan):
    return {item.name: len(item.paths) for item in plan.items if not item.problem}


def left(plan):
    return {item.name: item.problem for item in plan.items if item.problem}


def sizes_from(times, stops=None, seconds=None):
    count = len(times)
    facts = zip(times, seconds or [0] * count, stops or [None] * count, strict=True)
    captures = [Capture(START + timedelta(seconds=float(at)), *rest) for at, *rest in facts]
    return [len(run) for run in runs_of(gaps_between(captures))]


def simulated(random, habits, stacks=12):
    """The times of a card, and the size of each stack on it."""
    times, planted, now = [], [], 0.0
    for habit in random.choice(habits, stacks):
        pace, pause = HABITS[habit]
        planted.append(int(random.integers(2, 30)))
        own = now + random.uniform(*pause) + np.cumsum([0, *random.uniform(*pace, planted[-1] - 1)])
        times, now = [*times, *own], own[-1]
    return np.array(times), planted


@pytest.mark.parametrize("clock", [0.01, 1])
@pytest.mark.parametrize("habits", [["burst"], ["rail"], ["by hand"], list(HABITS)])
def test_planted_stacks_are_found_from_their_times(habits, clock):
    random = np.random.default_rng(0)
    for _ in range(10):
        times, planted = simulated(random, habits)
        assert sizes_from(times // clock * clock) == planted


def test_long_exposures_are_no_pauses():
    assert sizes_from([0, 0.5, 3, 12, 44], seconds=[0.1, 2, 8, 30, 120]) == [5]


def test_brackets_without_a_pause_show_by_their_exposures_but_a_ramp_is_one():
    assert sizes_from(np.arange(9) / 3, [0, -2, 2, 0.3, -1.7, 2.3, 0, -2, 2]) == [3, 3, 3]
    assert sizes_from(np.arange(6) / 3, [-3, -2, -1, 0, 1, 2]) == [6]


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "webp"])
def test_the_time_is_read_to_a_hundredth_without_decoding(tmp_path, monkeypatch, suffix):
    path, untimed = shot(tmp_path / f"a.{suffix}", 12.05), shot(tmp_path / f"b.{suffix}")
    monkeypatch.setattr(PIL.ImageFile.ImageFile, "load", None)
    assert capture_of(path).time == datetime(2025, 1, 1, 0, 0, 2, 50_000)
    assert capture_of(untimed) is None


@pytest.mark.parametrize(
    ("start", "skipped"),
    [
        (b"", 6),
        (b"MMOR", 10),
        (b"FUJIFILMCCD-RAW " + bytes(132) + b"\xff\xd8\xff\xe1\0\0", 0),
        (struct.pack(">I", 24) + b"ftypcrx " + bytes(60) + b"CMT2", 6),
    ],
)
def test_raw_containers_give_their_time(tmp_path, start, skipped):
    (path := tmp_path / "a.raw").write_bytes(start + exif_at(0.25)[skipped:])
    assert capture_of(path).time == START + timedelta(seconds=0.25)


def test_real_cameras_files(public_sets):
    heic = capture_of(public_sets.parent / "formats/heic/arrow.heic")
    assert heic.time == datetime(2018, 7, 31, 14, 52, 7, 557_000)
    assert sizes(plan(public_sets / "stacks/pcb", split="time")) == {"pcb_001-007": 7}


def test_a_card_is_split_across_its_folders_and_the_roll_over_of_its_numbers(tmp_path):
    card(tmp_path / "DCIM/100CANON", [0, 0.2, 0.4, 30, 30], first=9995)
    card(tmp_path / "DCIM/101CANON", [30, 31, 500, 900, 900.5])
    (tmp_path / "DCIM/101CANON/IMG_0001.CR2").write_bytes(exif_at(30)[6:])
    found = plan(tmp_path)
    assert sizes(found) == {"IMG_9995-9997": 3, "IMG_9998-0002": 4, "IMG_0004-0005": 2}
    assert left(found)["IMG_0003.JPG"].endswith("7 min from the nearest, so it is in no stack.")
    assert found.description == "Found 3 by capture time."


@pytest.mark.parametrize("split", [{}, {"split": "count", "every": 4}])
def test_numbers_that_start_again_within_one_folder_and_second_keep_their_order(tmp_path, split):
    paths = [*card(tmp_path, [0, 0], first=9998), *card(tmp_path, [0, 0])]
    assert [item.paths for item in plan(tmp_path, **split).items] == [tuple(paths)]


def test_raw_twins_in_a_folder_of_their_own_count_once(tmp_path):
    (tmp_path / "raw").mkdir()
    for time, path in enumerate(paths := card(tmp_path / "jpeg", [0, 1, 2])):
        (tmp_path / "raw" / f"{path.stem}.NEF").write_bytes(exif_at(time)[6:])
    assert [item.paths for item in plan(tmp_path, split="time").items] == [tuple(paths)]


def test_a_doubtful_pause_is_named_and_a_given_gap_settles_it(tmp_path):
    card(tmp_path, [0, 4, 8, 20, 24, 28])
    (item,) = plan(tmp_path).items
    assert "a pause of 12 s before IMG_0004.JPG" in item.doubt
    given = plan(tmp_path, split="time", gap=10)
    assert list(sizes(given).values()) == [3, 3] and "Check" not in given.description
    assert given.settings == {"split": "time", "gap": 10}


def test_a_frame_without_a_time_joins_its_neighbours_or_is_listed(tmp_path):
    paths = card(tmp_path, [0, None, 1, None, 100, 101])
    (tmp_path / "IMG_0007.JPG").write_bytes(b"spoilt")
    found = plan(tmp_path)
    assert found.items[0].paths == tuple(paths[:3]) and "by its name" in found.items[0].doubt
    assert list(left(found)) == ["IMG_0004.JPG", "IMG_0007.JPG"]


def test_every_n_frames_says_what_is_short_left_over_or_out_of_step(tmp_path):
    card(tmp_path, [0, 0.2, 0.4, 30, 30.2, 60, 60.2])
    threes, fives = (plan(tmp_path, split="count", every=every) for every in (3, 5))
    assert [bool(item.doubt) for item in threes.items] == [False, True, False]
    assert "paused before IMG_0006.JPG" in threes.items[1].doubt
    assert list(left(threes)) == ["IMG_0007.JPG"]
    assert fives.items[1].doubt == "It has only 2 of 5 frames."


def test_without_names_or_times_nothing_is_guessed(tmp_path):
    card(tmp_path, [None] * 4)
    with pytest.raises(InputError, match="split every N frames"):
        plan(tmp_path)
    assert len(plan(tmp_path, split="count", every=2).items) == 2


def test_each_sub_folder_is_a_stack_and_earlier_results_are_none(tmp_path):
    card(tmp_path / "day 1" / "ant", [0, 1, 2, 300, 301])
    card(tmp_path / "20240101", [None] * 3)
    for name in ("gaps/s_1", "gaps/s_3", "pairs/x_A", "pairs/x_B", "pairs/y_A", "pairs/y_B"):
        shot(tmp_path / f"{name}.png")
    for name in ("one/a", "overview", "fused/a", "fused/b", "heat/ir", "heat/vis"):
        shot(tmp_path / f"{name}.png")
    (tmp_path / "fused" / ".sparsegui-batch").mkdir()
    found = plan(tmp_path)
    expected = {"20240101": 3, "day 1_ant": 5, "gaps": 2, "heat": 2, "pairs_x": 2, "pairs_y": 2}
    assert sizes(found) == expected and set(left(found)) == {"a.png", "overview.png"}
    assert "Check day 1_ant," in found.description
    assert (found.items[3].kind, found.items[3].inputs) == ("infrared", "vis.png + ir.png")


def test_a_folder_of_pairs_keeps_out_of_its_sub_folders_and_says_so(tmp_path):
    for name in ("x_A", "x_B", "old/a", "old/b"):
        shot(tmp_path / f"{name}.png")
    assert sizes(plan(tmp_path)) == {"x": 2} and "1 sub-folder" in plan(tmp_path).description
    assert "old" in sizes(plan(tmp_path, split="folders"))


def test_sub_folders_named_for_two_sensors_are_paired(tmp_path):
    for name in ("ir/p", "ir/q", "vis/p", "vis/q"):
        shot(tmp_path / f"{name}.png")
    assert [item.inputs for item in plan(tmp_path).items] == [
        "vis/p.png + ir/p.png",
        "vis/q.png + ir/q.png",
    ]


def test_numbered_files_of_several_planes_are_a_stack_each(tmp_path):
    for name in ("field_1", "field_2", "head_ct", "head_mr"):
        planes = np.zeros((5, 8, 8), np.uint8)
        tifffile.imwrite(tmp_path / f"{name}.tif", planes, imagej=True, metadata={"axes": "ZYX"})
    assert sizes(plan(tmp_path)) == {"field_1": 1, "field_2": 1, "head": 2}
    assert sizes(plan(tmp_path, split="names")) == {"field": 2, "head": 2}
