import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparsegui import InputError, read_image
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image, Tags

LOSSLESS = [
    *(("png", dtype, channels) for dtype in ("u1", "u2") for channels in (1, 2, 3, 4)),
    *(
        ("tif", dtype, channels)
        for dtype in ("u1", "u2", "i2", "f4", "f8")
        for channels in (1, 2, 3, 4)
    ),
    ("bmp", "u1", 1),
    ("bmp", "u1", 3),
    ("webp", "u1", 3),
    ("pgm", "u1", 1),
    ("pgm", "u2", 1),
]


@pytest.mark.parametrize(("suffix", "dtype", "channels"), LOSSLESS)
@given(seed=st.integers(0, 99), height=st.integers(2, 9), width=st.integers(2, 9))
def test_lossless_formats_give_back_every_value(
    tmp_path, suffix, dtype, channels, seed, height, width
):
    top = np.iinfo(dtype).max if dtype[0] != "f" else 1
    samples = (np.random.default_rng(seed).random((height, width, channels)) * top).astype(dtype)
    pixels = samples[..., :3] if channels > 2 else samples[..., 0]
    image = Image(pixels, samples[..., -1] if channels % 2 == 0 else None)
    assert write_image(tmp_path / f"图.{suffix}", image) == []
    loaded = read_image(tmp_path / f"图.{suffix}").with_alpha()
    np.testing.assert_array_equal(loaded, image.with_alpha(), strict=True)


@pytest.mark.parametrize(
    ("values", "suffix", "expected"),
    [
        (np.array([0, 32896, 65535], np.uint16), "bmp", [0, 128, 255]),
        (np.array([0, 2056, 4095], np.uint16), "bmp", [0, 128, 255]),
        (np.array([0, 0.25, 0.5], np.float32), "png", [0, 16384, 32768]),
        (np.array([-10, 0, 30], np.float32), "png", [0, 16384, 65535]),
        (np.array([-1024, 0, 3071], np.int16), "png", [0, 16388, 65535]),
    ],
)
def test_a_depth_that_does_not_fit_is_scaled_and_said(tmp_path, values, suffix, expected):
    (note,) = write_image(tmp_path / f"a.{suffix}", Image(values[None]))
    assert "scaled" in note
    assert np.asarray(PIL.Image.open(tmp_path / f"a.{suffix}"))[0].tolist() == expected


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
def test_the_pixel_size_is_written(tmp_path, suffix):
    write_image(
        tmp_path / f"a.{suffix}", Image(np.eye(9, dtype="u1"), tags=Tags(pixel_size=(2, 5)))
    )
    dots = PIL.Image.open(tmp_path / f"a.{suffix}").info["dpi"]
    assert [float(each) for each in dots] == pytest.approx([12_700, 5080], rel=1e-4)


def test_what_a_format_leaves_out_is_said(tmp_path):
    pixels = np.eye(9, dtype="u1")
    notes = write_image(
        tmp_path / "a.bmp", Image(pixels, pixels, Tags(b"profile", None, (0.1, 0.1)))
    )
    assert all(word in " ".join(notes) for word in ("transparency", "profile", "pixel size"))


@pytest.mark.parametrize(
    ("name", "message"), [("a.gif", "must end in"), ("a.pgm", "no colour"), ("no/a.png", "written")]
)
def test_an_impossible_save_writes_nothing(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_image(tmp_path / name, Image(np.zeros((9, 9, 3), np.uint8)))
    assert not list(tmp_path.iterdir())
