import csv

import numpy as np
import pytest
import tifffile

from sparsegui import read_image
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.files.images.reader import list_frames
from tests.micrographs import texture

PICTURE = texture("dots", 0, (96, 128))
FEI = "[Scan]\r\nPixelWidth={0}\r\nPixelHeight={0}\r\n"
FEI += "[Image]\r\nResolutionX=128\r\nResolutionY=80\r\n"
ZEISS = "0\r\nAP_PIXEL_SIZE\r\nPixel Size = 5.0 nm\r\nAP_WIDTH\r\nWidth = 5.12 µm\r\n"


def tag(code, text):
    return {"extratags": [(code, "s", 0, text.encode("cp1252"), True)], "metadata": None}


@pytest.mark.parametrize(
    ("options", "size"),
    [
        (tag(34682, FEI.format("2.5e-008")) | {"resolution": (64, 64)}, 0.025),
        (tag(34682, FEI.format("unknown")) | {"resolution": (9000, 9000)}, None),
        (tag(34118, ZEISS), 0.04),
        ({"imagej": True, "resolution": (0.02, 0.02), "metadata": {"unit": "micron"}}, 50),
        ({"ome": True, "metadata": {"PhysicalSizeX": 30, "PhysicalSizeXUnit": "nm"}}, 0.03),
        ({"resolution": (20000, 20000), "resolutionunit": "centimeter"}, 0.5),
        ({"resolution": (72, 72)}, None),
        ({"resolution": (600, 600)}, None),
    ],
)
def test_pixel_size_comes_from_the_instrument_and_never_from_a_printer(tmp_path, options, size):
    tifffile.imwrite(tmp_path / "a.tif", PICTURE, **options)
    found = prepare_micrograph(read_image(tmp_path / "a.tif"), "a").pixel_size
    assert found == (size and pytest.approx((size, size)))


@pytest.mark.parametrize("name", ["a.ome.tif", "a.tif"])
def test_each_page_has_its_own_size(tmp_path, name):
    with tifffile.TiffWriter(tmp_path / name) as tiff:
        for size in (0.1, 2.0):
            sizes = {"PhysicalSizeX": size, "PhysicalSizeY": size * 1000, "PhysicalSizeYUnit": "nm"}
            dots = {"resolution": (1e4 / size,) * 2, "resolutionunit": "centimeter"}
            tiff.write(PICTURE, **({"metadata": sizes} if "ome" in name else dots))
    found = [frame.read().tags.pixel_size for frame in list_frames(tmp_path / name)]
    assert np.allclose(found, [[0.1, 0.1], [2, 2]])


def test_fei_says_where_its_data_bar_starts(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", PICTURE, **tag(34682, FEI.format("1e-6")))
    assert prepare_micrograph(read_image(tmp_path / "a.tif"), "a").crop == (0, 0, 128, 80)


@pytest.mark.parametrize(
    ("name", "field_width", "height"),  # the width in µm, as each file states it apart
    [
        ("FEI-Helios-Ebeam-16bits.tif", 1726.67, 442),
        ("FEI-Helios-Ebeam-8bits.tif", 1726.67, 442),
        ("test_tiff_Zeiss_SEM_1k.tif", 2677, 691),
        ("test_tiff_Zeiss_SEM_512pix.tif", 5.965, 350),
    ],
)
def test_real_instrument_files(metal, name, field_width, height):
    found = prepare_micrograph(read_image(metal / "instrument" / name), name)
    assert found.pixel_size[0] * found.shape[1] == pytest.approx(field_width, rel=1e-3)
    assert found.crop[3] == height


def test_uhcs_micrographs_have_their_catalogued_size_and_lose_their_bar(metal):
    for row in [*csv.DictReader((metal / "uhcs" / "metadata.csv").read_text().splitlines())][::4]:
        found = prepare_micrograph(read_image(metal / "uhcs" / row["file"]), row["file"])
        assert found.crop == (0, 0, 645, 484)
        if row["file"].endswith(".tif"):  # the catalogue's sizes were read off the scale bars
            assert np.allclose(found.pixel_size, float(row["um_per_px"]), rtol=0.02)
