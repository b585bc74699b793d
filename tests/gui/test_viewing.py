"""The Display panel, the bars, the plane slider, thumbnails, and the choice among series."""

import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt

from sparsegui.gui.widgets.display_button import DisplayButton
from sparsegui.workflows.format_samples import FOLDER, pattern
from tests.cli.test_stacks import two_fields
from tests.files.test_reading_images import dicom

ZEISS = FOLDER / "synthetic czi.czi"
RAMP = np.tile(np.arange(-1000, 1000, 10, dtype=np.int16), (120, 1))


@pytest.fixture
def show(window, settle):
    """Opens files in Denoise, and the panel on their view."""

    def show(*paths):
        tab = window.bench.go_to("denoise")
        tab.open_files(list(paths))
        settle()
        tab.pictures.split.findChild(DisplayButton).click()
        settle()
        return tab.pictures.split

    return show


def on_screen(view, x, y):
    place = view.mapFromScene(view.box.mapViewToScene(QPointF(x + 0.5, y + 0.5)))
    return view.grab().toImage().pixelColor(place).getRgb()[:3]


def choose(box, text):
    box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
    box.activated.emit(box.currentIndex())


def test_a_scan_opens_in_its_own_window_and_the_points_can_be_moved(window, show, qtbot, tmp_path):
    dicom(tmp_path / "a.dcm", RAMP, Modality="CT", WindowCenter=100, WindowWidth=400)
    view, panel = show(tmp_path / "a.dcm"), window.display
    assert [on_screen(view, x, 60)[0] for x in (80, 110, 140)] == pytest.approx(
        [0, 128, 255], abs=4
    )
    assert view.describe(QPointF(110.5, 60.5)).endswith("100 HU")
    choose(panel.windows, "Bone")
    assert on_screen(view, 140, 60)[0] == pytest.approx(128, abs=2)
    panel.histogram.points.lines[1].setValue(400)
    assert on_screen(view, 140, 60)[0] == 255 and panel.white.text() == "400"
    panel.black.selectAll()
    qtbot.keyClicks(panel.black, "200\r")
    assert on_screen(view, 130, 60)[0] == pytest.approx(128, abs=8)
    panel.auto_button.click()
    assert on_screen(view, 50, 60)[0] == pytest.approx(64, abs=2)
    panel.reset_button.click()
    assert panel.windows.currentText() == "The file's window"


def test_channels_have_their_colours_and_can_be_switched_and_recoloured(window, show, answer):
    view, panel = show(ZEISS), window.display
    red, green, blue = on_screen(view, 20, 16)
    assert red == 0 and min(green, blue) > 100
    assert view.describe(QPointF(0.5, 0.5)).endswith("DAPI 100, GFP 120")
    panel.channels.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert on_screen(view, 20, 16) == (0, 0, blue)
    answer("ask_colour", (255, 0, 0))
    panel.colour_button.click()
    assert on_screen(view, 20, 16) == (blue, 0, 0)


def test_a_palette_brings_a_colour_bar_and_a_size_brings_a_scale_bar(window, show, tmp_path):
    flat = np.full((300, 400), 128, np.uint8)
    tifffile.imwrite(
        tmp_path / "a.tif", flat, imagej=True, resolution=(2, 2), metadata={"unit": "um"}
    )
    view = show(tmp_path / "a.tif")
    image = view.grab().toImage()
    pixels = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3]
    bar = (pixels[-12, :-4] == 255).all(axis=1).sum()
    microns = bar * view.box.viewPixelSize()[0] * 0.5
    assert min(abs(microns / round_one - 1) for round_one in (10, 20, 50)) < 0.03
    choose(window.display.palettes, "Viridis")
    assert on_screen(view, 200, 150) == pytest.approx((33, 145, 140), abs=3)
    assert len({view.grab().toImage().pixelColor(14, y).rgb() for y in range(14, 70, 4)}) > 10


def test_the_colour_profile_is_applied(show, tmp_path):
    linear = imagecodecs.cms_profile(
        "rgb",
        whitepoint=[0.3127, 0.329, 1],
        gamma=1.0,
        primaries=[0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1],
    )
    PIL.Image.new("RGB", (900, 700), (55, 0, 255)).save(tmp_path / "a.png", icc_profile=linear)
    view = show(tmp_path / "a.png")
    assert on_screen(view, 400, 300) == pytest.approx((128, 0, 255), abs=3)
    assert view.describe(QPointF(4, 4)).endswith("55, 0, 255")


def test_the_slider_goes_through_the_planes_on_one_scale(window, show, settle, tmp_path):
    planes = np.array([RAMP + 3000, RAMP // 4 + 2300], np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", planes)
    view, tab = show(tmp_path / "a.tif"), window.tab
    assert tab.planes.isVisible() and on_screen(view, 190, 60)[0] > 230
    tab.planes.slider.setValue(1)
    settle()
    assert view.describe(QPointF(100, 60)).endswith("2300") and on_screen(view, 190, 60)[0] < 170


def test_a_list_has_thumbnails_and_a_click_shows_and_uses_that_frame(fused, settle, qtbot):
    listing = fused.images.list
    qtbot.waitUntil(lambda: len(listing.icons) == 2)
    colour = listing.item(1).icon().pixmap(44, 33).toImage().pixelColor(22, 16)
    assert colour.alpha() == 255 and colour.red() > colour.blue()
    qtbot.mouseClick(
        listing.viewport(),
        Qt.MouseButton.LeftButton,
        pos=listing.visualItemRect(listing.item(1)).center(),
    )
    settle()
    np.testing.assert_array_equal(
        fused.pictures.source_views[0].item.picture.values, fused.images.frames[1].read().pixels
    )
    assert fused.retouch.chooser.shown == 1


def test_fusion_lists_one_stack_of_several_and_a_project_keeps_the_choice(
    window, settle, answer_save, tmp_path
):
    window.tab.open_files([ZEISS])
    settle()
    assert len(window.tab.images.frames) == 3
    choose(window.tab.images.stack_choice, "4 of 4: series 2, time 2")
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    tab = window.tab
    assert tab.images.stack_choice.currentText() == "4 of 4: series 2, time 2"
    tab.form.editors["mode"].setCurrentText("Different focus")
    tab.form.editors["align"].setChecked(False)
    tab.fuse()
    settle()
    answer_save(tmp_path / "f.tif")
    tab.save()
    settle()
    fused = tifffile.imread(tmp_path / "f.tif")
    assert fused.shape == (2, 32, 40) and (fused[1] >= pattern(1, 1, 0, 1)).all()


def test_change_follows_the_plane_that_is_chosen_through_time(window, settle, tmp_path):
    tab = window.bench.go_to("change")
    tab.open_files([two_fields(tmp_path / "a.tif")])
    settle()
    choose(tab.simulate.stack.box, "Series 2 (Image1), plane 2")
    settle()
    assert "series 2, time 1, plane 2" in tab.simulate.text.text()


def test_a_table_is_shown_as_understood_and_a_role_can_be_changed(window, settle, tmp_path):
    rows = [f"{at}.051;{'about ' * (at == 3)}{at % 4};{'ab'[at % 2]}" for at in range(1, 13)]
    (tmp_path / "a.csv").write_text("\n".join(["load;count;class", *rows]))
    window.open_files([tmp_path / "a.csv"])
    settle()
    tab, page = window.tab, window.tab.source.page
    assert "two ways" in tab.status.message.text() and page.isVisible()
    choose(page.mark, "Decimals: 1.234,5")
    settle()
    assert "“about 3” among the numbers" in tab.status.message.text()
    page.table.selectColumn(1)
    choose(page.role, "Left out")
    settle()
    window.projects.save(tmp_path / "a.sgproj")
    window.projects.open(tmp_path / "a.sgproj")
    settle()
    table, found = window.tab.source.page.table.table, window.tab.source.shown
    assert table.header == ["load\nNumber", "count\nLeft out", "class\nClass"]
    assert table.rows[0][0] == 1051 and list(found.samples.columns) == ["load"]


def test_a_file_that_is_opened_later_gets_its_own_black_and_white(window, show, qtbot, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", RAMP * 10)
    tifffile.imwrite(tmp_path / "b.tif", RAMP // 10)
    view = show(tmp_path / "a.tif")
    window.display.black.selectAll()
    qtbot.keyClicks(window.display.black, "1,000\r")
    assert view.subject.look.bands[0].black == 1000
    assert on_screen(show(tmp_path / "b.tif"), 100, 60)[0] == pytest.approx(128, abs=8)
