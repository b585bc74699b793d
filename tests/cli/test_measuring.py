import csv

import numpy as np
import pytest
import tifffile
from pypdf import PdfReader

import sparsegui
from sparsegui.bundled import resource
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.workflows.metal.objectives import Objective, objectives_path, save_objective
from tests.micrographs import discs, labelled, photographed, saved, with_bar
from tests.tessellations import cells, etched, true_intercept

SAMPLES = resource("samples", "metal")


@pytest.fixture
def steel(tmp_path):
    for seed in range(2):
        saved(tmp_path / "heat 7" / f"f{seed}.png", with_bar(etched(cells(seed=seed), seed)))
    return tmp_path / "heat 7"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_grains_are_the_same_by_command_batch_and_python(run, steel, tmp_path):
    files = "--labels", steel, "--csv", tmp_path / "f.csv", "--grains", tmp_path / "g.csv"
    found, _ = run("metal", "grains", steel, "--pixel-size", 0.5, *files)
    truths = [true_intercept(cells(seed=seed)) for seed in range(2)]
    assert [each["intercept_px"] for each in found] == pytest.approx(truths, rel=0.05)
    assert found[0]["g"] == pytest.approx(-6.6439 * np.log10(truths[0] / 2000) - 3.288, abs=0.15)
    labels = tifffile.imread(steel / "f0_grains.tif")
    assert labels.shape == (270, 320) and labels[:240].all() and not labels[240:].any()
    assert read_provenance(steel / "f0_grains.tif")["job"] == "metal grains"
    for row in (each for each in rows_of(tmp_path / "g.csv") if each["Image"] == "f0.png"):
        assert float(row["Area"]) == np.sum(labels == int(row["Number"])) / 4
    in_python = sparsegui.measure_grains(sparsegui.read_image(steel / "f0.png").pixels, 0.5)
    assert in_python.g == found[0]["g"] and np.array_equal(in_python.labels, labels)
    assert [each["g"] for each in run("metal", "grains", steel)[0]] == [None, None]
    for each in steel.glob("*.tif"):
        each.unlink()
    batch, _ = run(
        "batch", "grains", steel, "-o", tmp_path / "out", "--pixel-size", 0.5, "--workers", 1
    )
    assert [each["results"]["g"] for each in batch] == [each["g"] for each in found]
    assert np.array_equal(tifffile.imread(batch[0]["output"]), labels)


def test_a_picture_without_grains_is_said_to_have_none(run, steel, tmp_path):
    blank = saved(steel / "polished.png", photographed(np.zeros((200, 260), np.uint8)))
    found, said = run("metal", "grains", blank, "--report", tmp_path / "r.pdf", "--limit", "g=5..")
    assert (found[0]["intercept_px"], found[0]["g"]) == (None, None)
    assert "polished.png: It shows no grains." in said and "No verdict" in said


@pytest.mark.parametrize("count", [2, 7])
def test_a_report_has_all_that_a_customer_needs_and_every_picture(run, tmp_path, count):
    for seed in range(count):
        saved(tmp_path / "heat 7" / f"f{seed}.png", photographed(discs(8, seed=seed)), 0.5)
    logo = saved(tmp_path / "logo.png", np.full((20, 60, 3), 99, np.uint8))
    words = ["--lab", "<b>Prüf & Co", "--material", "=AlSi7", "--etchant", "none", "--logo", logo]
    words += ["--operator", "Q. A.", "--limit", "area_percent=..2", "--report", tmp_path / "r.pdf"]
    found, said = run("metal", "particles", tmp_path / "heat 7", *words)
    truths = [100 * discs(8, seed=seed).mean() for seed in range(count)]
    assert [each["area_percent"] for each in found] == pytest.approx(truths, rel=0.02)
    pages = PdfReader(tmp_path / "r.pdf").pages
    text = " ".join(" ".join(page.extract_text().split()) for page in pages)
    wanted = "<b>Prüf & Co|heat 7|=AlSi7|Measured by Q. A.|Approved by|at most 2|no compliance|±"
    assert [each for each in wanted.split("|") if each not in text] == []
    assert "Fail: outside the limits: Area %." in text and "Fail" in said
    assert all(f"f{seed}.png. 260×200" in text for seed in range(count))
    assert sum(len(page.images) for page in pages) == 3 + 2 * count


def test_a_layer_is_measured_on_the_painted_map(run, tmp_path):
    rows, columns = np.indices((200, 260))
    labels = (abs(rows - 100 - (columns - 130) * 0.3) < 20).astype(np.uint8)
    image = saved(tmp_path / "images" / "a.png", photographed(labels))
    saved(tmp_path / "labels" / "a.png", labels)
    run(
        "metal",
        "train-map",
        image.parent,
        tmp_path / "labels",
        "-o",
        model := tmp_path / "m.sgmodel",
    )
    (found,), _ = run("metal", "layer", image, "--model", model, "--phase", 1, "--pixel-size", 2)
    across = 40 / np.hypot(1, 0.3)
    assert [found[f"{key}_px"] for key in ("mean", "min", "max")] == pytest.approx(
        [across] * 3, rel=0.05
    )
    assert found["mean"] == pytest.approx(2 * across, rel=0.02)


def test_a_scale_comes_from_a_drawn_bar_or_a_saved_objective(run, steel):
    pores = min((SAMPLES / "pores").iterdir())
    (tagged,), _ = run("metal", "info", pores)
    length = f"{tagged['pixel_size_um'] * tagged['scale_bar_px'] * 2}um"
    (found,), _ = run("metal", "info", pores, "--bar", length)
    assert found["pixel_size_um"] == pytest.approx(2 * tagged["pixel_size_um"])
    save_objective("Leica 50×", Objective(0.25, 320))
    found, said = run("metal", "info", steel, pores, "--objective", "Leica 50×", code=1)
    assert [each["pixel_size_um"] for each in found] == [0.25, 0.25]
    assert "calibrated on pictures 320 pixels wide" in said
    objectives_path().write_text('{"a": {"pixel_size": -1, "width": 2}}')
    assert "is damaged" in run("metal", "info", steel, "--objective", "a", code=2)[1]
    objectives_path().unlink()


def test_mistakes_get_one_line_and_write_nothing(run, steel, tmp_path):
    table = tmp_path / "f.csv"
    mistakes = {
        "is no limit": ["--limit", "g>7"],
        "is above the upper": ["--limit", "count=9..7"],
        "no result “size”": ["--limit", "size=1..2"],
        "only one of": ["--pixel-size", 1, "--bar", 5],
        "No objective is called": ["--objective", "x"],
        "from 0 to 255": ["--threshold", 300],
        "gone.png": ["--logo", tmp_path / "gone.png", "--report", tmp_path / "r.pdf"],
    }
    for cause, words in mistakes.items():
        error = run("metal", "particles", steel, "--csv", table, *words, code=2)[1]
        assert cause in error and error.count("\n") == 1 and not table.exists()


@pytest.mark.parametrize("command", ["particles", "graphite"])
@pytest.mark.parametrize("beyond", ["mount", "field stop"])
def test_what_lies_beyond_the_specimen_is_no_particle(run, tmp_path, command, beyond):
    labels, (rows, columns) = discs(25, (400, 520)), np.indices((400, 520))
    outside = rows < 70 if beyond == "mount" else np.hypot(rows - 200, columns - 260) > 285
    path = saved(tmp_path / "a.png", np.where(outside, np.uint8(35), photographed(labels)))
    (found,), _ = run("metal", command, path)
    assert found["area_percent"] == pytest.approx(100 * labels[~outside].mean(), rel=0.05)
    assert "the mount" in found["notes"][0]


def test_a_bar_with_another_label_gets_no_scale(run, tmp_path):
    for number, text in enumerate(["50 um", "50 um", "20 um"]):
        saved(tmp_path / f"{number}.png", labelled(number, text))
    found, said = run("metal", "particles", tmp_path, "--bar", "50um", code=1)
    assert len(found) == 2 and "2.png: its scale bar has another label" in said


def test_specimens_are_named_apart_and_a_doubtful_pass_says_so(run, tmp_path):
    saved(tmp_path / "A" / "200x" / "f.png", photographed(discs()))
    saved(tmp_path / "B" / "200x" / "f.png", photographed(discs(0)))
    words = "metal", "particles", tmp_path, "--limit", "area_percent=..90"
    _, said = run(*words, "--csv", tmp_path / "f.csv")
    assert [each["Image"] for each in rows_of(tmp_path / "f.csv")] == [
        "A/200x/f.png",
        "B/200x/f.png",
    ]
    assert "Some fields are in doubt" in said
    assert "two limits" in run(*words, "--limit", "area_percent=1..", code=2)[1]
