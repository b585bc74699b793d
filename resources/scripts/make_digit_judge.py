"""Train the network that tells a whole digit from a miscut one, a mark, or something foreign.

It learns from synthetic lines of the bundled model's digits, and from printed words.
Run after make_digit_model.py: python resources/scripts/make_digit_judge.py
"""

import string
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np
from skimage.morphology import skeletonize
from sklearn.neural_network import MLPClassifier

from sparsegui.analysis.digits.page.ink import darkness_of, strokes_in
from sparsegui.analysis.digits.page.judge import DIGIT, FOREIGN, MARK, MISCUT, evidence_of
from sparsegui.analysis.digits.page.lines import find_lines
from sparsegui.analysis.digits.page.pieces import Pieces
from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.imaging.filters import blur
from sparsegui.parallel import serial_blas
from sparsegui.saved.container import Container, save_container
from sparsegui.saved.kinds import bundled_digit_model

LINES = 18_000
HEIGHT, TOP = 56, 40  # of the digits as they are drawn
SHAPE = (140, 760)
WHOLE, BROKEN = 0.8, 0.7  # overlaps with a true character; in between teaches nothing
KEPT_MISCUTS = 0.3
LETTERS = [each for each in string.ascii_letters if each not in "OoIlSsZzgqbBD"] + list("#$%&=+*")
Generator = np.random.Generator


def digit_ink(digit: int, pen: int, width: float, random: Generator) -> Array:
    model = bundled_digit_model()
    rows = np.flatnonzero(model.labels == digit)
    glyph = model.glyphs[random.choice(rows[500:] if random.random() < 0.4 else rows)]
    left, top, across, down = cv2.boundingRect(glyph)
    size = (
        random.uniform(0.55, 1.05)
        if digit == 0 and random.random() < 0.5
        else random.normal(1, 0.12)
    )
    zoom = HEIGHT * size / down
    glyph = np.pad(glyph[top : top + down, left : left + across], 2)
    ink = (
        cv2.resize(
            glyph,
            None,
            fx=zoom * width * random.uniform(0.9, 1.1),
            fy=zoom,
            interpolation=cv2.INTER_CUBIC,
        )
        > 110
    )
    if pen:
        ink = (
            cv2.dilate(
                skeletonize(ink).astype(np.uint8),
                cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (pen, pen)),
            )
            > 0
        )
    if random.random() < 0.2:  # the pen skipped
        y, x = random.permutation(np.argwhere(ink))[0]
        ink[max(0, y - 4) : y + 4, max(0, x - 4) : x + 4] = False
    left, top, across, down = cv2.boundingRect(ink.astype(np.uint8))
    return ink[top : top + down, left : left + across][:90, :90]


def stroke(points: list[tuple[float, float]], pen: int) -> Array:
    canvas = np.zeros(SHAPE, np.uint8)
    return cv2.polylines(canvas, [np.array(points, np.int32)], False, (1,), max(2, pen - 1)) > 0


def written_line(random: Generator) -> list[tuple[Array, int]]:
    """Each character's pixels and kind."""
    pen, width = int(random.choice([0, 3, 4, 5, 6, 7])), random.uniform(0.8, 1.35)
    spacing, x, characters = random.uniform(-5, 20), 40, []
    digits = np.where(random.random(7) < 0.3, 0, random.integers(10, size=7))[
        : random.integers(1, 8)
    ]
    digits[random.integers(1, 20) :] = 0  # round amounts
    for place, digit in enumerate(digits):
        ink, whole = digit_ink(int(digit), pen, width, random), np.zeros(SHAPE, bool)
        if x + ink.shape[1] > SHAPE[1] - 90:
            break
        top = int(TOP + (HEIGHT - len(ink)) * random.uniform(0.2, 1) + random.normal(0, 3))
        whole[top : top + len(ink), x : x + ink.shape[1]] = ink
        x += ink.shape[1]
        gap, base = int(max(spacing + random.normal(0, 5), -0.25 * ink.shape[1])), TOP + HEIGHT
        joins = digit in (0, 5) and place + 1 < len(digits) and random.random() < 0.25
        if joins:  # the pen stays down on its way to the next digit
            start = x - ink.shape[1] + int(ink[3].argmax()) + 4, top + 3
            whole |= stroke([start, (x + max(gap, 0) + 12, top + random.uniform(0, 12))], pen or 6)
        characters.append((whole, DIGIT))
        if random.random() < 0.28:
            length = random.choice([1, 4, random.uniform(8, 30)])
            top = base - int(random.uniform(-4, 14))
            x += max(gap, 0) // 2 + 4
            characters.append(
                (
                    stroke(
                        [(x + 4, top), (x + 4 - length * random.uniform(0, 0.6), top + length)],
                        pen or 6,
                    ),
                    MARK,
                )
            )
            x += 8
        x += gap
    for _ in range(random.poisson(0.5)):  # a dash after an amount, or a scrap of something else
        ending = random.random() < 0.6
        y = TOP + (
            random.uniform(20, 56) if ending else random.choice([-8, 62]) + random.normal(0, 4)
        )
        left, length = (
            (x + random.uniform(4, 25), random.uniform(12, 65))
            if ending
            else (random.uniform(20, x), random.uniform(3, 30))
        )
        characters.append(
            (
                stroke(
                    [(left, y), (left + length, y + length * random.normal(-0.05, 0.15))], pen or 6
                ),
                MARK,
            )
        )
    return characters


def printed_line(random: Generator) -> list[tuple[Array, int]]:
    font, x, characters = int(random.choice([0, 2, 3, 6, 7])), 30, []
    for letter in random.choice(LETTERS, random.integers(2, 9)):
        canvas = np.zeros(SHAPE, np.uint8)
        cv2.putText(canvas, letter, (x, TOP + HEIGHT), font, 2.2, (255,), 1 + font % 2)
        x += cv2.boundingRect(canvas)[2] + int(random.integers(2, 9))
        characters.append((canvas > 127, FOREIGN))
    return characters


def scanned(ink: Array, random: Generator) -> Array:
    """On patterned paper, with a pen that fades, at a lower resolution."""
    grain, fading = (
        blur(random.normal(size=SHAPE).astype(np.float32), sigma) for sigma in (1.2, 4)
    )
    ink = ink * (random.uniform(0.5, 0.9) * (1 + random.uniform(0, 2.5) * fading)).clip(0, 1)
    paper = 190 + random.uniform(0, 35) * grain
    return blur(paper * (1 - ink), random.uniform(0.5, 1.8))


def examples(seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    characters = (printed_line if seed % 9 == 0 else written_line)(random)
    slant = random.normal(-0.1, 0.15)
    shear = np.array([[1, slant, -slant * SHAPE[0] / 2], [random.normal(0, 0.012), 1, 0]])
    layers = [
        cv2.warpAffine(pixels.astype(np.float32), shear, SHAPE[::-1]) for pixels, _ in characters
    ]
    ink = strokes_in(darkness_of(scanned(np.max(layers, axis=0), random)))
    found, kinds, marks = [], [], np.array([kind == MARK for _, kind in characters])
    for line in find_lines(ink, HEIGHT * 0.95):
        pieces, how = Pieces(line.ink), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        inked = pieces.owners >= 0
        owners = pieces.owners[inked]
        truths = np.array(
            [
                cv2.warpAffine(blur(each, 1), line.to_sheet[:2], line.ink.shape[::-1], flags=how)[
                    inked
                ]
                for each in layers
            ]
        )
        shares = np.array(
            [
                np.bincount(owners, truths.argmax(axis=0) == each, pieces.count)
                for each in range(len(layers))
            ]
        )
        for candidate in pieces.candidates():
            inside = shares[:, candidate.start : candidate.stop].sum(axis=1)
            overlaps = inside / (inside.sum() + shares.sum(axis=1) - inside)
            kind = characters[overlaps.argmax()][1]
            swallows = kind == DIGIT and (inside > 0.8 * shares.sum(axis=1))[marks].any()
            whole = overlaps.max() > WHOLE and not swallows
            wrong = (swallows or overlaps.max() < BROKEN) and random.random() < KEPT_MISCUTS
            if whole or wrong:
                found.append(candidate)
                kinds.append(kind if whole else MISCUT)
    return (evidence_of(found) if found else np.zeros((0, 1))).astype(np.float16), np.array(
        kinds, int
    )


def main() -> None:
    with serial_blas(), ProcessPoolExecutor() as pool:
        parts = list(pool.map(examples, range(LINES), chunksize=50))
    evidence, kinds = (
        np.concatenate(each) for each in zip(*(part for part in parts if len(part[1])), strict=True)
    )
    network, states = MLPClassifier((128, 48), alpha=0.003, batch_size=256, random_state=0), []
    random = np.random.default_rng(0)
    for _ in range(10):
        for rows in np.array_split(random.permutation(len(kinds)), 8):
            network.partial_fit(evidence[rows].astype(np.float32), kinds[rows], classes=range(4))
            layers = zip(network.coefs_, network.intercepts_, strict=True)
            states.append([array.copy() for layer in layers for array in layer])
    arrays = [np.mean(each, axis=0).astype(np.float16) for each in zip(*states[-16:], strict=True)]
    save_container(
        resource("models", "judge.sgmodel"),
        Container("character judge", {f"part{number}": each for number, each in enumerate(arrays)}),
    )
    print(f"{len(kinds)} examples, {np.bincount(kinds)} of each kind; loss {network.loss_:.3f}")


if __name__ == "__main__":
    main()
