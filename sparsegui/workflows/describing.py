"""What a file or a DICOM folder holds, in figures."""

from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.files.stack import Stack, stacks_of


def describe(path: Path) -> dict[str, Any]:
    """The facts that `info` gives of a file's first series, and under `series` each one's size.

    The range is that of frame 1.
    """
    stacks = stacks_of(path)
    stack, tags = stacks[0], stacks[0].tags
    values = stack.plane(stack.frames[0].place.plane, stack.frames[0].place.time)
    extremes = [values.min(axis=(0, 1)).tolist(), values.max(axis=(0, 1)).tolist()]
    ends = [
        tags.scale_of(n).of(at) for end in extremes for n, at in enumerate(end) if at is not None
    ]
    return {
        "file": str(path),
        **_size_of(stack),
        "type": stack.dtype.name,
        "channel_names": [each.name for each in stack.channels],
        "channel_colours": [f"#{bytes(each.colour).hex()}" for each in stack.channels],
        "pixel_size": tags.physical_size,
        "plane_step": stack.spacing[2],
        "position": tags.position and tags.position.origin,
        "georeferenced": tags.georeference is not None,
        "modality": tags.modality,
        "unit": tags.unit,
        "min": min(ends, default=None),
        "max": max(ends, default=None),
        "missing": int(np.ma.getmaskarray(values)[..., 0].sum()),
        "series": [{"name": at.frames[0].place.series_name, **_count_of(at)} for at in stacks],
        "note": stack.frames[0].why_no_temperatures or None,
    }


def _size_of(stack: Stack) -> dict[str, int]:
    sizes = stack.sizes
    return {
        "width": sizes["x"],
        "height": sizes["y"],
        "channels": sizes["channel"],
        **_count_of(stack),
    }


def _count_of(stack: Stack) -> dict[str, int]:
    times, planes = ({getattr(at.place, axis) for at in stack.frames} for axis in ("time", "plane"))
    return {"frames": len(stack), "times": len(times), "planes": len(planes)}
