import numpy as np
import pytest
from skimage import color, data

from sparsegui import fuse
from tests.scenes import blurred, disc, grey, photograph, psnr, thermal_view, to_bytes


def scans():
    """A synthetic PET in false colour, and an MRI with fine texture, on black."""
    head = data.shepp_logan_phantom()[::2, ::2]
    mri = to_bytes((head > 0) * (60 + 120 * head + 0.3 * data.gravel()[:200, :200]))
    uptake = blurred(disc(head.shape, 120, 80, 25), 5)[..., None]
    return to_bytes(uptake * [230, 90, 10]), mri


def test_a_hot_target_and_the_visible_detail_and_colour_are_all_kept():
    visible = photograph()
    thermal = thermal_view(visible)
    result = fuse([visible, thermal])
    assert result.mode == "infrared"
    assert result.notes[0].startswith("Fused as a thermal pair")
    assert grey(result.image)[disc(thermal.shape, 70, 190, 10) > 0].mean() > 0.93 * 245
    detail, kept = (grey(image) - blurred(grey(image), 1) for image in (visible, result.image))
    assert np.corrcoef(detail.ravel(), kept.ravel())[0, 1] > 0.85
    hue, kept_hue = (color.rgb2hsv(image)[..., 0] for image in (visible, result.image))
    assert np.median(np.abs(hue - kept_hue)) < 0.01


def test_pet_keeps_its_colour_and_the_ground_stays_black():
    pet, mri = scans()
    result = fuse([pet, mri])
    spot = disc(mri.shape, 120, 80, 15) > 0
    chroma, kept = (color.rgb2ycbcr(image)[spot][:, 1:] - 128 for image in (pet, result.image))
    assert result.mode == "medical"
    assert np.linalg.norm(kept - chroma) < 0.16 * np.linalg.norm(chroma)
    assert result.image[blurred(mri, 3) < 0.01].mean() < 1


def test_auto_tells_the_roles_by_colour_whatever_the_order():
    for pair in (scans(), (photograph(), thermal_view(photograph()))):
        assert psnr(fuse(pair[::-1]).image, fuse(pair).image) > 50


@pytest.mark.parametrize(
    "as_recorded",
    [lambda v: (v * 6.0 + 7400).astype(np.uint16), lambda v: (v / 8 - 5).astype(np.float32)],
    ids=["raw counts", "degrees"],
)
def test_a_sensors_own_units_do_not_matter(as_recorded):
    visible, thermal = grey(photograph()), thermal_view(photograph())
    thermal[:3, :30] = 0, *[255] * 29
    thermal[3:6, :30] = 0
    fused = fuse([visible, as_recorded(thermal)]).image
    assert fused.dtype == as_recorded(thermal).dtype
    assert np.ptp(fused) > 0.8 * (1 if fused.dtype.kind == "f" else 65535)
    assert np.corrcoef(fused.ravel(), fuse([visible, thermal]).image.ravel())[0, 1] > 0.999


def test_where_one_sensor_does_not_reach_the_other_shows_unchanged():
    visible = photograph()
    fused = fuse([visible, thermal_view(visible)[:, 60:260]], "infrared").image
    assert np.abs(fused[:, :50].astype(int) - visible[:, :50]).max() <= 1


def test_a_skyline_on_which_the_cameras_disagree_gets_no_dark_fringe():
    rows, columns = np.indices((256, 320))
    below = rows - 70 - 12 * np.sin(columns / 9)
    visible = to_bytes(np.where(below > 0, 50 + 0.2 * data.grass()[:256, :320], 252))
    thermal = to_bytes(blurred(np.where(below > 6, 170.0, 2), 1))
    fused = fuse([visible, thermal], "infrared", align=False).image
    assert np.percentile(fused[(below > 0) & (below < 6)], 5) > 120
