"""What the commands may replace, remove and give away, and how they behave in a script."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL.ExifTags import GPS, IFD, Base

import sparsegui
from sparsegui.cli import main
from sparsegui.files import outputs
from sparsegui.files.images import tiff
from sparsegui.workflows.batch.destination import Destination
from sparsegui.workflows.batch.order import WorkOrder
from sparsegui.workflows.batch.planning import plan_pages
from tests.micrographs import saved
from tests.scenes import focus_pair, photograph

COMMAND = [sys.executable, "-m", "sparsegui"]
SECRETS = b"Jo Owner", b"SN-90210", b"patient 7"


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capfd.readouterr())


def test_an_export_removes_what_an_earlier_one_recorded_and_nothing_else(run, tmp_path):
    for at in range(3):
        saved(tmp_path / f"{at}.png", photograph()[at : at + 32, :32])
    assert run("change simulate 0.png 1.png 2.png -o out")[0] == 0
    out = tmp_path / "out"
    saved(out / "mask_2024-05-01.png", photograph()[:8, :8])
    saved(out / "mask_0007.png", photograph()[:8, :8])
    shutil.copy(out / "mask_0002.png", out / "mask_best.png")
    assert run("change simulate 0.png 1.png -o out --overwrite")[0] == 0
    masks = sorted(path.stem.removeprefix("mask_") for path in out.glob("mask_*"))
    assert masks == ["0001", "0007", "2024-05-01", "best"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_batch_replaces_no_source_that_it_reached_by_a_link(run, tmp_path, link):
    before = (source := saved(tmp_path / "raw" / "a.png", photograph()[:32, :32])).read_bytes()
    (tmp_path / "picks").mkdir()
    link(source, tmp_path / "picks" / "a.png")
    code, _, err = run("batch denoise picks -o raw --overwrite")
    assert code and "source" in err and source.read_bytes() == before


@pytest.fixture
def tagged(tmp_path):
    exif = PIL.Image.Exif()
    exif[Base.Model], exif[Base.Artist] = "Camera 5", "Jo Owner"
    exif[IFD.Exif] = {Base.BodySerialNumber: "SN-90210", Base.UserComment: b"ASCII\0\0\0patient 7"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    (tmp_path / "in").mkdir()
    for ending, frame in zip("AB", focus_pair(photograph()[:64, :64]), strict=True):
        PIL.Image.fromarray(frame).save(tmp_path / "in" / f"x_{ending}.jpg", exif=exif)


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("fuse in -o out.jpg", "out.jpg"),
        ("fuse in -o out.tif", "out.tif"),
        ("denoise in/x_A.jpg -o out.png", "out.png"),
        ("batch fuse in -o out", "out/x.png"),
    ],
)
def test_private_tags_are_left_out_and_named_unless_they_are_kept(run, tagged, line, result):
    def contents():
        exif = PIL.Image.open(result).getexif()
        told = [each in Path(result).read_bytes() for each in SECRETS]
        return exif[Base.Model], [*told, bool(exif.get_ifd(IFD.GPSInfo))]

    _, out, _ = run(f"{line} --json")
    assert contents() == ("Camera 5", [False] * 4)
    assert all(words in out for words in ("GPS position", "owner's name", "serial", "comment"))
    _, out, _ = run(f"{line} --json --keep-private --overwrite")
    assert contents() == ("Camera 5", [True] * 4) and "GPS" not in out


def counting(monkeypatch, owner, name):
    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, counted)
    return calls


def test_a_batch_lists_a_files_pages_once_and_not_for_each(tmp_path, monkeypatch):
    pages = np.arange(60, dtype=np.uint8)[:, None, None].repeat(8, 1).repeat(8, 2)
    tifffile.imwrite(tmp_path / "stack.tif", pages)
    listings = counting(monkeypatch, tiff, "planes")
    order = WorkOrder(None, Destination(tmp_path / "out", outputs.Guard([])), "auto")
    read = [order.task(item).frames[0].read().pixels for item in plan_pages([tmp_path]).items]
    assert np.array_equal(read, pages) and len(listings) == 1


def test_checking_outputs_against_sources_looks_at_each_file_once(tmp_path, monkeypatch):
    sources, results = ([tmp_path / f"{kind}{at}" for at in range(50)] for kind in "ab")
    for path in (*sources, *results):
        path.touch()
    looks = counting(monkeypatch, outputs, "_file_id")
    outputs.Guard(sources, overwrite=True).check(*results)
    assert len(looks) == 100


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("fuze a.png b.png", "“fuze” is no command and no file; did you mean `fuse`?"),
        ("metal mpa a.png", "`sparsegui metal map`"),
        ("xyzzy", "“xyzzy” is no command"),
    ],
)
def test_a_mistyped_command_opens_no_window(run, line, advice):
    code, out, err = run(line)
    assert (code, out) == (2, "") and advice in err and err.count("\n") == 1


@pytest.mark.parametrize("words", [["--help"], ["metal", "info", "a.png", "--json"]])
def test_a_reader_that_has_left_ends_it_quietly(tmp_path, words):
    saved(tmp_path / "a.png", photograph())
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(COMMAND + words, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    """A file in the place of each folder stops even the superuser."""
    unwanted = shutil.ignore_patterns("__pycache__", "resources")
    copy = shutil.copytree(Path(sparsegui.__file__).parent, tmp_path / "sparsegui", ignore=unwanted)
    for path in (blocked := tmp_path / "file", copy / "sparse" / "__pycache__"):
        path.touch()
    code = "import numpy as np; from sparsegui.sparse import nonnegative as at; "
    code += "print(at.__file__, at.nonnegative_pursuit(np.eye(2), np.array([0, 3.0]), 1)[0, 1])"
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    words, environment = [sys.executable, "-c", code], os.environ | homes
    printed = subprocess.check_output(words, cwd=tmp_path, env=environment, text=True)
    assert printed.startswith(str(copy)) and printed.endswith(" 3.0\n")
