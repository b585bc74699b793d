"""Draw the synthetic form: ruled, boxed, a little turned and unevenly lit.

Run: python resources/scripts/make_digit_sample.py
"""

import cv2
import numpy as np
from digit_styles import STYLES, drawn

from sparsegui.bundled import resource
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import Image

LINES = ("0047120", "19.50   386", "2027   01   15", "604918273")
SHAPE = (620, 900)
PAPER, PEN, PRINT = np.array([[242, 238, 226], [40, 50, 130], [120, 150, 170]], np.float32)

if __name__ == "__main__":
    random = np.random.default_rng(3)
    ink, rules = np.zeros(SHAPE, np.uint8), np.zeros(SHAPE, np.uint8)
    cv2.putText(rules, "Synthetic form", (80, 66), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,))
    for row, line in enumerate(LINES):
        x, base = 90, 190 + 118 * row
        if row:
            cv2.line(rules, (60, base), (840, base), (255,), 2)
        for sign in line:
            if sign.isdigit():
                glyph = drawn(str(random.choice(STYLES[int(sign)][:3])), random, 6)
                glyph = np.asarray(
                    cv2.resize(glyph, None, fx=0.62, fy=0.62, interpolation=cv2.INTER_AREA),
                    np.uint8,
                )
                left, top, width, height = cv2.boundingRect(glyph)
                place = np.s_[
                    base - height - 9 * (row == 0) + 1 :, x + (62 - width) // 2 * (row == 0) :
                ]
                ink[place][:height, :width] |= glyph[top : top + height, left : left + width]
                if row == 0:
                    cv2.rectangle(rules, (x - 8, base - 78), (x + 70, base + 4), (255,), 2)
                x += 92 if row == 0 else width + int(random.integers(2, 14))
            else:
                cv2.circle(ink, (x + 4, base - 7), 3, (255 * (sign == "."),), -1)
                x += 18 if sign == "." else 26
    turn, page = cv2.getRotationMatrix2D((450, 310), 2.5, 1), PAPER
    for layer, colour in ((rules, PRINT), (ink, PEN)):
        cover = blur(cv2.warpAffine(layer, turn, SHAPE[::-1]) / 255, 0.7)[..., None]
        page = page * (1 - cover) + colour * cover
    light = 1 - 0.45 * (np.indices(SHAPE).sum(axis=0) / sum(SHAPE))[..., None] ** 2
    pixels = (page * light + random.normal(0, 2, (*SHAPE, 1))).clip(0, 255).astype(np.uint8)
    (folder := resource("samples", "digits")).mkdir(exist_ok=True)
    write_image(folder / "synthetic form.jpg", Image(pixels))
