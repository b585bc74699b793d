"""Truth and speed of particles, cast iron and phases by brightness.

Run: python -m benchmarks.particles
"""

import time

import cv2
import numpy as np
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.measure import regionprops_table
from skimage.segmentation import watershed

from benchmarks.datasets import METAL
from sparsegui import read_image
from sparsegui.analysis.metallography.measuring.particles import (
    default_smallest,
    measure_particles,
    separate,
)
from sparsegui.analysis.metallography.particles.phases import phases_by_brightness
from sparsegui.analysis.metallography.particles.thresholding import find_particles_by_brightness
from tests import particle_fields as drawn

OPTICAL = METAL / "optical"
PIXEL = 0.7396
# Area, nodularity and nodules per mm² by Otsu's threshold and scikit-image, with no splitting.
REFERENCE = {"sample1": (9.6, 87.9, 150), "sample2": (10.7, 89.6, 164)}


def particles_of(micrograph, threshold=None):
    mask = find_particles_by_brightness(micrograph, False, threshold).mask
    labels = separate(mask, (1, 1), True)
    return mask, measure_particles(labels, None, (1, 1), default_smallest((1, 1)))


def plain_pipeline(grey):
    mask = ndimage.binary_fill_holes(grey <= threshold_otsu(grey))
    depths = ndimage.distance_transform_edt(mask)
    markers = np.zeros(mask.shape, int)
    peaks = peak_local_max(depths, 7)
    markers[tuple(peaks.T)] = np.arange(len(peaks)) + 1
    labels = watershed(-depths, markers, mask=mask)
    return regionprops_table(labels, properties=["area", "feret_diameter_max", "axis_major_length"])


def seconds(work, prepare):
    times = []
    for _ in range(3):
        given, start = prepare(), time.process_time()
        work(given)
        times.append(time.process_time() - start)
    return min(times)


def irons():
    print("Cast iron: area %, nodularity %, nodules per mm²; how far 35% less light moves two")
    for path in sorted((OPTICAL / "ductile_iron").glob("*/*")):
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        lights = drawn.falling_lights(grey.shape).values()
        even, *shaded = (
            drawn.cast_iron(drawn.micrograph(np.rint(grey * light).astype(np.uint8), PIXEL))
            for light in (1, *lights)
        )
        area = max(abs(each.area_percent - even.area_percent) for each in shaded)
        shape = max(abs(each.nodularity_percent - even.nodularity_percent) for each in shaded)
        etched = even.pearlite_percent is not None
        rest = f"pearlite {even.pearlite_percent:.1f}%" if etched else REFERENCE[path.stem]
        count = "" if etched else f"{even.nodules_per_mm2:.0f}"  # their scale is not known
        print(
            f"  {path.stem} {even.area_percent:.2f} {even.nodularity_percent:.1f} {count};",
            f"{area:.2f} {shape:.1f}; {rest}",
        )


def inclusions():
    print("Inclusions: area %, that of the coarse mask, and IoU")
    for path in sorted((OPTICAL / "inclusions" / "images").iterdir()):
        micrograph = drawn.micrograph(read_image(path).pixels)
        truth = cv2.imread(str(path.parents[1] / "labels" / f"{path.stem}.png"), 0) > 0
        mask, truth = particles_of(micrograph)[0], truth[micrograph.window]
        overlap = (mask & truth).sum() / (mask | truth).sum()
        print(f"  {path.stem} {100 * mask.mean():.2f} {100 * truth.mean():.2f} {overlap:.2f}")


def steels():
    print("The light phase, %")
    small = METAL.parent / "failing" / "strokes" / "images" / "s50c.png"
    for path in [small, *sorted((OPTICAL / "steels").iterdir())]:
        labels = phases_by_brightness(drawn.micrograph(read_image(path).pixels)).labels
        print(f"  {path.stem} {100 * (labels == 1).mean():.1f}")


def discs():
    print("Drawn discs: true area %; the worst error in area, count and mean Feret diameter, %")
    shape = 960, 1280
    for count, radii in ((3, (4, 6)), (200, (3, 5)), (600, (4, 8)), (180, (7, 22)), (900, (6, 19))):
        circles = drawn.scattered(count, radii, shape, seed=7, gap=3)
        cover, errors = drawn.cover(circles, shape), []
        for camera in ({}, {"noise": 12}, {"blur": 1.5}, {"noise": 6, "quality": 60}):
            picture = drawn.photograph(drawn.laid(190, cover, 40), **camera)
            mask, found = particles_of(drawn.micrograph(picture))
            truths = cover.mean(), len(circles), 2 * circles[:, 2].mean()
            errors.append(np.divide([mask.mean(), len(found.areas), found.ferets.mean()], truths))
        worst = 100 * np.abs(np.subtract(errors, 1)).max(axis=0)
        print(f"  radii {radii}: {100 * cover.mean():.2f};", *worst.round(1))


def speed():
    grey = cv2.imread(str(OPTICAL / "ductile_iron/polished/sample1.jpg"), cv2.IMREAD_GRAYSCALE)
    plain, kept = seconds(plain_pipeline, lambda: grey), drawn.micrograph(grey)
    print(f"CPU seconds for 2.8 megapixels, and times as fast as scikit-image's {plain:.2f}")
    for name, work, prepare in (
        ("particles", particles_of, lambda: drawn.micrograph(grey)),
        ("cast iron", drawn.cast_iron, lambda: drawn.micrograph(grey)),
        ("phases", phases_by_brightness, lambda: drawn.micrograph(grey)),
        ("a slider's mask", lambda m: find_particles_by_brightness(m, False, 100), lambda: kept),
    ):
        took = seconds(work, prepare)
        print(f"  {name} {took:.3f} {plain / took:.1f}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in (irons, inclusions, steels, discs, speed):
        part()
