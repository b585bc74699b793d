"""Learning a phase model from labelled pixels, and testing it on some that it was not shown."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.exposure import (
    TAILS,
    Brightness,
    Exposure,
    mean_exposure,
    shared_exposures,
)
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.network import Network, learn_network
from sparsegui.analysis.metallography.mapping.painting import Layer, Phase, check_shape
from sparsegui.analysis.metallography.mapping.sampling import PickedPixels, measure, pick
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.settings import REDUCTIONS, MapSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent, span

BALANCE = 0.35  # 0 would draw phases by their area, and 1 all alike
THIN_LOSS = 0.03  # of a phase's overlap with its labels
FOLDS = 3
PATCH = 64  # the side of the parts that are held out of a single image

Value = TypeVar("Value")


class TooFewPhases(InputError):
    """Not a fault while the user is still painting."""


class MicrographSource(Hashable, Protocol):
    """Equal sources load equal micrographs."""

    def load(self) -> Micrograph: ...


@dataclass(frozen=True)
class PixelSamples:
    """`labels` number the model's phases. Each sample stands for `areas` labelled pixels."""

    measurements: Array
    kinds: Array
    labels: Array
    areas: Array
    folds: Array
    held_out: str

    def learn(self, chosen: Array | slice, progress: Progress) -> Network:
        labels, areas = np.unique(self.labels[chosen], return_inverse=True)[1], self.areas[chosen]
        weights = areas * np.bincount(labels, areas)[labels] ** -BALANCE
        network = learn_network(self.measurements[chosen], labels, weights, self.kinds, progress)
        return network.calibrated(self.measurements[chosen], labels, areas)


class Trainer:
    """Keeps what it measured last time, so that a new stroke costs only the learning."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}
        self._used: set[Hashable] = set()
        self._latest: tuple[MicrographSource, Tiles] | None = None

    def tiles_of(self, source: MicrographSource, reduction: Callable[[Micrograph], float]) -> Tiles:
        """One image is kept in memory at a time."""
        tiles = self._latest[1] if self._latest and self._latest[0] == source else None
        self._latest = None
        micrograph = tiles.micrograph if tiles else source.load()
        if tiles is None or tiles.reduction != reduction(micrograph):
            tiles = Tiles(micrograph, reduction(micrograph))
        self._latest = source, tiles
        return tiles

    def train(
        self,
        layers: Mapping[MicrographSource, Layer],
        phases: Sequence[Phase],
        settings: MapSettings,
        progress: Progress = silent,
    ) -> tuple[PhaseModel, PixelSamples]:
        """Phases that are painted nowhere are left out of the model."""
        self._used = set()
        reduction = float(REDUCTIONS[settings.texture])

        def tiles(source: MicrographSource) -> Tiles:
            return self.tiles_of(source, lambda _: reduction)

        def pick_in(source: MicrographSource, done: float) -> PickedPixels:
            micrograph = tiles(source).micrograph
            check_shape(layers[source], micrograph.shape, micrograph.name)
            progress(done, "Reading the strokes")
            return pick(tiles(source), layers[source].raster(), len(layers))

        picks = {}
        for number, (source, layer) in enumerate(layers.items()):
            progress(done := 0.1 * number / len(layers), "Reading the strokes")
            key = source, layer, reduction, len(layers)
            found = self._recall(key, partial(pick_in, source, done))
            if len(found.labels):
                picks[source] = found
        present = _painted_phases(phases, list(picks.values()))
        exposures = shared_exposures(
            [each.own for each in picks.values()],
            [each.levels for each in picks.values()],
            np.concatenate([each.labels for each in picks.values()]),
            _depth_factors(list(picks.values())),
        )
        coloured = all(each.coloured for each in picks.values())

        def measure_in(
            source: MicrographSource, exposure: Exposure, part: Progress
        ) -> tuple[Array, Array]:
            return measure(tiles(source), picks[source], exposure, coloured, part)

        measured = []
        for number, (source, exposure) in enumerate(zip(picks, exposures, strict=True)):
            part = span(progress, *(0.1 + 0.5 * each / len(picks) for each in (number, number + 1)))
            work = partial(measure_in, source, exposure, part)
            measured.append(self._recall((picks[source], exposure, coloured), work))
        self._known = {key: self._known[key] for key in self._used}
        samples = _samples(list(picks.values()), measured, present)
        sizes = [each.pixel_size for each in picks.values() if each.pixel_size]
        network = samples.learn(slice(None), span(progress, 0.6, 1))
        brightness = _brightness(list(picks.values()), exposures, samples.labels)
        model = PhaseModel(
            tuple(present),
            network,
            brightness,
            _is_thin(network, brightness, samples),
            coloured,
            settings,
            (min(sizes), max(sizes)) if len(sizes) == len(picks) else None,
        )
        return model, samples

    def _recall(self, key: Hashable, work: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = work()
        self._used.add(key)
        return self._known[key]


def validated(model: PhaseModel, samples: PixelSamples, progress: Progress = silent) -> PhaseModel:
    """A phase is tested only where the rest of the labels show it too."""
    count = len(model.phases)
    counts = np.zeros((count, count))
    for fold in range(FOLDS):
        held = samples.folds == fold
        known = np.unique(samples.labels[~held])
        tested = held & np.isin(samples.labels, known)
        if len(known) > 1 and tested.any():
            network = samples.learn(~held, span(progress, fold / FOLDS, (fold + 1) / FOLDS))
            measurements, probabilities = (
                samples.measurements[tested],
                np.zeros((count, tested.sum())),
            )
            probabilities[known] = network.sample_probabilities(measurements)
            if not model.thin:
                probabilities = model.brightness.weigh(probabilities, measurements[:, 0])
            answers = probabilities.argmax(axis=0)
            counts += count_pairs(samples.labels[tested], answers, count, samples.areas[tested])
    confusion = Confusion(model.names, counts, samples.held_out) if counts.any() else None
    return replace(model, validation=confusion)


def _is_thin(network: Network, brightness: Brightness, samples: PixelSamples) -> bool:
    """Lines and specks of a few pixels have no brightness of their own, and the labels show it."""
    probabilities, overlaps = network.sample_probabilities(samples.measurements), []
    for each in (probabilities, brightness.weigh(probabilities, samples.measurements[:, 0])):
        counts = count_pairs(samples.labels, each.argmax(axis=0), len(probabilities), samples.areas)
        overlaps.append(Confusion((), counts, "").overlaps)
    return bool(np.max(overlaps[0] - overlaps[1]) > THIN_LOSS)


def _painted_phases(phases: Sequence[Phase], picks: list[PickedPixels]) -> list[Phase]:
    present = [each for each in phases if any(each.number in found.labels for found in picks)]
    if len(present) < 2:
        has = f"only “{present[0].name}” is" if present else "none is"
        raise TooFewPhases(f"A map needs at least two labelled phases, and {has}.")
    return present


def _samples(
    picks: list[PickedPixels], measured: list[tuple[Array, Array]], phases: list[Phase]
) -> PixelSamples:
    order = np.zeros(256, np.intp)
    order[[phase.number for phase in phases]] = range(len(phases))
    if len(picks) > 1:
        folds = np.repeat(np.arange(len(picks)), [len(each.labels) for each in picks])
        held_out = "holding out whole images"
    else:
        folds = picks[0].rows // PATCH + picks[0].columns // PATCH
        held_out = "holding out parts of the one labelled image, which flatters"
    return PixelSamples(
        np.concatenate([values for values, _ in measured]),
        measured[0][1],
        order[np.concatenate([each.labels for each in picks])],
        np.concatenate([each.weights for each in picks]),
        folds % FOLDS,
        held_out,
    )


def _brightness(picks: list[PickedPixels], exposures: list[Exposure], labels: Array) -> Brightness:
    levels = np.concatenate(
        [exposure.apply(each.levels) for each, exposure in zip(picks, exposures, strict=True)]
    )
    by_phase = [levels[labels == phase] for phase in range(labels.max() + 1)]
    by_phase = [each.clip(*np.quantile(each, [TAILS, 1 - TAILS])) for each in by_phase]
    # In the precision of a saved model, so that saving changes no answer and no fingerprint.
    means, spreads = np.array([(each.mean(), each.std()) for each in by_phase], np.float32).T
    exposure = mean_exposure(exposures, factors := _depth_factors(picks))
    white = max(each.white / factor for each, factor in zip(picks, factors, strict=True))
    return Brightness(means, spreads, exposure, white)


def _depth_factors(picks: list[PickedPixels]) -> list[float]:
    return [picks[0].own.factor_to(each.own, each.white / picks[0].white) for each in picks]
