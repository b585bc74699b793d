"""Nikon ND2. Each position of the stage is a series."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import nd2
import numpy as np

from sparsegui.errors import require
from sparsegui.files.images.decoded import Decoded
from sparsegui.files.images.planes import Place, Plane, check_count
from sparsegui.imaging.channels import channels_of, in_rgb
from sparsegui.imaging.image import Tags, check_size, is_plausible
from sparsegui.imaging.position import Position

# nd2 raises NameError for a channel without a dye.
GARBLED = (AttributeError, LookupError, NameError, NotImplementedError, TypeError, ValueError)


def planes(stream: Any) -> list[Plane]:
    file: Any = nd2.ND2File(stream)
    facts, sizes, lock = file.attributes, file.sizes, threading.Lock()
    check_size(facts.widthPx, facts.heightPx, facts.componentCount)
    check_count(int(np.prod([sizes[axis] for axis in sizes if axis not in "CYXS"], dtype=float)))
    tags, size = _tags(file), stream.seek(0, 2)

    @cache
    def placed(first: int) -> Tags:
        """Where the stage stood for a series' first frame."""
        with suppress(*GARBLED):
            stage = file.frame_metadata(first).channels[0].position.stagePositionUm
            return replace(tags, position=Position(tuple(stage)))
        return tags

    def read(number: int, first: int) -> Decoded:
        shape = facts.heightPx, facts.widthPx, -1
        needed = facts.heightPx * facts.widthPx * facts.componentCount * file.dtype.itemsize
        require(facts.compressionType or file.is_legacy or needed <= size, "its pixels end early")
        with lock:
            frame, own = file.read_frame(number).reshape(sizes.get("C", 1), *shape), placed(first)
        frame = frame[..., 2::-1] if file.is_rgb else frame  # it has blue first
        return Decoded(np.moveaxis(frame, 0, 2).reshape(shape), own)

    # A run that was broken off has fewer frames than its loops.
    loops = [dict(each) for each in file.loop_indices[: facts.sequenceCount]]
    spots = [(each.pop("T", 0), each.pop("Z", 0), tuple(each.values())) for each in loops]
    series = {rest: number for number, rest in enumerate(sorted({rest for *_, rest in spots}))}
    firsts = {rest: number for number, (*_, rest) in reversed([*enumerate(spots)])}
    found = [
        Plane(number, partial(read, number, firsts[rest]), Place(series[rest], time, plane))
        for number, (time, plane, rest) in enumerate(spots)
    ]
    return sorted(found, key=lambda at: (at.place.series, at.place.time, at.place.plane))


def _tags(file: Any) -> Tags:
    tags, count = Tags(), file.sizes.get("C", 1)
    named = channels_of(count)
    with suppress(*GARBLED):
        listed = file.metadata.channels
        names, colours = [at.channel.name for at in listed], [at.channel.color[:3] for at in listed]
        named, volume = channels_of(count, names, colours), listed[0].volume
        across, down, step = np.multiply(volume.axesCalibration, volume.axesCalibrated).tolist()
        step = step if "Z" in file.sizes and is_plausible(step) else None
        tags = Tags(plane_step=step).sized((across, down))
    with suppress(*GARBLED):
        (loop,) = (at.parameters for at in file.experiment if at.type == "TimeLoop")
        tags = tags.timed((loop.periodDiff.avg or loop.periodMs) / 1000)
    if file.is_rgb:
        named = in_rgb(named)
    return replace(tags, channels=named)
