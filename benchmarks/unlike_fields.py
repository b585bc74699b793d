"""How often a phase model calls a sister field unlike its own, and lets a stranger pass.

Run: python -m benchmarks.unlike_fields
"""

from collections import defaultdict

import cv2
import numpy as np

from benchmarks.datasets import METAL
from benchmarks.phase_maps import Example, learned
from benchmarks.stroke_cases import (
    DRAWN,
    drawn,
    ductile_iron,
    labelled,
    strokes_along,
    strokes_amid,
)
from sparsegui import read_image
from sparsegui.analysis.metallography.mapping.exposure import fit_exposure
from sparsegui.analysis.metallography.mapping.training import Trainer


def _halves(pixels, truth):
    middle = truth.shape[1] // 2
    return [(pixels[:, :middle], truth[:, :middle]), (pixels[:, middle:], truth[:, middle:])]


def _thresholded(path, share):
    """The darkest `share` stands in for a phase."""
    pixels = read_image(path).pixels
    grey = cv2.GaussianBlur(np.atleast_3d(pixels).mean(axis=2), (0, 0), 2)
    return pixels, np.uint8(grey < np.quantile(grey, share))


def materials():
    """Fields of each, with their phases."""
    optical = METAL / "optical"
    steel = _thresholded(optical / "steels" / "ferrite_perlite_s50c.jpg", 0.76)
    etched = sorted((optical / "ductile_iron" / "etched").iterdir())[0]
    return {
        "ferrite and pearlite": _halves(*steel),
        "polished iron": ductile_iron(),
        "etched iron": _halves(*_thresholded(etched, 0.15)),
        "grains": _halves(*labelled("grains/nist")[0]),
        "superalloy": labelled("super_seg"),
        "inclusions": labelled("optical/inclusions")[:4],
        "UHCS": _halves(*labelled("uhcs_seg")[0]),
    } | {kind: [drawn(kind, seed) for seed in range(3)] for kind in DRAWN[2:5]}


def _bytes(values):
    return values.clip(0, 255).astype(np.uint8)


def retaken(pixels):
    fall = np.linspace(1, 0.65, pixels.shape[1]).reshape(-1, *[1] * (pixels.ndim - 2))
    noise = np.random.default_rng(0).normal(
        0, 0.15 * pixels.std(), pixels.shape[:2] + fall.shape[1:]
    )
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return {
        "darker": _bytes(pixels * 0.7),
        "shaded": _bytes(pixels * fall),
        "noisy": _bytes(pixels + noise),
        "JPEG": cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED),
    }


def altered(pixels):
    spotted, random = pixels.copy(), np.random.default_rng(0)
    grey = 255 if pixels.mean() < 150 else 0
    count = pixels.shape[0] * pixels.shape[1] // 25_000
    for centre in random.integers(0, pixels.shape[1::-1], (count, 2)):
        cv2.circle(spotted, centre.tolist(), 25, (grey,) * 3, -1)
    return {
        "2.5 times as large": cv2.resize(pixels, None, fx=2.5, fy=2.5)[:1000, :1300],
        "2.5 times as small": cv2.resize(
            pixels, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA
        ),
        "black or white spots, 7%": spotted,
    }


def difference(model, pixels):
    tiles = Trainer().tiles_for(Example(pixels, None), model)
    exposure = fit_exposure(tiles.histogram, model.brightness, tiles.micrograph.white)
    return model.familiar.difference(tiles.appearance.exposed(exposure, model.coloured))


def count_errors(known):
    marked = defaultdict(list)
    for name, ((pixels, truth), *sisters) in known.items():
        strokes = (strokes_along if name == "grains" else strokes_amid)(truth, 0)
        model = learned([Example(pixels, strokes)], Trainer())
        fields = [("sister", each) for each, _ in sisters]
        fields += [(f"sister, {how}", each) for how, each in retaken(sisters[0][0]).items()]
        fields += altered(sisters[0][0]).items()
        fields += [("other material", each[0][0]) for at, each in known.items() if at != name]
        for kind, each in fields:
            marked[kind].append((name, difference(model, each) is not None))
    for kind, answers in marked.items():
        wrong = sorted({name for name, unlike in answers if unlike == kind.startswith("sister")})
        count = sum(unlike for _, unlike in answers)
        print(f"{kind:<26}{count} of {len(answers)} marked; errors with: {', '.join(wrong)}")


def main():
    known = materials()
    print("Painting each material's first field; the limits were chosen on this half")
    count_errors(known)
    print("Painting its last")
    count_errors({name: fields[::-1] for name, fields in known.items()})


if __name__ == "__main__":
    main()
