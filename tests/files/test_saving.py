import csv
import subprocess
import sys
from pathlib import Path

import pytest

from sparsegui.files.tables import save_table
from sparsegui.tables import Table

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

KILLED = """
import os, pathlib, signal, sys
from sparsegui.files.outputs import replacing
with replacing(pathlib.Path(sys.argv[1])) as stream:
    stream.write(b"half" * 10_000)
    os.kill(os.getpid(), signal.SIGKILL)
"""
NO_ROOM = """
import pathlib, resource, sys, numpy
from sparsegui.files.images.writer import Image, write_image
noise = numpy.random.default_rng(0).integers(0, 256, (300, 300), "uint8")
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
write_image(pathlib.Path(sys.argv[1]), Image(noise))
"""


def run_over_an_earlier_file(script, path):
    path.write_bytes(b"earlier")
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


@posix
def test_being_killed_during_a_save_leaves_the_earlier_file(tmp_path):
    assert run_over_an_earlier_file(KILLED, tmp_path / "a.png").returncode == -9
    assert (tmp_path / "a.png").read_bytes() == b"earlier"


@posix
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg"])
def test_running_out_of_room_leaves_the_earlier_file_and_nothing_else(tmp_path, name):
    last_line = run_over_an_earlier_file(NO_ROOM, tmp_path / name).stderr.splitlines()[-1]
    assert f"InputError: {tmp_path / name}: cannot be written" in last_line
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_names_stay_text_in_a_table(tmp_path):
    save_table(
        Table(["=A1", "b", "c", "d"], [["=1+1", "样品, é", -2.5, None]]), tmp_path / "表.csv", None
    )
    with (tmp_path / "表.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream)) == [
            ["'=A1", "b", "c", "d"],
            ["'=1+1", "样品, é", "-2.5", ""],
        ]


PROJECT = """
import dataclasses, os, pathlib, resource, sys, numpy
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.project.saving import Project
shelf = {"new": Dictionary(numpy.random.default_rng(0).normal(size=(4000, 64)))}
%s
state = dataclasses.make_dataclass("State", [("shelf", dict[str, Dictionary])])(shelf)
Project().save(pathlib.Path(sys.argv[1]), {"dictionary": state}, {})
"""
MISHAPS = {
    "killed": "numpy.lib.format.write_array = lambda *_, **__: os.kill(os.getpid(), 9)",
    "disk full": "resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))",
}


@posix
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_project_outlasts_a_mishap_while_it_is_saved_again(tmp_path, mishap):
    earlier = (Path(__file__).parents[1] / "saved" / "format 1" / "project.sgproj").read_bytes()
    (path := tmp_path / "a.sgproj").write_bytes(earlier)
    command = [sys.executable, "-c", PROJECT % MISHAPS[mishap], path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == -9 if mishap == "killed" else "cannot be written" in done.stderr
    assert path.read_bytes() == earlier and list(tmp_path.glob("[!.]*")) == [path]
