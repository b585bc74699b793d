"""Whatever happens to an input's bytes, it is refused in one line or gives something usable."""

import math

import numpy as np
import PIL.Image
import pytest
import tifffile
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.io import savemat
from scipy.sparse import csc_array

from sparsegui import InputError, read_image
from sparsegui.analysis.change.settings import EstimateSettings
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.files.data_tables import read_data_table
from sparsegui.files.idx import read_idx
from sparsegui.files.images.labels import read_labels, write_labels
from sparsegui.files.images.writer import write_image
from sparsegui.files.matrices import import_matrix
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.files.tables import read_columns
from sparsegui.imaging.channels import channels_of
from sparsegui.imaging.image import Image, Tags
from sparsegui.imaging.position import Georeference
from sparsegui.progress import silent
from sparsegui.sparse.dictionary import overcomplete_dct
from sparsegui.workflows.change.device import recorded_run
from sparsegui.workflows.collections.loading import load_collection
from sparsegui.workflows.describing import describe
from sparsegui.workflows.digits.examples import read_examples
from sparsegui.workflows.format_samples import FOLDER
from tests.damage import ODD_ARRAYS, edited, edits, odd_array, outcome
from tests.handwriting import idx_files

RANDOM = np.random.default_rng(0)
PICTURE = RANDOM.integers(0, 256, (40, 48), np.uint8)
ATOMS, VALUES, LABELS = overcomplete_dct()[1:9], RANDOM.normal(size=(6, 3)), np.arange(6) % 2
FEI = "[Scan]\r\nPixelWidth={}\r\nPixelHeight={}\r\n[Image]\r\nResolutionX=48\r\nResolutionY={}\r\n"
ZEISS = "0\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = {} {}\r\nAP_WIDTH\r\nWidth = {} µm\r\n"
IMAGEJ = "ImageJ=1.54\nunit={}\nyunit={}\nimages={}\n"
OME = '<?xml version="1.0"?><OME><Image><Pixels DimensionOrder="XYCZT" Type="uint8" SizeX="48" '
OME += 'SizeY="40" SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="{}" PhysicalSizeXUnit="{}" '
OME += 'PhysicalSizeY="{}"><TiffData/></Pixels></Image></OME>'
WORDS = ["", "0", "-1", "1", "35", "2.5e-8", "1e-320", "1e308", "nan", "inf", "true", "1,5", "1 2"]
WORDS += ["nm", "um", "m", "pixel", "[", "=", "9" * 400]
MAT_FORMS = [{}, {"do_compression": True}, {"format": "4"}]

small_arrays = arrays.arrays(
    arrays.scalar_dtypes() | arrays.unicode_string_dtypes(max_len=2),
    arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4),
)


def check_micrograph(path):
    if (image := outcome(read_image, path)) and (found := outcome(prepare_micrograph, image, "a")):
        assert all(0 < each < math.inf for each in found.pixel_size or ())
        assert found.levels.shape == found.crop[:1:-1]
        for suffix in (".png", ".tif", ".jpg"):
            outcome(write_image, path.with_name(f"copy{suffix}"), image)
    return image


@given(
    st.sampled_from([(34682, FEI), (34118, ZEISS), (270, IMAGEJ), (270, OME)]),
    st.lists(st.sampled_from(WORDS), min_size=3, max_size=3),
    st.just([]) | edits,
)
def test_instrument_tags_give_a_real_size_or_none_and_never_cost_the_picture(
    tmp_path, tag, words, changes
):
    text = edited(tag[1].format(*words).encode("cp1252"), changes)
    tags = {"extratags": [(tag[0], "s", 0, text, True)]} if tag[0] != 270 else {"description": text}
    tifffile.imwrite(tmp_path / "a.tif", PICTURE, metadata=None, resolution=(4, 4), **tags)
    image = check_micrograph(tmp_path / "a.tif")
    # A description also says how pages make a stack, which is not guessed at.
    assert (image is None and tag[0] == 270) or np.array_equal(image.pixels, PICTURE)


@given(st.sampled_from([".tif", ".png", ".jpg", ".bmp", ".pgm", ".webp"]), edits)
def test_an_image_with_a_damaged_header(tmp_path, suffix, changes):
    PIL.Image.fromarray(PICTURE).save(path := tmp_path / f"a{suffix}", dpi=(9000, 9000))
    content = path.read_bytes()
    path.write_bytes(edited(content[:200], changes) + content[200:])
    image = check_micrograph(path)
    assert image is None or image.pixels.size
    assert outcome(read_provenance, path) is None


@pytest.mark.parametrize("sample", sorted(FOLDER.iterdir()), ids=lambda path: path.name)
@given(changes=edits, part=st.sampled_from([500, 3000, 100_000]))
def test_a_damaged_instrument_file(tmp_path, sample, changes, part):
    content, path = sample.read_bytes(), tmp_path / sample.name
    path.write_bytes(edited(content[:part], changes) + content[part:])
    if image := check_micrograph(path):
        assert image.pixels.size
        outcome(describe, path)


@given(edits)
def test_a_tiff_with_damaged_bands_and_georeferencing(tmp_path, changes):
    where = Georeference((2, 0, 5, 0, -2, 7), system=((34735, (1, 1, 0, 1, 1024, 0, 1, 1)),))
    for georeference in (where, None):
        tags = Tags(georeference=georeference, channels=channels_of(2, "ab"), no_data=7, unit="K")
        write_image(
            path := tmp_path / "a.tif",
            Image.of(np.dstack([PICTURE[:8]] * 2), None, tags.sized((1, 2))),
        )
        path.write_bytes(edited(path.read_bytes(), changes))
        if image := outcome(read_image, path):
            outcome(write_image, tmp_path / "b.tif", image)


def test_a_tiff_whose_pages_run_in_a_circle_or_lack_tiles_is_refused(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", PICTURE, tile=(16, 16), compression="zlib")
    content = path.read_bytes()
    with tifffile.TiffFile(path, mode="r+") as tiff:
        end = tiff.pages.next_page_offset
        tiff.pages.first.tags["ImageLength"].overwrite(80)
    with pytest.raises(InputError, match="pixels are missing"):
        read_image(path)
    path.write_bytes(content[:end] + content[4:8] + content[end + 4 :])
    with pytest.raises(InputError, match="pages are missing"):
        read_image(path)


@given(edits)
def test_damaged_labels_are_refused_or_the_same(tmp_path, changes):
    write_labels(path := tmp_path / "a.png", PICTURE % 2, ["a", "b"], [(0, 0, 0), (9, 0, 0)], None)
    path.write_bytes(edited(path.read_bytes(), changes))
    if found := outcome(read_labels, path):
        assert np.array_equal(found.indices, PICTURE % 2)


@given(st.sampled_from(["", ".gz"]), st.integers(0, 1), edits)
@example("", 0, [(15.5 / 136, b"\4")])
def test_a_damaged_idx_file_is_refused_or_keeps_its_shape(tmp_path, ending, which, changes):
    whole = PICTURE[:4, :30].reshape(4, 5, 6), np.arange(4, dtype=np.uint8)
    path = (paths := idx_files(tmp_path, *whole, ending))[which]
    path.write_bytes(edited(path.read_bytes(), changes))
    if (found := outcome(read_idx, path)) is not None:
        assert found.size >= whole[which].size
        assert not ending or np.array_equal(found, whole[which])
    if examples := outcome(read_examples, paths):
        assert len(examples.glyphs) == len(examples.labels) and examples.labels.max() < 10


CELLS = ["", "1", "2", "-1,5", "1.234", "1,234", "1e999", "1e300", "٣", "²", "NA", "a", "b", "#"]
CELLS += ["# a", "class", "id", "total", "x", "y", "a=b", "a (2)", '"', '"a\nb"', "file", "x" * 999]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), max_size=7),
    st.sampled_from(",;\t |"),
    st.sampled_from([None, "", "2", "a"]),
    st.sampled_from([None, ["x"], ["a=b", "y"]]),
)
def test_any_cells_are_a_table_or_refused_by_a_cause(tmp_path, rows, delimiter, label, features):
    (path := tmp_path / "a.csv").write_text("\n".join(map(delimiter.join, rows)), "utf-8")

    def read():
        try:
            return read_data_table(path, label, features)
        except ValueError as error:
            assert "damaged" not in str(error)
            raise

    if table := outcome(read):
        assert table.values.shape == (len(table.names), len(set(table.columns))) != (0, 0)
        assert len(table.labels or table.names) == len(table.names)
        assert not np.isinf(table.values).any()
    found = outcome(read_columns, path, {"file": ["file"], "x": ["x"]})
    assert all(len(row) == 2 for row in found or [])


def check_samples(path):
    if found := outcome(load_collection, [path]):
        assert len(found.samples) == len(found.labels) == len(found.names) > 0
        if not found.samples.columns:
            assert np.isfinite(found.samples.vectors("pixels")).all()
    return found


@given(small_arrays, small_arrays, st.sampled_from(["y", "other"]))
def test_any_arrays_are_samples_or_refused(tmp_path, data, labels, name):
    np.savez(tmp_path / "a.npz", X=data, **{name: labels})
    found = check_samples(tmp_path / "a.npz")
    assert found is None or len(found.names) in (*data.shape, *labels.shape)


@given(edits)
def test_a_damaged_npz_file_is_refused_or_the_same(tmp_path, changes):
    np.savez(path := tmp_path / "a.npz", X=np.tile(VALUES, 40), y=LABELS)
    path.write_bytes(edited(path.read_bytes(), changes))
    if found := check_samples(path):
        assert np.array_equal(found.samples.data, np.tile(VALUES, 40))


def damaged_mat(path, matrices, form, changes):
    """The `changes` spare its title."""
    savemat(path, matrices, **form)
    content, start = path.read_bytes(), 0 if "format" in form else 116
    path.write_bytes(content[:start] + edited(content[start:], changes))
    return path


@given(st.sampled_from(MAT_FORMS), st.sampled_from([np.array, csc_array]), edits)
def test_a_damaged_matlab_dictionary_is_refused_or_usable(tmp_path, form, kind, changes):
    path = damaged_mat(tmp_path / "a.mat", {"D": kind(np.eye(4))}, form, changes)
    if dictionary := outcome(import_matrix, path):
        assert np.isfinite(dictionary.atoms).all()
        assert "do_compression" not in form or np.array_equal(
            dictionary.atoms @ dictionary.atoms.T, np.eye(4)
        )


@pytest.mark.parametrize(
    ("matrix", "place", "byte"),
    [(VALUES, 176, 0), (VALUES, 145, 8), ("ab", 154, 1), (csc_array(VALUES), 186, 99)],
    ids=["type of number", "no imaginary part", "no shape", "row outside"],
)
def test_matlab_files_that_scipy_cannot_be_trusted_with_are_refused(tmp_path, matrix, place, byte):
    savemat(path := tmp_path / "a.mat", {"X": matrix, "Z": VALUES})
    content = path.read_bytes()
    path.write_bytes(content[:place] + bytes([byte]) + content[place + 1 :])
    with pytest.raises(InputError, match="damaged"):
        load_collection([path])


@given(st.sampled_from(MAT_FORMS[:2]), st.sampled_from([np.array, csc_array]), edits)
def test_damaged_matlab_samples_are_refused_or_usable(tmp_path, form, kind, changes):
    matrices = {"X": kind(VALUES), "y": np.array([*"ababab"], object), "about": {"year": 1}}
    found = check_samples(damaged_mat(tmp_path / "a.mat", matrices, form, changes))
    assert not found or not form or np.array_equal(found.samples.data, VALUES)


@given(st.sampled_from([*ODD_ARRAYS]), st.just([]) | edits)
def test_an_odd_matrix_is_a_dictionary_or_refused(tmp_path, change, changes):
    path = odd_npy(tmp_path / "a.npy", ATOMS, change, changes)
    if dictionary := outcome(import_matrix, path):
        assert np.isfinite(dictionary.atoms @ dictionary.atoms.T).all()


@given(st.integers(0, 1), st.sampled_from([*ODD_ARRAYS]), st.just([]) | edits)
def test_an_odd_recording_gives_numbers_or_is_refused(tmp_path, which, change, changes):
    whole, paths = (
        (PICTURE.reshape(4, 6, 10, 8) / 2, ATOMS),
        [tmp_path / f"{at}.npy" for at in "ab"],
    )
    for path, array in zip(paths, whole, strict=True):
        np.save(path, array)
    odd_npy(paths[which], whole[which], change, changes)
    step = outcome(lambda: recorded_run(*paths, None, EstimateSettings("l2")).step(0, silent))
    assert step is None or np.isfinite(step.estimate).all()


def odd_npy(path, array, change, changes):
    """The `changes` fall on its header."""
    np.save(path, odd_array(array, change))
    content = path.read_bytes()
    path.write_bytes(edited(content[:80], changes) + content[80:])
    return path
