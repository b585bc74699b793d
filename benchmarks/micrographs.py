"""Evening out the light, finding annotations, and measuring layers, on real micrographs.

Run: python -m benchmarks.micrographs [light] [annotations] [layers]
The constants were chosen by looking at these pictures, and at other annotations of the same kinds.
Only the reduced JPEG copies are new to them.
"""

import csv
import sys
import time
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from benchmarks.datasets import METAL, SHARED
from benchmarks.drawn_annotations import SHAPES, at_random, resaved
from sparsegui import read_image
from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.marks.search import find_annotations
from sparsegui.analysis.metallography.measuring.layers import measure_layer
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.imaging.image import Image

SETS = {
    "ductile iron": "optical/ductile_iron/*/*",
    "steels": "optical/steels/*",
    "white steels": "grains/steels/*/*_1.jpg",
    "layers": "layers/images/*",
    "superalloy": "super_seg/images/*",
    "UHCS": "uhcs_seg/images/*",
    "316L": "grains/exone/images/RG?_1_1.jpg",
    "colour-etched": "optical/inclusions/images/*",
}
TITANIUM = METAL / "optical" / "titanium_shaded.jpg"


def load(path):
    return prepare_micrograph(read_image(path), path.name)


def lights(shape):
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in shape), indexing="ij")
    return {
        "ramp": 1 - 0.35 * (x + 1) / 2,
        "vignette": 1 - 0.2 * (x**2 + y**2),
        "spot": 0.6 + 0.4 * np.exp(-((x - 0.4) ** 2 + (y + 0.3) ** 2) / 0.8),
    }


def in_light(micrograph, light):
    tints = None if micrograph.tints is None else micrograph.tints * light[..., None]
    return replace(micrograph, levels=(micrograph.levels * light).round(), tints=tints)


def unevenness(levels, other):
    """The RMS of their smooth ratio, in percent."""
    one, two = (cv2.resize(a, (16, 12), interpolation=cv2.INTER_AREA) for a in (levels, other))
    return 100 * float(np.log(one / two).std())


def milliseconds(work, *given):
    start = time.process_time()
    work(*given)
    return 1000 * (time.process_time() - start)


def light():
    print("Median RMS %: change to the picture; left of a ramp (12), vignette (10), spot (14)")
    for name, pattern in SETS.items():
        rows = []
        for micrograph in map(load, sorted(METAL.glob(pattern))):
            even, shape = evened(micrograph).levels, micrograph.levels.shape
            others = [evened(in_light(micrograph, each)) for each in lights(shape).values()]
            rows.append([unevenness(each.levels, even) for each in (micrograph, *others)])
        print(f"  {name}: {np.median(rows, 0).round(1)}, at worst {np.max(rows, 0).round(1)}")
    for micrograph in map(load, sorted(METAL.glob("optical/ductile_iron/polished/*"))):
        lit = [in_light(micrograph, each) for each in lights(micrograph.levels.shape).values()]
        levels = [evened(each).levels for each in (micrograph, *lit)]
        shares = [f"{100 * np.mean(each < threshold_otsu(each)):.2f}" for each in levels]
        print(f"{micrograph.name}: graphite % {shares}; {milliseconds(evened, lit[0]):.0f} ms")
    strokes = SHARED / "data" / "failing" / "strokes"
    pair = [evened(load(strokes / each)).levels for each in ("images/s50c.png", "others/slope.png")]
    print(f"slope.png against s50c.png: {unevenness(*pair):.1f}%")
    titanium = load(TITANIUM)
    for each in (titanium, evened(titanium)):
        dark = each.levels < np.quantile(each.levels, 0.25)
        print(
            "Titanium's darkest quarter, left to right:",
            [f"{p.mean():.0%}" for p in np.hsplit(dark, 4)],
        )
    print(f"  {milliseconds(evened, titanium):.0f} ms, in colour")


def annotations():
    paths = sorted(
        each for each in METAL.rglob("*") if each.suffix.lower() in (".png", ".jpg", ".tif")
    )
    paths.remove(TITANIUM)
    with (METAL / "uhcs" / "metadata.csv").open() as table:
        sizes = {METAL / "uhcs" / r["file"]: float(r["um_per_px"]) for r in csv.DictReader(table)}
    false, turned, errors = [], [], []
    usual = np.outer([1, 2, 5], 10.0 ** np.arange(-2, 4)).ravel()
    for path in paths:
        found = prepare_micrograph(image := read_image(path), path.name)
        false += [path.name] * bool(found.annotations.boxes)
        bar, size = found.annotations.bar, sizes.get(path) or (found.pixel_size or [0])[0]
        if path in sizes or path.parent.name == "instrument":
            errors.append(np.abs(usual / size - bar.length).min() if bar else np.inf)
        elif path.parent.name == "labels":
            continue
        if image.pixels.dtype == np.uint8:
            pixels = resaved(np.rot90(image.pixels[found.window]).copy(), 0.8, 80)
            again = prepare_micrograph(Image(pixels), path.name)
            turned += [path.name] * bool(again.annotations.boxes)
    print(f"False finds in {len(paths)} pictures: {false}; turned, reduced and as JPEG: {turned}")
    print(f"{len(errors)} data bars: the length is out by at most {max(errors):.1f} px")
    for path in (TITANIUM, *sorted(METAL.glob("grains/steels/*/*_1.jpg"))):
        found = load(path)
        whole = found.levels, found.tints, slice(0, len(found.levels))
        print(f"  {path.name}: {milliseconds(find_annotations, *whole):.0f} ms")
    drawn_over([sorted(METAL.glob(each)) for each in SETS.values()])


def drawn_over(sets, count=24):
    random = np.random.default_rng(0)
    for boxed in (True, False):
        for shape in SHAPES:
            hidden, errors = 0, []
            for number in range(count):
                pixels = read_image(random.choice(sets[number % len(sets)])).pixels
                picture, drawn, length = at_random(pixels, shape, boxed, random)
                found = prepare_micrograph(Image(picture), "drawn")
                if found.present is not None:
                    hidden += found.present[drawn[found.window]].mean() < 0.03
                if length and found.annotations.bar:
                    errors.append(abs(found.annotations.bar.length - length))
            print(
                f"{shape or 'text'}, {'boxed' if boxed else 'bare'}: {hidden} of {count} left out; "
                f"{len(errors)} bars, {np.sum(np.less_equal(errors, 1))} within a pixel"
                f", at worst {max(errors, default=0):.1f}"
            )


def other_thicknesses(mask):
    """By column heights and the tilt, by area over length, and by the largest inscribed discs."""
    heights, columns = mask.sum(axis=0), np.arange(mask.shape[1])
    middles = np.arange(len(mask)) @ mask / heights
    slopes = np.gradient(np.polynomial.Polynomial.fit(columns, middles, 4)(columns))
    depths = ndimage.distance_transform_edt(mask)
    rows, radii = depths.argmax(axis=0), depths.max(axis=0)
    covers = np.hypot(columns[:, None] - columns, middles[:, None] - rows) <= radii
    return (
        heights.mean() / np.hypot(1, np.polyfit(columns, middles, 1)[0]),
        mask.sum() / np.hypot(1, slopes).sum(),
        2 * (covers * radii).max(axis=1).mean() - 1,
    )


def layers():
    print("Mean px; % off columns, area over length, inscribed discs; most % changed by turning")
    for path in sorted(METAL.glob("layers/labels/*")):
        mask = cv2.imread(str(path), 0) > 0
        mean, turned = measure_layer(mask, None, (1, 1)).mean, []
        for angle in (17, 45, 90, 130):
            pair = (ndimage.rotate(each, angle, order=0) for each in (mask, np.ones_like(mask)))
            turned.append(abs(measure_layer(*pair, (1, 1)).mean / mean - 1))
        off = (100 * (mean / np.array(other_thicknesses(mask)) - 1)).round(1)
        print(f"  {path.stem}: {mean:.1f}; {off}; {100 * max(turned):.1f}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in (light, annotations, layers):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
