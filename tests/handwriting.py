"""Pages put together from digits whose values are known."""

import gzip

import cv2
import numpy as np

from sparsegui.saved.kinds import bundled_digit_model

MINUS = (0, -20), (20, -20)
SIGNS = {"-": [MINUS], "+": [MINUS, ((10, -30), (10, -10))], "/": [((0, 6), (22, -46))]}


def digit(value, number=0, height=40):
    """One of the bundled MNIST digits, cropped, as ink from 0 to 1."""
    model = bundled_digit_model()
    glyph = model.glyphs[model.labels == value][number]
    left, top, across, down = cv2.boundingRect(glyph)
    glyph, zoom = glyph[top : top + down, left : left + across] / 255, height / down
    return cv2.resize(glyph, None, fx=zoom, fy=zoom)


def written(lines, gap=10, height=40, pitch=None, seed=0):
    """The ink, and each digit's box. Lines are two heights apart; `pitch` is a cell's width."""
    ink, boxes, number = np.zeros(((2 * len(lines) + 1) * height, 14 * height)), [], seed
    for row, line in enumerate(lines):
        x, base = height, (2 * row + 2) * height
        for sign in line:
            if sign.isdigit():
                glyph = digit(int(sign), number := number + 1, height)
                left = x + (pitch - glyph.shape[1]) // 2 if pitch else x
                place = ink[base - len(glyph) : base, left : left + glyph.shape[1]]
                np.maximum(place, glyph, out=place)
                boxes.append((left, base - len(glyph), *glyph.shape[::-1]))
                x += pitch or glyph.shape[1] + gap
            elif sign == " ":
                x += 2 * height
            elif sign in SIGNS:
                for ends in SIGNS[sign]:
                    cv2.line(ink, *np.add(ends, (x + 2, base)).tolist(), 1, 4)
                x += 26 + gap
            else:
                tail = (-3, 13) if sign == "," else (0, 0)
                cv2.line(ink, (x + 4, base - 4), (x + 4 + tail[0], base - 4 + tail[1]), 1, 4)
                x += 8 + gap
    return ink, boxes


def tabled(rows, across=True, down=True):
    """The ink of a table whose cells are 240 by 80, with a margin of 40."""
    cells = [
        [
            written([text], 8, 36, seed=30 + 7 * y + x)[0][14:94, 14:254]
            for x, text in enumerate(row)
        ]
        for y, row in enumerate(rows)
    ]
    ink = np.pad(np.block(cells), ((0, 2), (0, 2)))
    for edge in (0, 1):
        ink[edge::80] = np.maximum(ink[edge::80], 0.7 * across)
        ink[:, edge::240] = np.maximum(ink[:, edge::240], 0.7 * down)
    return np.pad(ink, 40)


def on_paper(ink, turn=0, shade=0.0, noise=3, paper=230, contrast=0.8):
    margin = round(abs(np.sin(np.radians(turn))) * ink.shape[1] / 2)
    ink = np.pad(ink, margin)
    centre = ink.shape[1] / 2, len(ink) / 2
    ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D(centre, turn, 1), ink.shape[::-1])
    light = 1 - shade * np.linspace(0, 1, ink.shape[1])
    grain = np.random.default_rng(0).normal(0, noise, ink.shape)
    return (paper * (1 - contrast * ink) * light + grain).clip(0, 255).astype(np.uint8)


def idx_files(folder, glyphs, labels, ending=""):
    paths = folder / f"own-images-idx3-ubyte{ending}", folder / f"own-labels-idx1-ubyte{ending}"
    for path, array in zip(paths, (glyphs, labels), strict=True):
        content = (
            bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
        )
        path.write_bytes(gzip.compress(content) if ending else content)
    return paths


FIELDS = {"Batch": (330, 110, 330, 80), "Mass": (330, 210, 330, 80)}
TABLE = 40, 330, 720, 160  # of two rows and three columns


def filled_form(batch="", mass="", rows=(("",) * 3,) * 2):
    """The ink of a printed form with the FIELDS and the TABLE."""
    printed, ink = np.zeros((560, 800), np.uint8), np.zeros((560, 800))
    cv2.putText(printed, "Weighing record", (40, 70), cv2.FONT_HERSHEY_DUPLEX, 1.3, 255, 2)
    for (name, (left, top, width, height)), text in zip(FIELDS.items(), (batch, mass), strict=True):
        cv2.putText(printed, name, (60, top + 50), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 255, 2)
        cv2.rectangle(printed, (left, top, width, height), 255, 2)
        ink[top : top + height, left : left + width] = written([text], 8, 36, seed=30)[0][
            14:94, :330
        ]
    ink[290:532, :] += tabled(rows)[:, :800]
    return np.maximum(ink, printed / 255)


def askew(page):
    height, width = page.shape
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    seen = np.float32([[90, 50], [width + 10, 90], [width + 70, height + 80], [30, height + 60]])
    matrix, size = cv2.getPerspectiveTransform(corners, seen), (width + 120, height + 130)
    return cv2.warpPerspective(page, matrix, size, borderValue=60)
