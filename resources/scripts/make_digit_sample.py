"""Draw the synthetic form and the synthetic table, as if photographed in uneven light.

Run: python resources/scripts/make_digit_sample.py
"""

import cv2
import numpy as np
from digit_styles import STYLES, drawn

from sparsegui.arrays import Array
from sparsegui.bundled import resource
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import Image

LINES = ("0047120", "19.50   386", "2027   01   15", "604918273")
HEADINGS = "Sample", "Mass, g", "Change", "Count"
ROWS = (
    ("0412", "12.50", "+1.6", "307"),
    ("0413", "9.84", "-3.7", "58"),
    ("0414", "10.07", "+0.2", "126"),
    ("0415", "8.36", "-0.9", "94"),
    ("0416", "11.92", "+2.4", "215"),
    ("0417", "7.65", "-1.8", "63"),
    ("", "60.34", "", "863"),
)
PAPER, PEN, PRINT = np.array([[242, 238, 226], [40, 50, 130], [120, 150, 170]], np.float32)
DESK, FONT = (96, 74, 58), cv2.FONT_HERSHEY_SIMPLEX


def glyph_for(sign: str, random: np.random.Generator, zoom: float) -> Array:
    glyph = drawn(str(random.choice(STYLES[int(sign)][:3])), random, 6)
    glyph = np.asarray(
        cv2.resize(glyph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8
    )
    left, top, width, height = cv2.boundingRect(glyph)
    return glyph[top : top + height, left : left + width]


def write(
    ink: Array, text: str, x: int, base: int, random: np.random.Generator, zoom: float
) -> None:
    for sign in text:
        if sign.isdigit():
            height, width = (glyph := glyph_for(sign, random, zoom)).shape
            ink[base - height + 1 : base + 1, x : x + width] |= glyph
            x += width + int(random.integers(2, 14))
        elif sign in "+-":
            cv2.line(ink, (x, base - 20), (x + 22, base - 21), (255,), 2)
            if sign == "+":
                cv2.line(ink, (x + 11, base - 31), (x + 10, base - 10), (255,), 2)
            x += 32
        else:
            cv2.circle(ink, (x + 4, base - 7), 3, (255 * (sign == "."),), -1)
            x += 18 if sign == "." else 26


def form(random: np.random.Generator) -> tuple[Array, Array]:
    """Its print and its ink."""
    rules, ink = np.zeros((2, 620, 900), np.uint8)
    cv2.putText(rules, "Synthetic form", (80, 66), FONT, 0.9, (255,))
    for number, sign in enumerate(LINES[0]):
        height, width = (glyph := glyph_for(sign, random, 0.62)).shape
        x = 90 + 92 * number
        ink[182 - height : 182, x + (62 - width) // 2 :][:, :width] |= glyph
        cv2.rectangle(rules, (x - 8, 112), (x + 70, 194), (255,), 2)
    for row, line in enumerate(LINES[1:], 1):
        cv2.line(rules, (60, base := 190 + 118 * row), (840, base), (255,), 2)
        write(ink, line, 90, base, random, 0.62)
    return rules, ink


def table(random: np.random.Generator) -> tuple[Array, Array]:
    """One number is blotted, so that there is something to check."""
    rules, ink = np.zeros((2, 860, 1100), np.uint8)
    cv2.putText(rules, "Synthetic table", (70, 80), FONT, 1.1, (255,), 2)
    for column, heading in enumerate(HEADINGS):
        cv2.putText(rules, heading, (100 + 240 * column, 175), FONT, 1.0, (255,), 2)
        for row, texts in enumerate((HEADINGS, *ROWS)):
            left, top = 70 + 240 * column, 120 + 84 * row
            cv2.rectangle(rules, (left, top), (left + 240, top + 84), (255,), 2)
            if row:
                x, base = np.add((left + 24, top + 68), random.integers(-6, 7, 2)).tolist()
                write(ink, texts[column], x, base, random, 0.46)
    cv2.putText(rules, "Total", (100, 765), FONT, 1.0, (255,), 2)
    cv2.ellipse(ink, (645, 505), (15, 19), 20, 0, 360, (215,), -1)
    return rules, ink


def photograph(
    layers: tuple[Array, Array], view: Array, around: Array, random: np.random.Generator
) -> Image:
    page, shape = PAPER, layers[0].shape
    for layer, colour in zip(layers, (PRINT, PEN), strict=True):
        cover = blur(layer / 255, 0.7)[..., None]
        page = page * (1 - cover) + colour * cover
    page = cv2.warpPerspective(page, view, shape[::-1], borderValue=around.tolist())
    light = 1 - 0.45 * (np.indices(shape).sum(axis=0) / sum(shape))[..., None] ** 2
    return Image((page * light + random.normal(0, 2, (*shape, 1))).clip(0, 255).astype(np.uint8))


if __name__ == "__main__":
    random = np.random.default_rng(3)
    turned = np.vstack([cv2.getRotationMatrix2D((450, 310), 2.5, 1), [0, 0, 1]])
    slanted = np.array([[0.82, -0.11, 130], [0.03, 0.76, 30], [0, -1.4e-4, 1]])
    for folder, name, picture in (
        ("digits", "form", photograph(form(random), turned, PAPER, random)),
        ("tables", "table", photograph(table(random), slanted, np.array(DESK), random)),
    ):
        resource("samples", folder).mkdir(exist_ok=True)
        write_image(resource("samples", folder, f"synthetic {name}.jpg"), picture)
