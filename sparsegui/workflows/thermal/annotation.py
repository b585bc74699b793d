"""A thermal picture for a report: with its colour bar, and its spots and boxes drawn in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from sparsegui.analysis.fusion.thermal.marks import Mark
from sparsegui.analysis.fusion.thermal.presentation import palette_colours
from sparsegui.analysis.fusion.thermal.thermogram import Thermogram
from sparsegui.arrays import Array, full_scale
from sparsegui.imaging.image import Image
from sparsegui.imaging.levels import Range

LINES_HIGH, SMALLEST_TEXT = 32, 10  # the picture's height in lines of text; pixels
MOST_TICKS = 8


def annotated(image: Image, thermogram: Thermogram, palette: str, marks: Sequence[Mark]) -> Image:
    """The bar is added on the right, so it hides nothing and every pixel keeps its position."""
    (height, width), scale = thermogram.shape, full_scale(image.pixels.dtype) / 255
    text = max(SMALLEST_TEXT, round(height / LINES_HIGH))
    bar = _colour_bar(thermogram.shown, palette, height, text)
    layer = PIL.Image.new("RGBA", (width + bar.width, height))
    for number, mark in enumerate(marks, 1):
        _draw_mark(ImageDraw.Draw(layer), thermogram, number, mark, text)
    layer.paste(bar, (width, 0))
    ink, beside = np.asarray(layer), ((0, 0), (0, bar.width))
    inked = ink[..., 3] > 0
    pixels, cover = np.pad(image.pixels, (*beside, (0, 0))), ink[inked][:, 3:] / 255
    mixed = cover * scale * ink[inked][:, :3] + (1 - cover) * pixels[inked]
    pixels[inked] = mixed if pixels.dtype.kind == "f" else np.rint(mixed)
    if (alpha := image.alpha) is not None:
        alpha = np.pad(alpha, beside)
        alpha[inked] = full_scale(alpha.dtype)
    return replace(image, pixels=pixels, alpha=alpha)


def ticks_in(shown: Range, most: int) -> list[float]:
    """A colour bar's ticks: its two ends, and round values that keep clear of those."""
    power = 10.0 ** np.floor(np.log10(shown.span / most))
    step = next(each * power for each in (1, 2, 5, 10) if shown.span / (each * power) <= most)
    rounds = step * np.arange(np.ceil(shown.low / step + 0.5), shown.high / step - 0.5)
    return [shown.low, *rounds.tolist(), shown.high]


def _colour_bar(shown: Range, palette: str, height: int, text: int) -> PIL.Image.Image:
    font, top = ImageFont.load_default(text), min(2.5 * text, height / 3)
    bottom = height - min(text, height / 3)
    ticks = ticks_in(shown, int(np.clip((bottom - top) / (2.5 * text), 1, MOST_TICKS)))
    digits = 1 if np.allclose(ticks, np.round(ticks, 1)) else 2
    labels = {tick: f"{round(tick, digits) + 0.0:.{digits}f}" for tick in ticks}
    left, right = round(0.6 * text), round(1.8 * text)
    width = right + round(max(map(font.getlength, labels.values())) + 1.1 * text)
    bar = PIL.Image.new("RGB", (width, height), "white")
    ramp = PIL.Image.fromarray(palette_colours(palette)[::-1, None])
    size = right - left, round(bottom) - round(top) + 1
    bar.paste(ramp.resize(size, PIL.Image.Resampling.NEAREST), (left, round(top)))
    draw, line = ImageDraw.Draw(bar), max(1, text // 14)
    draw.rectangle(
        (left - line, round(top) - line, right + line - 1, round(bottom) + line),
        None,
        "black",
        line,
    )
    draw.text((left, top - text), "°C", "black", font, "ls")
    for tick, label in labels.items():
        y = round(bottom - (tick - shown.low) / shown.span * (bottom - top))
        draw.line((right, y, right + 0.3 * text, y), "black", line)
        draw.text((right + 0.5 * text, y), label, "black", font, "lm")
    return bar


def _draw_mark(
    draw: ImageDraw.ImageDraw, thermogram: Thermogram, number: int, mark: Mark, text: int
) -> None:
    """It is known by its number in the table, since the font lacks most scripts."""
    corners, line = thermogram.outline(mark), max(1, text // 12)
    paths: list[Array] = [np.vstack([corners, corners[:2]])]
    if mark.is_spot:
        arms = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])[:, None] * [[0.25], [0.8]] * text
        paths = list(corners.mean(axis=0) + arms)
    for colour, width in (("black", 3 * line), ("white", line)):
        for path in paths:
            draw.line(path.ravel().tolist(), colour, width, "curve")
    font, label = ImageFont.load_default(text), thermogram.label(str(number), mark)
    room = thermogram.shape[1] - font.getlength(label) - line, thermogram.shape[0]
    x, y = (np.vstack(paths).min(axis=0) - (0, 2 * line)).clip((line, 1.3 * text), room).tolist()
    draw.text((x, y), label, "white", font, "ld", stroke_width=line + 1, stroke_fill="black")
