"""Filling scratches, against OpenCV and scikit-image: python -m benchmarks.filling

The constants were chosen on other photographs. PSNR is of the scratched pixels alone.
"""

import time

import cv2
import numpy as np
from skimage.restoration import inpaint_biharmonic

from benchmarks.denoising import pairs_of, psnr, set12
from sparsegui import fill

FILLERS = {
    "sparsegui": lambda image, mask: fill(image, mask).image,
    "OpenCV, Telea": lambda image, mask: cv2.inpaint(image, mask.view("u1"), 3, cv2.INPAINT_TELEA),
    "OpenCV, Navier-Stokes": lambda image, mask: cv2.inpaint(
        image, mask.view("u1"), 3, cv2.INPAINT_NS
    ),
    "scikit-image": lambda image, mask: (
        255 * inpaint_biharmonic(image, mask, channel_axis=2 if image.ndim == 3 else None)
    ),
}


def scratch_paths(shape, count, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        heading = random.uniform(0, 7) + random.normal(0, 0.15, 12).cumsum()
        steps = 12 * np.column_stack([np.cos(heading), np.sin(heading)])
        yield random.random(2) * shape[1::-1] + steps.cumsum(axis=0)


def scratches(shape, thickness, seed=0):
    """OpenCV draws a thickness of 2 three pixels wide."""
    mask = np.zeros(shape[:2], np.uint8)
    for path in scratch_paths(shape, 8, seed):
        cv2.polylines(mask, [path.astype(np.int32)], False, 1, thickness)
    return mask > 0


def score(filler, truth, mask):
    scratched = truth.copy()
    scratched[mask] = 255
    return psnr(filler(scratched, mask)[mask], truth[mask])


def main():
    sets = {"Set12": set12(), "cc's clean photographs": [at for _, at in pairs_of("cc")]}
    for title, truths in sets.items():
        for name, filler in FILLERS.items():
            score(filler, truths[0], scratches(truths[0].shape, 1))
            start, scores = time.perf_counter(), []
            for thickness in (1, 2, 6):
                masks = (scratches(at.shape, thickness, n) for n, at in enumerate(truths))
                scores.append(
                    np.mean([score(filler, *at) for at in zip(truths, masks, strict=True)])
                )
            seconds = (time.perf_counter() - start) / 3 / len(truths)
            print(
                f"{title}, {name}: {np.round(scores, 1)} dB at 1, 3 and 7 px; {seconds:.3f} s each"
            )


if __name__ == "__main__":
    main()
