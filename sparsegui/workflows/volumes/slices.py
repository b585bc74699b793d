"""What a single slice takes from the rest of its series: one scale for them all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sparsegui.analysis.fusion.stated import Scanned
from sparsegui.analysis.fusion.volumes.scales import SAMPLED_VOXELS, sample_of, usual_scale
from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import ImageRef, frame_source, list_frames
from sparsegui.files.volumes.finding import is_medical
from sparsegui.files.volumes.reading import nameless_source, read_slice
from sparsegui.imaging.image import Tags
from sparsegui.imaging.levels import Range, bulk_range
from sparsegui.imaging.scanners import MOST_SCANS, SCANNERS, UPTAKE

StampedFiles = tuple[tuple[Path, int, int], ...]  # files, with their sizes and times


def scanned(frames: Sequence[ImageRef], index: int, tags: Tags) -> Scanned | None:
    if not tags.scan:
        return None
    return Scanned(tags, *_scales(frames[index])) if _are_mixed(frames) else Scanned(tags)


def sources_of(frames: Sequence[ImageRef]) -> list[dict[str, Any]]:
    """The frames as a provenance names them.

    A scan goes without its name, and with what it took from its series.
    """
    sources, mixed = [], _are_mixed(frames)
    for frame in frames:
        if not is_medical(frame.path):
            sources.append(frame_source(frame))
            continue
        scales = [astuple(each) for each in _scales(frame) if each] if mixed else []
        sources.append(nameless_source([frame]) | ({"scales": scales} if scales else {}))
    return sources


def _are_mixed(frames: Sequence[ImageRef]) -> bool:
    """The frames of one series are a stack, which has a shared scale already."""
    return len(frames) <= MOST_SCANS and len(set(map(_series_of, frames))) > 1


def _series_of(frame: ImageRef) -> object:
    return frame.slice.series if frame.slice else (frame.path, frame.place.series)


def _scales(frame: ImageRef) -> tuple[Range | None, Range | None]:
    files = [frame.path]
    if frame.slice:
        with suppress(InputError):
            files = images_in(frame.path.parent)
    listing = []
    for path in {*files, frame.path}:
        with suppress(OSError):
            listing.append((path, (status := path.stat()).st_size, status.st_mtime_ns))
    return _scales_of(_listed(tuple(sorted(listing))).get(_series_of(frame), (frame,)))


@lru_cache(4)  # a batch asks once for each slice
def _listed(listing: StampedFiles) -> dict[object, tuple[ImageRef, ...]]:
    series: dict[object, list[ImageRef]] = {}
    for path in filter(is_medical, (path for path, _, _ in listing)):
        with suppress(InputError):
            for frame in list_frames(path):
                series.setdefault(_series_of(frame), []).append(frame)
    return {key: tuple(frames) for key, frames in series.items()}


@lru_cache(16)
def _scales_of(frames: tuple[ImageRef, ...]) -> tuple[Range | None, Range | None]:
    samples, tags = [], Tags()
    for frame in frames:
        with suppress(InputError):  # a damaged neighbour is no reason to refuse this slice
            values, tags = read_slice(frame)
            if tags.modality not in SCANNERS:
                return None, None
            samples.append(sample_of(values, SAMPLED_VOXELS // len(frames) + 1))
    if not (sample := np.concatenate([[], *samples])).size:
        return None, None
    shown = usual_scale(sample, tags)
    bulk = shown if tags.modality in UPTAKE else bulk_range(sample[None])
    return bulk if tags.rescale == (1, 0) else None, shown
