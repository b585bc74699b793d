"""Synthetic inputs whose right answer is known."""

from functools import cache

import numpy as np
from scipy import ndimage
from skimage import data, transform
from skimage.metrics import peak_signal_noise_ratio


@cache
def photograph(name="coffee"):
    image = getattr(data, name)()[40:296, 60:380].copy()
    image.flags.writeable = False
    return image


def to_bytes(image):
    return np.rint(image).clip(0, 255).astype(np.uint8)


def grey(image):
    return to_bytes(image @ [0.299, 0.587, 0.114])


def blurred(image, sigma):
    return ndimage.gaussian_filter(image.astype(float), sigma, axes=(0, 1))


def focus_stack(truth, count, sigma=3):
    """Each frame is sharp in one upright band."""
    soft = to_bytes(blurred(truth, sigma))
    frames = [soft.copy() for _ in range(count)]
    for frame, band in zip(frames, np.array_split(np.arange(truth.shape[1]), count), strict=True):
        frame[:, band] = truth[:, band]
    return frames


def focus_pair(truth, sigma=3):
    return focus_stack(truth, 2, sigma)


def occluding_pair(front, back, mask, sigma):
    """The truth, and frames focused on the front and on the back, over which the front spreads."""
    truth = front * mask + back * (1 - mask)
    near = front * mask + blurred(back, sigma) * (1 - mask)
    far = blurred(front * mask, sigma) + back * (1 - blurred(mask, sigma))
    return to_bytes(truth), [to_bytes(near), to_bytes(far)]


def disc(shape, x, y, radius):
    rows, columns = np.indices(shape[:2])
    return (np.hypot(columns - x, rows - y) <= radius).astype(float)


def moved(image, scale=1, degrees=0, shift=(0, 0)):
    """The image moved about its centre, with mirrored borders, and the matrix that moved it."""
    centre = transform.SimilarityTransform(translation=(np.array(image.shape[1::-1]) - 1) / 2)
    change = transform.SimilarityTransform(
        scale=scale, rotation=np.radians(degrees), translation=shift
    )
    matrix = centre.params @ change.params @ np.linalg.inv(centre.params)
    warped = transform.warp(
        image, np.linalg.inv(matrix), order=3, mode="reflect", preserve_range=True
    )
    return to_bytes(warped), matrix


def thermal_view(visible):
    """The same edges in unrelated brightness, and a hot spot that only this sensor sees."""
    view = np.interp(blurred(grey(visible), 1), [0, 90, 170, 255], [130, 40, 110, 60])
    return to_bytes(np.maximum(view, 245 * disc(view.shape, 70, 190, 14)))


def psnr(image, truth):
    with np.errstate(divide="ignore"):
        return peak_signal_noise_ratio(truth.astype(float), image.astype(float), data_range=255)


def where_it_lies(result, truth):
    (left, top), (height, width) = result.origin, result.image.shape[:2]
    return truth[top : top + height, left : left + width]


def noisy(image, sigma, seed=0):
    return image + np.random.default_rng(seed).normal(0, sigma, image.shape)
