import hashlib
import json

import PIL.Image
import pytest
import tifffile
from pypdf import PdfReader

from sparsegui import __version__, load_dictionary, read_image
from sparsegui.bundled import resource
from sparsegui.cli import main
from sparsegui.errors import InputError
from sparsegui.files.provenance_reader import read_provenance

METAL = resource("samples", "metal")


def run(*words):
    assert main(list(map(str, words))) == 0


def hashes(*paths):
    return [
        {"file": at.name, "sha256": hashlib.sha256(at.read_bytes()).hexdigest()} for at in paths
    ]


def beside(path):
    return json.loads(path.with_name(f"{path.name}.provenance.json").read_text())


READERS = {
    "png": lambda path: json.loads(PIL.Image.open(path).text["sparsegui"]),
    "tif": lambda path: json.loads(tifffile.tiffcomment(path)),
    "jpg": lambda path: json.loads(PIL.Image.open(path).info["comment"]),
    "bmp": beside,
    "webp": beside,
}


@pytest.mark.parametrize("suffix", READERS)
def test_a_fused_picture_records_its_settings_version_and_sources(pair_files, tmp_path, suffix):
    run("fuse", *pair_files, "-o", out := tmp_path / f"图.{suffix}", "--method", "dwt")
    made = READERS[suffix](out)
    assert (made["version"], made["settings"]["method"]) == (__version__, "dwt")
    assert made["sources"] == hashes(*pair_files) and made == read_provenance(out)
    assert read_image(out).pixels.shape == (256, 320, 3)


def test_a_result_of_a_result_records_only_its_own_making(pair_files, tmp_path):
    run("fuse", *pair_files, "-o", fused := tmp_path / "a.tif")
    run("denoise", fused, "-o", tmp_path / "b.tif", "--sigma", "2", "--method", "dct")
    made = read_provenance(tmp_path / "b.tif")
    assert (made["job"], made["settings"]["sigma"], made["sources"]) == (
        "denoise",
        2,
        hashes(fused),
    )
    with pytest.raises(InputError, match="no record"):
        read_provenance(pair_files[0])


def test_tables_reports_and_maps_record_theirs(tmp_path):
    field, model = METAL / "fields" / "synthetic iron 2.png", tmp_path / "m.sgmodel"
    table, report, labels = (tmp_path / name for name in ("a.csv", "a.pdf", "a.png"))
    run("metal", "train-map", METAL / "fields", METAL, "-o", model)
    run(
        "metal",
        "measure",
        field,
        "--model",
        model,
        "--csv",
        table,
        "--report",
        report,
        "--smallest",
        9,
    )
    run("metal", "map", field, "--model", model, "-o", labels, "--pixel-size", 2)
    made = beside(table)
    assert made["sources"] == hashes(field) and made["settings"]["smallest"] == 9
    assert json.loads(PdfReader(report).attachments["provenance.json"][0]) == made
    mapped = READERS["png"](labels)
    assert mapped["sources"] == [hashes(field)[0] | {"pixel_size": 2}]
    assert mapped["settings"]["model"] == made["settings"]["model"]


def test_readings_and_dictionaries_record_theirs(tmp_path):
    page, camera = (
        resource("samples", "digits", "synthetic form.jpg"),
        resource("samples", "camera.png"),
    )
    run("digits", "read", page, "--text", tmp_path / "a.txt", "--separators")
    made = beside(tmp_path / "a.txt")
    assert made["sources"] == hashes(page) and made["settings"]["separators"]
    for name in ("d.sgdict", "d.npy"):
        run("dictionary", "learn", camera, "-o", tmp_path / name, "--rounds", 1, "--atoms", 64)
    assert load_dictionary(tmp_path / "d.sgdict").provenance["sources"] == hashes(camera)
    assert beside(tmp_path / "d.npy")["sources"] == hashes(camera)
