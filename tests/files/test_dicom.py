"""DICOM series, enhanced and multi-frame files, and scanners' compressions."""

import imagecodecs
import numpy as np
import pydicom
import pytest
from numpy.testing import assert_array_equal
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space

from sparsegui import InputError, read_image, read_stack
from sparsegui.workflows.format_samples import pattern
from sparsegui.workflows.inputs import list_stack
from tests.files.test_reading_images import dicom
from tests.scenes import photograph

AXIAL = {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "PixelSpacing": [0.5, 0.25]}


def item(**tags):
    (dataset := pydicom.Dataset()).update(tags)
    return [dataset]


def series(folder, name, heights, **tags):
    for number, height in enumerate(heights):
        place = {"ImagePositionPatient": [0, 0, 2.5 * height], "InstanceNumber": number, **AXIAL}
        stored = pattern(plane=height, time=heights[:number].count(height))
        dicom(
            folder / f"{name}{7 * number % 11}",
            stored,
            SeriesInstanceUID=f"1.{len(heights)}",
            **place,
            **tags,
        )


def lossless_jpeg(values):
    """With numbered components, which say nothing of their colours."""
    encoded = imagecodecs.jpeg8_encode(values, lossless=True)
    encoded = encoded.replace(b"R\x11\0G\x11\0B\x11", b"\1\x11\0\2\x11\0\3\x11", 1)
    return encoded.replace(b"\3R\0G\0B", b"\3\1\0\2\0\3", 1)


def test_a_series_goes_by_position_and_apart_from_another(tmp_path):
    series(tmp_path, "a", [2, 0, 3, 1], Modality="CT", SliceThickness=9, SeriesDescription="Chest")
    series(tmp_path, "b", [0, 1, 2, 0, 1, 2], Modality="MR")
    timed, chest = read_stack(tmp_path), read_stack(tmp_path, 1)
    assert chest.series == ("MR", "Chest") and chest.spacing == (250, 500, 2500)
    assert (chest.tags.unit, chest.tags.modality, timed.tags.unit) == ("HU", "CT", None)
    assert_array_equal([each.pixels for each in chest], [pattern(plane=at) for at in range(4)])
    assert_array_equal(timed.plane(2, 1)[..., 0], pattern(time=1, plane=2))
    with pytest.raises(InputError, match="2 series; choose with --series"):
        list_stack([tmp_path], {})
    assert list_stack([tmp_path], {"series": [2]}) == list(chest.frames)


def test_an_enhanced_file_is_rescaled_and_placed_frame_by_frame(tmp_path):
    own = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=[1, 2, 3 * height]),
            PixelValueTransformationSequence=item(RescaleSlope=height + 1, RescaleIntercept=-1024),
        )[0]
        for height in (1, 0)
    ]
    shared = item(
        PixelMeasuresSequence=item(PixelSpacing=[0.005, 0.005]),
        PlaneOrientationSequence=item(ImageOrientationPatient=AXIAL["ImageOrientationPatient"]),
        FrameVOILUTSequence=item(WindowCenter=40, WindowWidth=400),
    )
    groups = {"PerFrameFunctionalGroupsSequence": own, "SharedFunctionalGroupsSequence": shared}
    dicom(tmp_path / "a.dcm", np.array([pattern()] * 2), Modality="CT", **groups)
    stack = read_stack(tmp_path / "a.dcm")
    assert_array_equal(
        [each.pixels for each in stack], [at * pattern().astype(int) - 1024 for at in (2, 1)]
    )
    assert stack.spacing == (5, 5, 3000) and stack.tags.window == (-160, 240)


def test_the_frames_of_an_inverted_film_stay_on_one_scale(tmp_path):
    dicom(tmp_path / "a.dcm", np.array([pattern(), pattern(time=1)]), "MONOCHROME1", FrameTime=40)
    first, second = stack = read_stack(tmp_path / "a.dcm")
    assert stack.sizes["time"] == 2 and (first.pixels - second.pixels == 300).all()


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
def test_a_range_of_padding_is_missing(tmp_path, photometric):
    stored = pattern()
    stored[:3], stored[-1] = 0, 9
    dataset = dicom(tmp_path / "a.dcm", stored, photometric)
    for keyword, value in (("PixelPaddingValue", 0), ("PixelPaddingRangeLimit", 10)):
        dataset.add_new(keyword, "US", value)
    dataset.save_as(tmp_path / "a.dcm")
    image = read_image(tmp_path / "a.dcm")
    assert_array_equal(image.alpha > 0, stored > 10)
    assert (image.pixels.min(), image.pixels.max()) == (stored[3, 0], stored[-2, -1])


def test_an_x_rays_pixels_are_of_the_patient_and_not_the_detector(tmp_path):
    enlarged = {"ImagerPixelSpacing": [0.008] * 2, "EstimatedRadiographicMagnificationFactor": 2}
    dicom(tmp_path / "a.dcm", pattern(), **enlarged)
    assert read_image(tmp_path / "a.dcm").tags.physical_size == (4, 4)


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (
            uid.JPEG2000Lossless,
            lambda at: imagecodecs.jpeg2k_encode(at, codecformat="j2k", mct=False),
        ),
        (uid.HTJ2KLossless, lambda at: imagecodecs.htj2k_encode(at, reversible=True, rgb=False)),
        (uid.JPEGLosslessSV1, lossless_jpeg),
    ],
)
def test_compressed_frames_are_as_the_raw_ones_in_any_colours(tmp_path, syntax, encode):
    luma = convert_color_space(photograph()[:40, :48], "RGB", "YBR_FULL")
    for frames, photometric in (
        ([luma, luma[::-1]], "YBR_FULL"),
        ([luma[..., 0], luma[..., 1]], "MONOCHROME2"),
    ):
        dataset = dicom(tmp_path / "raw.dcm", np.array(frames), photometric)
        dataset.PixelData = encapsulate([bytes(encode(np.ascontiguousarray(at))) for at in frames])
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(tmp_path / "a.dcm")
        expected = pydicom.dcmread(tmp_path / "raw.dcm").pixel_array
        assert_array_equal([each.pixels for each in read_stack(tmp_path / "a.dcm")], expected)


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless]
)
def test_other_ways_to_store_the_pixels(tmp_path, syntax):
    dataset = dicom(tmp_path / "a.dcm", stored := np.array([pattern(), pattern(1)]))
    if syntax == uid.RLELossless:
        dataset.compress(syntax)
    dataset.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite(tmp_path / "a.dcm", dataset, enforce_file_format=True)
    assert_array_equal([each.pixels for each in read_stack(tmp_path / "a.dcm")], stored)


def test_an_ultrasound_picture_has_its_regions_scale(tmp_path):
    units = {"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": 3}
    region = item(PhysicalDeltaX=0.02, PhysicalDeltaY=0.03, **units)
    dicom(tmp_path / "a.dcm", pattern(), Modality="US", SequenceOfUltrasoundRegions=region)
    assert read_image(tmp_path / "a.dcm").tags.physical_size == pytest.approx((200, 300))
