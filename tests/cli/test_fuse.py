import json
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL import ImageCms
from PIL.ExifTags import GPS, IFD, Base

from sparsegui import fuse, read_image
from sparsegui.cli import main
from tests.scenes import (
    disc,
    focus_pair,
    focus_stack,
    grey,
    noisy,
    photograph,
    psnr,
    thermal_view,
    to_bytes,
)


@pytest.fixture
def run(capfd):
    def run(*words):
        return main(["fuse", *map(str, words)]), *capfd.readouterr()

    return run


def test_the_command_writes_what_the_python_name_returns(run, pair_files, tmp_path):
    output = tmp_path / "résultat 结果.png"
    code, out, err = run(*pair_files, "-o", output, "--json", "--method", "dwt", "--no-align")
    expected = fuse(focus_pair(photograph()), method="dwt", align=False).image
    record = json.loads(out)
    assert (code, record["output"], record["mode"]) == (0, str(output), "focus")
    assert record["settings"]["align"] is False
    assert err.startswith("Fused as a focus stack")
    np.testing.assert_array_equal(np.asarray(PIL.Image.open(output)), expected)


def test_a_multi_page_tiff_and_a_folder_are_stacks(run, tmp_path):
    frames = [frame * np.uint16(257) for frame in focus_stack(photograph(), 4)]
    tifffile.imwrite(tmp_path / "stack.tif", frames, photometric="rgb")
    (tmp_path / "样品").mkdir()
    for number, frame in enumerate(frames):
        tifffile.imwrite(tmp_path / "样品" / f"é{number}.tif", frame)
    for source in ("stack.tif", "样品"):
        assert run(tmp_path / source, "-o", tmp_path / "out.tif", "--overwrite")[0] == 0
        assert psnr(tifffile.imread(tmp_path / "out.tif") / 257, photograph()) > 42


@pytest.mark.parametrize("source", ["jpg", "tif", "png"])
@pytest.mark.parametrize("target", ["jpg", "tif", "png", "webp"])
def test_the_result_is_upright_and_has_the_profile_and_exif(run, tmp_path, source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace("sRGB".encode("utf-16-be"), "Wide".encode("utf-16-be"))
    exif = PIL.Image.Exif()
    exif.update({Base.Orientation: 6, Base.Model: "Macro 5", Base.Artist: "José 王".encode()})
    exif[IFD.Exif] = {Base.FNumber: 2.5, Base.LensModel: "90 mm", Base.ExifVersion: b"0231"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    paths = [tmp_path / f"{name}.{source}" for name in "ab"]
    for path, frame in zip(paths, focus_pair(photograph()), strict=True):
        PIL.Image.fromarray(np.rot90(frame)).save(
            path, exif=exif.tobytes(), icc_profile=profile, dpi=(1200, 600)
        )
    assert run(*paths, "-o", tmp_path / f"out.{target}", "--keep-private")[0] == 0
    with PIL.Image.open(tmp_path / f"out.{target}") as written:
        kept = written.getexif()
        assert (kept.get(Base.Orientation, 1), kept[Base.Model]) == (1, "Macro 5")
        # Pillow itself garbles the name in a TIFF source.
        assert source == "tif" or kept[Base.Artist].encode("latin-1") == "José 王".encode()
        assert kept.get_ifd(IFD.Exif) == exif[IFD.Exif]
        assert kept.get_ifd(IFD.GPSInfo) == exif[IFD.GPSInfo]
        assert written.info["icc_profile"] == profile
        assert target == "webp" or np.allclose(
            np.array(written.info["dpi"], float), (600, 1200), 1e-4
        )
        assert psnr(np.asarray(written), photograph()) > 30


def test_a_smaller_sensors_pixel_size_is_scaled_to_the_result(run, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", grey(photograph()))
    thermal = thermal_view(photograph())[::2, ::2]
    tifffile.imwrite(tmp_path / "b.tif", thermal, resolution=(20, 20), resolutionunit="centimeter")
    assert run(tmp_path / "a.tif", tmp_path / "b.tif", "-o", tmp_path / "out.tif")[0] == 0
    assert read_image(tmp_path / "out.tif").tags.physical_size == pytest.approx((250, 250))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("near.png gone.png -o out.png", "gone.png: there is no such file"),
        ("near.png empty.png -o out.png", "empty.png: the file is empty"),
        ("near.png cut.png -o out.png", "cut.png: this image is damaged"),
        ("near.png -o out.png", "near.png is only one"),
        ("near.png far.png -o cut.png", "cut.png: already exists; add --overwrite"),
        ("near.png far.png -o ./far.png --overwrite", "far.png: this is one of the source files"),
        ("near.png far.png -o out.xyz", "out.xyz: the name must end in"),
        ("near.png far.png -o no/out.png", "there is no folder no"),
        ("near.png far.png -o out.png --max-atoms 300", "“Atoms allowed” must be"),
        ("near.png far.png -o out.png --mode x", "must be one of auto, focus"),
        ("near.png far.png", "required: -o"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(
    run, pair_files, tmp_path, monkeypatch, words, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.png").touch()
    (tmp_path / "cut.png").write_bytes(pair_files[1].read_bytes()[:9000])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = run(*words.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("words", [["--help"], ["fuse", "--help"]])
def test_help_imports_neither_qt_nor_numba(words):
    command = [sys.executable, "-X", "importtime", "-m", "sparsegui", *words]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "usage: sparsegui" in finished.stdout
    assert "numba" not in finished.stderr
    assert "PySide6" not in finished.stderr


def test_a_process_of_its_own_imports_scipy_only_for_itself():
    script = """
import sys
from sparsegui.cli.process import tune
tune()
import numba
assert not {"scipy", "yaml"} & set(sys.modules)
import numpy, scipy.linalg, yaml
assert numba.njit(lambda a: a @ a)(numpy.ones(3)) == 3  # by scipy's BLAS
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_denoising_the_sources_first_gives_a_cleaner_result(run, tmp_path):
    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    for seed, (path, frame) in enumerate(zip(paths, focus_pair(photograph()), strict=True)):
        PIL.Image.fromarray(to_bytes(noisy(frame, 15, seed))).save(path)
    assert run(*paths, "-o", tmp_path / "plain.png")[0] == 0
    assert run(*paths, "-o", tmp_path / "clean.png", "--denoise")[0] == 0
    plain, clean = (
        psnr(read_image(tmp_path / f"{n}.png").pixels, photograph()) for n in ("plain", "clean")
    )
    assert clean > plain + 5


def test_scans_are_laid_on_each_other_by_their_pixel_sizes(run, tmp_path):
    head = to_bytes(200 * disc((96, 96), 47.5, 47.5, 30))
    for name, scan in (("ct", np.pad(head, 32)), ("mri", head // 2)):
        tifffile.imwrite(
            tmp_path / f"{name}.tif", scan, resolution=(10, 10), resolutionunit="centimeter"
        )
    assert (
        run(
            tmp_path / "ct.tif", tmp_path / "mri.tif", "-o", tmp_path / "o.tif", "--mode", "medical"
        )[0]
        == 0
    )
    assert read_image(tmp_path / "o.tif").pixels[disc((160, 160), 79.5, 79.5, 33) == 0].max() < 20
