"""Real instruments' files, against their own library or an independent reader."""

import czifile
import imagecodecs
import liffile
import nd2
import nibabel
import numpy as np
import pi_heif
import PIL.Image
import pydicom
import pypdfium2
import pytest
import tifffile
from numpy.testing import assert_array_equal
from pydicom.encaps import get_frame

from sparsegui import read_image, read_stack
from sparsegui.files.data_tables import read_data_table
from sparsegui.workflows.describing import describe


@pytest.fixture
def data(public_sets):
    return public_sets.parent


def everything(path, series=0):
    """Frames × Y × X × channels, without the axes of one."""
    return np.squeeze([each.values for each in read_stack(path, series)])


def test_microscopes_files(data):
    path = data / "formats/czi/s_1_t_1_c_1_z_1.czi"
    assert_array_equal(everything(path), np.squeeze(czifile.imread(path)))
    path = data / "formats/nd2/cluster.nd2"
    assert_array_equal(
        everything(path), np.moveaxis(nd2.imread(path), 2, -1).reshape(30, 31, 38, 2)
    )
    (path,) = (data / "formats/lif").iterdir()
    for series, axis in enumerate((0, 0, 1)):
        expected = np.moveaxis(liffile.imread(path, image=series), axis, -1)
        assert_array_equal(everything(path, series).ravel(), expected.ravel())


@pytest.mark.parametrize(
    ("name", "channel_axis"),
    [
        ("formats/tiff/multi-channel-z-series.ome.tif", 0),
        ("formats/tiff/movie.stk", None),
        ("formats/geotiff/byte.tif", None),
        ("formats/geotiff/rgb-byte-tenth.tif", None),
        ("formats/geotiff/float_raster_with_nodata.tif", None),
        ("failing/files/bands4.tif", None),
        ("failing/files/ij_4ch.tif", 1),
        ("failing/files/two_series.ome.tif", 0),
        ("failing/files/two_series_z.ome.tif", None),
        ("fusion/pan/village/original/ms.tif", 0),
    ],
)
def test_tiffs_keep_every_band_plane_and_series(data, name, channel_axis):
    with tifffile.TiffFile(data / name) as tiff:
        for number, stored in enumerate(each.asarray() for each in tiff.series):
            expected = stored if channel_axis is None else np.moveaxis(stored, channel_axis, -1)
            assert_array_equal(everything(data / name, number), expected, strict=True)


@pytest.mark.parametrize(
    "name",
    [
        "formats/tiff/testfax4.tiff",
        "formats/tiff/multipage.tiff",
        "failing/files/pages_200_400dpi.tif",
    ],
)
def test_scans_read_as_libtiff_reads_them(data, name):
    stack, opened = read_stack(data / name), PIL.Image.open(data / name)
    assert len(stack) == opened.n_frames
    for number, image in enumerate(stack):
        opened.seek(number)
        assert_array_equal(image.pixels, opened.convert("L" if image.pixels.ndim == 2 else "RGB"))


def test_photographs_and_a_scan(data):
    path = data / "formats/heic/arrow.heic"
    assert_array_equal(read_image(path).pixels, pi_heif.open_heif(path).to_pillow())
    path = data / "formats/pdf/ccitt.pdf"
    scan = next(pypdfium2.PdfDocument(path)[0].get_objects()).get_bitmap()
    assert_array_equal(read_image(path).pixels, scan.to_numpy())
    with tifffile.TiffFile(path := data / "formats/raw/Nikon_uncompressed.nef") as tiff:
        film, stored = read_image(path), tiff.pages.first.pages[0].asarray()
        assert film.pixels.dtype == np.uint16 and np.abs(film.pixels / 257 - stored).max() < 0.5
        assert film.tags.icc_profile == tiff.pages.first.iccprofile


def test_scanners_files(data):
    folder = data / "formats/dicom"
    volume = nibabel.load(path := data / "formats/nifti/anatomical.nii").get_fdata()
    assert_array_equal(everything(path), volume[:, ::-1].T)
    slices = sorted(
        map(pydicom.dcmread, (folder / "CT5N").iterdir()), key=lambda at: at.SliceLocation
    )
    assert_array_equal(everything(folder / "CT5N"), [each.pixel_array - 1024 for each in slices])
    assert_array_equal(
        everything(folder / "emri_small.dcm"),
        pydicom.dcmread(folder / "emri_small.dcm").pixel_array,
    )
    enhanced = pydicom.dcmread(folder / "eCT_Supplemental.dcm").pixel_array.astype(int) - 1024
    assert_array_equal(everything(folder / "eCT_Supplemental.dcm"), enhanced)
    for name, decode in (
        ("JPEG-LL", imagecodecs.ljpeg_decode),
        ("HTJ2K_08_RGB", imagecodecs.htj2k_decode),
    ):
        encoded = get_frame(
            pydicom.dcmread(folder / f"{name}.dcm").PixelData, 0, number_of_frames=1
        )
        assert np.abs(everything(folder / f"{name}.dcm") - decode(encoded).astype(int)).mean() < 0.5
    assert_array_equal(
        *(everything(data / f"failing/files/ybr_{at}.dcm") for at in ("jpegls", "raw"))
    )


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("formats/tiff/olympus_SIS.tif", {"pixel_size": pytest.approx([2.393e-5] * 2, rel=1e-3)}),
        ("formats/geotiff/RGBA.uint16.tif", {"channels": 3, "missing": 133_258}),
        ("failing/files/enhanced_ct.dcm", {"min": -1024, "unit": "HU"}),
        ("failing/files/imager_mag2.dcm", {"pixel_size": (4, 4)}),
        ("failing/files/padding_range.dcm", {"min": 100, "missing": 2048}),
        ("failing/files/gdal_nodata.tif", {"min": 0, "missing": 1024}),
        ("failing/files/ome_colours.ome.tif", {"channel_colours": ["#0000ff", "#00ff00"]}),
        (
            "fusion/dicom/pet",
            {"frames": 59, "unit": "g/ml", "plane_step": pytest.approx(3270, abs=5)},
        ),
    ],
)
def test_what_a_file_says_of_itself(data, name, facts):
    found = describe(data / name)
    assert {key: found[key] for key in facts} == facts


def test_real_tables(data):
    folder, clean = (
        data / "failing/tables",
        read_data_table(data / "collections/penguins/penguins.csv", "1"),
    )
    for name in ("currency.csv", "de_ansi.csv"):
        table = read_data_table(folder / name, "1")
        assert_array_equal(table.values, clean.values[: len(table.values)])
    ansi, wide = (read_data_table(folder / f"excel_{name}") for name in ("ansi.csv", "unicode.txt"))
    assert ansi.columns == wide.columns == ["Größe µm", "Härte"] and ansi.labels[0] == "Gefüge"
    assert read_data_table(folder / "excel_de_thousands.csv").values[:2, 0].tolist() == [950, 1050]
    assert set(read_data_table(folder / "signs.csv").labels) == {"-1", "+1"}
    weather = read_data_table(folder / "real.xlsx")
    assert weather.columns == ["Max.", "Min.", "(M+m)/2"] and weather.values.shape == (31, 3)
    raw = read_data_table(data / "collections/penguins/penguins_raw.csv")
    assert (
        raw.label_title == "Species" and raw.values[0, raw.columns.index("Body Mass (g)")] == 3750
    )
