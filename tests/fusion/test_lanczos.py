import cv2
import numpy as np
import pytest

from sparsegui.imaging.alignment.geometry import similarity, warp
from sparsegui.imaging.alignment.lanczos import lanczos_warp


def waves(x, y):
    return 120 + 60 * np.sin(0.9 * x + 0.3 * y) + 50 * np.cos(0.2 * x - 1.1 * y)


@pytest.mark.parametrize("scale", [0.3, 0.97, 1.04, 1.45])
@pytest.mark.parametrize("turn", [0, 0.003, -0.09, 0.7])
@pytest.mark.parametrize("tilt", [0, 2e-4, -1e-3])
def test_a_warp_gives_the_waves_true_values(scale, turn, tilt):
    image = waves(*np.indices((700, 700))[::-1]).astype(np.float32)
    transform = similarity(scale, turn, 200.3, 50.6)
    transform = transform @ [[1, 0, 0], [0, 1, 0], [abs(tilt), tilt / 2, 1]]
    rows, columns = np.indices((150, 270))
    x, y, depth = np.tensordot(transform, [columns, rows, np.ones_like(rows)], 1)
    assert (
        np.abs(lanczos_warp(image, transform, rows.shape) - waves(x / depth, y / depth)).max() < 3
    )


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535)])
def test_colour_overshoot_and_borders_come_out_as_in_opencv(dtype, white):
    squares = np.random.default_rng(0).integers(0, 2, (20, 30, 3)) * white
    image = squares.repeat(8, 0).repeat(8, 1).astype(dtype)
    transform = similarity(1.03125, 0, -20.25, -9.5)
    ours = lanczos_warp(image, transform, (200, 300))
    theirs = warp(image, transform, (200, 300), cv2.INTER_LANCZOS4)
    assert ours.dtype == dtype and np.abs(ours.astype(int) - theirs).max() <= 1
