"""Fusion scores on the public sets, by the independent scorer: python -m benchmarks.fusion_quality

"Held out" is every second pair, on whose scores no constant was chosen.
"""

import time
from itertools import islice

import cv2
import numpy as np

from benchmarks.datasets import pairs, scorer, sibling
from sparsegui import fuse, read_image
from sparsegui.analysis.fusion.settings import METHODS

SENSORS = "vifb", "tno", "ct_mri", "pet_mri"  # which the default must leave where they are


def load(name):
    return [[read_image(path).pixels for path in pair] for pair in pairs(name)]


def load_truths():
    return [read_image(sibling(first, "truth")).pixels for first, _ in pairs("nyu_truth")]


def psnr(image, truth):
    error = np.mean((image.astype(float) - truth) ** 2)
    return 10 * np.log10(255**2 / error) if error else np.inf


def scores(name, method="best", mode="auto", step=1):
    """For each score, its value on every pair of a set, or on every `step`-th."""
    metrics, rows = scorer(), []
    for pair in islice(load(name), None, None, step):
        start = time.perf_counter()
        result = fuse(pair, mode, method, align=name in SENSORS)
        seconds = time.perf_counter() - start
        first, second, fused = (metrics.to_grey(image) for image in (*pair, result.image))
        rows.append(
            {
                "Q_AB/F": metrics.q_abf(first, second, fused),
                "both_kept": metrics.both_kept(first, second, fused),
                "highlights_kept": metrics.highlights_kept(
                    second if result.mode == "infrared" else first, fused
                ),
                "MI": metrics.mutual_information(first, second, fused),
                "SF": metrics.spatial_frequency(fused),
                "AG": metrics.average_gradient(fused),
                "seconds": seconds,
            }
        )
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def truth_psnrs(change=lambda pair: pair, zoom=1, **settings):
    """PSNR on nyu_truth where the result lies, after enlarging and a `change` of the pair."""
    values = []
    for pair, truth in zip(load("nyu_truth"), load_truths(), strict=True):
        *pair, truth = (
            cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            for image in (*pair, truth)
        )
        result = fuse(change(pair), **settings)
        (left, top), (height, width) = result.origin, result.image.shape[:2]
        values.append(psnr(result.image, truth[top : top + height, left : left + width]))
    return np.array(values)


def misalign(pair):
    """The second frame scaled by 3%, turned by 0.6° and shifted by 6 pixels."""
    height, width = pair[1].shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0.6, 1.03)
    matrix[0, 2] += 6
    options = {"flags": cv2.INTER_LANCZOS4, "borderMode": cv2.BORDER_REFLECT}
    return [pair[0], cv2.warpAffine(pair[1], matrix, (width, height), **options)]


def pet_colour_kept():
    """The share of each PET scan's chroma that is in the result."""
    shares = []
    for pair in load("pet_mri"):
        pet, fused = (
            cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)[..., 1:] - 128.0
            for image in (pair[0], fuse(pair).image)
        )
        shares.append(np.sum(pet * fused) / np.sum(pet**2))
    return np.array(shares)


def main():
    for name in ("lytro", "classic", "mffw", "vifb", "tno", "ct_mri", "pet_mri"):
        found = scores(name)
        keys = list(found)[: 1 if name in ("lytro", "classic", "mffw") else 3]
        cells = [f"{k} {found[k].mean():.4f} (held out {found[k][1::2].mean():.4f})" for k in keys]
        print(name, *cells, sep="  ")
    print(f"PET chroma kept: {pet_colour_kept().mean():.3f}")
    for title, values in {
        "as they are": truth_psnrs(align=False),
        "misaligned": truth_psnrs(misalign),
        "enlarged 6 times": truth_psnrs(zoom=6),
    }.items():
        middle, held_out = np.median(values), np.median(values[1::2])
        print(
            f"nyu_truth {title}: median {middle:.1f} dB "
            f"(held out {held_out:.1f}), least {values.min():.1f}"
        )
    for name, mode in (("lytro", "focus"), ("vifb", "infrared"), ("ct_mri", "medical")):
        for method in METHODS:
            means = {key: values.mean() for key, values in scores(name, method, mode).items()}
            print(name, method, *(f"{key} {value:.3f}" for key, value in means.items()), sep="  ")


if __name__ == "__main__":
    main()
