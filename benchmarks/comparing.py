"""Compare on boards, planted changes and real pairs: python -m benchmarks.comparing [PART…]"""

import sys
import time
from itertools import pairwise, product

import cv2
import numpy as np
from skimage import data

from benchmarks.datasets import COLLECTIONS, FUSION, METAL, SHARED
from benchmarks.planted_changes import KINDS, TROUBLES, drawn_boards, plant, retake, shifted, tally
from sparsegui import InputError, compare, read_image

BOARDS = SHARED / "data" / "change" / "boards"
SHIFTS = (0, 0), (3, 0), (-2, 4), (0.5, 0.5), (-3.3, -1.7), (5.25, -4.6)
TUNING = "astronaut", "chelsea", "coffee", "rocket", "camera", "brick", "immunohistochemistry"


def colour(pixels):
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def read(paths):
    return [colour(read_image(path).pixels) for path in paths]


def photographs(tuning):
    if tuning:
        return [colour(getattr(data, name)()) for name in TUNING]
    return read(
        sorted((FUSION / "lytro").glob("*_A.*"))[::3]
        + sorted((COLLECTIONS / "buildings").glob("*/*"))[::25]
        + sorted((METAL / "uhcs").glob("*/*"))[::50]
    )


def board_pairs(shifts=SHIFTS):
    """With either picture shifted, and a mask for each labelled box."""
    for truth, (x, y), which in product(sorted(BOARDS.glob("*.txt")), shifts, (0, 1)):
        pair = [read_image(BOARDS / f"{truth.stem}_{side}.jpg").pixels for side in "AB"]
        pair[which], masks = shifted(pair[which], x, y), []
        for left, top, right, bottom, _ in np.loadtxt(truth, int):
            masks.append(np.zeros(pair[0].shape, bool))
            masks[-1][top:bottom, left:right] = True
        yield *pair, masks


def planted_pairs(tuning, troubles, **how):
    photos = photographs(tuning)
    for seed, (photo, donor) in enumerate(pairwise([*photos, photos[0]])):
        random = np.random.default_rng([seed, *map(TROUBLES.index, troubles)])
        changed, masks = plant(photo, donor, random, **how)
        yield (
            retake(photo, random, {"noise", "jpeg"} & {*troubles}),
            retake(changed, random, troubles),
            masks,
        )


def report(title, cases, outlined=True):
    total, count, refused, doubted, overlaps = np.zeros(3, int), 0, 0, 0, []
    for first, second, masks in cases:
        count += 1
        try:
            found = compare(first, second)
        except InputError:
            refused += 1
            continue
        total, doubted = total + tally(found, masks), doubted + bool(found.doubt)
        for mask in masks:
            if (numbers := found.labels[mask]).any():
                own = np.isin(found.labels, numbers[numbers > 0])
                overlaps.append((own & mask).sum() / (own | mask).sum())
    outline = f", median IoU {np.median(overlaps):.2f}" if overlaps and outlined else ""
    print(
        f"{title}: {count} pairs, {refused} refused, {doubted} doubted; "
        f"found {total[0]} of {total[1]}, {total[2]} false{outline}",
        flush=True,
    )


def boards():
    report("DeepPCB", board_pairs(), outlined=False)  # its boxes are loose
    drawn = (drawn_boards(np.random.default_rng(seed)) for seed in range(12))
    report("Drawn boards", ((a, shifted(b, 2.4, -3.7), masks) for a, b, masks in drawn))


def planted(tuning=False):
    for troubles in (("hand",), ("hand", "light", "noise", "jpeg"), TROUBLES):
        report(", ".join(troubles), planted_pairs(tuning, troubles))
    for kind in KINDS[:3]:
        large = {"count": 1, "sizes": (380, 440), "kinds": [kind]}
        report(f"One large, {kind}", planted_pairs(tuning, TROUBLES[:2], **large))


def tuning():
    planted(tuning=True)


def unchanged_pairs():
    noisy = sorted((SHARED / "data" / "denoise").glob("[cps]*/*_noisy.*"))[::2]
    still = sorted((FUSION / "exposure").glob("seq_*"))
    return {
        "Noisy and clean": [
            (at, at.with_name(at.name.replace("_noisy", "_clean"))) for at in noisy
        ],
        "Next exposure": [sorted(at.iterdir())[1:3] for at in still],
        "Other focus": [
            sorted((FUSION / "lytro").glob(f"*{n:02}_[AB].*")) for n in range(1, 21, 3)
        ],
    }


def unchanged():
    for title, pairs in unchanged_pairs().items():
        report(title, ((*read(pair), []) for pair in pairs))


def unrelated():
    photos = photographs(True) + photographs(False)
    sized = ((a, cv2.resize(b, a.shape[1::-1]), []) for a, b in pairwise(photos))
    report("Unrelated", sized)
    drawn = [drawn_boards(np.random.default_rng(seed))[0] for seed in range(9)]
    report("Other boards", ((a, b, []) for a, b in pairwise(drawn)))


def large():
    random = np.random.default_rng(0)
    photo = cv2.resize(data.coffee(), (6000, 4000), interpolation=cv2.INTER_CUBIC)
    changed, masks = plant(photo, data.chelsea(), random, sizes=(12, 300))
    second, times = retake(changed, random, ("hand", "light", "jpeg")), [time.perf_counter()]
    found = compare(photo, second, progress=lambda *_: times.append(time.perf_counter()))
    times.append(time.perf_counter())
    print(f"24 MP: {times[-1] - times[0]:.1f} s, at most {np.diff(times).max():.1f} s to cancel")
    print("  found {} of {}, {} false".format(*tally(found, masks)))


if __name__ == "__main__":
    parts = {at.__name__: at for at in (boards, tuning, planted, unchanged, unrelated, large)}
    for name in sys.argv[1:] or parts:
        parts[name]()
