import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import PIL.ImageOps
import pydicom
import pytest
import tifffile
from pydicom import uid
from pydicom.encaps import encapsulate

from sparsegui import InputError, read_image
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import list_frames
from tests.scenes import grey, photograph

RANDOM = np.random.default_rng(0)
DEEP = RANDOM.integers(0, 65536, (20, 30, 4), np.uint16)
RGBA = (DEEP >> 8).astype(np.uint8)
RGB, GREY = RGBA[..., :3].copy(), RGBA[..., 0].copy()


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def dicom(path, stored, photometric="MONOCHROME2", **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.CTImageStorage
    dataset.set_pixel_data(stored, photometric, stored.itemsize * 8)
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return dataset


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif", "webp"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_every_ordinary_pixel_layout_reads_as_pillow_shows_it(tmp_path, suffix, mode):
    image = PIL.Image.fromarray(RGB).convert(mode)
    image.save(tmp_path / f"a.{suffix}", lossless=True)
    expected = image.convert("L" if mode in "1L" else "RGB")
    assert_same(read_image(tmp_path / f"a.{suffix}").pixels, np.asarray(expected))


@pytest.mark.parametrize("suffix", ["png", "tif", "ppm"])
def test_48_bit_colour_keeps_its_depth(tmp_path, suffix):
    cv2.imwrite(tmp_path / f"a.{suffix}", DEEP[..., 2::-1])
    assert_same(read_image(tmp_path / f"a.{suffix}").pixels, DEEP[..., :3])


@pytest.mark.parametrize("top", [4095, 65535])
def test_a_deep_pgm_keeps_its_values(tmp_path, top):
    values = DEEP[..., 0] & top
    (tmp_path / "a.pgm").write_bytes(b"P5 30 20 %d\n" % top + values.astype(">u2").tobytes())
    assert_same(read_image(tmp_path / "a.pgm").pixels, values)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_alpha_comes_apart_from_the_pixels(tmp_path, suffix):
    PIL.Image.fromarray(RGBA).save(tmp_path / f"a.{suffix}")
    image = read_image(tmp_path / f"a.{suffix}")
    assert_same(image.pixels, RGB)
    assert_same(image.alpha, RGBA[..., 3])


def test_grey_stored_as_opaque_rgba_under_a_wrong_name_is_grey(tmp_path):
    PIL.Image.fromarray(GREY).convert("RGBA").save(tmp_path / "照片 é.jpg", "PNG")
    image = read_image(tmp_path / "照片 é.jpg")
    assert_same(image.pixels, GREY)
    assert image.alpha is None


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk_becomes_rgb(tmp_path, suffix):
    PIL.Image.fromarray(photograph()).convert("CMYK").save(
        tmp_path / f"a.{suffix}", **{"quality": 95} if suffix == "jpg" else {}
    )
    assert np.abs(read_image(tmp_path / f"a.{suffix}").pixels - photograph().astype(int)).mean() < 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_images_come_upright(tmp_path, suffix, orientation):
    image, path = PIL.Image.fromarray(grey(photograph())), tmp_path / f"a.{suffix}"
    exif = image.getexif()
    exif[0x0112] = orientation
    image.save(path, exif=exif)
    expected = np.asarray(PIL.ImageOps.exif_transpose(image)).astype(int)
    assert np.abs(np.atleast_3d(read_image(path).pixels)[..., 0] - expected).mean() < 4


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (np.moveaxis(RGB, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (GREY, {"photometric": "miniswhite"}, 255 - GREY),
        (DEEP[..., 0], {"byteorder": ">", "compression": "lzw", "tile": (16, 16)}, DEEP[..., 0]),
        (DEEP[..., 0], {"bigtiff": True}, DEEP[..., 0]),
        (RGB / np.float32(7), {"compression": "zlib", "photometric": "rgb"}, RGB / np.float32(7)),
        (GREY.astype(np.int16) - 99, {}, GREY.astype(np.int16) - 99),
    ],
    ids=["planar", "white is zero", "big-endian tiles", "BigTIFF", "float", "signed"],
)
def test_tiff_layouts(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    assert_same(read_image(tmp_path / "a.tif").pixels, expected)


def test_premultiplied_alpha_is_undone(tmp_path):
    stored = np.full((9, 9, 4), (10, 20, 40, 51), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    assert read_image(tmp_path / "a.tif").pixels[0, 0].tolist() == [50, 100, 200]


def test_tiff_pages_are_frames_but_thumbnails_are_not(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(GREY[::4, ::4], subfiletype=1)
        tiff.write(GREY)
        tiff.write(RGB)
    first, second = list_frames(tmp_path / "a.tif")
    assert second.name == "a.tif, page 2"
    assert_same(first.read().pixels, GREY)
    assert_same(second.read().pixels, RGB)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 4), "metadata": {"axes": "ZCYX", "unit": "um"}},
        {"ome": True, "metadata": {"axes": "ZCYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}},
    ],
    ids=["ImageJ", "OME"],
)
def test_a_microscope_stack_keeps_its_channels_together_and_its_pixel_size(tmp_path, options):
    stack = RANDOM.integers(0, 4096, (5, 3, 20, 30), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="minisblack", **options)
    images = [frame.read() for frame in list_frames(tmp_path / "a.tif")]
    assert_same(np.array([image.pixels for image in images]), np.moveaxis(stack, 1, 3))
    assert images[4].tags.physical_size == (0.25, 0.25)


def test_dicom_is_rescaled_and_has_its_pixel_size(tmp_path):
    stored = DEEP[..., 0] >> 4
    dicom(
        tmp_path / "IM1", stored, RescaleSlope=2, RescaleIntercept=-1024, PixelSpacing=[0.5, 0.25]
    )
    image = read_image(tmp_path / "IM1")
    assert_same(image.pixels, stored.astype(np.int16) * 2 - 1024)
    assert image.tags.physical_size == (250, 500)


@pytest.mark.parametrize(
    ("photometric", "slope", "direction"),
    [("MONOCHROME1", 1, -1), ("MONOCHROME2", -0.5, -1), ("MONOCHROME1", -1, 1)],
)
def test_dicom_is_brighter_where_it_should_look_brighter(tmp_path, photometric, slope, direction):
    stored = DEEP[..., 0] >> 4
    dicom(tmp_path / "a.dcm", stored, photometric, RescaleSlope=slope, RescaleIntercept=0)
    pixels = read_image(tmp_path / "a.dcm").pixels
    assert np.corrcoef(pixels.ravel(), stored.ravel())[0, 1] == pytest.approx(direction)


def test_lossless_jpeg_dicom_reads(tmp_path):
    stored = DEEP[..., 0].astype(np.int16) >> 4
    dataset = dicom(tmp_path / "a.dcm", stored)
    encoded = imagecodecs.jpeg8_encode(stored.view(np.uint16), lossless=True, bitspersample=16)
    dataset.PixelData = encapsulate([encoded])
    dataset.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1
    dataset.save_as(tmp_path / "a.dcm")
    assert_same(read_image(tmp_path / "a.dcm").pixels, stored)


@pytest.mark.parametrize("share", [0.0005, 0.5, 0.97])
@pytest.mark.parametrize(
    "name",
    [
        "a.png",
        "a.jpg",
        "a.tif",
        "a.bmp",
        "a.webp",
        "a.pgm",
        "deep.png",
        "deep.pgm",
        "a.dcm",
        "s.tif",
    ],
)
def test_a_cut_file_is_refused_in_one_line_and_no_other_noise(tmp_path, capfd, name, share):
    path, pixels = tmp_path / name, grey(photograph())
    if name == "a.dcm":
        dicom(path, pixels)
    elif name == "s.tif":
        for _ in range(4):
            tifffile.imwrite(path, pixels, append=True)
    else:
        cv2.imwrite(path, pixels * np.uint16(257) if "deep" in name else pixels)
    path.write_bytes(path.read_bytes()[: max(4, int(share * path.stat().st_size))])
    with pytest.raises(InputError, match=rf"^.*{name}: [^\n]+$"):
        [frame.read() for frame in list_frames(path)]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "message"), [(None, "no such file"), (b"", "empty"), (b"hello", "not a PNG")]
)
def test_what_is_no_image_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_image(tmp_path / "a.png")


def test_oversized_images_are_refused_from_their_headers(tmp_path):
    cv2.imwrite(tmp_path / "a.png", GREY)
    png = bytearray((tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", 30_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    tifffile.imwrite(tmp_path / "a.tif", GREY)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages.first.tags["ImageWidth"].overwrite(30_000_000)
    dicom(tmp_path / "a.dcm", GREY, Rows=30_000, Columns=30_000)
    for name in ("a.png", "a.tif", "a.dcm"):
        with pytest.raises(InputError, match="over the limit of 500 megapixels"):
            read_image(tmp_path / name)


def test_a_folder_lists_its_images_in_counting_order(tmp_path):
    for name in ("f10.PNG", "f2.png", "._f2.png", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in images_in(tmp_path)] == ["f2.png", "f10.PNG"]


def test_a_folder_of_dicom_files_needs_no_suffixes(tmp_path):
    dicom(tmp_path / "IM0001", GREY)
    (tmp_path / "README").write_text("scans")
    assert images_in(tmp_path) == [tmp_path / "IM0001"]


def test_ct_padding_that_is_not_declared_becomes_air(tmp_path):
    dicom(tmp_path / "a.dcm", np.array([[-3024, -1000], [40, 900]], np.int16), Modality="CT")
    assert read_image(tmp_path / "a.dcm").pixels.tolist() == [[-1000, -1000], [40, 900]]
