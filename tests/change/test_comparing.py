import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks.comparing import BOARDS, board_pairs
from benchmarks.datasets import SHARED
from benchmarks.planted_changes import drawn_boards, plant, retake, shifted, tally
from sparsegui import Cancelled, InputError, compare, read_image
from sparsegui.analysis.change.comparing import pipeline

PHOTO = cv2.resize(data.astronaut(), (256, 256), interpolation=cv2.INTER_AREA)
BOX = 150, 170, 30, 20
needs_shared = pytest.mark.skipif(not BOARDS.exists(), reason="the public sets are absent")


def painted(photo=PHOTO, box=BOX, colour=(20, 60, 200)):
    return cv2.rectangle(photo.copy(), box, colour, -1)


def assert_only(found, box=BOX, within=2):
    assert [each.box for each in found.regions] == [pytest.approx(box, abs=within)]


def test_a_picture_is_the_same_as_itself():
    found = compare(PHOTO, PHOTO)
    assert not (found.regions or found.notes or found.doubt) and found.compared.all()
    np.testing.assert_allclose(found.aligned, PHOTO, atol=1)


def test_stripes_are_alike_though_they_fit_in_many_places():
    stripes = np.tile(np.uint8([60] * 4 + [180] * 4), (256, 32))
    found = compare(stripes, painted(stripes, colour=250))
    assert_only(found)
    assert not found.doubt


def test_a_colour_of_the_same_brightness_is_a_change_with_its_area():
    found = compare(painted(colour=(200, 50, 50)), painted(colour=(30, 136, 50)), pixel_size=2)
    assert_only(found, within=0)
    (region,) = found.regions
    assert region.area_px == pytest.approx(600, rel=0.03) == np.sum(found.labels == 1)
    assert (region.kind, region.area_um2) == ("colour", 4 * region.area_px)


def test_what_only_one_picture_covers_is_said_and_is_no_change():
    found = compare(PHOTO[:240, :230], painted()[16:, 26:])
    assert_only(found)
    np.testing.assert_allclose(found.transform[:2, 2], (-26, -16), atol=0.1)
    assert found.compared.sum() == 224 * 204 and "17.2% of A" in found.notes[-1]


@pytest.mark.parametrize("seed", range(3))
def test_planted_changes_are_found_in_another_hand_light_and_focus(seed):
    random, photo = np.random.default_rng(seed), data.chelsea()
    changed, masks = plant(photo, data.rocket(), random, sizes=(10, 50))
    found, count, false = tally(compare(photo, retake(changed, random)), masks)
    assert found == count >= 4 and false <= 1


def test_a_third_of_the_picture_is_not_taken_for_light():
    box = 20, 100, 170, 130
    changed = np.where(painted(box=box) != PHOTO, data.coffee()[:256, :256], PHOTO)
    assert_only(compare(PHOTO, (0.8 * shifted(changed, 2.5, -1)).astype(np.uint8)), box, 4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PHOTO.astype(np.uint16) * 16, painted()),
        (PHOTO / 255.0, painted().astype(np.float32) * 1e-6 - 3e-5),
        (PHOTO, cv2.cvtColor(painted(), cv2.COLOR_RGB2GRAY)),
        (PHOTO, cv2.resize(painted(), (400, 400), interpolation=cv2.INTER_CUBIC)),
        (PHOTO, cv2.resize(painted(), (150, 150), interpolation=cv2.INTER_AREA)),
        (PHOTO, np.rot90(painted())),
    ],
    ids=["12 bits", "floats", "grey", "larger", "smaller", "on its side"],
)
def test_depth_channels_and_size_may_differ(first, second):
    found = compare(first, second)
    assert_only(found)
    assert found.aligned.dtype == first.dtype and found.aligned.shape[:2] == first.shape[:2]


def test_missing_pixels_are_no_change():
    first, second = np.dstack([PHOTO, np.full((256, 256), 255, np.uint8)]), painted() / 255
    first[20:60, 30:90], second[100:130, 40:70] = 0, np.nan
    found = compare(first, second)
    assert_only(found)
    assert np.sum(~found.compared) == 40 * 60 + 30 * 30


def test_a_mark_on_a_blank_sheet_is_found():
    sheets = np.random.default_rng(0).normal(200, 3, (2, 256, 256, 3)).astype(np.uint8)
    assert_only(compare(sheets[0], painted(sheets[1])))


def test_a_thing_that_moved_on_a_plain_ground_is_not_aligned_away():
    sheet = np.full((300, 400, 3), 230, np.uint8)
    for centre in ((50, 50), (300, 60), (200, 220)):
        cv2.circle(sheet, centre, 25, (40, 90, 160), -1)
    first, second = (painted(sheet, (left, 200, 40, 40)) for left in (60, 72))
    wrong = (compare(first, second).labels > 0) != (first != second).any(axis=2)
    assert wrong.sum() < 60


@pytest.mark.parametrize("other", [data.coffee(), data.camera()[::2, ::2], 0 * PHOTO])
def test_unrelated_pictures_are_refused_unless_they_are_said_to_be_aligned(other):
    with pytest.raises(InputError, match="could not be aligned"):
        compare(PHOTO, other)
    assert "differ in most places" in compare(PHOTO, other, align=False).doubt


def test_the_settings_do_what_they_say():
    faint = PHOTO.copy()
    faint[40:50, 160:170] -= 10
    assert [len(compare(PHOTO, faint, sensitivity=at).regions) for at in (5, 9)] == [0, 1]
    assert not compare(PHOTO, painted(), least_area=700).regions
    darker = (0.6 * PHOTO).astype(np.uint8)
    assert not compare(PHOTO, darker).regions
    assert compare(PHOTO, darker, match_light=False).labels.astype(bool).mean() > 0.5


def test_a_large_picture_is_reduced_and_answered_on_its_own_grid(monkeypatch):
    monkeypatch.setattr(pipeline, "USUAL_VALUES", PHOTO.size / 3)
    found = compare(PHOTO[:255, :251], painted()[:255, :251])
    assert_only(found)
    assert found.labels.shape == (255, 251) and "1/2 size" in found.notes[-1]
    assert not compare(PHOTO, painted(), least_area=20).notes


def test_it_can_be_cancelled():
    def cancel(share, _):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(PHOTO, painted(), progress=cancel)


def test_ragged_edges_of_drawn_boards_are_no_defects():
    boards = (drawn_boards(np.random.default_rng(seed), 400, 5) for seed in (20, 21, 22))
    found, count, false = sum(tally(compare(a, shifted(b, -2.5, 3)), m) for a, b, m in boards)
    assert found >= 0.9 * count and false <= found / 3


@needs_shared
def test_the_defects_of_real_boards_are_found():
    pairs = board_pairs([(-3.3, 1.6)])
    found, count, false = sum(tally(compare(a, b), masks) for a, b, masks in pairs)
    assert found >= 0.9 * count and false <= found / 3


@needs_shared
@pytest.mark.parametrize(("name", "boxes"), [("shift", []), ("colour", [(90, 90, 61, 61)])])
def test_the_pairs_that_once_failed(name, boxes):
    folder = SHARED / "data" / "failing" / f"change-{name}"
    found = compare(*(read_image(folder / f"{at}.png").pixels for at in "ab"))
    assert [each.box for each in found.regions] == boxes


@pytest.mark.parametrize("shift", [12, 30, 45])
def test_a_repeating_part_is_not_misplaced_by_a_whole_pitch(shift):
    def balls(left, missing):
        picture = np.full((520, 620), 60, np.uint8)
        for row, column in np.ndindex(7, 8):
            if (row, column) != missing:
                cv2.circle(picture, (left + 50 * column, 100 + 50 * row), 14, 210, -1, cv2.LINE_AA)
        noise = np.random.default_rng(left).normal(0, 3, picture.shape)
        return (picture + noise).astype(np.uint8)

    (region,) = compare(balls(100, None), balls(100 + shift, (3, 4))).regions
    assert region.box == pytest.approx((286, 236, 29, 29), abs=4)
