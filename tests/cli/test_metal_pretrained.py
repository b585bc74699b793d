"""Recognition across magnifications, and metallography with and without the pretrained weights."""

import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks.phase_maps import learned, mixed_steels, scribbled
from sparsegui import read_image
from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping import tokens
from sparsegui.analysis.metallography.mapping.phase_map import map_phases
from sparsegui.analysis.metallography.mapping.training import Trainer
from sparsegui.progress import silent
from sparsegui.saved import kinds
from tests.micrographs import class_folders, saved, texture


def zoomed(pixels, zoom):
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=how)


def test_steels_at_another_magnification_are_right_or_not_sure(metal, either_way, run, tmp_path):
    for path in (metal / "optical" / "steels").iterdir():
        pixels = read_image(path).pixels
        for top in 0, 480:
            saved(tmp_path / "known" / path.stem / f"{top}.png", pixels[top : top + 280, :360])
        saved(tmp_path / "asked" / f"{path.stem}.png", zoomed(pixels[300:412, 800:944], 2.5))
    run("metal", "train", tmp_path / "known", "-o", model := tmp_path / "m.sgmodel")
    found, _ = run("metal", "classify", tmp_path / "asked", "--model", model)
    right = [each["label"] in each["file"] for each in found]
    assert sum(right) >= 3
    assert all(so or each["verdict"] != "sure" for so, each in zip(right, found, strict=True))
    assert {"pretrained" in each["used"] for each in found} == {either_way}


def test_the_starter_library_is_seldom_sure_of_light_micrographs(metal, run):
    paths = [*metal.glob("optical/steels/*"), *metal.glob("optical/ductile_iron/*/*1.jpg")]
    found, _ = run("metal", "classify", *paths)
    assert "sure" not in {each["verdict"] for each in found}


def test_pixel_sizes_tell_a_fine_structure_from_a_coarse_one(run, tmp_path):
    """Magnified three times, the fine one looks just like the coarse one."""

    def stripes(seed, zoom):
        return zoomed(texture("stripes", seed, (round(384 / zoom),) * 2), zoom)

    for seed in range(3):
        saved(tmp_path / "known" / "fine" / f"{seed}.tif", stripes(seed, 1)[:160, :160], 0.6)
        saved(tmp_path / "known" / "coarse" / f"{seed}.tif", stripes(seed, 3)[:160, :160], 0.6)
    run("metal", "train", tmp_path / "known", "-o", model := tmp_path / "m.sgmodel")
    query = saved(tmp_path / "q.png", stripes(9, 3))
    answers = [
        run("metal", "classify", query, "--model", model, "--pixel-size", size)[0][0]
        for size in (0.2, 0.6, 20)
    ]
    assert [(at["label"], at["verdict"]) for at in answers[:2]] == [
        ("fine", "sure"),
        ("coarse", "sure"),
    ]
    assert answers[2]["verdict"] != "sure"


def test_references_take_the_given_crop_and_scale(run, tmp_path):
    folder, model = class_folders(tmp_path / "known", each=1), tmp_path / "m.sgmodel"
    run("metal", "train", folder, "-o", model, "--crop", 10, 20, 100, 64, "--pixel-size", "300nm")
    for each in kinds.LIBRARY.load(model).references:
        picture = cv2.imdecode(np.frombuffer(each.picture, np.uint8), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(picture, read_image(each.path).pixels[20:84, 10:110])
        assert each.pixel_size == pytest.approx(0.3)


def test_a_library_takes_up_the_weights_without_its_images(weights, run, tmp_path, monkeypatch):
    folder = class_folders(tmp_path / "known", ("dots", "veins"), each=2)
    models = tmp_path / "with.sgmodel", tmp_path / "without.sgmodel"
    asked = saved(tmp_path / "q.png", texture("dots", 9)), saved(tmp_path / "c.png", data.chelsea())
    run("metal", "train", folder, "-o", models[0])
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    run("metal", "train", folder, "-o", models[1])
    folder.rename(tmp_path / "gone")
    (plain, _), notes = run("metal", "classify", *asked, "--model", models[0])
    assert (plain["answer"], plain["used"]) == ("dots", "directions of texture")
    assert "models fetch" in notes
    monkeypatch.setenv("SPARSEGUI_MODELS", str(weights))
    first, second = (run("metal", "classify", *asked, "--model", at)[0] for at in models)
    assert first == second
    assert [each["verdict"] for each in first] == ["sure", "unlike"]
    assert "pretrained" in first[0]["used"]


@pytest.mark.whole_set
def test_strokes_on_steel_map_better_with_the_weights(metal, weights):
    known, overlaps = mixed_steels()[1:4:2], []
    for pretrained in True, False:
        counts = 0
        for each in known:
            model = learned([painted := scribbled(each)], trainer := Trainer(), pretrained)
            found = map_phases(trainer.tiles_for(painted, model), model).labels
            counts += count_pairs(each.labels, found, 4)
        overlaps.append(Confusion((), counts, "").mean_overlap)
    assert overlaps[0] > overlaps[1] + 0.02


def test_a_phase_model_that_needs_the_weights_says_so(weights, run, tmp_path, monkeypatch):
    half = np.arange(224) >= 112
    pixels = np.where(half, *(texture("stripes", 0, (168, 224)), texture("dots", 0, (168, 224))))
    strokes = np.zeros(pixels.shape, np.uint8)
    strokes[20:150, 40:47], strokes[20:150, 170:177] = 1, 2
    image = saved(tmp_path / "images" / "a.png", pixels)
    saved(tmp_path / "labels" / "a.png", strokes)
    training = "metal", "train-map", image.parent, tmp_path / "labels", "--unlabelled", 0, "-o"
    made, _ = run(*training, model := tmp_path / "m.sgmodel")
    assert "pretrained" in made["used"]
    assert run(*training, tmp_path / "n.sgmodel", "--no-pretrained")[0]["used"] == "texture"
    run("metal", "map", image, "--model", model, "-o", tmp_path / "map.png")
    found = read_image(tmp_path / "map.png").pixels
    assert np.mean((found != found[80, 43]).reshape(168, 224, -1).any(axis=2) == half) > 0.95
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    mapping = "metal", "map", image, "--model", model, "-o", tmp_path / "other.png"
    assert "models fetch" in run(*mapping, code=2)[1]


def test_tokens_are_interpolated_across_pieces(weights, monkeypatch):
    monkeypatch.setattr(tokens, "PIECE", 3)
    found = tokens.PatchTokens(texture("dots", 0, (50, 80)))
    whole = np.zeros((*found.shape, tokens.LENGTH))
    for number, piece in enumerate(found.pieces):
        whole[piece] = found.of_piece(number, silent)
    rows, columns = np.indices((50, 80)).reshape(2, -1)
    wanted = cv2.resize(whole[..., 5], None, fx=14, fy=14)[rows, columns]
    assert len(found.pieces) == 4
    assert found.sampled(rows, columns, silent)[0][:, 5] == pytest.approx(wanted, abs=1e-3)
