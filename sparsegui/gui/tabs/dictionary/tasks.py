"""The Dictionary tab's work. It runs off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sparsegui import engine
from sparsegui.arrays import Array
from sparsegui.files.images.reader import ImageRef
from sparsegui.gui.picture import Picture, difference_picture, levels_picture
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary

HEAT_CELLS = 120  # a side, at most: finer ones would vanish on the screen
HEAT = (255, 120, 0)


@dataclass(frozen=True)
class ImageTrial:
    """A dictionary tried on an image. `pictures` are the original, the rebuilt and the residual."""

    frame: ImageRef
    usage: engine.Usage
    curve: Array
    pictures: tuple[Picture, Picture, Picture]

    def heat(self, atom: int) -> tuple[Picture, Array]:
        """A tint on the patches that use an atom, by its coefficient's size, and where it lies."""
        usage = self.usage
        pool = -(-max(usage.indices.shape[:2]) // HEAT_CELLS)
        heat, step = usage.heat(atom, pool), pool * usage.stride
        pixels = np.full((*heat.shape, 4), (*HEAT, 0), np.uint8)
        pixels[heat > 0, 3] = 50 + 205 * np.sqrt(heat[heat > 0] / heat.max())
        centre = (usage.side - 1 + step - usage.stride) / 2
        to_view = np.array([[step, 0, centre], [0, step, centre], [0, 0, 1]])
        return Picture([pixels], heat, crisp=True), to_view


@dataclass(frozen=True)
class Inspection:
    """All that is shown of one dictionary."""

    anatomy: engine.Anatomy
    coherence: Picture
    trial: ImageTrial | None

    @property
    def dictionary(self) -> Dictionary:
        return self.anatomy.dictionary

    def spare_atoms(self) -> list[int]:
        """The duplicates, and those that the image does not use."""
        dead = self.trial.usage.counts == 0 if self.trial else False
        return np.flatnonzero(self.anatomy.duplicate | dead).tolist()


@dataclass(frozen=True)
class Comparison:
    other: Inspection
    twins: float | None


def study(
    dictionary: Dictionary, frame: ImageRef | None, sparsity: int, progress: Progress
) -> Inspection:
    progress(0, "Measuring the atoms")
    anatomy, coherence = _anatomy(dictionary)
    if frame is None:
        return Inspection(anatomy, coherence, None)
    current = frame.refreshed()
    levels, original = _levels(current, dictionary.colours)
    usage = engine.code_image(dictionary, levels, sparsity, span(progress, 0.1, 1))
    usage.pursue(0, 0)  # so that the pointer never waits for a kernel to load
    pictures = original, levels_picture(usage.rebuilt), difference_picture(levels, usage.rebuilt)
    trial = ImageTrial(frame, usage, _curve(dictionary, current), pictures)
    return Inspection(anatomy, coherence, trial)


# Kept for the two dictionaries and the one image in view, so that the slider recodes and no more.
@lru_cache(2)
def _anatomy(dictionary: Dictionary) -> tuple[engine.Anatomy, Picture]:
    anatomy = engine.dissect(dictionary)
    values = anatomy.coherence * np.float16(1 / 255)
    return anatomy, Picture(levels_picture(anatomy.coherence).levels, values, crisp=True)


@lru_cache(2)
def _levels(frame: ImageRef, colours: int) -> tuple[Array, Picture]:
    read = engine.colour_levels if colours > 1 else engine.grey_levels
    levels = read(frame.read().with_alpha(), frame.name)[0]
    return levels, levels_picture(levels)


@lru_cache(2)
def _curve(dictionary: Dictionary, frame: ImageRef) -> Array:
    return engine.error_curve(dictionary, _levels(frame, dictionary.colours)[0], silent)
