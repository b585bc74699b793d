"""Leica LIF. Each image of the project is a series, and a sweep of wavelengths is channels."""

import math
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, BinaryIO

import liffile
import numpy as np

from sparsegui.errors import require
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.planes import Plane, next_series, places_in
from sparsegui.imaging.channels import (
    USUAL_COLOURS,
    Channel,
    channels_of,
    colour_of_light,
    in_rgb,
)
from sparsegui.imaging.image import Tags, check_size, is_plausible
from sparsegui.imaging.lengths import MICRONS
from sparsegui.imaging.position import Position

COLOURS = dict(zip("Red Green Blue Gray Cyan Magenta Yellow".split(), USUAL_COLOURS, strict=True))  # noqa: SIM905
SPECTRAL = ("λ", "Λ")  # of the emission, and of the excitation
NANOMETRES = 1e9


def planes(stream: BinaryIO) -> list[Plane]:
    lif: Any = liffile.LifFile(stream)
    size, found = stream.seek(0, 2), list[Plane]()
    for image in lif.images:
        within = image.frames.frame_dims if isinstance(image, liffile.LifImage) else ()
        if len(set(within) - {"S"}) != 2:  # such as a graph, or the photons of a lifetime scan
            continue
        require(image.memory_block.offset + image.memory_block.size <= size, "it ends early")
        sizes = {axis: count for axis, count in image.sizes.items() if axis not in within}
        channels = {axis: sizes.pop(axis) for axis in ("C", *SPECTRAL) if axis in sizes}
        for at, place in places_in(sizes, next_series(found), image.name):
            found.append(Plane(len(found), partial(_read, image, at, channels), place))
    return found


def _read(image: Any, at: dict[str, int], channels: dict[str, int]) -> Decoded:
    height, width, *samples = image.frames.frame_shape
    check_size(width, height, math.prod([*channels.values(), *samples]))
    places = [
        dict(zip(channels, each, strict=True)) for each in product(*map(range, channels.values()))
    ]
    values = np.empty((len(places), height, width, *samples), image.dtype)
    for target, place in zip(values, places, strict=True):
        image.frame(out=target, **at, **place)
    if values.dtype == np.float16:
        values = values.astype(np.float32)
    named = _channels(image, places)
    if samples:
        named = in_rgb(named)
    values = np.moveaxis(values, 0, 2).reshape(height, width, -1)
    return Decoded(values, replace(_tags(image, at), channels=named))


def _channels(image: Any, places: list[dict[str, int]]) -> tuple[Channel, ...]:
    tables = [
        each.get("LUTName") for each in image.xml_element.iterfind("Data//ChannelDescription")
    ]
    dyes = [each.get("DyeName", "") for each in image.xml_element.iterfind("Data//MultiBand")]
    dyes = [each.rpartition("/")[2] for each in dyes if each]
    names, colours = [], []
    for place in places:
        number, swept = place.get("C", 0), set(place) & set(SPECTRAL) & set(image.coords)
        lights = [image.coords[axis][place[axis]] * NANOMETRES for axis in sorted(swept)]
        dye = [dyes[number]] if len(dyes) == len(tables) else []
        names.append(", ".join([*dye, *(f"{each:.0f} nm" for each in lights)]))
        colours.append(colour_of_light(lights[-1]) if lights else COLOURS.get(tables[number]))
    return channels_of(len(places), names, colours)


def _tags(image: Any, at: dict[str, int]) -> Tags:
    microns = {axis: each * MICRONS["m"] for axis, each in image.coords.items() if axis in "XYZ"}
    steps = {axis: abs(float(each[1] - each[0])) for axis, each in microns.items() if len(each) > 1}
    down, across = (steps.get(axis, 0) for axis in image.frames.frame_dims[:2])
    origin = [float(microns[axis][at.get(axis, 0)]) if axis in microns else 0 for axis in "XYZ"]
    step = steps["Z"] if "Z" in at and is_plausible(steps.get("Z", 0)) else None
    tags = Tags(plane_step=step, position=Position(tuple(origin))).sized((across, down))
    times = image.coords.get("T", ())
    return tags.timed(times[1] - times[0]) if len(times) > 1 else tags
