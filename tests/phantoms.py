"""A synthetic body, scanned on any grid and saved as scanners and converters would."""

import nibabel
import numpy as np
from pydicom import uid
from scipy.spatial.transform import Rotation

from tests.files.test_reading_images import dicom

TO_RAS = np.diag([-1.0, -1, 1, 1])
LESION = np.array([14.0, -9, 7])  # mm to the left, back and head
# Centres and half-axes, and what each adds in every kind of scan.
PARTS = [
    ((0, 0, 0), (42, 33, 36), {"CT": 1030, "MR": 500, "PT": 1}),
    ((-18, 10, -8), (9, 14, 12), {"CT": 700, "MR": -350, "PT": 0}),
    ((6, 14, -18), (14, 7, 8), {"CT": -60, "MR": 400, "PT": 1}),
    (LESION, (8, 8, 8), {"CT": 100, "MR": 250, "PT": 14}),
]


def grid(shape, spacing, turn=(0, 0, 0), tilt=0, centre=(0, 0, 0)):
    """The matrix from a column, row and slice to DICOM's patient, with the shape."""
    steps = Rotation.from_euler("xyz", turn, degrees=True).as_matrix() * spacing
    steps[:, 2] += np.tan(np.radians(tilt)) * spacing[2] * steps[:, 1] / spacing[1]
    return nibabel.affines.from_matvec(steps, centre - steps @ (np.array(shape) - 1) / 2), shape


FINE = grid((50, 42, 22), (2, 2, 4))
OBLIQUE = grid((30, 34, 24), (4, 3.5, 4.5), (20, -12, 30))


def scan(modality, matrix, shape, slices=None, motion=None):
    """Values by column, row and slice. `slices` need not be whole numbers."""
    axes = np.arange(shape[0]), np.arange(shape[1]), range(shape[2]) if slices is None else slices
    indices = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    points = nibabel.affines.apply_affine(matrix if motion is None else motion @ matrix, indices)
    values = np.full(points.shape[:3], -1000.0 if modality == "CT" else 0.0)
    for centre, halves, adds in PARTS:
        outside = (np.linalg.norm((points - centre) / halves, axis=-1) - 1) * min(halves)
        values += adds[modality] * (1 - np.tanh(outside / 3)) / 2
    return values


def nifti(path, modality, where, motion=None):
    values = scan(modality, *where, motion=motion).astype(np.float32)
    nibabel.Nifti1Image(values, TO_RAS @ where[0]).to_filename(path)
    return path


def series(folder, modality, where, slices=None, motion=None, **tags):
    """Its files' names and numbers are shuffled, and each PET slice has its own slope."""
    (matrix, shape), identifier = where, uid.generate_uid(entropy_srcs=[folder.name, modality])
    slices = range(shape[2]) if slices is None else slices
    values, spacing = scan(modality, *where, slices, motion), np.linalg.norm(matrix[:3, :3], axis=0)
    folder.mkdir(parents=True, exist_ok=True)
    for at, number in enumerate(np.random.default_rng(len(slices)).permutation(len(slices))):
        slope = float(f"{max(values[..., at].max(), 1e-3) / 30_000:.6g}") if modality == "PT" else 1
        usual = {
            "Modality": modality,
            "PatientName": "Roe^Jane",
            "PatientID": "X4711",
            "SeriesInstanceUID": identifier,
            "FrameOfReferenceUID": "1.2.3.4711",
            "InstanceNumber": int(number),
            "ImagePositionPatient": (matrix @ [0, 0, slices[at], 1])[:3].round(4).tolist(),
            "ImageOrientationPatient": (matrix[:3, :2] / spacing[:2]).T.ravel().round(6).tolist(),
            "PixelSpacing": spacing[1::-1].round(6).tolist(),
            "SliceThickness": round(spacing[2], 4),
            "RescaleSlope": slope,
            "RescaleIntercept": 0,
        }
        stored = np.rint(values[..., at].T / slope).astype(np.int16, order="C")
        dicom(folder / f"Roe {modality}{number}.dcm", stored, **usual | tags)
    return folder


def lesion_in(path):
    """The middle of the hottest spot of a NIfTI file, in DICOM's patient."""
    image = nibabel.load(path)
    values = np.nan_to_num(image.get_fdata())
    weights = np.maximum(values - values.max() / 3, 0)
    middle = np.tensordot(np.indices(values.shape), weights, 3) / weights.sum()
    return (TO_RAS @ image.affine @ [*middle, 1])[:3]
