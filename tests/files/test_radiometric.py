import csv
import struct

import numpy as np
import PIL.Image
import pytest
from hypothesis import given

from sparsegui import read_image, read_stack
from sparsegui.files.images.reader import list_frames
from sparsegui.workflows.describing import describe
from sparsegui.workflows.thermal.sample import sample_pair, write_radiometric
from tests.damage import edited, edits, outcome


@pytest.fixture
def tiny(tmp_path):
    """So small that damage mostly falls on its structure."""
    celsius, photo = np.arange(80.0).reshape(8, 10) - 20, np.full((16, 20), 90, np.uint8)
    return write_radiometric(tmp_path / "tiny.jpg", celsius, photo)


def test_cameras_files_give_the_published_temperatures(public_sets):
    folder = public_sets / "thermal"
    for row in csv.DictReader((folder / "truth.tsv").read_text().splitlines(), delimiter="\t"):
        facts, celsius = describe(folder / row["file"]), read_stack(folder / row["file"])[0].pixels
        assert (facts["unit"], facts["width"]) == ("°C", int(row["width"]))
        found = facts["min"], facts["max"], celsius[facts["height"] // 2, facts["width"] // 2]
        assert found == pytest.approx(
            [float(row[f"{at}_c"]) for at in ("min", "max", "centre")], abs=0.01
        )
    assert "cannot be decoded" in describe(folder / "DJI_0003_T.JPG")["note"]
    assert describe(folder / "DJI_0003_Z.JPG")["note"] is None


def test_read_image_still_gives_the_picture_that_any_viewer_shows(tiny):
    assert np.array_equal(read_image(tiny).pixels, PIL.Image.open(tiny))
    assert len(list_frames(tiny)) == 1
    assert read_stack(tiny).series == ("temperatures", "photo", "picture")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_first_guess_follows_a_picture_that_was_turned(tmp_path, orientation):
    photo, celsius = sample_pair()
    content = write_radiometric(path := tmp_path / "a.jpg", celsius, photo).read_bytes()
    (exif := PIL.Image.Exif())[0x0112] = orientation
    segment = b"\xff\xe1" + struct.pack(">H", len(exif.tobytes()) + 2) + exif.tobytes()
    path.write_bytes(content[:2] + segment + content[2:])
    thermal, photo = (each.read() for each in list_frames(path)[0].layers)
    scale, x, y = thermal.tags.from_photo
    rows, columns = (np.rint((np.arange(96) - at) / scale).astype(int) for at in (y, x))
    under = photo.pixels[np.ix_(rows, columns)]
    assert np.corrcoef(under.ravel(), thermal.pixels.clip(max=40).ravel())[0, 1] < -0.93


def test_temperatures_that_cannot_be_decoded_say_so_and_the_picture_stays(tiny):
    tiny.write_bytes(tiny.read_bytes().replace(b"FLIR\0\1\0\0", b"FLIR\0\1\0\1"))
    facts = describe(tiny)
    assert facts["unit"] is None and read_image(tiny).pixels.shape == (8, 10)
    assert facts["note"].endswith("its temperatures cannot be decoded: a part is missing.")


@given(changes=edits)
def test_a_damaged_file_is_read_or_refused_in_one_line(tiny, changes):
    damaged = tiny.with_name(f"{abs(hash(repr(changes)))}.jpg")
    damaged.write_bytes(edited(tiny.read_bytes(), changes))
    for frame in outcome(list_frames, damaged) or ():
        for each in (frame, *frame.layers):
            image = outcome(each.read)
            assert image is None or not np.isinf(image.pixels).any()
