"""Denoising real and synthetic noise, and against the bm3d package: python -m benchmarks.denoising

Synthetic noise is Gaussian from `default_rng(0)`, and is not clipped.
"""

import time

import numpy as np

from benchmarks.datasets import FUSION, METAL, SHARED
from sparsegui import denoise, read_image
from sparsegui.analysis.denoising.settings import IN_GROUPS, METHODS

FOLDER = SHARED / "data" / "denoise"
REAL = "cc", "polyu", "sidd", "fmd"


def pixels_in(folder, pattern):
    return [read_image(path).pixels for path in sorted(folder.glob(pattern))]


def set12():
    return pixels_in(FOLDER / "set12", "*.png")


def pairs_of(name):
    return [
        *zip(*(pixels_in(FOLDER / name, f"*_{at}.*") for at in ("noisy", "clean")), strict=True)
    ]


def with_noise(truths, sigma):
    random = np.random.default_rng(0)
    return [(truth + random.normal(0, sigma, truth.shape), truth) for truth in truths]


def psnr(image, truth):
    with np.errstate(divide="ignore"):
        return 10 * np.log10(255**2 / np.mean((image - truth.astype(float)) ** 2))


def measure(function, pairs):
    """The mean PSNR, and the seconds for all images after one to warm up."""
    function(pairs[0][0])
    start = time.perf_counter()
    return np.mean([psnr(function(at), truth) for at, truth in pairs]), time.perf_counter() - start


def ours(sigma=None, method="best"):
    return lambda noisy: denoise(noisy, sigma, method).image


def real_noise():
    for name in REAL:
        pairs = pairs_of(name)
        scores = (measure(at, pairs)[0] for at in (np.asarray, ours(), ours(None, "finest")))
        print("{}: noisy {:.2f}, best {:.2f}, finest {:.2f} dB".format(name, *scores))


def left_alone():
    sets = {name: [at for _, at in pairs_of(name)] for name in REAL} | {"Set12": set12()}
    sets["Lytro"] = pixels_in(FUSION / "lytro", "*_A.*")
    for name, truths in sets.items():
        scores = np.array([psnr(ours()(each), each) for each in truths])
        same = f"{np.isinf(scores).sum()} of {len(scores)} unchanged"
        low = f"{np.sum(scores < 42)} under 42 dB, the least {scores.min():.1f}"
        print(f"{name}, clean: {same}; {low}")
    steels = [at[:384, :384] for at in pixels_in(METAL / "uhcs", "*/*")[4::9]]
    for sigma in (5, 10, 25):
        pairs = [(at.round().clip(0, 255).astype("u1"), it) for at, it in with_noise(steels, sigma)]
        gains = [psnr(ours()(at), truth) - psnr(at, truth) for at, truth in pairs]
        worse = f"{np.sum(np.less(gains, -0.1))} of {len(gains)} worse"
        print(f"Steels, σ {sigma}: {worse}; gains of {np.quantile(gains, (0, 0.5, 1)).round(1)} dB")


def white_noise():
    import bm3d

    pairs = with_noise(set12(), 20)
    peer, peer_time = measure(lambda noisy: 255 * bm3d.bm3d(noisy / 255, 20 / 255), pairs)
    print(f"bm3d: {peer:.2f} dB in {peer_time:.1f} s")
    for method in IN_GROUPS:
        quality, seconds = measure(ours(None, method), pairs)
        print(f"{method}, σ estimated: {quality:.2f} dB, in {seconds / peer_time:.3f} of that time")
    for method in METHODS:
        runs = {at: measure(ours(at, method), with_noise(set12(), at)) for at in (10, 20, 30)}
        print(method, *(f"σ {s}: {db:.2f} dB, {t:.1f} s" for s, (db, t) in runs.items()), sep="  ")


if __name__ == "__main__":
    real_noise()
    left_alone()
    white_noise()
