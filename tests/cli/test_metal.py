import csv
import json
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from pypdf import PdfReader

from sparsegui.cli import main
from tests.micrographs import class_folders, discs, photographed, saved, texture, with_bar


@pytest.fixture
def run(capsys):
    def run(*words, code=0):
        assert main(["metal", *map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if out else None, err

    return run


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("金相")
    class_folders(root / "classes")
    for seed in range(3):
        labels = discs(seed=seed, phases=3)
        saved(root / "images" / f"f{seed}.tif", with_bar(photographed(labels, seed)), 0.25)
        if seed < 2:
            saved(root / "labels" / f"f{seed}{'_mask' * seed}.png", np.uint8([10, 255, 90])[labels])
    words = ["train-map", root / "images", root / "labels", "-o", root / "phases.sgmodel"]
    assert main(["metal", *map(str, words)]) == 0
    assert main(["metal", "train", str(root / "classes"), "-o", str(root / "library.sgmodel")]) == 0
    return root


def test_a_batch_answers_as_single_images_do_and_goes_on_past_a_bad_file(run, root, tmp_path):
    images = [
        saved(tmp_path / f"{kind}.png", texture(kind, 9, (160, 200))) for kind in ("veins", "dots")
    ]
    model, bad = ["--model", root / "library.sgmodel"], tmp_path / "bad.png"
    bad.write_text("no image")
    both, err = run(
        "classify", images[0], bad, images[1], *model, "--csv", tmp_path / "a.csv", code=1
    )
    assert [(each["file"], each["label"]) for each in both] == [
        (str(each), each.stem) for each in images
    ]
    assert run("classify", images[1], *model)[0] == both[1:]
    assert "bad.png" in err
    assert "dots.png,dots," in (tmp_path / "a.csv").read_text("utf-8-sig")
    assert run("classify", bad, *model, code=2)[1].count("\n") == 1


def test_the_starter_library_is_the_default(run, metal):
    answers, _ = run("classify", next((metal / "uhcs_seg" / "images").iterdir()))
    assert "spheroidite" in answers[0]["label"]


def test_validate_prints_the_confusion(run, root):
    assert (
        run("validate", "--model", root / "library.sgmodel")[0]["confusion"]
        == (3 * np.eye(3)).tolist()
    )


def test_a_map_numbers_phases_by_label_value_and_marks_the_bar(run, root, tmp_path):
    run(
        "map",
        root / "images" / "f2.tif",
        "--model",
        root / "phases.sgmodel",
        "-o",
        tmp_path / "a.png",
    )
    opened = PIL.Image.open(tmp_path / "a.png")
    labels = np.asarray(opened)
    assert (opened.mode, labels.shape) == ("P", (230, 260))
    assert (labels[200:] == 255).all()
    assert np.mean(labels[:200] == np.array([0, 2, 1])[discs(seed=2, phases=3)]) > 0.98


def test_a_folder_is_mapped_once_unless_told_to_overwrite(run, root, tmp_path):
    words = "map", root / "images", "--model", root / "phases.sgmodel", "-o", tmp_path / "maps"
    run(*words)
    assert sorted(os.listdir(tmp_path / "maps")) == [f"f{n}_phases.png" for n in range(3)]  # noqa: PTH208
    assert "--overwrite" in run(*words, code=2)[1]


def test_measuring_without_a_screen_writes_tables_and_a_report(root, tmp_path):
    words = [
        "metal",
        "measure",
        root / "images",
        "--model",
        root / "phases.sgmodel",
        "--phase",
        "255",
    ]
    words += [
        "--csv",
        tmp_path / "f.csv",
        "--particles",
        tmp_path / "p.csv",
        "--report",
        tmp_path / "r.pdf",
    ]
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")
    }
    subprocess.run([sys.executable, "-m", "sparsegui", *words], check=True, env=bare)
    fields = list(csv.DictReader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines()))
    truth = [100 * np.mean(discs(seed=seed, phases=3) == 1) for seed in range(3)]
    assert [float(row["255, area %"]) for row in fields] == pytest.approx(truth, rel=0.02)
    released = (
        "Measured phase,Unit,Whole particles,Cut by the edge,Mean diameter,Mean aspect ratio,"
    )
    released += "Mean roundness,Mean intercept,Intercept across,Intercept down,Grain size G"
    assert list(fields[0])[5:] == [*released.split(","), "Width used, px", "Height used, px"]
    particles = (tmp_path / "p.csv").read_text("utf-8-sig").splitlines()[1:]
    assert len(particles) == sum(int(row["Whole particles"]) for row in fields)
    pages = PdfReader(tmp_path / "r.pdf").pages
    text = " ".join(" ".join(page.extract_text().split()) for page in pages)
    for part in (
        "in images that it had not learned from",
        "Smallest particle 4 px",
        "f2.tif",
    ):
        assert part in text
    assert sum(len(page.images) for page in pages) in (7, 8)  # Qt stores a repeat once


def test_specimen_folders_are_listed_apart_and_our_own_maps_are_not(run, root, tmp_path):
    for heat in ("a", "b"):
        saved(tmp_path / heat / "f.png", photographed(discs()))
    model = "--model", root / "phases.sgmodel"
    run("map", tmp_path, *model, "-o", tmp_path / "a")
    assert (tmp_path / "a" / "b_f_phases.png").exists()
    fields = run("measure", tmp_path, *model)[0]["fields"]
    assert [each["Image"] for each in fields] == ["a/f.png", "b/f.png"]


def test_a_value_can_mean_unlabelled(run, root, tmp_path):
    words = "train-map", root / "images", root / "labels", "-o", tmp_path / "m.sgmodel"
    assert "they have 10, 90, 255" in run(*words, "--unlabelled", "0", code=2)[1]
    assert run(*words, "--unlabelled", "#5A5A5A")[0]["phases"] == ["10", "255"]


def test_info_gives_size_and_crop(run, root):
    found = run("info", root / "images" / "f0.tif")[0][0]
    assert (found["pixel_size_um"], found["crop"]) == (0.25, [0, 0, 260, 200])
    assert run("info", root / "images", "--pixel-size", 2)[0][2]["pixel_size_um"] == 2


def test_mistakes_get_one_line_that_names_the_cause(run, root, tmp_path):
    image, out = root / "images" / "f0.tif", ["-o", tmp_path / "m.sgmodel"]
    saved(tmp_path / "small" / "f0.png", discs(shape=(100, 100)))
    saved(tmp_path / "flat" / "f0.png", np.zeros((230, 260), np.uint8))
    source = saved(tmp_path / "source.png", texture("dots", 0))
    mistakes = {
        "100×100 pixels, but f0.tif is 260×230": [
            "train-map",
            root / "images",
            tmp_path / "small",
            *out,
        ],
        "only “0” is": ["train-map", root / "images", tmp_path / "flat", *out],
        "no file here is named": ["train-map", root / "images", root / "classes" / "dots", *out],
        "only “dots” has any": ["train", class_folders(tmp_path / "one", ["dots"], 1), *out],
        "a sub-folder": ["train", root / "images", *out],
        "phase model file, not a reference": [
            "classify",
            image,
            "--model",
            root / "phases.sgmodel",
        ],
        "has no phase “x”": ["measure", image, "--model", root / "phases.sgmodel", "--phase", "x"],
        "one of the source": [
            "map",
            source,
            "--model",
            root / "phases.sgmodel",
            "-o",
            source,
            "--overwrite",
        ],
    }
    for cause, words in mistakes.items():
        error = run(*words, code=2)[1]
        assert cause in error
        assert error.count("\n") == 1
    assert not (tmp_path / "m.sgmodel").exists()


def test_a_map_never_replaces_an_image_that_its_model_was_painted_on(run, tmp_path):
    painted = saved(tmp_path / "images" / "f.png", photographed(discs()))
    labels = saved(tmp_path / "f.png", np.uint8([10, 255])[discs()])
    run("train-map", painted.parent, labels, "-o", model := tmp_path / "m.sgmodel")
    words = "map", labels, "--model", model, "-o", painted, "--overwrite"
    assert "one of the source files" in run(*words, code=2)[1]
