import csv
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import PIL.Image
import psutil
import pytest
import tifffile

from sparsegui import denoise, fuse, read_image
from sparsegui.bundled import resource
from sparsegui.cli import main
from sparsegui.workflows.batch.jobs import BatchSettings
from sparsegui.workflows.batch.recipes.fusing import FuseRecipe
from sparsegui.workflows.batch.running import run_batch
from sparsegui.workflows.batch.stacks import plan_stacks
from sparsegui.workflows.settings import FileFusionSettings
from tests.cards import shot
from tests.micrographs import saved
from tests.scenes import focus_pair, grey, noisy, photograph

RECIPE = FuseRecipe(FileFusionSettings())


@pytest.fixture
def run(capfd):
    def run(*words):
        return main(["batch", *map(str, words)]), *capfd.readouterr()

    return run


def write_pairs(folder, count):
    pairs = {}
    for number in range(count):
        pairs[f"p{number}"] = pair = focus_pair(photograph()[number : number + 96, 100:228])
        for ending, frame in zip("AB", pair, strict=True):
            saved(folder / f"p{number}_{ending}.png", frame)
    return pairs


def summary(folder):
    rows = csv.DictReader((folder / "summary.csv").read_text("utf-8-sig").splitlines())
    return {row["Name"]: row for row in rows}


def statuses(folder):
    return {name: row["Status"] for name, row in summary(folder).items()}


def assert_fused(folder, pairs):
    for name, pair in pairs.items():
        np.testing.assert_array_equal(PIL.Image.open(folder / f"{name}.png"), fuse(pair).image)


def test_bad_files_are_named_the_rest_are_fused_and_a_rerun_does_only_what_changed(run, tmp_path):
    source, out = tmp_path / "样品", tmp_path / "new" / "out"
    pairs = write_pairs(source, 6)
    (source / "p1_B.png").write_bytes((source / "p1_B.png").read_bytes()[:300])
    saved(source / "=lone.png", pairs["p0"][0])
    code, _, err = run("fuse", source, "-o", out)
    assert code == 1 and "p0\tp0_A.png + p0_B.png" in err
    assert "p1_B.png: this image is damaged" in err and "=lone.png: it has no partner" in err
    assert [name for name, at in statuses(out).items() if at == "failed"] == ["'=lone.png", "p1"]
    assert_fused(out, {name: pair for name, pair in pairs.items() if name != "p1"})

    (source / "=lone.png").unlink()
    saved(source / "p1_B.png", pairs["p1"][1])
    os.utime(source / "p0_A.png")  # touched, but the same
    pairs["p2"], earlier = pairs["p5"], (out / "p2.png").read_bytes()
    for ending, frame in zip("AB", pairs["p2"], strict=True):
        saved(source / f"p2_{ending}.png", frame)
    (out / "p3.png").unlink()
    (out / "p4.png").write_bytes(b"edited by hand")
    untouched = (out / "p0.png").stat().st_mtime_ns
    assert run("fuse", source, "-o", out)[0] == 0
    assert [name for name, at in statuses(out).items() if at == "skipped"] == ["p0", "p5"]
    assert (out / "p0.png").stat().st_mtime_ns == untouched
    assert summary(out)["p0"]["Kind"] == "focus"
    assert_fused(out, pairs)
    assert {at.read_bytes() for at in (out / "earlier").iterdir()} == {earlier, b"edited by hand"}

    (source / "p5_A.png").write_bytes(b"spoilt")
    words = "--method", "dwt", "--format", "tif", "--json"
    records = json.loads(run("fuse", source, "-o", out, *words)[1])
    assert [each["status"] for each in records] == ["done"] * 5 + ["failed"]
    assert "p5.png is from an earlier run" in records[5]["note"]
    assert [path.name for path in out.glob("*.png")] == ["p5.png"]


def test_other_peoples_files_and_the_sources_folder_are_left_alone(run, tmp_path):
    pairs = write_pairs(source := tmp_path / "in", 1)
    code, _, err = run("fuse", source, "-o", source)
    assert code == 2 and err.count("\n") == 1 and "the sources are here" in err
    (out := tmp_path / "out").mkdir()
    for name, expected in (("summary.csv", 2), ("p0.png", 1)):
        (out / name).write_text("precious")
        code, _, err = run("fuse", source, "-o", out)
        assert code == expected and f"{name}: already exists" in err
        assert (out / name).read_text() == "precious"
        (out / "summary.csv").unlink()
    assert run("fuse", source, "-o", out, "--overwrite")[0] == 0
    assert_fused(out, pairs)


def test_a_dry_run_lists_the_pairs_of_two_folders(run, tmp_path):
    for folder in ("ir", "vis"):
        saved(tmp_path / folder / "x.png", photograph())
    code, out, _ = run("fuse", tmp_path / "ir", tmp_path / "vis", "-o", tmp_path / "o", "--dry-run")
    assert (code, out) == (0, "x\tvis/x.png + ir/x.png\n") and not (tmp_path / "o").exists()
    assert "there are no pairs here" in run("fuse", tmp_path / "ir", "-o", tmp_path / "o")[2]


def test_denoising_keeps_each_files_depth_pages_and_name(run, tmp_path):
    image = noisy(grey(photograph())[:64, :64], 10).astype(np.float32)
    saved(tmp_path / "in" / "a.png", image.clip(0, 255).astype(np.uint8))
    tifffile.imwrite(tmp_path / "in" / "a.tif", image)
    tifffile.imwrite(tmp_path / "in" / "b.tif", np.array([abs(image) * 200] * 2, np.uint16))
    out = tmp_path / "out"
    assert run("denoise", tmp_path / "in", "-o", out)[0] == 0
    kinds = {
        at["Output"]: read_image(out / at["Output"]).pixels.dtype for at in summary(out).values()
    }
    assert kinds == {"a_png.png": "u1", "a_tif.tif": "f4", "b_page1.png": "u2", "b_page2.png": "u2"}
    np.testing.assert_array_equal(tifffile.imread(out / "a_tif.tif"), denoise(image).image)


def test_digits_and_microstructures_come_in_the_summary(run, tmp_path):
    assert run("digits", resource("samples", "digits"), "-o", tmp_path / "d")[0] == 0
    assert summary(tmp_path / "d")["synthetic form"]["Text"].startswith("0047120 | 19.50 386")
    metal, library = resource("samples", "metal"), tmp_path / "l.sgmodel"
    main(["metal", "train", str(metal / "library"), "-o", str(library)])
    assert run("metal", metal / "fields", "-o", tmp_path / "m", "--model", library)[0] == 0
    answers = [row["Answer"] for row in summary(tmp_path / "m").values()]
    assert answers == ["synthetic ductile iron"] * 3


def test_phases_are_mapped_and_measured_as_the_single_commands_do(run, tmp_path):
    metal, model, table = resource("samples", "metal"), tmp_path / "p.sgmodel", tmp_path / "a.csv"
    main(["metal", "train-map", str(metal / "fields"), str(metal), "-o", str(model)])
    words = [str(metal / "fields"), "--model", str(model), "--pixel-size", "2"]
    main(["metal", "measure", *words, "--csv", str(table)])
    out = tmp_path / "out"
    assert run("metal", *words, "-o", out)[0] == 0
    alone = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    for expected, row in zip(alone, summary(out).values(), strict=True):
        assert row["Input"] == expected.pop("Image") and expected.items() <= row.items()
        assert PIL.Image.open(out / row["Output"]).mode == "P"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_whole_files_and_no_worker_and_is_taken_up(run, tmp_path, stop):
    pairs, out = write_pairs(tmp_path / "in", 60), tmp_path / "out"
    command = [sys.executable, "-m", "sparsegui", "batch", "fuse", tmp_path / "in", "-o", out]
    # Tests that a shell starts in the background would pass on that interrupts are ignored.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = psutil.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=heeding)
    while not list(out.glob("*.png")) and process.poll() is None:
        time.sleep(0.005)
    workers = process.children()
    process.send_signal(stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -9)
    while any(each.is_running() and each.status() != "zombie" for each in workers):
        time.sleep(0.05)
    done = {path.stem for path in out.glob("*.png")}
    assert 0 < len(done) < 60 and (stop == signal.SIGKILL or not list(out.rglob("*.part")))
    assert_fused(out, {name: pairs[name] for name in done})
    for name in sorted(pairs.keys() - done)[3:]:  # so many were needed only to stop it in time
        for path in (tmp_path / "in").glob(f"{name}_*"):
            path.unlink()
    assert run("fuse", tmp_path / "in", "-o", out)[0] == 0
    assert {name for name, status in statuses(out).items() if status == "skipped"} == done
    assert not list(out.rglob("*.part"))


@pytest.mark.spawning
def test_a_worker_that_dies_costs_at_most_its_own_item(tmp_path):
    write_pairs(tmp_path / "in", 8)
    before, outcomes = set(psutil.Process().children()), []
    for _, outcome in run_batch(
        RECIPE, plan_stacks([tmp_path / "in"]), tmp_path / "out", BatchSettings(workers=2)
    ):
        if not outcomes:
            new = set(psutil.Process().children()) - before
            workers = [each for each in new if "spawn_main" in " ".join(each.cmdline())]
            assert len(workers) == 2
            for worker in workers:
                worker.kill()
        outcomes.append(outcome)
    failed = [each.note for each in outcomes if each.status == "failed"]
    assert len(outcomes) == 8 and len(failed) <= 2
    assert all("its worker stopped" in note for note in failed)


def test_a_cluster_finishes_the_work_of_a_worker_that_is_killed(run, tmp_path):
    from distributed import LocalCluster

    pairs, out = write_pairs(tmp_path / "in", 40), tmp_path / "out"
    with LocalCluster(
        n_workers=0, processes=True, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        workers = [subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in "ab"]
        try:
            cluster.wait_for_workers(2, timeout=60)
            plan = plan_stacks([tmp_path / "in"])
            for count, _ in enumerate(run_batch(RECIPE, plan, out, BatchSettings(), address)):
                if count == 3:
                    workers[0].kill()
            assert len(cluster.scheduler.workers) == 1
            assert set(statuses(out).values()) <= {"done", "skipped"}
            assert_fused(out, pairs)
            assert run("fuse", tmp_path / "in", "-o", out, "--scheduler", address)[0] == 0
            assert set(statuses(out).values()) == {"skipped"}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_without_dask_gets_one_line(run, tmp_path, monkeypatch):
    write_pairs(tmp_path / "in", 1)
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, err = run("fuse", tmp_path / "in", "-o", tmp_path / "o", "--scheduler", "127.0.0.1:1")
    assert code == 2 and err.count("\n") == 1 and "needs the dask extra" in err


def test_a_card_is_fused_stack_by_stack_and_taken_up_when_it_has_grown(run, tmp_path):
    folder, out = tmp_path / "card" / "DCIM" / "100NIKON", tmp_path / "out"
    pair = focus_pair(photograph()[:96, :128])
    for number, seconds in enumerate([0, 0.2, 50], 1):
        shot(folder / f"DSC_000{number}.png", seconds, pair[number % 2])
    code, _, err = run("fuse", tmp_path / "card", "-o", out)
    assert code == 1 and "DSC_0003.png: it was taken alone" in err
    assert_fused(out, {"DSC_0001-0002": pair[::-1]})
    shot(folder / "DSC_0004.png", 50.2, pair[0])
    records = json.loads(run("fuse", tmp_path / "card", "-o", out, "--gap", 5, "--json")[1])
    assert [(at["status"], at["found_by"]) for at in records] == [
        ("skipped", "time"),
        ("done", "time"),
    ]
    made = json.loads((out / "summary.csv.provenance.json").read_text())
    assert (made["settings"]["split"], made["settings"]["gap"]) == ("time", 5)
    _, listed, err = run("fuse", folder, "-o", out, "--every", 4, "--dry-run")
    assert listed.startswith("DSC_0001-0004\t") and "paused before DSC_0003.png" in err
    assert run("fuse", folder, "-o", out, "--every", 4, "--gap", 1)[0] == 2
