"""Grain size against drawn masks, across magnifications, on pictures without grains, and its speed.

Run: python -m benchmarks.grains [RELEASE]

RELEASE is a checkout whose phase map is timed beside it; this one by default.
"""

import os
import runpy
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from skimage import data

from benchmarks.clock import raced
from benchmarks.datasets import METAL, SHARED
from sparsegui import read_image
from sparsegui.analysis.metallography.grains.segmentation import segment_grains
from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.imaging.filters import zoomed
from sparsegui.imaging.image import Image

STEELS = METAL / "grains" / "steels"
PHOTOGRAPHS = "astronaut", "chelsea", "clock", "text", "retina", "cell"  # none is trained on
PHASE_MAP = """
import runpy, sys, time
for words in (sys.argv[1], *[sys.argv[2]] * 4):
    sys.argv[1:], start = words.split("|"), time.perf_counter()
    try:
        runpy.run_module("sparsegui", run_name="__main__")
    except SystemExit as end:
        assert not end.code
    print("seconds", time.perf_counter() - start)
"""


def grain_scorer():
    return SimpleNamespace(**runpy.run_path(str(SHARED / "tools" / "grain_metrics.py")))


def labels_of(pixels, zoom=1):
    if zoom != 1:
        pixels = zoomed(pixels, zoom, cv2.INTER_CUBIC)[0]
    return segment_grains(evened(prepare_micrograph(Image(pixels), "field"))).labels


def masked(name):
    folder, scorer = METAL / "grains" / name, grain_scorer()
    for path in sorted((folder / "images").iterdir()):
        mask = read_image(folder / "labels" / f"{path.stem}.png").pixels > 127
        yield read_image(path).pixels, scorer.grains_of(mask)


def against_masks(name):
    """Thresholds were set on the even pictures; the odd ones were kept back."""
    scorer, fields = grain_scorer(), [*masked(name)]
    for zoom in (1, 0.6, 1.7):
        found = [(labels_of(pixels, zoom), truth) for pixels, truth in fields]
        sizes = [(scorer.mean_intercept(a) / zoom, scorer.mean_intercept(b)) for a, b in found]
        errors = scorer.g_error(*np.transpose(sizes))
        line = f"{name} ×{zoom}: error in G {np.abs(errors).mean():.2f}, bias {errors.mean():+.2f}"
        if len(errors) > 1:
            line += (
                f", even {np.abs(errors[::2]).mean():.2f}, odd {np.abs(errors[1::2]).mean():.2f}"
            )
        if zoom == 1:
            line += f", Rand {np.mean([scorer.agreement(*each) for each in found]):.2f}"
        print(f"{line}, refused {sum(not labels.any() for labels, _ in found)}")


def across_magnifications():
    scorer, steels = grain_scorer(), defaultdict(dict)
    for folder in sorted(STEELS.iterdir()):
        steel, magnification = folder.name.split("-")
        found = [labels_of(read_image(path).pixels) for path in sorted(folder.iterdir())]
        widths = [scorer.mean_intercept(labels) / labels.shape[1] for labels in found]
        millimetres = np.multiply(widths, 142 / int(magnification))
        steels[steel][magnification] = np.mean(-6.6439 * np.log10(millimetres) - 3.288)
    for steel, numbers in steels.items():
        each = ", ".join(f"G {number:.2f} at ×{at}" for at, number in numbers.items())
        print(f"{steel}: {each}; apart {np.ptp([*numbers.values()]):.2f}")


def verdicts():
    optical, random = METAL / "optical", np.random.default_rng(0)
    folders = {
        "polished iron": optical.glob("ductile_iron/polished/*"),
        "martensite": optical.glob("steels/martensite*"),
        "layers": METAL.glob("layers/images/*"),
        **{f"UHCS {at.name}": at.iterdir() for at in sorted(METAL.glob("uhcs/*/"))},
        "grains (should be 0)": [
            *optical.glob("steels/[af]*"),
            *optical.glob("ductile_iron/etched/*"),
            *optical.glob("inclusions/images/*"),
            optical / "titanium_shaded.jpg",
        ],
    }
    groups = {name: [read_image(at).pixels for at in paths] for name, paths in folders.items()}
    groups["photographs"] = [getattr(data, name)() for name in PHOTOGRAPHS]
    groups["blank and noise"] = [
        random.normal(128, level, (400, 500)).clip(0, 255).astype(np.uint8) for level in (0, 2, 30)
    ]
    for name, pictures in groups.items():
        none = sum(not labels_of(pixels).any() for pixels in pictures)
        print(f"{name}: no grains in {none} of {len(pictures)}")


def phase_map_seconds(checkout, path):
    """The command, warm, from a file to a file."""
    strokes = SHARED / "data" / "failing" / "strokes"
    train = f"metal|train-map|{strokes}/images|{strokes}/labels|--unlabelled|0|-o|two.sgmodel"
    words = (
        sys.executable,
        "-c",
        PHASE_MAP,
        train,
        f"metal|map|{path}|--model|two.sgmodel|-o|a.png|--overwrite",
    )
    with tempfile.TemporaryDirectory() as folder:
        place = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(checkout)}}
        lines = subprocess.check_output(words, text=True, **place).splitlines()
    return min([float(line.split()[1]) for line in lines if line.startswith("seconds ")][1:])


def speed(checkout):
    for name in ("1-200", "304-200", "435Q-1000"):
        path = min((STEELS / name).iterdir())
        [(ours, _)] = raced(lambda path=path: labels_of(read_image(path).pixels))
        theirs = phase_map_seconds(checkout, path)
        print(f"{name}: {ours:.2f} s, {ours / theirs:.2f} of the phase map's {theirs:.2f} s")


def main():
    for name in ("nist", "exone", "colour"):
        against_masks(name)
    across_magnifications()
    verdicts()
    speed(Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1]).resolve())


if __name__ == "__main__":
    main()
