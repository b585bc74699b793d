import csv
import shutil

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from benchmarks.datasets import COLLECTIONS, SHARED
from sparsegui.analysis.collections.classification.evaluation import answers_of
from sparsegui.analysis.collections.classification.settings import METHODS, ClassifySettings
from sparsegui.analysis.collections.classification.training import train
from sparsegui.bundled import resource
from sparsegui.descriptors.samples import Samples
from sparsegui.saved import kinds
from sparsegui.workflows.collections.loading import load_collection
from tests.micrographs import saved, texture

TABLES = SHARED / "data" / "failing" / "tables"
PARTICLES = resource("samples", "particles")
CAMERA = resource("samples", "camera.png")


def verdicts(model, samples):
    return np.array([each.verdict for each in answers_of(model, samples)])


def table_model(rows, labels, method="auto"):
    columns = [f"c{at}" for at in range(rows.shape[1])]
    model = train(Samples.of(rows, columns), [*map(str, labels)], ClassifySettings(method=method))
    return lambda asked: list(answers_of(model, Samples.of(np.atleast_2d(asked), columns)))


def test_a_model_of_five_faces_refuses_buildings_and_not_its_own_people(public_sets, either_way):
    people = sorted((COLLECTIONS / "orl").iterdir())[:5]
    faces = load_collection(people)
    buildings = load_collection(sorted((COLLECTIONS / "buildings").glob("*/*"))[::25])
    rows, names = faces.labelled()
    model = train(faces.samples.take(rows[::2]), names[::2], ClassifySettings())
    assert ("pretrained" in model.shares) == either_way
    assert set(verdicts(model, buildings.samples)) == {"unlike"}
    assert np.mean(verdicts(model, faces.samples.take(rows[1::4])) == "sure") >= 0.9


@pytest.mark.parametrize("method", [each for each in METHODS if each != "auto"])
def test_every_method_refuses_a_photograph(method):
    found = load_collection([PARTICLES / "stars", PARTICLES / "rods"])
    model = train(found.samples, found.labels, ClassifySettings("pixels", method, turns=4))
    assert verdicts(model, load_collection([CAMERA]).samples) == ["unlike"]


def test_copies_among_the_examples_do_not_narrow_what_is_like_them():
    names = ["dots"] * 12 + ["veins"] * 12
    views = [texture(name, seed) for seed, name in enumerate(names)]
    copies = [each // 2 * 2 for each in views]
    model = train(Samples.of(views + copies), names * 2, ClassifySettings())
    new = Samples.of([texture(name, 100 + seed) for seed, name in enumerate(names)])
    assert np.mean(verdicts(model, new) == "unlike") < 0.2


def test_another_species_and_another_unit_are_unlike(public_sets, run, tmp_path):
    run("classify", "train", TABLES / "two_species.csv", "-o", model := tmp_path / "m.sgmodel")
    found, _ = run("classify", "predict", TABLES / "gentoo_strangers.csv", "--model", model)
    assert {each["verdict"] for each in found} == {"unlike"}
    table = tmp_path / "answers.csv"
    found, notes = run(
        "classify", "predict", TABLES / "kg_not_g.csv", "--model", model, "--csv", table
    )
    assert {(at["verdict"], *at["out_of_range"]) for at in found} == {("unlike", "body_mass_g")}
    assert "“body_mass_g” is far outside" in notes
    with table.open(encoding="utf-8-sig") as stream:
        assert "is 3.75, far outside 2700 to 4800" in next(csv.DictReader(stream))["Reason"]


@pytest.mark.parametrize("method", ["auto", "src", "kernel"])
def test_rows_of_a_class_that_was_left_out_are_unlike_and_the_others_are_not(method):
    rows, labels = load_iris(return_X_y=True)
    ask = table_model(rows[50::2], labels[50::2], method)
    assert {each.verdict for each in ask(rows[:50])} == {"unlike"}
    assert np.mean([each.verdict == "unlike" for each in ask(rows[51::2])]) <= 0.1


def test_gaps_make_no_stranger_but_an_empty_row_is_one():
    rows, labels = load_wine(return_X_y=True)
    ask, gappy = table_model(rows[::2], labels[::2]), rows[1::2].copy()
    gappy[np.random.default_rng(0).random(gappy.shape) < 0.2] = np.nan
    assert np.mean([each.verdict == "unlike" for each in ask(gappy)]) <= 0.05
    assert ask(np.full(13, np.nan))[0].verdict == "unlike"


def test_a_unit_slip_is_named_even_where_the_range_is_wide():
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    rows = np.column_stack([random.normal(4 * labels), random.uniform(500, 6000, 200), 0 * labels])
    slip, usual = table_model(rows, labels)([[0, 3.2, 0], [0, 3200, 0]])
    assert (slip.verdict, [*slip.stranger.columns], usual.verdict) == ("unlike", ["c1"], "sure")


def test_a_model_says_what_it_used_and_how_to_get_it(weights, run, tmp_path, monkeypatch):
    for name in "stars", "rods":
        for path in sorted((PARTICLES / name).iterdir())[:5]:
            (tmp_path / "parts" / name).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / "parts" / name)
    models, query = [tmp_path / "a.sgmodel", tmp_path / "b.sgmodel"], max(PARTICLES.glob("rods/*"))
    made, notes = run("classify", "train", tmp_path / "parts", "-o", models[0])
    assert made["used"]["pretrained"] > 0
    assert "pretrained descriptor" in notes
    run("classify", "train", tmp_path / "parts", "-o", models[1], "--features", "local")
    shutil.rmtree(tmp_path / "parts")
    found, _ = run("classify", "predict", query, CAMERA, "--model", models[0])
    assert [(at["label"], at["verdict"]) for at in found[:1]] == [("rods", "sure")]
    assert found[1]["verdict"] == "unlike"
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    assert "models fetch" in run("classify", "predict", query, "--model", models[0], code=2)[1]
    found, _ = run("classify", "predict", query, CAMERA, "--model", models[1])
    assert (found[0]["label"], found[1]["verdict"]) == ("rods", "unlike")


def test_validation_leaves_the_pretrained_description_out_where_it_does_not_help(weights):
    """Only a faint mark's place tells these apart."""
    random, views = np.random.default_rng(0), []
    for number in range(24):
        views.append(random.normal(128, 12, (32, 32)))
        views[-1][8 + number % 2 * 2 :: 4, 10:22] += 20
    views = [each.astype(np.uint8) for each in views]
    model = train(Samples.of(views), ["a", "b"] * 12, ClassifySettings())
    assert model.shares.get("pretrained", 0) <= 0.5


@pytest.mark.usefixtures("small_vocabulary")
def test_an_index_takes_up_the_weights_and_does_without_them(weights, run, tmp_path, monkeypatch):
    for kind in "dots", "veins":
        for seed in range(3):
            saved(tmp_path / "all" / f"{kind}{seed}.png", texture(kind, seed, (96, 96)))
    query, index = saved(tmp_path / "q.png", texture("veins", 9, (96, 96))), tmp_path / "i.sgindex"

    def search(*more):
        (found,), notes = run("search", "query", query, "--index", index, "--top", 3, *more)
        return [(each["file"], each["score"]) for each in found["matches"]], notes

    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    run("search", "index", tmp_path / "all", "-o", index)
    plain, _ = search()
    monkeypatch.setenv("SPARSEGUI_MODELS", str(weights))
    assert search() == (plain, "Update the index to use the pretrained descriptor.\n")
    run("search", "index", tmp_path / "all", "-o", index)
    assert kinds.INDEX.load(index).index.subject_lengths.all()
    assert all("veins" in name for name, _ in search("--sift=0", "--lbp=0", "--hog=0")[0])
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    assert search()[0] == plain
    assert "models fetch" in search()[1]


def test_repeat_readings_do_not_narrow_what_is_like_them():
    random, labels = np.random.default_rng(0), np.arange(230) % 2
    rows = random.normal(3 * labels[:, None], 1, (230, 4))
    repeats = rows[:30].repeat(5, axis=0) + random.normal(0, 0.05, (150, 4))
    answers = table_model(repeats, labels[:30].repeat(5))(rows[30:])
    assert np.mean([each.verdict == "unlike" for each in answers]) < 0.1


def test_a_model_that_only_guesses_is_never_sure(run, tmp_path):
    rows = np.column_stack([np.random.default_rng(0).normal(size=(200, 5)), np.arange(200) % 2])
    table, model = tmp_path / "t.csv", tmp_path / "m.sgmodel"
    np.savetxt(table, rows, "%g", ",", header="a,b,c,d,e,class", comments="")
    assert "no answer will be sure" in run("classify", "train", table, "-o", model)[1]
    found, _ = run("classify", "predict", table, "--model", model)
    assert "sure" not in {each["verdict"] for each in found}


def test_a_changed_constant_a_negative_size_and_telling_gaps_are_noticed():
    random, labels = np.random.default_rng(0), np.arange(100) % 2
    rows = [random.normal(6 * labels), np.full(100, 20), random.lognormal(4, 1, 100)]
    ask = table_model(np.column_stack(rows), labels)
    changed, negative, gappy = ask([[0, 200, 50], [0, 20, -50], [np.nan, 20, 50]])
    assert ([*changed.stranger.columns], [*negative.stranger.columns]) == (["c1"], ["c2"])
    assert gappy.verdict == "uncertain"


def test_a_row_that_only_lacks_a_category_is_no_stranger(tmp_path):
    sizes = np.random.default_rng(0).normal(size=120) + 8 * (np.arange(120) % 2)
    rows = [f"{size:.2f},{'fm'[at // 2 % 2]},{'ab'[at % 2]}" for at, size in enumerate(sizes)]
    (tmp_path / "a.csv").write_text("\n".join(["size,sex,class", *rows, "0,NA,a", "8,,b"]))
    table = load_collection([tmp_path / "a.csv"])
    model = train(table.samples.take(np.arange(120)), table.labels[:120], ClassifySettings())
    assert verdicts(model, table.samples.take(np.array([120, 121]))).tolist() == ["sure"] * 2
