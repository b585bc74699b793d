from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from sparsegui import (
    Cancelled,
    InputError,
    map_phases,
    measure_grains,
    read_image,
    recognise_microstructure,
)
from sparsegui.saved import kinds
from sparsegui.workflows.metal.study import trained_study
from tests.micrographs import (
    class_folders,
    discs,
    photographed,
    saved,
    strokes_in,
    texture,
    with_bar,
)
from tests.tessellations import cells, etched

TRUTH, OTHER = (discs(14, (128, 160), seed) for seed in (0, 1))
FIELD, STROKES = photographed(TRUTH), strokes_in(TRUTH)
MASKS = {"matrix": STROKES == 0, "graphite": STROKES == 1}


@pytest.fixture(scope="module")
def learned():
    return map_phases(FIELD, labels=MASKS)


def test_phases_are_those_of_the_command_from_files_arrays_and_its_model(run, tmp_path):
    image = saved(tmp_path / "images" / "a.tif", with_bar(FIELD), 0.25)
    labels = saved(tmp_path / "labels" / "a.png", STROKES)
    other = saved(tmp_path / "b.tif", with_bar(photographed(OTHER, 1)), 0.25)
    model, output = tmp_path / "m.sgmodel", tmp_path / "b.png"
    run("metal", "train-map", image.parent, labels.parent, "-o", model, "--unlabelled", 255)
    (record,), _ = run("metal", "map", other, "--model", model, "-o", output)
    arrays = [(read_image(image).pixels, np.where(STROKES == 255, -1, STROKES.astype(int)))]
    for found in (
        map_phases(other, model),
        map_phases(read_image(other), examples=[(image, labels)], unlabelled=255),
        map_phases(read_image(other).pixels, examples=arrays, pixel_size=0.25),
    ):
        assert np.array_equal(found.labels, PIL.Image.open(output))
        assert all(getattr(found, key) == record[key] for key in ("fractions", "unlike", "used"))
    assert np.mean(found.labels[:128] == OTHER) > 0.97 and (found.labels[128:] == 255).all()


def test_masks_name_the_phases_and_the_model_maps_other_fields(learned):
    assert learned.phases == ("matrix", "graphite") and not learned.notes
    other = map_phases(photographed(OTHER, 1) / 255, learned.model)
    assert other.fractions["graphite"] == pytest.approx(OTHER.mean(), abs=0.01)
    stranger = map_phases(texture("stripes", 0), learned.model)
    assert stranger.unlike and "unlike the painted fields" in stranger.notes[0]


def test_numpy_s_default_integers_are_learned_from_as_bytes_are(learned):
    found = map_phases(FIELD.astype(np.int64), labels=MASKS)
    assert np.mean(found.labels == learned.labels) > 0.999


def test_a_model_of_arrays_is_saved_with_what_it_takes_to_learn_it_again(learned, tmp_path):
    learned.model.save(path := tmp_path / "m.sgmodel")
    assert np.array_equal(map_phases(FIELD, path).labels, learned.labels)
    with pytest.raises(InputError, match="overwrite=True"):
        learned.model.save(path)
    stored = kinds.PHASE_MODEL.read(path)
    assert [each["relative"] for each in stored.provenance["images"]] == ["The image"]
    work = kinds.PHASE_MODEL.load(path)
    kinds.PHASE_MODEL.save(path, replace(work, model=None))
    assert trained_study(path, lambda *_: None).model().fingerprint == work.model.fingerprint


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "either a model, or labels"),
        ({"model": "m.sgmodel", "labels": MASKS}, "either a model, or labels"),
        ({"model": "m.sgmodel", "texture": "coarse"}, "keeps the settings"),
        ({"model": "absent.sgmodel"}, "absent.sgmodel"),
        ({"model": kinds.STARTER_FILE}, "reference library"),
        ({"model": STROKES}, "path of a phase model"),
        ({"labels": STROKES[1:]}, "160×127 pixels, but The image is 160×128"),
        ({"labels": FIELD}, "no label image"),
        ({"labels": [0, 1]}, "is no labels"),
        ({"labels": {}}, "one H×W mask a phase"),
        ({"labels": {"one": TRUTH == 0}}, "at least two"),
        ({"labels": STROKES, "unlabelled": 7}, "no value “7”"),
        ({"examples": [FIELD, STROKES]}, "must be a pair"),
    ],
)
def test_what_cannot_be_learned_from_is_named(given, message):
    with pytest.raises(InputError, match=message):
        map_phases(FIELD, **given)


def test_a_structure_is_named_as_by_the_command_and_a_changed_library_is_noticed(run, tmp_path):
    library, image = tmp_path / "l.sgmodel", saved(tmp_path / "a.png", texture("dots", 9))
    run("metal", "train", class_folders(tmp_path / "one", ("stripes", "dots")), "-o", library)
    (record,), _ = run("metal", "classify", image, "--model", library)
    for given in (image, texture("dots", 9)):
        found = recognise_microstructure(given, library)
        for key in ("label", "verdict", "answer", "margin", "residuals", "used"):
            assert getattr(found, key) == record[key]
    assert (found.label, found.nearest[0][1]) == ("dots", "dots")
    (tmp_path / "one" / "dots").rename(tmp_path / "one" / "spots")
    run("metal", "train", tmp_path / "one", "-o", library, "--overwrite")
    assert recognise_microstructure(image, library).label == "spots"
    with pytest.raises(InputError, match="metal train"):
        recognise_microstructure(image, tmp_path / "one")


def test_the_starter_library_does_not_claim_to_know_a_drawing():
    found = recognise_microstructure(FIELD)
    assert "pearlite" in found.residuals and found.verdict != "sure"


def test_grains_take_the_scale_of_their_file_a_crop_and_a_mask(tmp_path):
    picture = etched(cells(30, (160, 200)))
    from_file = measure_grains(saved(tmp_path / "a.tif", picture, 0.5))
    assert from_file.g == measure_grains(picture, np.float32(0.5)).g is not None
    left = np.indices(picture.shape)[1] < 60
    for part in (
        measure_grains(picture, crop=np.array([60, 0, 140, 160])),
        measure_grains(np.ma.MaskedArray(picture, left)),
    ):
        assert not part.labels[left].any() and part.labels[~left].all()


@pytest.mark.parametrize(
    "job",
    [measure_grains, recognise_microstructure, lambda *a, **k: map_phases(*a, labels=MASKS, **k)],
)
def test_a_bad_scale_or_crop_is_named_and_a_cancel_stops_the_job(job):
    def cancel(*_):
        raise Cancelled

    for size in (0, -1, np.nan, "1 µm"):
        with pytest.raises(InputError, match="pixel size must be"):
            job(FIELD, pixel_size=size)
    for crop in ((0, 0, 50), (-1, 0, 50, 50), (0.5, 0, 50, 50)):
        with pytest.raises(InputError, match="crop must be"):
            job(FIELD, crop=crop)
    with pytest.raises(Cancelled):
        job(FIELD, progress=cancel)
