"""Scale bars and labels drawn over a picture, with their truth."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WHITE, BLACK, RED, YELLOW = (255, 255, 255), (0, 0, 0), (255, 0, 0), (255, 255, 0)
SHAPES = ("solid", "beam", "ruler", "hollow", None)


def annotated(pixels, corner, shape, ink, ground=None, text="50 um", size=18, length=120):
    """The RGB picture, the mask of what was drawn, and the bar's length between its ticks."""
    layer = Image.new("RGBA", pixels.shape[1::-1])
    draw, font, (x, y) = ImageDraw.Draw(layer), ImageFont.load_default(size), corner
    width, height = extent(shape, text, size, length)
    if ground:
        rim = size // 2
        draw.rectangle((x - rim, y - rim, x + width + rim, y + height + rim), ground)
    draw.text((x + width / 2, y), text, ink, font, "ma")
    thick, tick = max(2, size // (4 if shape == "solid" else 9)), max(3, size // 3)
    left, top = x + (width - length) // 2, y + round(1.7 * size)

    def block(across, down, wide, high):
        draw.rectangle((across, down, across + wide - 1, down + high - 1), ink)

    if shape:
        block(left, top, length, thick)
    if shape and shape != "solid":
        length -= thick
        for at in np.linspace(left, left + length, 6 if shape == "ruler" else 2).round():
            block(at, top - tick, thick, tick + thick + (tick if shape == "beam" else 0))
    if shape == "hollow":
        block(left, top - tick - thick, length + thick, thick)
    picture = Image.alpha_composite(Image.fromarray(pixels).convert("RGBA"), layer)
    return np.array(picture)[..., :3], np.array(layer)[..., 3] > 127, length if shape else None


def extent(shape, text, size, length):
    written = round(ImageFont.load_default(size).getlength(text))
    return (max(written, length), round(2.2 * size)) if shape else (written, round(1.2 * size))


def resaved(pixels, zoom=1.0, quality=None):
    if zoom != 1:
        way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=way)
    if quality:
        encoded = cv2.imencode(".jpg", np.atleast_3d(pixels)[..., ::-1], [1, quality])[1]
        pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
    return pixels


def at_random(pixels, shape, boxed, random):
    height, width = pixels.shape[:2]
    size = max(14, round(width * random.uniform(0.015, 0.04)))
    length = round(width * random.uniform(0.08, 0.25))
    text = random.choice(["50 um", "100 um", "0.5 mm"] if shape else ["(a)", "500x Nital", "HAZ"])
    wide, high = extent(shape, text, size, length)
    rim = round(size * random.uniform(0.8, 2))
    x = int(random.choice([rim, (width - wide) // 2, width - wide - rim]))
    y = int(random.choice([rim, height - high - rim]))
    dark = pixels[y : y + high, x : x + wide].mean() < 140
    ground = (WHITE, BLACK)[random.integers(2)] if boxed else None
    inks = (
        [WHITE, WHITE, YELLOW, RED] if (ground == BLACK if boxed else dark) else [BLACK] * 3 + [RED]
    )
    picture, drawn, truth = annotated(
        pixels, (x, y), shape, inks[random.integers(4)], ground, text, size, length
    )
    zoom, quality = random.choice([1, 1, 0.7, 1.4]), int(random.choice([0, 92, 75]))
    return resaved(picture, zoom, quality), resaved(drawn * 1.0, zoom) > 0.5, truth and truth * zoom
