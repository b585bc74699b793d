"""A micrograph at the size that a model works at, cut into tiles that fit in memory."""

from collections import OrderedDict
from functools import cached_property

import cv2
import numpy as np

from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.mapping.exposure import Exposure, LevelHistogram, histogram_of
from sparsegui.analysis.metallography.mapping.familiarity import Appearance, appearance_of
from sparsegui.analysis.metallography.mapping.texture import REACH, Texture, crisp, texture_of
from sparsegui.analysis.metallography.mapping.tokens import PatchTokens
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.arrays import Array, Window
from sparsegui.imaging.levels import WHITE
from sparsegui.parallel import chunks

TILE = 1024  # like REACH, a multiple of the coarsest pyramid step, so that all tiles share one grid
KEPT_TILES = 2


class Tiles:
    """Keeps the latest textures, so that a new stroke does not have them measured again."""

    def __init__(self, micrograph: Micrograph, reduction: float, even_light: bool) -> None:
        self.micrograph = micrograph = evened(micrograph) if even_light else micrograph
        self.reduction, self.even_light = reduction, even_light
        # On the file's own scale, so that images taken alike stay comparable.
        ends = micrograph.ends
        self.levels = _reduced(micrograph.levels, reduction) * ends.span + WHITE * ends.low
        self.tints = micrograph.tints
        if self.tints is not None:
            self.tints = _reduced(self.tints, reduction) * np.float32(ends.span)
        self.present = micrograph.present
        if self.present is not None:
            self.present = _reduced(self.present.astype(np.float32), reduction) > 0.5
        rows, columns = (_cuts(side) for side in self.levels.shape)
        self.windows: list[Window] = [(down, across) for down in rows for across in columns]
        self._kept: OrderedDict[tuple[int, Exposure, bool], Texture] = OrderedDict()

    @cached_property
    def crisp(self) -> Array:
        return crisp(self.levels)

    @cached_property
    def histogram(self) -> LevelHistogram:
        return histogram_of(self.levels, self.crisp, self.present)

    @cached_property
    def appearance(self) -> Appearance:
        return appearance_of(self.levels, self.tints, self.present)

    @cached_property
    def tokens(self) -> PatchTokens:
        return PatchTokens(self.levels)

    def texture(self, number: int, exposure: Exposure, coloured: bool) -> tuple[Texture, Window]:
        """The texture of a tile with its surroundings, and where in that the tile lies."""
        window = self.windows[number]
        rows, columns = (slice(max(0, cut.start - REACH), cut.stop + REACH) for cut in window)
        if (key := (number, exposure, coloured)) not in self._kept:
            while len(self._kept) >= KEPT_TILES:
                self._kept.popitem(last=False)
            image, tints = exposure.apply(self.levels[rows, columns]), None
            if coloured:
                tints = np.zeros((*image.shape, 2), np.float32)
                if self.tints is not None:
                    tints[:] = self.tints[rows, columns] / exposure.spread
            self._kept[key] = texture_of(image, tints)
        down, across = (
            slice(cut.start - wide.start, cut.stop - wide.start)
            for cut, wide in zip(window, (rows, columns), strict=True)
        )
        return self._kept[key], (down, across)


def _cuts(side: int) -> list[slice]:
    return chunks(side, side if side <= TILE + 2 * REACH else TILE)


def _reduced(values: Array, reduction: float) -> Array:
    size = [max(8, round(side / reduction)) for side in values.shape[1::-1]]
    return values if reduction == 1 else cv2.resize(values, size, interpolation=cv2.INTER_AREA)
