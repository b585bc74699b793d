"""Temperatures, false colour, the palette and stuck pixels: python -m benchmarks.thermal"""

import csv
import io

import cv2
import numpy as np
import PIL.Image

from benchmarks.datasets import COLLECTIONS, FUSION
from sparsegui import fuse, read_image, read_stack
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.thermal.roles import in_false_colour
from sparsegui.progress import silent

THERMAL = FUSION / "thermal"
PALETTES = ("INFERNO", "JET", "HOT", "TURBO", "RAINBOW", "PLASMA", "VIRIDIS", "MAGMA")


def temperature_errors():
    """Of the minimum, the maximum and the centre of each file."""
    for row in csv.DictReader((THERMAL / "truth.tsv").read_text().splitlines(), delimiter="\t"):
        celsius = read_stack(THERMAL / row["file"])[0].pixels
        assert celsius.shape == (int(row["height"]), int(row["width"]))
        found = celsius.min(), celsius.max(), celsius[len(celsius) // 2, celsius.shape[1] // 2]
        yield from np.abs(
            np.subtract(found, [float(row[f"{at}_c"]) for at in ("min", "max", "centre")])
        )


def looks_false(pixels):
    (sources := Sources([pixels, pixels])).survey(silent)
    return in_false_colour(sources, 0)


def in_palettes(paths):
    for path in paths:
        grey = np.asarray(PIL.Image.open(path).convert("L"))
        for name in PALETTES:
            coloured = cv2.applyColorMap(grey, getattr(cv2, f"COLORMAP_{name}"))[..., ::-1]
            PIL.Image.fromarray(coloured).save(stream := io.BytesIO(), "JPEG", quality=80)
            yield np.asarray(PIL.Image.open(stream))


def garish(photo):
    """With a strong blue cast, and twice the saturation."""
    cast = photo * np.array([0.6, 0.95, 1.2])
    return (2 * cast - cast.mean(axis=2, keepdims=True)).clip(0, 255).astype(np.uint8)


def palette_changes():
    """In levels, where the drone's thermal picture lies: with the edges against without."""
    pair = [read_image(THERMAL / f"DJI_0003_{side}.JPG").pixels for side in "TZ"]
    plain, drawn = (fuse(pair, **how).image for how in ({"edges": 0}, {}))
    return np.abs(drawn.astype(np.int16) - plain).max(axis=2)[np.ptp(plain, axis=2) > 0]


def stuck_pixel_changes():
    """In levels, against the same pair with each bad pixel replaced by its left neighbour."""
    folder = FUSION.parent / "failing" / "thermal-dead-pixels" / "input"
    visible, thermal = (
        read_image(folder / f"{name}.png").pixels for name in ("visible", "thermal")
    )
    clean = np.where(np.isin(thermal, (0, 65535)), np.roll(thermal, 1, axis=1), thermal)
    return np.abs(fuse([visible, thermal]).image / 257 - fuse([visible, clean]).image / 257)


def main():
    print(f"Temperatures: at most {max(temperature_errors()):.4f} °C from the truth")
    infrared = [sorted((FUSION / name).glob("*_B.*")) for name in ("vifb", "tno")]
    for title, half in (("chosen on", 0), ("held out", 1)):
        found = [*map(looks_false, in_palettes(at for each in infrared for at in each[half::2]))]
        print(f"False colour, {title}: {sum(found)} of {len(found)} recognised")
    real = ("DJI_0003_T.JPG", "FLIR_E40.jpg", "ax8.jpg", "flir_example.jpg")
    print("Cameras' own pictures:", [looks_false(read_image(THERMAL / at).pixels) for at in real])
    patterns = "vifb/*_A.*", "lytro/*_A.*", "mffw/*_A.*", "exposure/*/*.*", "thermal/*_Z.*"
    photos = [read_image(at).pixels for each in patterns for at in sorted(FUSION.glob(each))]
    found = [looks_false(each) for each in photos if each.ndim == 3]
    print(f"Photographs, chosen on: {sum(found)} of {len(found)} taken for false colour")
    photos = [read_image(at).pixels for at in sorted(COLLECTIONS.glob("buildings/*/*"))]
    for title, change in (("as they are", np.asarray), ("garish", garish)):
        found = [looks_false(change(each)) for each in photos if each.ndim == 3]
        print(f"Photographs, held out, {title}: {sum(found)} of {len(found)}")
    changes = palette_changes()
    print(f"Palette: {np.mean(changes == 0):.1%} unchanged, {np.mean(changes <= 10):.1%} within 10")
    changes = stuck_pixel_changes()
    print(f"Stuck pixels: {(changes > 1).sum()} pixels change by more than a level")


if __name__ == "__main__":
    main()
