"""Make the samples from scikit-image's photographs, adding blur and noise (see ../CREDITS.txt).

Run: python resources/scripts/make_samples.py
"""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage import data

from sparsegui.arrays import Array
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image

SAMPLES = Path(__file__).parents[1] / "samples"
NOISE = 20
LAYERS = 24
BLUR_A_DISPARITY = 0.2  # pixels of blur radius for each pixel of disparity away from the focus
DEPTH_OF_FIELD = 7  # pixels of disparity that stay sharp on either side
FOCUS = {"near": 49, "far": 19}


def disc_blur(image: Array, radius: float) -> Array:
    distance = np.hypot(*np.mgrid[-12:13, -12:13])
    disc = np.clip(radius + 1 - distance, 0, 1)
    return cv2.filter2D(image, -1, disc / disc.sum())


def photograph(scene: Array, disparity: Array, focus: float) -> Array:
    """Blur each layer of depth and lay them back to front, so near blur spreads over far."""
    edges = np.linspace(disparity.min(), disparity.max() + 1e-3, LAYERS + 1)
    canvas = np.zeros((*disparity.shape, 4))
    for low, high in pairwise(edges):
        inside = ((low <= disparity) & (disparity < high))[..., None]
        radius = BLUR_A_DISPARITY * max(abs((low + high) / 2 - focus) - DEPTH_OF_FIELD, 0)
        layer = disc_blur(np.dstack([scene * inside, inside]).astype(float), radius)
        canvas = layer + (1 - layer[..., 3:]) * canvas
    return np.asarray(np.rint(canvas[..., :3] / canvas[..., 3:]).clip(0, 255), np.uint8)


def main() -> None:
    scene, _, disparity = data.stereo_motorcycle()
    nearest_known = ndimage.distance_transform_edt(~np.isfinite(disparity), return_indices=True)[1]
    disparity = disparity[tuple(nearest_known)]
    for name, focus in FOCUS.items():
        path = SAMPLES / f"synthetic_{name}.jpg"
        write_image(path, Image(photograph(scene, disparity, focus)))
    clean = data.camera()[30:414, 64:448]
    noisy = np.rint(clean + np.random.default_rng(0).normal(0, NOISE, clean.shape)).clip(0, 255)
    write_image(SAMPLES / "camera.png", Image(clean))
    write_image(SAMPLES / "synthetic_noise.png", Image(noisy.astype(np.uint8)))


if __name__ == "__main__":
    main()
