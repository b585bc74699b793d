"""Saved files outlast a change of descriptor, name no folder above them, and may gain fields."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sparsegui.cli import main
from sparsegui.errors import InputError
from sparsegui.files.access import digest_of
from sparsegui.fingerprints import fingerprint
from sparsegui.saved import kinds
from sparsegui.saved.container import load_container, save_container
from sparsegui.workflows.metal.fields import Field
from tests.micrographs import class_folders, discs, photographed, saved, texture
from tests.projects import opened, rewrite

FIRST = Path(__file__).parent / "format 1"
MODELS = {
    "library.sgmodel": kinds.LIBRARY,
    "phases.sgmodel": kinds.PHASE_MODEL,
    "classifier.sgmodel": kinds.CLASSIFIER,
    "index.sgindex": kinds.INDEX,
}


def succeed(*words):
    assert main([*map(str, words)]) == 0


@pytest.fixture(scope="module")
def made(tmp_path_factory, small_vocabulary):
    lab = tmp_path_factory.mktemp("private")
    classes = class_folders(lab / "images" / "classes")
    saved(lab / "images" / "fields" / "a.png", photographed(discs()), 0.5)
    saved(lab / "images" / "labels" / "a.png", discs().astype(np.uint8) * 200)
    succeed("metal", "train", classes, "-o", lab / "library.sgmodel")
    folders = (lab / "images" / name for name in ("fields", "labels"))
    succeed("metal", "train-map", *folders, "-o", lab / "phases.sgmodel")
    succeed("classify", "train", classes, "-o", lab / "classifier.sgmodel")
    succeed("search", "index", classes, "-o", lab / "index.sgindex")
    saved(lab / "veins.png", texture("veins", 9))
    saved(lab / "discs.png", photographed(discs(seed=3), 3), 0.5)
    return lab


@pytest.fixture
def lab(made, tmp_path, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(made, tmp_path / "lab"))
    return copy


def of_another_descriptor(container):
    about = container.provenance
    about["descriptor"], about["descriptors"] = "other 7", dict.fromkeys(about.get("features", ()))
    for name in {"statistics", "maps", "atoms", "pooled", *about["descriptors"]}:
        if name in container.arrays:
            container.arrays[name] = np.zeros_like(container.arrays[name])


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("library.sgmodel", "metal classify veins.png --model"),
        ("phases.sgmodel", "metal measure discs.png --model"),
        ("classifier.sgmodel", "classify predict veins.png --model"),
        ("index.sgindex", "search query veins.png --index"),
    ],
)
def test_derived_arrays_of_another_descriptor_are_derived_again(lab, capsys, name, question):
    succeed(*question.split(), name)
    before = capsys.readouterr().out
    rewrite(lab / name, MODELS[name], of_another_descriptor)
    if MODELS[name] is not kinds.INDEX:  # which is of no use without them
        shutil.rmtree(lab / "images")
    succeed(*question.split(), name)
    assert capsys.readouterr().out == before != ""


@pytest.mark.parametrize("name", MODELS)
def test_no_folder_above_the_file_is_named_in_it(made, name):
    manifest = zipfile.ZipFile(made / name).read("manifest.json").decode()
    assert made.name not in manifest and made.parent.name not in manifest


def test_a_released_library_loses_its_absolute_paths_when_it_is_saved_again(tmp_path):
    kinds.LIBRARY.save(tmp_path / "a.sgmodel", kinds.LIBRARY.load(FIRST / "library.sgmodel"))
    references = kinds.LIBRARY.read(tmp_path / "a.sgmodel").provenance["references"]
    assert all("path" not in at and not Path(at["relative"]).is_absolute() for at in references)


def test_models_moved_with_their_images_find_them(lab):
    assert kinds.LIBRARY.load(lab / "library.sgmodel").references[0].path.is_relative_to(lab)
    assert kinds.INDEX.load(lab / "index.sgindex").folder == lab / "images" / "classes"
    painted = kinds.PHASE_MODEL.load(lab / "phases.sgmodel").painting.layers
    assert list(painted) == [(lab / "images" / "fields" / "a.png", 0)]


@pytest.mark.parametrize("name", MODELS)
def test_a_fingerprint_is_the_same_after_saving_again_elsewhere(lab, name):
    def identity(value):
        return getattr(value, "model", value).fingerprint

    kind, other = MODELS[name], lab / "images" / name
    kind.save(other, value := kind.load(lab / name))
    assert identity(kind.load(other)) == identity(value)


def test_a_batch_is_done_again_with_a_model_that_differs_only_in_its_pixel_size(lab, capsys):
    def status():
        succeed("batch", "metal", "images/fields", "--model", "phases.sgmodel", "-o", "out")
        return capsys.readouterr().out.split(".")[0]

    assert [status(), status()] == ["1 done", "1 done before"]
    work = kinds.PHASE_MODEL.load(lab / "phases.sgmodel")
    work = replace(work, model=replace(work.model, pixel_sizes=(1.0, 1.0)))
    kinds.PHASE_MODEL.save(lab / "phases.sgmodel", work)
    assert status() == "1 done"


def test_a_fingerprint_tells_apart_what_differs_only_in_its_grouping_or_type():
    values = [[1, [2]], [[1], 2], [1, 2], "12", ["1", "2"], np.uint8([1, 2]), np.int8([1, 2])]
    assert len(set(map(fingerprint, values))) == len(values)


def test_each_kind_has_its_own_version_and_a_later_one_asks_for_an_update(lab):
    assert (kinds.DICTIONARY.version, kinds.LIBRARY.version) == (1, 2)
    later = replace(kinds.LIBRARY, migrations=[*kinds.LIBRARY.migrations, lambda saved: saved])
    later.save(lab / "later.sgmodel", later.load(lab / "library.sgmodel"))
    assert load_container(lab / "later.sgmodel", later.name, 3).format_version == 3
    with pytest.raises(InputError, match="update sparsegui"):
        kinds.LIBRARY.load(lab / "later.sgmodel")


def test_a_project_that_lacks_a_newer_field_gets_its_default(tmp_path):
    def as_an_earlier_version(project):
        del project.settings["fusion"]["settings"]["stride"]
        del project.settings["fusion"]["retouching"][0][1]["restores"]

    path = Path(shutil.copy(FIRST / "project.sgproj", tmp_path))
    rewrite(path, kinds.PROJECT, as_an_earlier_version)
    project, tabs = opened(path, tmp_path)
    settings, ((_, stroke),) = tabs["fusion"].settings, tabs["fusion"].retouching
    assert not project.unread and settings.stride == type(settings)().stride
    assert stroke.width == 41 and not stroke.restores


def test_a_first_version_pixel_size_is_bound_to_the_picture_that_was_saved(tmp_path):
    image = saved(tmp_path / "f.png", photographed(discs()))
    old = load_container(FIRST / "project.sgproj", "project")
    old.provenance["files"][3] = {"path": str(image), "size": 1, "sha256": digest_of(image)}
    save_container(tmp_path / "a.sgproj", old)
    adjustment = opened(tmp_path / "a.sgproj", tmp_path)[1]["metal"].painting.adjustments[image, 0]
    assert Field.at((image, 0), adjustment).in_force().pixel_size == 0.75
    saved(image, photographed(discs(seed=4)))
    assert Field.at((image, 0), adjustment).in_force().pixel_size is None
