"""Scanner volumes and their slices, through the command."""

import gzip
import json
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import tifffile
from nibabel.processing import resample_from_to

from sparsegui import read_image, read_stack
from sparsegui.cli import main
from sparsegui.files.outputs import Guard
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.progress import silent
from sparsegui.workflows.batch.destination import Destination
from sparsegui.workflows.batch.order import WorkOrder
from sparsegui.workflows.batch.recipes.fusing import FuseRecipe
from sparsegui.workflows.batch.stacks import plan_stacks
from sparsegui.workflows.settings import FileFusionSettings
from tests.phantoms import FINE, LESION, OBLIQUE, TO_RAS, grid, lesion_in, nifti, scan, series

FEW = grid((50, 42, 5), (2, 2, 4))
MOTION = grid((1, 1, 1), (1, 1, 1), (4, -3, 6), centre=(6, -8, 5))[0]


@pytest.fixture(scope="module")
def ct(tmp_path_factory):
    return series(tmp_path_factory.mktemp("scans") / "Roe ct", "CT", FINE)


@pytest.fixture(scope="module")
def pet(ct):
    return series(ct.with_name("Roe pet"), "PT", OBLIQUE)


@pytest.fixture
def fuse(capsys, tmp_path, monkeypatch):
    """Gives the record, or the one line of a refusal."""
    monkeypatch.chdir(tmp_path)

    def fuse(*words, to="out.tif"):
        code = main(["fuse", *map(str, words), "-o", to, "--json", "--overwrite"])
        printed = capsys.readouterr()
        assert code == 0 or (code, printed.err.count("\n")) == (2, 1), printed.err
        return printed.err if code else json.loads(printed.out)

    return fuse


def slice_at(folder, number):
    return read_stack(folder).frames[number].path


def batch(*folders):
    """In this process, which is quicker, and into the current folder."""
    order = WorkOrder(FuseRecipe(FileFusionSettings()), Destination(Path(), Guard([])), "auto")
    for item in plan_stacks(folders).items:
        order.recipe.make(order.task(item), silent)


def colourfulness(pixels):
    return np.ptp(pixels, axis=-1)


SCANS = {
    "oblique": (OBLIQUE, None),
    "tilted gantry": (grid((30, 34, 16), (4, 3.5, 4.5), (18, 0, 0), tilt=-18), None),
    "sagittal, left-handed": (grid((28, 30, 16), (4, 3, -5), (90, 0, 90)), None),
    "uneven": (OBLIQUE, [2, 4, 6, 8, 10, 11, 12, 12.5, 13.2, 14, 15, 17, 19]),
}


@pytest.mark.parametrize("kind", SCANS)
def test_a_lesion_lands_within_half_a_voxel_however_it_was_sliced(fuse, ct, tmp_path, kind):
    record = fuse(series(tmp_path / "b", "PT", *SCANS[kind]), ct, "--resampled", "pet.nii")
    assert (record["width"], record["height"], record["slices"]) == FINE[1]
    assert record["reference"] == 1 and ("unevenly" in str(record["notes"])) == (kind == "uneven")
    assert np.linalg.norm(lesion_in("pet.nii") - LESION) < 0.5  # of a voxel of 2 mm


def test_a_tilted_finer_series_keeps_its_own_slices(fuse, pet, tmp_path):
    tilted = grid((50, 42, 16), (2, 2, 4), (15, 0, 0), tilt=-15)
    fuse(series(tmp_path / "a", "CT", tilted), pet, "--resampled", "pet.nii")
    assert np.allclose(nibabel.load("pet.nii").affine, TO_RAS @ tilted[0], atol=1e-3)
    assert np.linalg.norm(lesion_in("pet.nii") - LESION) < 0.5


@pytest.mark.parametrize("turn", [(0, 0, 180), (100, 10, 80)])
def test_nifti_comes_out_on_the_finer_ones_own_array_as_nibabel_resamples_it(fuse, tmp_path, turn):
    fine = nifti(tmp_path / "a.nii.gz", "CT", grid((40, 36, 30), (2, 2.5, -3), turn))
    coarse = nifti(tmp_path / "b.nii", "PT", OBLIQUE)
    record = fuse(coarse, fine, "--resampled", "pet.nii", to="out.nii.gz")
    assert "Took b.nii for PET, by its values." in record["notes"]
    theirs = resample_from_to(nibabel.load(coarse), nibabel.load(fine), order=1, cval=np.nan)
    for ours in map(nibabel.load, ["out.nii.gz", "pet.nii"]):
        assert ours.shape == theirs.shape and np.allclose(ours.affine, theirs.affine, atol=1e-4)
    inside = ~np.isnan(theirs.get_fdata())
    assert np.abs(ours.get_fdata() - theirs.get_fdata())[inside].max() < 1e-3
    reddest = nibabel.load("out.nii.gz").dataobj[...]["R"].argmax()
    assert theirs.get_fdata().flat[reddest] > 10


def test_dicom_and_nifti_give_one_picture_in_either_order(fuse, ct, pet, tmp_path):
    fuse(ct, pet, to="one.tif"), fuse(pet, ct, to="other.tif")
    assert (tmp_path / "one.tif").read_bytes() == (tmp_path / "other.tif").read_bytes()
    fuse(nifti(tmp_path / "b.nii", "PT", OBLIQUE), ct)
    assert np.abs(tifffile.imread("out.tif") - tifffile.imread("one.tif").astype(int)).max() <= 3
    stack = read_stack("out.tif")
    assert len(stack) == 22 and stack.spacing == pytest.approx((2000, 2000, 4000))


def test_harmless_uptake_stays_dim_in_the_slices_that_have_nothing_else(fuse, ct, pet):
    fuse(ct, pet, "--overlay-opacity", 1)
    bright, truth = tifffile.imread("out.tif").sum(axis=-1), scan("PT", *FINE).T
    assert bright[truth < 2.1].max() < bright[truth > 12].min() / 2


def test_a_scan_with_no_lesion_is_not_stretched_if_its_suv_is_known(fuse, ct, tmp_path):
    quiet = grid((30, 30, 4), (4, 4, 4), centre=(0, 0, -18))
    assert "0 to 5 g/ml" in fuse(ct, series(tmp_path / "a", "PT", quiet, Units="GML"))["notes"][0]
    given = pydicom.Dataset()
    given.RadionuclideTotalDose, given.RadionuclideHalfLife = 280e6, 7200
    given.RadiopharmaceuticalStartTime = "230000"
    tags = {"Units": "BQML", "PatientWeight": 70, "DecayCorrection": "START", "SeriesTime": "0100"}
    series(tmp_path / "b", "PT", quiet, RadiopharmaceuticalInformationSequence=[given], **tags)
    assert "0 to 10000 Bq/ml" in fuse(ct, "b")["notes"][0]  # 5 × half of 280 MBq in 70 litres


def test_nothing_that_is_saved_names_the_patient(fuse, ct, pet, tmp_path):
    fuse(ct, pet, "--resampled", "values.nii.gz"), fuse(ct, pet, to="out.nii")
    fuse(slice_at(ct, 10), slice_at(series(tmp_path / "mr", "MR", FEW, [1.5]), 0), to="slice.tif")
    saved = [path for path in tmp_path.iterdir() if path.is_file()]
    assert len(saved) == 6
    for path in saved:
        content = (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
        assert not any(word in content for word in (b"Roe ", b"Jane", b"X4711", b"3.4711")), path
    assert [each["slices"] for each in read_provenance(tmp_path / "out.nii")["sources"]] == [22, 24]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"PatientID": "Y1"}, "different patients"),
        ({"PatientName": "Roe^John"}, "different patients"),
        ({"FrameOfReferenceUID": "1.2.9"}, "different frames of reference"),
        ({"where": grid((50, 42, 5), (2, 2, 4), centre=(0, 0, 300))}, "different places"),
        ({"ImagePositionPatient": None}, "does not record where"),
    ],
)
def test_scans_that_do_not_belong_together_are_refused(fuse, ct, tmp_path, changes, reason):
    other = series(tmp_path / "b", "MR", **{"where": FEW} | changes)
    assert reason in fuse(ct, other) and not (tmp_path / "out.tif").exists()
    if "ImagePositionPatient" not in changes:
        assert reason in fuse(slice_at(ct, 10), slice_at(other, 2))


def test_a_volume_alone_needs_a_partner_but_can_be_projected(fuse, pet, tmp_path):
    assert "is a volume of 24 slices, and needs a partner" in fuse(pet)
    assert fuse(pet, "--method", "max", "--mode", "focus", "--no-align")["height"] == 34
    z_stack = nibabel.load(nifti(tmp_path / "a.nii", "MR", FEW))
    z_stack.header.set_xyzt_units("micron")
    z_stack.to_filename("cells.nii")
    assert fuse("cells.nii")["mode"] == "focus"


def test_flags_and_files_that_do_not_apply_are_refused(fuse, ct, pet, pair_files):
    assert "--denoise is not for volumes" in fuse(ct, pet, "--denoise")
    assert "--refine is only for two volumes" in fuse(*pair_files, "--refine")
    assert "near.png: this is no DICOM series" in fuse(ct, pet, pair_files[0])
    assert "must end in one of .tif" in fuse(ct, pet, to="out.png")
    assert "must rise" in fuse(ct, pet, "--base-from", 500)


def test_a_study_folder_is_searched_and_a_gap_is_not_filled_in(fuse, tmp_path):
    series(tmp_path / "study" / "1", "CT", FEW)
    series(tmp_path / "study" / "2", "MR", grid((26, 22, 11), (4, 4, 2)), [0, 1, 2, 8, 9, 10])
    report = pydicom.dcmread(slice_at(tmp_path / "study" / "1", 0))
    del report.PixelData, report.Rows
    report.save_as(tmp_path / "study" / "1" / "report.dcm")
    assert "left blank" in str(fuse("study", "--resampled", "mr.tif")["notes"])
    assert np.isnan(tifffile.imread("mr.tif")[:, 20, 20]).tolist() == [0, 1, 1, 1, 0]


def test_refining_undoes_a_movement_that_is_otherwise_pointed_out(fuse, ct, tmp_path):
    moved = nifti(tmp_path / "b.nii", "PT", OBLIQUE, MOTION)
    assert fuse(ct, moved)["alignment_unsure"]
    assert not fuse(ct, moved, "--refine", "--resampled", "pet.nii")["alignment_unsure"]
    assert np.linalg.norm(lesion_in("pet.nii") - LESION) < 1


def test_slices_are_placed_by_position_and_to_scale_in_either_order(fuse, ct, tmp_path):
    where = grid((40, 24, 1), (2.5, 3, 4), (0, 0, 25), centre=(12, -6, 6))
    pet, axial = slice_at(series(tmp_path / "b", "PT", where), 0), slice_at(ct, 12)
    assert fuse(pet, axial, "--align-sensors", to="a.png")["mode"] == "medical"
    fuse(axial, pet, to="b.png")
    pixels = read_image("a.png").pixels
    assert np.array_equal(pixels, read_image("b.png").pixels)
    row, column = np.argwhere(pixels[..., 0] > 170).mean(axis=0)
    assert np.linalg.norm((FINE[0] @ [column, row, 12, 1])[:2] - LESION[:2]) < 1
    assert "lie 20.0 mm apart" in fuse(slice_at(ct, 7), pet)
    assert "lie 20.0 mm apart" in fuse(slice_at(ct, 7), axial)


def test_a_batch_pairs_slices_by_position_and_gives_them_one_scale(fuse, ct, tmp_path):
    pet = series(tmp_path / "pet", "PT", grid((25, 21, 22), (4, 4, 4)), [3, 12, 17])
    batch(pet, ct)
    quiet, hot = (read_image(f"{slice_at(pet, at).stem}.png").pixels for at in (0, 1))
    assert quiet[..., 0].max() < 0.7 * hot[..., 0].max()
    assert colourfulness(quiet).max() < 0.5 * colourfulness(hot).max()


def test_a_batch_fuses_each_patients_two_series(fuse, ct, pet, tmp_path):
    nifti(tmp_path / "x_ct.nii", "CT", FEW), nifti(tmp_path / "x_mr.nii", "MR", FEW)
    for folder, name, count in ((tmp_path, "x", 5), (ct.parent, "Roe ct_Roe pet", 22)):
        batch(folder)
        assert len(tifffile.imread(f"{name}.tif")) == count


def test_the_public_pet_is_hot_only_in_the_tumour_and_the_bladder(fuse, public_sets):
    record = fuse(public_sets / "dicom/pet", public_sets / "dicom/ct", "--overlay-opacity", 1)
    assert (
        record["notes"][1:2] == ["Placed by their recorded positions."] and record["slices"] == 59
    )
    reds = tifffile.imread("out.tif")[..., 0].max(axis=(1, 2))
    assert reds[:5].max() < 100 and reds[25:35].min() > 200


def test_a_projection_takes_one_volume_as_it_lies(fuse, ct, pet):
    assert "Aligned" not in " ".join(fuse(ct, "--method", "max")["notes"])
    most = np.max([each.pixels for each in read_stack(ct)], axis=0)
    np.testing.assert_allclose(read_image("out.tif").pixels, most, atol=1)
    assert "flatten one at a time" in fuse(ct, pet, "--method", "mean")


def test_a_batch_pairs_slices_whose_normals_are_opposite(ct, tmp_path):
    pet = series(tmp_path / "pet", "PT", grid((25, 21, 22), (-4, 4, 4)), [3, 12, 17])
    for item in plan_stacks([pet, ct]).items:
        heights = [pydicom.dcmread(path).ImagePositionPatient[2] for path in item.paths]
        assert abs(heights[0] - heights[1]) < 2.1


def test_a_batch_pairs_pet_with_ct_by_name(tmp_path):
    nifti(tmp_path / "x_ct.nii", "CT", FEW), nifti(tmp_path / "x_pet.nii", "PT", FEW)
    assert [len(item.paths) for item in plan_stacks([tmp_path]).items] == [2]
