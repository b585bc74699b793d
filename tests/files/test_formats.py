"""Each format gives the pixels and the meaning that its own library, or its maker, says it has."""

import gzip
import io
import struct
import zlib
from itertools import product

import imagecodecs
import nibabel
import numpy as np
import PIL.Image
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ImageCms

from sparsegui import InputError, read_image, read_stack
from sparsegui.files import unpacking
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import list_frames
from sparsegui.files.images.writer import write_image
from sparsegui.workflows.format_samples import FOLDER, pattern
from sparsegui.workflows.inputs import ImageFiles, list_inputs
from tests.scenes import grey, photograph

BLUE, GREEN = (0, 0, 255), (0, 255, 0)
PHOTO = photograph()


def negative(path, light, neutral, exposure=1.0):
    """A raw file of a grey slope under a `light`, where the camera took `neutral` for white."""
    gains = np.tile(np.array([[light[0], light[1]], [light[1], light[2]]]), (16, 20))
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Synthetic"), (50717, "H", 1, 1023)]
    tags += [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    tags += [(50728, "2I", 3, [part for at in neutral for part in (round(100 * at), 100)])]
    mosaic = np.rint(pattern() * gains * exposure).astype(np.uint16)
    tifffile.imwrite(path, mosaic, photometric="cfa", extratags=tags, metadata=None)
    return path


@pytest.mark.parametrize(("name", "series", "times"), [("czi", 2, 2), ("lif", 2, 2), ("nd2", 1, 1)])
def test_a_microscopes_file_has_its_axes_colours_and_spacing(name, series, times):
    for number in range(series):
        stack = read_stack(FOLDER / f"synthetic {name}.{name}", number)
        assert stack.sizes == {"time": times, "depth": 3, "y": 32, "x": 40, "channel": 2}
        assert stack.spacing == pytest.approx((0.25, 0.25, 2)) and len(stack.series) == series
        assert [each.colour for each in stack.channels] == [BLUE, GREEN]
        for time, depth in product(range(times), range(3)):
            expected = np.dstack([pattern(number, time, depth, channel) for channel in (0, 1)])
            assert_array_equal(stack.plane(depth, time).data, expected, strict=True)
    assert_array_equal(stack[0].pixels[..., 2], pattern(series - 1))
    assert not stack[0].pixels[..., 0].any()


@pytest.mark.parametrize(("name", "error"), [("colour.czi", 0), ("heic.heic", 2), ("pdf.pdf", 2)])
def test_colours_come_in_their_order(name, error):
    expected = np.dstack([pattern(channel=at) // 2 for at in range(3)]).astype(int)
    assert np.abs(read_image(FOLDER / f"synthetic {name}").pixels - expected).mean() <= error


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz"])
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("axes", ["LPS", "RAS", "ARS", "PLI"])
def test_a_nifti_slice_lies_the_same_way_however_it_is_stored(tmp_path, axes, kind, suffix):
    slices = np.array([pattern(plane=at) for at in range(3)])
    volume = kind(slices.T, np.diag([-0.5, -0.25, 2, 1]))
    ways = map(nibabel.orientations.axcodes2ornt, ("LPS", axes))
    volume = volume.as_reoriented(nibabel.orientations.ornt_transform(*ways))
    volume.to_filename(tmp_path / f"a{suffix}")
    stack = read_stack(tmp_path / f"a{suffix}")
    by_height = sorted(stack, key=lambda each: each.tags.position.origin[2])
    assert_array_equal([each.pixels for each in by_height], slices)
    assert stack.spacing == (500, 250, 2000)
    assert by_height[1].tags.position.origin == pytest.approx((0, 0, 2000))


def test_a_scaled_nifti_series_has_its_times_and_true_values(tmp_path):
    values = np.random.default_rng(0).normal(size=(9, 8, 3, 2))
    volume = nibabel.Nifti1Image(values, np.diag([-1, -1, 1, 1]), dtype=np.int16)
    volume.to_filename(tmp_path / "a.nii.gz")
    assert_allclose(
        read_stack(tmp_path / "a.nii.gz").plane(2, 1)[..., 0], values[..., 2, 1].T, atol=1e-3
    )


@given(
    st.integers(1, 3), st.lists(st.tuples(st.integers(0, 40_000), st.integers(0, 9000)), max_size=9)
)
def test_any_part_of_a_gzip_file_is_what_was_packed(monkeypatch, members, reads):
    monkeypatch.setattr(unpacking, "MARK_EVERY", 3000)
    monkeypatch.setattr(unpacking, "PIECE", 500)
    parts = [PHOTO[at, :, 0].tobytes() * 20 + PHOTO[at : at + 5].tobytes() for at in range(members)]
    file = unpacking.Unpacking(io.BytesIO(b"".join(map(gzip.compress, parts))))
    for start, length in reads:
        file.seek(start)
        assert file.read(length) == b"".join(parts)[start : start + length]


def test_raw_frames_take_the_first_ones_white_balance_and_keep_their_exposure(tmp_path):
    light = 0.5, 1, 0.7
    paths = [
        negative(tmp_path / "1.dng", light, light),
        negative(tmp_path / "2.dng", light, (0.9, 1, 0.4)),
    ]
    paths.append(negative(tmp_path / "3.dng", light, light, 0.5))
    first, second, darker = ImageFiles(list_inputs(paths))
    assert first.dtype == np.uint16 and np.ptp(first[4:-4, 4:-4].mean(axis=(0, 1))) < 300
    assert_array_equal(second, first)
    assert np.ptp(read_image(paths[1]).pixels.mean(axis=(0, 1))) > 5000  # alone, it is as shot
    assert darker.mean() / first.mean() == pytest.approx(0.5 ** (1 / 2.2), abs=0.02)


@pytest.mark.parametrize("turn", [0, 90])
def test_a_scanned_pdf_gives_each_page_at_the_scanners_resolution(tmp_path, turn):
    pypdf, scans = pytest.importorskip("pypdf"), [grey(PHOTO) > 99, grey(PHOTO)[:77, :101] > 150]
    first, second = map(PIL.Image.fromarray, scans)
    first.save(tmp_path / "a.pdf", resolution=203, save_all=True, append_images=[second])
    document = pypdf.PdfWriter(tmp_path / "a.pdf")
    for page in document.pages:
        page.rotate(turn)
    document.write(tmp_path / "a.pdf")
    for image, scan in zip(read_stack(tmp_path / "a.pdf"), scans, strict=True):
        assert_array_equal(image.pixels > 127, np.rot90(scan, -turn // 90))
        assert image.tags.physical_size == pytest.approx([25_400 / 203] * 2, rel=1e-4)
    document.encrypt("secret", algorithm="RC4-128")
    document.write(tmp_path / "locked.pdf")
    with pytest.raises(InputError, match="locked"):
        read_image(tmp_path / "locked.pdf")


def test_a_folder_counts_a_shot_once_and_takes_a_scan_but_no_report(tmp_path):
    document = pytest.importorskip("pypdf").PdfWriter()
    document.add_blank_page(200, 300)
    document.write(tmp_path / "report.pdf")
    for name in ("a.jpg", "scan.pdf"):
        PIL.Image.fromarray(PHOTO).save(tmp_path / name)
    for name in ("a.dng", "b.dng"):
        negative(tmp_path / name, (1, 1, 1), (1, 1, 1))
    assert [path.name for path in images_in(tmp_path)] == ["a.jpg", "b.dng", "scan.pdf"]


def test_only_pages_that_are_marked_as_previews_are_skipped(tmp_path):
    for step, kind in ((2, 0), (1, 0), (4, 1), (2, 0)):
        tifffile.imwrite(tmp_path / "a.tif", PHOTO[::step, ::step], append=True, subfiletype=kind)
    assert [len(each.pixels) for each in read_stack(tmp_path / "a.tif")] == [128, 256, 128]


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("LAB", {}),
        ("YCbCr", {}),
        ("1", {"compression": "group3"}),
        ("1", {"compression": "group4"}),
    ],
)
def test_tiffs_in_other_colours_read_as_pillow_shows_them(tmp_path, mode, options):
    pages = [PIL.Image.fromarray(each).convert(mode) for each in (PHOTO, PHOTO[::-1])]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:], **options)
    for image, page in zip(read_stack(tmp_path / "a.tif"), pages, strict=True):
        expected = np.asarray(page.convert("L" if mode == "1" else "RGB"), int)
        assert np.abs(image.pixels - expected).mean() < 1.5


def test_an_old_style_jpeg_tiff_reads(tmp_path):
    encoded = imagecodecs.jpeg8_encode(PHOTO, level=95, subsampling="444")
    entries = {256: 320, 257: 256, 258: 8, 259: 6, 262: 6, 273: 8, 277: 3, 278: 256}
    entries |= {279: len(encoded), 513: 8, 514: len(encoded)}
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in entries.items())
    start = b"II*\0" + struct.pack("<I", 8 + len(encoded))
    (tmp_path / "a.tif").write_bytes(
        start + encoded + struct.pack("<H", len(entries)) + directory + bytes(4)
    )
    assert np.abs(read_image(tmp_path / "a.tif").pixels - PHOTO.astype(int)).mean() < 2


def test_signed_white_is_zero_does_not_overflow_and_no_photometric_does_not_invert(tmp_path):
    values = np.array([[-32768, -1, 0, 32767]], np.int16)
    tifffile.imwrite(path := tmp_path / "a.tif", values, photometric="miniswhite")
    assert read_image(path).pixels.tolist() == [[32767, 0, -1, -32768]]
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<HH", 262, 3), struct.pack("<HH", 263, 3))
    )
    assert_array_equal(read_image(path).pixels, values)


def png(width, bits, rows, *chunks):
    parts = [b"IHDR" + struct.pack(">IIBBBBB", width, len(rows), bits, 0, 0, 0, 0), *chunks]
    parts += [b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"]
    whole = (
        struct.pack(">I", len(at) - 4) + at + struct.pack(">I", zlib.crc32(at)) for at in parts
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(whole)


@pytest.mark.parametrize(
    ("bits", "row", "key"), [(4, b"\x03\x5f", 5), (2, b"\x1b", 2), (8, b"\0\1\7\xff", 7)]
)
def test_a_transparent_grey_is_found_at_any_depth(tmp_path, bits, row, key):
    (tmp_path / "a.png").write_bytes(png(4, bits, [row], b"tRNS" + struct.pack(">H", key)))
    assert read_image(tmp_path / "a.png").alpha.tolist() == [[255, 255, 0, 255]]


def test_a_pngs_gamma_carries_over_as_itself_or_as_a_profile(tmp_path):
    (tmp_path / "a.png").write_bytes(png(1, 8, [b"\x37"], b"gAMA" + struct.pack(">I", 100_000)))
    for name in ("b.png", "b.tif"):
        write_image(tmp_path / name, read_image(tmp_path / "a.png"))
    assert PIL.Image.open(tmp_path / "b.png").info["gamma"] == 1
    tiff = PIL.Image.open(tmp_path / "b.tif")
    profiles = io.BytesIO(tiff.info["icc_profile"]), ImageCms.createProfile("sRGB")
    assert ImageCms.profileToProfile(tiff, *profiles, outputMode="RGB").getpixel((0, 0))[0] == 128


def test_what_is_only_unsupported_is_not_called_damaged(tmp_path):
    tifffile.imwrite(tmp_path / "complex.tif", np.ones((9, 9), np.complex64))
    tifffile.imwrite(tmp_path / "packing.tif", grey(PHOTO))
    with tifffile.TiffFile(tmp_path / "packing.tif", mode="r+") as tiff:
        tiff.pages.first.tags["Compression"].overwrite(34661)
    nibabel.Nifti1Image(np.ones((9, 9, 2), np.complex64), np.eye(4)).to_filename(tmp_path / "a.nii")
    (tmp_path / "a.nii.gz").write_bytes(zlib.compress(b"text" * 200, wbits=31))
    (tmp_path / "a.cr3").write_bytes(b"\0\0\0\x18ftypcrx " + bytes(9000))
    dicom = (FOLDER / "synthetic dcm.dcm").read_bytes()
    (tmp_path / "a.dcm").write_bytes(dicom.replace(b"10008.1.2.4.80", b"10008.1.2.4.94"))
    PIL.Image.fromarray(PHOTO).save(tmp_path / "a.gif")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=r"not supported|not a PNG|no NIfTI") as refusal:
            list_frames(path)[0].read()
        assert "damaged" not in str(refusal.value).removeprefix(str(path))
