"""Zeiss CZI. Each scene is a series, with its tiles put together."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO
from xml.etree import ElementTree

import czifile
import imagecodecs
import numpy as np

from sparsegui.arrays import Array, Colour
from sparsegui.errors import require
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.planes import Place, Plane, check_count
from sparsegui.imaging.channels import BLUE, GREEN, RED, Channel, channels_of
from sparsegui.imaging.image import Tags, check_size, is_plausible
from sparsegui.imaging.lengths import MICRONS
from sparsegui.imaging.position import Position

# Python 3.11 gets a czifile of 2019, which has other names, and lacks ZEN's present compression.
OLD = czifile.__version__.startswith("2019")
ZSTD, ZSTD_WITH_HEADER = 5, 6
KNOWN_COMPRESSIONS = (0, 4, ZSTD, ZSTD_WITH_HEADER) if OLD else range(8)
GARBLED = (AttributeError, LookupError, TypeError, ValueError)


class _Tile:
    def __init__(self, entry: Any) -> None:
        axes = (entry.axes if OLD else entry.dims)[:-1]  # the last is a pixel's samples
        self.entry, self.samples = entry, entry.shape[-1]
        self.at, sizes = (
            dict(zip(axes, each, strict=False)) for each in (entry.start, entry.shape)
        )
        self.scene = self.at.pop("S", 0) if OLD else max(entry.scene_index, 0)
        self.left, self.top = self.at.pop("X"), self.at.pop("Y")
        self.width, self.height = sizes["X"], sizes["Y"]
        self.time, self.plane, self.channel = (self.at.pop(axis, 0) for axis in "TZC")
        self.series = self.scene, *self.at.values()
        if math.prod(entry.shape) != self.width * self.height * self.samples:
            raise NotImplementedError("it is a line scan")

    def read(self, czi: Any) -> Array:
        entry, shape = self.entry, (self.height, self.width, self.samples)
        if entry.compression not in KNOWN_COMPRESSIONS:
            raise NotImplementedError(f"its compression is number {entry.compression}")
        if not OLD:
            return entry.read_segment_data(czi).data().reshape(shape)[..., :3]
        block, dtype = entry.data_segment(), np.dtype(entry.dtype).base
        require(block.data_offset + block.data_size <= czi._fh.size, "its pixels end early")
        if entry.compression not in (ZSTD, ZSTD_WITH_HEADER):
            return block.data().reshape(shape)[..., :3]
        data = block.data(raw=True)
        header = data[: data[0]] if entry.compression == ZSTD_WITH_HEADER else b""
        size = math.prod(shape) * dtype.itemsize
        content = np.frombuffer(imagecodecs.zstd_decode(data[len(header) :], out=size), np.uint8)
        if header == b"\3\1\1":  # all the low bytes come before all the high ones
            content = content.reshape(2, -1).T.ravel()
        return content.view(dtype).reshape(shape)[..., 2::-1]


def planes(stream: BinaryIO) -> list[Plane]:
    czi: Any = czifile.CziFile(stream)
    entries = [each for each in czi.subblock_directory if each.shape == each.stored_shape]
    if not entries or any(each.file_part for each in entries):
        raise NotImplementedError("it is resampled, or in several files")
    frames: dict[Any, dict[tuple[int, int], list[_Tile]]] = defaultdict(lambda: defaultdict(list))
    for tile in map(_Tile, sorted(entries, key=lambda each: each.mosaic_index or 0)):
        frames[tile.series][tile.time, tile.plane].append(tile)
    about, found = ElementTree.fromstring(czi.metadata() or "<none/>"), list[Plane]()
    for number, (series, own) in enumerate(sorted(frames.items())):
        tiles = [tile for each in own.values() for tile in each]
        box = (
            *(min(getattr(at, side) for at in tiles) for side in ("left", "top")),
            max(at.left + at.width for at in tiles),
            max(at.top + at.height for at in tiles),
        )
        channels = sorted({(at.channel, at.samples) for at in tiles})
        scene = about.find(
            f"Metadata/Information/Image/Dimensions/S/Scenes/Scene[@Index='{series[0]}']"
        )
        name, tags = "" if scene is None else scene.get("Name", ""), _tags(about, scene, channels)
        first = [min(each) for each in zip(*own, strict=True)]
        for time, plane in sorted(own):
            place = Place(number, time - first[0], plane - first[1], name)
            read = partial(_read, czi, own[time, plane], box, channels, tags)
            found.append(Plane(len(found), read, place))
        check_count(len(found))
    return found


def _read(
    czi: Any, tiles: list[_Tile], box: tuple[int, ...], channels: list[tuple[int, int]], tags: Tags
) -> Decoded:
    (left, top, right, bottom), depths = box, [min(samples, 3) for _, samples in channels]
    check_size(right - left, bottom - top, sum(depths))
    dtype = np.result_type(*{np.dtype(tile.entry.dtype).base for tile in tiles})
    if dtype.kind == "c":
        raise NotImplementedError("its pixels are complex numbers")
    if len(tiles) == len(channels) == 1 and (tiles[0].width, tiles[0].height) == (
        right - left,
        bottom - top,
    ):
        return Decoded(tiles[0].read(czi), tags)
    values = np.zeros((sum(depths), bottom - top, right - left), dtype)
    missing = np.ones(values.shape[1:], bool)
    for tile in tiles:
        first = sum(depths[: channels.index((tile.channel, tile.samples))])
        down, across = tile.top - top, tile.left - left
        window = np.s_[down : down + tile.height, across : across + tile.width]
        samples = np.moveaxis(tile.read(czi), -1, 0)
        values[first : first + len(samples), *window], missing[window] = samples, False
    return Decoded(np.moveaxis(values, 0, -1), tags, missing=missing)


def _tags(about: Any, scene: Any, channels: list[tuple[int, int]]) -> Tags:
    def length(axis: str) -> float:
        with suppress(*GARBLED):
            return (
                float(about.findtext(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value"))
                * MICRONS["m"]
            )
        return 0

    step = length("Z") if is_plausible(length("Z")) else None
    tags = Tags(plane_step=step).sized((length("X"), length("Y") or length("X")))
    with suppress(*GARBLED):
        interval = "Metadata/Information/Image/Dimensions/T/Positions/Interval/Increment"
        tags = tags.timed(float(about.findtext(interval)))
    with suppress(*GARBLED):
        x, y = map(float, scene.findtext("CenterPosition").split(","))
        tags = replace(tags, position=Position((x, y, 0)))
    listed = [
        about.findall(f"Metadata/{at}/Channels/Channel")
        for at in ("DisplaySetting", "Information/Image/Dimensions")
    ]
    entries = [[each[at] for each in listed if 0 <= at < len(each)] for at, _ in channels]
    names = [next((at.get("Name") for at in each if at.get("Name")), "") for each in entries]
    named = channels_of(
        len(channels), names, [next(filter(None, map(_colour, at)), None) for at in entries]
    )
    if [samples > 1 for _, samples in channels] == [True]:
        return tags
    spread = [
        [Channel(channel.name, at) for at in (RED, GREEN, BLUE)] if samples > 1 else [channel]
        for channel, (_, samples) in zip(named, channels, strict=True)
    ]
    return replace(tags, channels=tuple(channel for each in spread for channel in each))


def _colour(channel: Any) -> Colour | None:
    with suppress(*GARBLED):
        red, green, blue = bytes.fromhex(channel.findtext("Color")[-6:])
        return red, green, blue
    return None
