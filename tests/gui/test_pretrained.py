import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.files.images.reader import decode_image
from tests.micrographs import class_folders, saved, texture


@pytest.fixture
def tab(window, tmp_path, settle, request):
    if "weights" in request.fixturenames:
        request.getfixturevalue("weights")
        request.getfixturevalue("monkeypatch").setenv("SPARSEGUI_MODELS", str(tmp_path / "models"))
    tab = window.bench.go_to("metal")
    tab.go_to(tab.library)
    tab.library.build_from([class_folders(tmp_path / "known", ("dots", "veins"), each=2)])
    settle()
    return tab


def test_the_button_gets_the_weights_and_the_answer_uses_them(
    tab, weights, window, settle, answer, tmp_path
):
    tab.go_to(tab.recognise)
    tab.open_files([saved(tmp_path / "q.png", texture("dots", 9))])
    settle()
    assert tab.recognise.used.text() == "By directions of texture."
    (offer,) = (
        at for at in tab.findChildren(QPushButton) if "pretrained" in at.text() and at.isVisible()
    )
    offer.click()
    dialog = window.bench.fetcher
    assert dialog.isVisible()
    for folder, said in ((tmp_path / "known", "holds no model"), (weights, "is ready")):
        assert not has_weights()
        answer("ask_folder", folder)
        dialog.folder_button.click()
        settle()
        assert said in dialog.status.message.text()
    dialog.close()
    assert not offer.isVisible()
    assert "pretrained descriptor" in tab.recognise.used.text()
    assert tab.recognise.headline.text() == "dots"


def test_library_edits_can_be_undone_and_redone(tab, settle, answer, tmp_path):
    step, states = tab.library, []
    answer("ask_text", "spots")
    edits = (
        step.rename_button.click,
        lambda: step.add([saved(tmp_path / "new.png", texture("dots", 7))]),
        step.remove_button.click,
        step.new_button.click,
    )
    for edit in edits:
        states.append((step.name, step.library, step.unsaved))
        edit()
        settle()
    for state in reversed(states):
        step.undoing.undo.click()
        assert (step.name, step.library, step.unsaved) == state
    step.undoing.redo.click()
    assert [step.classes.item(at).text() for at in range(2)] == ["spots (2)", "veins (2)"]


def test_references_follow_the_crop_and_scale_of_their_images(tab, settle, tmp_path):
    paths = [
        tmp_path / "known" / "dots" / "dots0.png",
        saved(tmp_path / "n.png", texture("dots", 7)),
    ]
    tab.go_to(tab.recognise)
    tab.open_files(paths)
    settle()
    tab.stage.adjust(tab.stage.fields, crop=(8, 16, 100, 64), pixel_size=0.5)
    settle()
    tab.library.add(paths[1:], "dots")
    settle()
    known = {each.name: each for each in tab.library.library.references}
    for name, seed in ("dots0.png", 0), ("n.png", 7):
        wanted = texture("dots", seed)[16:80, 8:108]
        assert np.array_equal(decode_image(known[name].picture).pixels, wanted)
        assert known[name].pixel_size == 0.5
    assert known["dots1.png"].pixel_size is None
