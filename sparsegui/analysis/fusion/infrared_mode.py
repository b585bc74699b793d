"""The mode `infrared`: a photograph, and a thermal or near-infrared image."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from sparsegui.analysis.fusion.alignment.sensors import Search, place_sensors
from sparsegui.analysis.fusion.clues import Clues
from sparsegui.analysis.fusion.kinship import thumbnail
from sparsegui.analysis.fusion.sensors import fuse_with_highlights
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.geometry import Placement, PointPair, fitted, warp
from sparsegui.imaging.alignment.likeness import edge_directions, edge_likeness, reduce, thumbnails
from sparsegui.imaging.filters import blur
from sparsegui.progress import Progress

MANY_EDGES = 0.2  # correlation, in thumbnails
BEYOND_CHANCE = 4.7  # 5.2 or more for the benchmarks' infrared pairs, to 4.1 for 300 unrelated ones
BEYOND_SEARCHING = 7  # the search lifted unrelated pairs to 4.7
FINE_SIDE, SLIP = 256, 5  # pixels
SEARCH = Search(largest_scale=2, scales=29, information_weight=0)

fuse = partial(fuse_with_highlights, 1, "infrared image")


def suits(clues: Clues) -> str:
    sources = clues.sources
    if len(sources) != 2 or not clues.strangers:
        return ""
    if clues.will_be_aligned or _share_edges(sources):
        return "Chose infrared: the images differ as those of two cameras do."
    if _share_edges_elsewhere(sources, clues.progress):
        return "Chose infrared, but the images do not lie on each other: align the sensors."
    return ""


def _share_edges(sources: Sources) -> bool:
    small = thumbnail(sources, 0), thumbnail(sources, 1)
    if edge_likeness(*thumbnails(*small, fitted(small[0].shape, small[1].shape))) >= MANY_EDGES:
        return True
    return _edge_peak(sources.grey(0), sources.grey(1)) >= BEYOND_CHANCE


def _share_edges_elsewhere(sources: Sources, progress: Progress) -> bool:
    try:
        found = place_sensors(sources, SEARCH, (), progress)
    except InputError:
        return False
    laid = (warp(sources.grey(at), found.transforms[at], found.shape) for at in (0, 1))
    return _edge_peak(*laid) >= BEYOND_SEARCHING


def _edge_peak(first: Array, second: Array) -> float:
    """How much better edges meet about here than at any other shift, in standard deviations."""
    first = reduce(first, max(1, max(first.shape) / FINE_SIDE))
    second = cv2.resize(second, first.shape[::-1], interpolation=cv2.INTER_AREA)
    spectra = []
    for edges in map(edge_directions, (first, second)):
        edges -= blur(edges, 4)  # a horizon, or a border, meets another by chance
        edges[:3] = edges[-3:] = edges[:, :3] = edges[:, -3:] = 0
        spectra.append(np.fft.fft2(edges @ [1, 1j]))
    meeting = np.fft.ifft2(spectra[0] * spectra[1].conj()).real
    near = np.roll(meeting, (SLIP, SLIP), (0, 1))[: 2 * SLIP + 1, : 2 * SLIP + 1]
    return float(near.max() / (meeting.std() + 1e-9))


def place(
    sources: Sources, settings: FusionSettings, points: Sequence[PointPair], progress: Progress
) -> Placement:
    return place_sensors(sources, SEARCH if settings.align_sensors else None, points, progress)
