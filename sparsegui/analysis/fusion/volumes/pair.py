"""Two volumes in one space, and their fusion on any grid in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.fusion.modes import AUTO
from sparsegui.analysis.fusion.volumes.overlay import UPTAKE_PALETTE, Overlay
from sparsegui.analysis.fusion.volumes.placing import MOVED, NOT_REFINED, placed
from sparsegui.analysis.fusion.volumes.scales import recognised, sample_of, scale_words, usual_scale
from sparsegui.analysis.fusion.volumes.settings import GREY, WINDOWS, VolumeSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.levels import Range
from sparsegui.imaging.reslicing import resliced
from sparsegui.imaging.scanners import CT_WINDOWS, UPTAKE
from sparsegui.imaging.volume import Grid, Volume
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress

AS_FINE = 1.01  # a ratio of voxel volumes; spacings are stored rounded


@dataclass(frozen=True)
class Layer:
    """A volume with its usual `scale`. It was the `given`th, counted from 0."""

    volume: Volume
    scale: Range
    given: int


@dataclass(frozen=True)
class VolumePair:
    """`layers` are the usual base and overlay. The result lies on the grid of the `finer` one."""

    layers: tuple[Layer, Layer]
    finer: int
    notes: tuple[str, ...]

    @property
    def grid(self) -> Grid:
        return self.layers[self.finer].volume.grid

    @property
    def coarser(self) -> Volume:
        return self.layers[1 - self.finer].volume

    @property
    def unsure(self) -> bool:
        """Whether the user should check that the two lie on each other."""
        return MOVED in self.notes or NOT_REFINED in self.notes

    def values_on(self, plane: Grid) -> dict[Volume, Array]:
        return {each.volume: resliced(each.volume, plane)[0] for each in self.layers}

    def fused(self, settings: VolumeSettings) -> "FusedVolumes":
        base, top = self.layers[::-1] if settings.swap else self.layers
        palette = settings.overlay_palette
        if palette == AUTO:
            palette = UPTAKE_PALETTE if top.volume.tags.modality in UPTAKE else GREY
        overlay = Overlay(
            _scale_of(base, settings.ct_window, settings.base_from, settings.base_to),
            _scale_of(top, settings.ct_window, settings.overlay_from, settings.overlay_to),
            palette,
            settings.overlay_opacity,
        )
        return FusedVolumes(self, base.volume, top.volume, overlay)


@dataclass(frozen=True)
class FusedVolumes:
    """Planes are drawn when they are asked for, so that another look costs nothing."""

    pair: VolumePair
    base: Volume
    top: Volume
    overlay: Overlay

    @property
    def notes(self) -> list[str]:
        look = self.overlay
        colours = "grey" if look.palette == GREY else "colour"
        over = f"{self.top.title} in {colours}, {scale_words(look.scale, self.top.tags)}"
        under = f"{self.base.title} in grey, {scale_words(look.base_scale, self.base.tags)}"
        return [f"{over}, over {under}, in every slice.", *self.pair.notes]

    def coloured(self, values: Mapping[Volume, Array]) -> Array:
        return self.overlay.render(values[self.base], values[self.top])

    def voxels(self, progress: Progress) -> Array:
        def plane(number: int) -> Array:
            return self.coloured(self.pair.values_on(self.pair.grid.plane(number)))

        voxels = np.empty((self.pair.grid.shape[0], *plane(0).shape), np.uint8)
        for number, pixels in enumerate(parallel_map(plane, range(len(voxels)))):
            progress(number / len(voxels), "Fusing")
            voxels[number] = pixels
        return voxels


def pair_volumes(first: Volume, second: Volume, refine: bool, progress: Progress) -> VolumePair:
    """Their order makes no difference."""
    layers = sorted([_layer(first, second, 0), _layer(second, first, 1)], key=_height)
    base, top = (each.volume.grid for each in layers)
    ratio = base.voxel_volume / top.voxel_volume
    finer = int(ratio > AS_FINE or (ratio > 1 / AS_FINE and top.capacity > AS_FINE * base.capacity))
    coarse = layers[1 - finer]
    moved, notes = placed(layers[finer].volume, coarse.volume, refine, progress)
    layers[1 - finer] = Layer(moved, coarse.scale, coarse.given)
    notes += [note for each in layers for note in each.volume.notes]
    return VolumePair((layers[0], layers[1]), finer, tuple(notes))


def _layer(volume: Volume, partner: Volume, given: int) -> Layer:
    if not (sample := sample_of(volume.values)).size:
        raise InputError(f"{volume.name}: it holds no values.")
    volume = recognised(volume, sample, partner)
    return Layer(volume, usual_scale(sample, volume.tags), given)


def _height(layer: Layer) -> tuple[object, ...]:
    """Uptake lies on top and CT at the bottom. The rest only keeps the order from mattering."""
    volume, modality = layer.volume, layer.volume.tags.modality
    middle = volume.values[len(volume.values) // 2].tobytes()
    shape = volume.grid.voxel_volume, volume.grid.matrix.tolist()
    return modality in UPTAKE, modality != "CT", *shape, layer.scale.high, middle


def _scale_of(layer: Layer, window: str, low: float | None, high: float | None) -> Range:
    usual = layer.scale
    if window != AUTO and layer.volume.tags.unit == "HU":
        usual = Range(*CT_WINDOWS[WINDOWS[window]])
    scale = Range(usual.low if low is None else low, usual.high if high is None else high)
    if scale.span <= 0:
        words = scale_words(scale, layer.volume.tags)
        raise InputError(f"The scale of {layer.volume.title} must rise, not run {words}.")
    return scale
