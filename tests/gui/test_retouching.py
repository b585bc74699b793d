from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from sparsegui import fuse, read_image
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.workflows.fusion import FusionFiles
from tests.micrographs import saved
from tests.scenes import focus_pair, photograph

SPOT = np.s_[96:104, 246:254]


@pytest.fixture
def page(fused, drag):
    fused.pages.setCurrentWidget(fused.retouch)
    drag(fused.retouch.view, (250, 80), (250, 120))
    return fused.retouch


def test_a_stroke_is_shown_undone_redone_and_saved(
    tab, page, settle, pair_files, answer_save, tmp_path
):
    near = read_image(pair_files[0]).pixels[SPOT]
    np.testing.assert_array_equal(page.view.item.picture.values[SPOT], near)
    for button, painted in ((page.history.undo, False), (page.history.redo, True)):
        button.click()
        settle()
        assert np.array_equal(tab.fused.result.image[SPOT], near) == painted
    assert tab.window().bench.unsaved() == ["the retouching"]
    for name, button in (("out.png", tab.save_button), ("depth.png", tab.depth_button)):
        answer_save(tmp_path / name)
        button.click()
        settle()
    np.testing.assert_array_equal(read_image(tmp_path / "out.png").pixels[SPOT], near)
    assert read_provenance(tmp_path / "out.png")["retouching"][0]["source"] == 1
    depths = read_image(tmp_path / "depth.png").pixels[[100, 200], 250] / 65535
    assert depths == pytest.approx([0, 1], abs=0.01)
    assert not tab.window().bench.unsaved()


def test_strokes_follow_their_source_through_another_method_and_order(
    tab, page, settle, pair_files
):
    tab.images.set_frames(tab.images.frames[::-1])
    tab.form.editors["method"].setCurrentText("Wavelet (DWT)")
    tab.fuse_button.click()
    settle()
    near = read_image(pair_files[0]).pixels[SPOT]
    np.testing.assert_array_equal(tab.fused.result.image[SPOT], near)
    page.history.clear.click()
    settle()
    assert not np.array_equal(tab.fused.result.image[SPOT], near)


def test_another_scene_under_the_same_names_gets_no_strokes_and_no_undo(
    tab, page, settle, pair_files
):
    for path, frame in zip(pair_files, focus_pair(photograph("astronaut")), strict=True):
        saved(path, frame)
    tab.fuse_button.click()
    settle()
    assert not tab.fused.touches and not page.history.undo.isEnabled() and page.strokes


def test_a_frame_clicked_in_the_list_is_shown_and_painted_from(
    fused, drag, settle, pair_files, qtbot
):
    frames, far = fused.images.list, read_image(pair_files[1]).pixels
    place = frames.visualItemRect(frames.item(1)).center()
    qtbot.mouseClick(frames.viewport(), Qt.MouseButton.LeftButton, pos=place)
    fused.fuse()
    settle()
    for view in (fused.pictures.source_views[0], fused.retouch.source_view):
        np.testing.assert_array_equal(view.item.picture.values, far)
    fused.pages.setCurrentWidget(fused.retouch)
    drag(fused.retouch.view, (60, 80), (60, 120))
    np.testing.assert_array_equal(fused.fused.result.image[96:104, 56:64], far[96:104, 56:64])


def test_where_frames_disagree_is_marked_until_it_is_painted_and_never_saved(
    loaded, settle, drag, monkeypatch, answer_save, tmp_path
):
    def with_doubts(*asked):
        result = real(*asked)
        doubtful = np.zeros(result.source_map.shape, bool)
        doubtful[tuple(slice(at.start // result.cell, at.stop // result.cell) for at in SPOT)] = (
            True
        )
        return replace(result, doubtful=doubtful)

    real = FusionFiles.fuse
    monkeypatch.setattr(FusionFiles, "fuse", with_doubts)
    loaded.fuse()
    settle()
    overlays = loaded.pictures.result_view.overlay, loaded.retouch.view.overlay
    for overlay in overlays:
        places = (overlay.pixel_at(QPointF(*at))[::-1] for at in ((250, 100), (100, 100)))
        assert [overlay.picture.values[at] > 0 for at in places] == [True, False]
    answer_save(tmp_path / "out.png")
    loaded.save()
    settle()
    expected = fuse(focus_pair(photograph())).image
    np.testing.assert_array_equal(read_image(tmp_path / "out.png").pixels, expected)
    loaded.pages.setCurrentWidget(loaded.retouch)
    drag(loaded.retouch.view, (250, 80), (250, 120))
    assert [overlay.picture for overlay in overlays] == [None, None]
    loaded.retouch.history.undo.click()
    settle()
    assert all(overlay.picture for overlay in overlays)
    loaded.pictures.overlay_choice.setCurrentIndex(0)
    loaded.fuse()
    settle()
    assert overlays[0].picture is None
