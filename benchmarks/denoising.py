"""Denoising on Set12, and `best` against the bm3d package: python -m benchmarks.denoising

Noise is Gaussian from `default_rng(0)`, and is not clipped. No constant was chosen on Set12.
"""

import time

import numpy as np

from benchmarks.datasets import SHARED
from sparsegui import denoise, read_image
from sparsegui.analysis.denoising.settings import METHODS

SET12 = SHARED / "data" / "denoise" / "set12"


def noisy_set(sigma):
    random = np.random.default_rng(0)
    truths = [read_image(path).pixels.astype(float) for path in sorted(SET12.glob("*.png"))]
    return [(truth + random.normal(0, sigma, truth.shape), truth) for truth in truths]


def measure(function, pairs):
    """The mean PSNR, and the seconds for all images after one to warm up."""
    function(pairs[0][0])
    start = time.perf_counter()
    errors = [np.mean((function(noisy) - truth) ** 2) for noisy, truth in pairs]
    return np.mean(10 * np.log10(255**2 / np.array(errors))), time.perf_counter() - start


def ours(sigma, method="best"):
    return lambda noisy: denoise(noisy, sigma, method).image


def main():
    import bm3d

    pairs = noisy_set(20)
    peer, peer_time = measure(lambda noisy: 255 * bm3d.bm3d(noisy / 255, 20 / 255), pairs)
    print(f"bm3d: {peer:.2f} dB in {peer_time:.1f} s")
    for title, sigma in (("σ given", 20), ("σ estimated", None)):
        quality, seconds = measure(ours(sigma), pairs)
        print(
            f"best, {title}: {quality:.2f} dB in {seconds:.1f} s, ratio {seconds / peer_time:.2f}"
        )
    for method in METHODS:
        runs = {sigma: measure(ours(sigma, method), noisy_set(sigma)) for sigma in (10, 20, 30)}
        print(method, *(f"σ {s}: {db:.2f} dB, {t:.1f} s" for s, (db, t) in runs.items()), sep="  ")


if __name__ == "__main__":
    main()
