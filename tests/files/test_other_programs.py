"""ImageJ and GDAL read back the channels, scale and place that we write."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from sparsegui import read_image, read_stack
from sparsegui.cli import main
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.channels import channels_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.workflows.describing import describe
from sparsegui.workflows.format_samples import pattern
from tests.scenes import focus_pair, photograph

IMAGEJ = Path("/usr/share/java/ij.jar")
READER = """class Read {
  public static void main(String[] paths) {
    for (String path : paths) {
      var image = new ij.io.Opener().openImage(path);
      if (image.getBitDepth() == 24) image = ij.plugin.CompositeConverter.makeComposite(image);
      var scale = image.getCalibration();
      var line = scale.getUnit() + "|" + scale.pixelWidth + "|" + scale.pixelHeight;
      for (int page = 1; page <= image.getStackSize(); page++) {
        var colours = image.getLuts()[page - 1];
        line += "|" + image.getStack().getProcessor(page).getf(7, 5) + " " + colours.getRed(255)
          + " " + colours.getGreen(255) + " " + colours.getBlue(255);
      }
      System.out.println(line);
    }
  }
}"""
needs_imagej = pytest.mark.skipif(
    not (IMAGEJ.exists() and shutil.which("javac")), reason="it needs Debian's libij-java and a JDK"
)
needs_gdal = pytest.mark.skipif(
    not shutil.which("gdalinfo"), reason="Debian's gdal-bin is not installed"
)


def in_imagej(folder):
    (folder / "Read.java").write_text(READER)
    java = ["java", "-Djava.awt.headless=true", f"-Duser.home={folder}", "-cp", IMAGEJ]
    words = [*java, folder / "Read.java", *sorted(folder.glob("*.tif"))]
    return subprocess.check_output(words, timeout=100).decode(errors="replace").splitlines()


def gdal(program, *words):
    return subprocess.check_output([program, *map(str, words)], stderr=subprocess.STDOUT)


def facts(path):
    return json.loads(gdal("gdalinfo", "-json", "-stats", path))


def located(path, values, *options, corner=(500_000, 4_000_000)):
    """As GDAL writes it, with pixels of 2 m."""
    layout = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(plain := path.with_suffix(".plain"), np.squeeze(values), **layout)
    (left, top), (height, width) = corner, values.shape[:2]
    box = left, top, left + 2 * width, top - 2 * height
    gdal("gdal_translate", "-q", "-a_srs", "EPSG:32633", "-a_ullr", *box, *options, plain, path)
    return path


@needs_imagej
def test_imagej_reads_every_channel_in_its_colour_and_to_scale(tmp_path):
    colours = [(0, 0, 255), (0, 255, 0), (255, 0, 255), (255, 128, 0), (255, 255, 255)]
    cases = [(1, "u1"), (1, "u2"), (1, "f4"), (2, "u1"), (3, "u2"), (5, "u2"), (4, "f4")]
    for number, (count, dtype) in enumerate(cases):
        values = np.dstack([pattern(channel=at) // 2 for at in range(count)]).astype(dtype)
        tags = Tags(channels=channels_of(count, (), colours) if count > 1 else ()).sized(
            (0.25, 0.5)
        )
        write_image(
            tmp_path / f"{number}.tif", replace(Image.of(values, None, tags), provenance={"a": 1})
        )
    for line, (count, _) in zip(in_imagej(tmp_path), cases, strict=True):
        unit, across, down, *pages = line.split("|")
        assert_allclose(np.array([across, down], float) * (1e4 if unit == "cm" else 1), (0.25, 0.5))
        shown = colours if count > 1 else [(255, 255, 255)]
        expected = [[pattern(channel=at)[5, 7] // 2, *shown[at]] for at in range(count)]
        assert_array_equal(np.array([each.split() for each in pages], float), expected)


@needs_imagej
@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_imagej_reads_a_colour_picture(tmp_path, dtype):
    write_image(tmp_path / "a.tif", Image(photograph().astype(dtype)))
    values = [int(float(each.split()[0])) for each in in_imagej(tmp_path)[0].split("|")[3:]]
    assert values == photograph()[5, 7].tolist()


@needs_gdal
@pytest.mark.parametrize("options", [[], ["-mo", "AREA_OR_POINT=Point", "-co", "INTERLEAVE=BAND"]])
def test_a_denoised_map_keeps_its_bands_place_scale_and_gaps(tmp_path, options):
    values = np.random.default_rng(0).normal(0, 9, (32, 40, 5)) + pattern()[..., None]
    values[:4] = -32768
    marks = "-a_nodata", -32768, "-a_scale", 0.1, "-a_offset", -20
    source = located(tmp_path / "a.tif", values.astype(np.int16), *marks, *options)
    assert read_image(source).tags.physical_size == (2e6, 2e6)
    result = tmp_path / "b.tif"
    assert main(["denoise", str(source), "-o", str(result)]) == 0
    before, after = facts(source), facts(result)
    assert after["geoTransform"] == before["geoTransform"]
    assert after["coordinateSystem"] == before["coordinateSystem"]
    assert after["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    for old, new in zip(before["bands"], after["bands"], strict=True):
        assert all(new[key] == old[key] for key in ("noDataValue", "scale", "offset", "type"))
        assert new["mean"] == pytest.approx(old["mean"], abs=0.5) and new["minimum"] > 50


@needs_gdal
def test_a_fusion_that_is_cropped_stays_where_it_was_on_the_earth(tmp_path):
    near, far = focus_pair(photograph())
    one = located(tmp_path / "a.tif", near[:-6, :-10])
    other = located(tmp_path / "b.tif", far[6:, 10:], corner=(500_020, 3_999_988))
    assert main(["fuse", str(one), str(other), "-o", str(tmp_path / "c.tif")]) == 0
    fused, transform = (
        read_image(tmp_path / "c.tif").pixels,
        facts(tmp_path / "c.tif")["geoTransform"],
    )
    left, top = round((transform[0] - 500_000) / 2), round((4_000_000 - transform[3]) / 2)
    assert left >= 10 and (transform[1], transform[5]) == (2, -2)
    there = photograph()[top : top + fused.shape[0], left : left + fused.shape[1]]
    assert np.abs(fused - there.astype(int)).mean() < 2


@needs_gdal
@pytest.mark.parametrize("bands", [1, 3])
def test_gaps_are_missing_however_gdal_stores_them(tmp_path, bands):
    values = np.dstack([pattern(channel=at) // 2 + 1 for at in range(bands)]).astype(np.float32)
    (gaps := np.zeros(values.shape[:2], bool))[3:9, 5:20] = True
    values[gaps] = np.nan
    plain = np.nan_to_num(values).astype(np.uint8)
    inside = "-mask", 1, "--config", "GDAL_TIFF_INTERNAL_MASK", "YES"
    lerc = "-co", "COMPRESS=LERC", "-co", "INTERLEAVE=BAND"
    for path in (
        located(tmp_path / "a.tif", plain, *inside),
        located(tmp_path / "b.tif", values, *lerc),
    ):
        plane = read_stack(path).plane()
        assert_array_equal(plane.mask[..., 0], gaps)
        assert_array_equal(plane.data[~gaps], values[~gaps])


@needs_gdal
def test_a_palette_map_marks_its_gaps_by_index(tmp_path):
    table = np.tile(np.arange(256, dtype=np.uint16)[::-1] * 257, (3, 1))
    tifffile.imwrite(tmp_path / "a.tif", indices := pattern().astype(np.uint8), colormap=table)
    gdal("gdal_translate", "-q", "-a_nodata", indices[0, 0], tmp_path / "a.tif", tmp_path / "b.tif")
    assert_array_equal(read_image(tmp_path / "b.tif").alpha == 0, indices == indices[0, 0])


@needs_gdal
def test_jpeg_with_its_colours_apart_is_read(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", photograph())
    apart = "-co", "COMPRESS=JPEG", "-co", "INTERLEAVE=BAND", "-co", "JPEG_QUALITY=98"
    gdal("gdal_translate", "-q", *apart, tmp_path / "a.tif", tmp_path / "b.tif")
    assert np.abs(read_image(tmp_path / "b.tif").pixels - photograph().astype(int)).mean() < 2


@needs_gdal
def test_bands_keep_scales_that_differ(tmp_path):
    source = located(tmp_path / "a.tif", np.dstack([pattern()] * 2).astype(np.uint16))
    gdal("gdal_edit.py", "-scale", 0.5, 10, "-offset", -3, 0, source)
    assert describe(source)["max"] == 10 * int(pattern().max())
    assert main(["denoise", str(source), "-o", str(tmp_path / "b.tif")]) == 0
    bands = facts(tmp_path / "b.tif")["bands"]
    assert [(each["scale"], each["offset"]) for each in bands] == [(0.5, -3), (10, 0)]
