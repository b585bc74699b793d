import csv
import json
import shutil

import numpy as np
import pytest
from sklearn.datasets import load_wine

from sparsegui.bundled import resource
from sparsegui.cli import main
from tests.micrographs import saved
from tests.scenes import moved, photograph

PARTICLES = resource("samples", "particles")


@pytest.fixture
def run(capfd):
    def run(*words):
        code, (out, err) = main([*map(str, words), "--json"]), capfd.readouterr()
        return code, out and json.loads(out), err

    return run


@pytest.fixture
def wine(tmp_path):
    data = load_wine()
    rows = [
        [*row, "ABC"[label]] for row, label in zip(data.data.tolist(), data.target, strict=True)
    ]
    rows[3][2] = ""
    with (tmp_path / "wine.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([[*data.feature_names, "grape"], *rows])
    return tmp_path / "wine.csv"


def test_a_model_names_new_images_and_training_names_what_it_could_not_use(run, tmp_path):
    lab = shutil.copytree(PARTICLES, tmp_path / "样品", ignore=shutil.ignore_patterns("* 1?.jpg"))
    (lab / "rods" / "broken.png").write_bytes(b"no picture")
    saved(lab / "cat" / "only.png", photograph("chelsea"))
    code, record, err = run("classify", "train", lab, "-o", model := tmp_path / "m.sgmodel")
    assert code == 1 and "broken.png" in err and "Only one sample" in err and "Method used:" in err
    assert record["samples"] == 46
    new = sorted(PARTICLES.glob("*/* 1?.jpg"))
    code, answers, _ = run("classify", "predict", *new, "--model", model)
    assert [(each["file"], each["label"]) for each in answers] == [
        (str(at), at.parent.name) for at in new
    ]
    alone = run("classify", "predict", new[4], "--model", model)[1][0]
    assert alone["margin"] == pytest.approx(answers[4]["margin"], abs=1e-3)


def test_colour_alone_can_tell_classes_apart(run, tmp_path):
    random = np.random.default_rng(0)
    for name, colour in (("red", (180, 90, 100)), ("green", (80, 141, 100))):
        for number in range(6):
            pixels = random.normal(colour, 20, (20 + number, 50, 3)).clip(0, 255)
            saved(tmp_path / name / f"{number}.png", pixels.astype(np.uint8))
    assert run("classify", "evaluate", tmp_path)[1]["accuracy"] == 1


def test_twelve_bit_pictures_keep_their_brightness_also_when_classified_alone(run, tmp_path):
    random = np.random.default_rng(0)
    for name, level in (("dim", 1000), ("bright", 3000)):
        for number in range(5):
            pixels = random.normal(level, 100, (40, 40)).astype(np.uint16)
            saved(tmp_path / "in" / name / f"{number}.png", pixels)
    run("classify", "train", tmp_path / "in", "-o", model := tmp_path / "m.sgmodel")
    for name, level in (("dim", 1050), ("bright", 2950)):
        new = saved(tmp_path / "new.png", random.normal(level, 100, (40, 40)).astype(np.uint16))
        assert run("classify", "predict", new, "--model", model)[1][0]["label"] == name


def test_a_table_is_compared_trained_on_and_predicted(run, wine, tmp_path):
    _, record, err = run("classify", "evaluate", wine, "--compare", "--splits", 2)
    assert len(record["methods"]) == 6 and min(at["accuracy"] for at in record["methods"]) > 0.88
    assert "“grape”" in err and "1 missing" in err
    run("classify", "train", wine, "-o", model := tmp_path / "m.sgmodel", "--projection", "lda")
    answers = run("classify", "predict", wine, "--model", model)[1]
    assert (
        np.mean([at["label"] for at in answers] == np.array(list("ABC"))[load_wine().target]) > 0.98
    )
    code, _, err = run("classify", "predict", PARTICLES, "--model", model)
    assert code == 2 and "classifies a table" in err


def test_shuffled_labels_score_no_better_than_chance(run, tmp_path):
    random = np.random.default_rng(0)
    np.savez(tmp_path / "a.npz", X=random.normal(size=(120, 200)), y=np.arange(120) % 2)
    assert (
        run("classify", "evaluate", tmp_path / "a.npz", "--projection", "lda")[1]["accuracy"] < 0.62
    )
    curves = run("select", tmp_path / "a.npz")[1]["accuracy"]
    assert max(np.mean(each) for each in curves.values()) < 0.62


def test_the_kept_columns_are_exported_as_they_were_given(run, wine, tmp_path):
    _, record, _ = run(
        "select", wine, "--keep", 3, "--method", "fisher", "-o", out := tmp_path / "k.csv"
    )
    assert record["kept"] == ["flavanoids", "proline", "od280/od315_of_diluted_wines"]
    assert out.read_text("utf-8-sig").splitlines()[1] == "row 1,3.06,1065.0,3.92,A"
    assert run("select", wine, "-o", wine, "--overwrite")[0] == 2


def test_groups_are_copied_and_the_originals_stay(run, tmp_path):
    before = sorted(PARTICLES.rglob("*"))
    _, found, _ = run("cluster", PARTICLES, "-k", 5, "--copy-to", out := tmp_path / "groups")
    assert [each["cluster"] for each in found] == np.arange(5).repeat(12).tolist()
    assert {path.name.split("_")[0] for path in (out / "group 4").iterdir()} == {"stars"}
    assert len(list(out.glob("*/*.jpg"))) == 60 and sorted(PARTICLES.rglob("*")) == before
    assert "new or empty folder" in run("cluster", PARTICLES, "-k", 5, "--copy-to", out)[2]
    assert "too few for 99" in run("cluster", PARTICLES, "-k", 99)[2]


def test_a_table_gets_a_suggested_count_and_profiles(run, wine, tmp_path):
    _, found, notes = run("cluster", wine, "--summary", "--profiles", out := tmp_path / "p.csv")
    assert (found["count"], found["clear"]) == (3, True) and "suggest 3 groups" in notes
    groups = np.array([each["cluster"] for each in run("cluster", wine)[1]])
    proline = next(at for at in found["profiles"] if (at["group"], at["column"]) == (1, "proline"))
    figures = [proline[key] for key in ("lower_quartile", "median", "upper_quartile")]
    assert figures == np.percentile(load_wine().data[groups == 1, -1], [25, 50, 75]).tolist()
    assert proline["size"] == (groups == 1).sum()
    saved_rows = [*csv.DictReader(out.read_text("utf-8-sig").splitlines())]
    assert len(saved_rows) == 3 * 14 and saved_rows[0]["Commonest"].startswith("A ")
    assert "suggest" not in run("cluster", wine, "-k", 2)[2]
    assert "2 or more" in run("cluster", wine, "-k", 1)[2]


def test_an_index_finds_a_turned_query_follows_its_folder_and_moves_with_it(run, tmp_path):
    lab = tmp_path / "lab"
    for name in ("coffee", "astronaut", "chelsea"):
        saved(lab / "shots" / f"{name}.png", photograph(name))
    saved(lab / "shots" / "blank.png", np.zeros((3, 200), np.uint8))
    queries = {
        name: saved(tmp_path / f"{name}.png", moved(photograph(name), 1, 20)[0][::2, ::2].copy())
        for name in ("astronaut", "rocket")
    }

    def found(name, *words):
        matches = run("search", "query", queries[name], "--index", lab / "i.sgindex", *words)[1][0][
            "matches"
        ]
        return [each["file"] for each in matches]

    assert run("search", "index", lab / "shots", "-o", lab / "i.sgindex")[0] == 0
    assert found("astronaut", "--top", 1) == [str(lab / "shots" / "astronaut.png")]
    lab = lab.rename(tmp_path / "moved")
    (lab / "shots" / "coffee.png").unlink()
    assert len(found("rocket")) == 3
    saved(lab / "shots" / "new" / "rocket.png", photograph("rocket"))
    assert (
        "1 added and 1 removed" in run("search", "index", lab / "shots", "-o", lab / "i.sgindex")[2]
    )
    for name, path in (("rocket", "new/rocket.png"), ("astronaut", "astronaut.png")):
        assert found(name)[0] == str(lab / "shots" / path)
    assert found("astronaut", "--method", "pooled")[0] == found("astronaut")[0]
    assert "already exists" in run("search", "index", PARTICLES, "-o", lab / "i.sgindex")[2]
    query = "search", "query", lab / "shots", "--index", lab / "i.sgindex"
    assert "models fetch" in run(*query, "--sift=0", "--lbp=0", "--hog=0")[2]
    assert "one of the" in run(*query, "--sift=0", "--lbp=0", "--hog=0", "--pretrained=0")[2]
