"""Channels with names and colours, and the one picture that shows them all."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsegui.arrays import Array, Colour
from sparsegui.parallel import chunks

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
GREY, UNSEEN = (255, 255, 255), (0, 0, 0)
USUAL_COLOURS = (RED, GREEN, BLUE, GREY, (0, 255, 255), (255, 0, 255), (255, 255, 0))  # as ImageJ's
STRIP_ROWS = 64


@dataclass(frozen=True)
class Scale:
    """From a stored value to one in `unit`."""

    slope: float = 1
    intercept: float = 0
    unit: str | None = None

    def of(self, stored: Any) -> Any:
        return stored * self.slope + self.intercept


@dataclass(frozen=True)
class Channel:
    """It has a `scale` only where a file's channels differ in that."""

    name: str = ""
    colour: Colour = GREY
    scale: Scale | None = None


def channels_of(
    count: int, names: Sequence[str | None] = (), colours: Sequence[Colour | None] = ()
) -> tuple[Channel, ...]:
    """From what a file says. Channels that it gives no colour, or all one, get the usual ones."""
    given = [*colours, *[None] * count][:count]
    if count > 1 and len(set(given)) == 1:
        given = [None] * count
    usual = USUAL_COLOURS if count > 1 else [GREY]
    return tuple(
        Channel(str(name or ""), colour or usual[number % len(usual)])
        for number, (colour, name) in enumerate(zip(given, [*names, *[""] * count], strict=False))
    )


def in_rgb(channels: Sequence[Channel]) -> tuple[Channel, ...]:
    """A colour camera's channels, each as red, green and blue; none if there is only plain RGB."""
    if len(channels) < 2:
        return ()
    return tuple(Channel(each.name, colour) for each in channels for colour in (RED, GREEN, BLUE))


def colour_of_light(nanometres: float) -> Colour:
    hue = np.interp(nanometres, (400, 450, 490, 525, 580, 640), (0.77, 0.67, 0.5, 0.33, 0.17, 0))
    red, green, blue = (round(255 * each) for each in colorsys.hsv_to_rgb(hue, 1, 1))
    return red, green, blue


def are_rgb(channels: Sequence[Channel]) -> bool:
    return [each.colour for each in channels] == [RED, GREEN, BLUE]


def are_one_light(channels: Sequence[Channel]) -> bool:
    """A camera's primaries, and not three dyes that happen to be shown in them."""
    names = [each.name.lower() for each in channels]
    return are_rgb(channels) and names in (["red", "green", "blue"], ["r", "g", "b"])


def composite(values: Array, channels: Sequence[Channel]) -> Array:
    """H×W×3 of the same type. Channels that share a primary are averaged in it, so none clips."""
    weights = np.array([each.colour for each in channels], np.float32) / 255
    weights /= np.maximum(weights.sum(axis=0), 1)
    picture = np.zeros((*values.shape[:2], 3), values.dtype)
    for primary, shares in enumerate(weights.T):
        used = np.flatnonzero(shares)
        if shares.max() == 1:
            picture[..., primary] = values[..., shares.argmax()]
            continue
        for rows in chunks(len(values), STRIP_ROWS) if len(used) else ():
            with np.errstate(invalid="ignore", over="ignore"):
                mixed: Array = np.add.reduce([values[rows, :, at] * shares[at] for at in used])
            picture[rows, :, primary] = mixed if values.dtype.kind == "f" else np.rint(mixed)
    return picture
