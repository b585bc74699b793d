"""What cameras, microscopes and scanners make of a clean picture.

Each gives the picture without its noise, and with. Both are from 0 to 255, in one or three colours.
"""

import cv2
import numpy as np
from dice import Random, chance, pick, spread

from noise_scenes.subjects import subject
from sparsegui.arrays import Array, is_grey
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import luma

Pair = tuple[Array, Array]
RIM = 8  # pixels that are cut off at the end, with what the filters did there
SAMPLINGS = [getattr(cv2, f"IMWRITE_JPEG_SAMPLING_FACTOR_{each}") for each in (444, 422, 420, 420)]


def normal(random: Random, shape: tuple[int, ...]) -> Array:
    return random.standard_normal(shape, np.float32)


def white(random: Random, scene: Array) -> Pair:
    clean = 255 * (luma(scene) if is_grey(scene) or chance(random, 0.55) else scene)
    noise = normal(random, clean.shape)
    if clean.ndim == 3 and chance(random, 0.3):
        noise = cv2.transform(
            noise, np.eye(3) * pick(random, (0, 1, 1)) * random.random(3) + random.random() / 2
        )
    noisy = clean + noise * (
        spread(random, 8, 50) if chance(random, 0.6) else spread(random, 1.5, 70)
    )
    return (clean, noisy) if chance(random, 0.6) else unbiased(clean, noisy.clip(0, 255))


def detector(random: Random, scene: Array) -> Pair:
    """Counts of photons or electrons, and what an amplifier or a reconstruction adds."""
    light = (
        scene if chance(random, 0.2) else pick(random, (luma(scene), scene[..., 0], scene[..., 1]))
    )
    light = (light - random.random() * light.min()) ** spread(random, 1, 2) + spread(
        random, 1e-3, 0.1
    )
    light = light / np.maximum(light.max(), 0.3)
    full = spread(random, 4, 1500)
    counts = random.poisson(light * full).astype(np.float32)
    counts += (
        random.uniform(0, 0.8) * chance(random, 0.5) * np.sqrt(counts) * normal(random, light.shape)
    )
    noise = (
        counts / full
        - light
        + spread(random, 0.02, 1) * np.sqrt(0.3 / full) * normal(random, light.shape)
    )
    if chance(random, 0.1):
        noise += spread(random, 0.02, 0.25) * light * normal(random, light.shape)
    smear = random.random()
    if smear < 0.15:  # along the scan
        noise = cv2.filter2D(noise, -1, np.array([[random.uniform(0.1, 0.6), 1, 0]]) / 1.2)
    elif smear < 0.3:
        width = spread(random, 0.4, 0.9)
        light, noise = blur(light, width), 1.5 * blur(noise, width)
    gain, black = 255 * spread(random, 0.4, 1.4), random.uniform(0, 40) * chance(random, 0.5)
    return unbiased(*((each * gain + black).clip(0, 255) for each in (light, light + noise)))


def demosaiced(raw: Array, sites: Array, sharpness: float, smoothing: float) -> Array:
    """Green is filled in as by Malvar and others (2004), and the rest as differences from it."""
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32) / 4
    wide = np.zeros((5, 5), np.float32)
    wide[::2, ::2] = cross
    guess = cv2.filter2D(raw, -1, cross) + sharpness * (raw - cv2.filter2D(raw, -1, wide))
    green = np.where(sites[..., 1] > 0, raw, guess)
    tent, follows = np.array([0.5, 1, 0.5]), min(1, 2.5 * sharpness) * green
    rest = cv2.sepFilter2D(sites * (raw - follows)[..., None], -1, tent, tent)
    rest = (blur(rest, smoothing) if smoothing else rest) + follows[..., None]
    rest[..., 1] = green
    return rest


def camera(random: Random, scene: Array) -> Pair:
    """Through a colour mosaic, white balance, a colour matrix and a tone curve."""
    gamma, strong = random.uniform(1.8, 2.6), chance(random, 0.35)
    light = blur(scene, random.uniform(0.35, 0.9)) ** gamma * (
        spread(random, 0.06, 1.2) if strong else spread(random, 0.4, 1.3)
    )
    mixing = (
        -random.uniform(0.02, 0.5, (3, 3))
        * [[0, 1.7, 0.4], [0.6, 0, 1], [0.2, 1.5, 0]]
        * random.uniform(0.3, 1.3)
    )
    mixing += np.diag(1 - mixing.sum(axis=1))
    balance = np.array([random.uniform(1.2, 2.5), 1, random.uniform(1.2, 2.8)], np.float32)
    sites = np.eye(3, dtype=np.float32)[
        np.add.outer(*(np.arange(at) % 2 for at in light.shape[:2]))
    ]
    gains = sites @ balance
    raw = (cv2.transform(light, np.linalg.inv(mixing)) * sites).sum(axis=2) / gains
    shot = spread(random, 3e-4, 1.5e-2) if strong else spread(random, 1e-4, 6e-3)
    read = shot**2 * spread(random, 0.5, 30) + 1e-8
    noise = normal(random, raw.shape) * np.sqrt(shot * raw + read)
    black = 0 if chance(random, 0.5) else -1
    filling = pick(random, (0, 0.2, 0.35, 0.5, 0.5)), pick(random, (0, 0, 0, 0.7, 1.2))
    toe, contrast = spread(random, 0.002, 0.02), random.uniform(0, 0.8) * chance(random, 0.6)

    def developed(values: Array) -> Array:
        colours = demosaiced((values.clip(black) * gains).clip(None, 1), sites, *filling)
        tones = (cv2.transform(colours, mixing).clip(0, 1) + toe) ** (1 / gamma) - toe ** (
            1 / gamma
        )
        tones /= (1 + toe) ** (1 / gamma) - toe ** (1 / gamma)
        return 255 * (tones + contrast * tones * (1 - tones) * (2 * tones - 1))

    clean, noisy = unbiased(developed(raw), developed(raw + noise))
    if chance(random, 0.2):
        clean, noisy = (
            blur(each, width) for width in [random.uniform(0.35, 0.6)] for each in (clean, noisy)
        )
    if chance(random, 0.15 if strong else 0.85):
        clean, noisy = polished(random, clean, noisy)
    if chance(random, 0.3):  # as sharp as the subject
        lost = (255 * scene - clean) - blur(255 * scene - clean, 1)
        clean, noisy = unbiased(*((each + lost).clip(0, 255) for each in (clean, noisy)))
    return (luma(clean), luma(noisy)) if chance(random, 0.08) else (clean, noisy)


def polished(random: Random, clean: Array, noisy: Array) -> Pair:
    """A camera's smoothing, which spares edges and leaves blotches, and its sharpening."""
    clean, noise = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb) for each in (clean, noisy - clean))
    noise[..., 1:] -= np.array(0.5)
    bright = np.ascontiguousarray(noise[..., 0])
    edges = blur((clean[..., 0] - blur(clean[..., 0], 1.5)) ** 2, 1.5)
    edges /= edges + bright.var() * spread(random, 0.2, 8) + 1e-6
    width = spread(random, 0.6, 3.5)
    soft = blur(noise, width)
    noise = soft + (noise - soft) * (
        spread(random, 0.03, 0.7) + random.uniform(0, 0.3) * edges[..., None]
    )
    noise *= spread(random, 0.15, 1.3)
    soft, kept = blur(bright, spread(random, 0.6, 2)), min(1, spread(random, 0.2, 1.6))
    noise[..., 0] = soft + (bright - soft) * (kept + (1 - kept) * edges)
    if chance(random, 0.6):
        noise[..., 0] = blur(noise[..., 0], random.uniform(0.45, 0.9)) * random.uniform(1, 1.6)
    clean[..., 1:] = blur(clean[..., 1:], min(width, random.uniform(0.5, 1.3)))
    width, amount = spread(random, 0.7, 1.6), random.uniform(0, 1.5) * chance(random, 0.7)
    for each in (clean, noise):
        each[..., 0] += amount * (blur(each[..., 0], 0.45) - blur(each[..., 0], width))
    found = (
        cv2.cvtColor(each, cv2.COLOR_YCrCb2RGB).clip(0, 255) for each in (clean, clean + noise)
    )
    return unbiased(*found)


def unbiased(clean: Array, noisy: Array) -> Pair:
    """Clipping shifts the mean, which denoising must keep. So the clean picture follows."""
    places = (np.sqrt(clean.clip(0, 255)) * 1.5).astype(np.intp)
    places += 24 * np.arange(3) if clean.ndim == 3 else 0
    sums, counts = (np.bincount(places.ravel(), at, 72) for at in ((noisy - clean).ravel(), None))
    values = np.bincount(places.ravel(), clean.ravel(), 72) / np.maximum(counts, 1)
    shifted = np.atleast_3d(clean.copy())
    for colour in range(shifted.shape[2]):
        own = 24 * colour + np.flatnonzero(counts[24 * colour : 24 * colour + 24])
        shifted[..., colour] += np.interp(
            shifted[..., colour], values[own], sums[own] / (counts[own] + 150)
        )
    return shifted.reshape(clean.shape), noisy


def compressed(random: Random, picture: Array) -> Array:
    quality = random.integers(90, 100) if chance(random, 0.45) else random.integers(68, 90)
    options = (
        cv2.IMWRITE_JPEG_QUALITY,
        int(quality),
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
        pick(random, SAMPLINGS),
    )
    stored = picture.round().clip(0, 255).astype(np.uint8)
    stored = stored[..., ::-1] if stored.ndim == 3 else stored
    found = np.asarray(cv2.imdecode(cv2.imencode(".jpg", stored, options)[1], cv2.IMREAD_UNCHANGED))
    return (found[..., ::-1] if found.ndim == 3 else found).astype(np.float32)


def noiseless(random: Random, scene: Array) -> Pair:
    """Some come through a camera, so that softness tells nothing about noise."""
    clean = camera(random, scene)[0] if chance(random, 0.35) else 255 * scene
    clean = luma(clean) if is_grey(scene) or chance(random, 0.45) else clean
    if chance(random, 0.3):
        clean += random.uniform(0.3, 1.5) * (clean - blur(clean, 1))
    clean = compressed(random, clean) if chance(random, 0.4) else clean.round().clip(0, 255)
    return clean, clean


def exposure(random: Random, side: int, noiseless_share: float) -> Pair:
    """As it is saved: perhaps resized, compressed, or with a blank border or a label."""
    sensor = (
        noiseless
        if chance(random, noiseless_share)
        else pick(random, (*[camera] * 6, *[white] * 3, *[detector] * 2))
    )
    zoom = spread(random, 0.7, 2) if chance(random, 0.02 if sensor is white else 0.1) else 1
    whole = side + 2 * RIM
    clean, noisy = sensor(
        random, subject(random, 2 * round(whole / zoom / 2), sensor is not camera)
    )
    how = pick(random, (cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    clean, noisy = (cv2.resize(each, (whole, whole), interpolation=how) for each in (clean, noisy))
    if sensor is not noiseless and chance(random, {camera: 0.6, detector: 0.1}.get(sensor, 0.03)):
        noisy = compressed(random, noisy)
    elif sensor is camera or chance(random, 0.5):
        noisy = noisy.round()
    if chance(random, 0.04):
        edge, ground = (
            random.integers(side // 2, side),
            pick(random, (0, 255, random.integers(255))),
        )
        label = np.zeros((whole - edge, whole), np.uint8)
        cv2.putText(label, "20 um x500", (5, 18), 0, 0.5, chance(random, 0.7))
        clean[edge:].T[:] = noisy[edge:].T[:] = np.where(label.T, 255 - ground, ground)
    top, left = RIM + random.integers(-4, 4, 2) * chance(random, 0.4)  # mostly on JPEG's grid
    window = np.s_[top : top + side, left : left + side]
    return clean[window].astype(np.float32), noisy[window].astype(np.float32)
