"""Learning a phase model from labelled pixels."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from sparsegui.analysis.metallography.mapping.collage import collage_samples, least_widths
from sparsegui.analysis.metallography.mapping.context import learn_context
from sparsegui.analysis.metallography.mapping.exposure import (
    TAILS,
    Brightness,
    Exposure,
    mean_exposure,
    shared_exposures,
    tones_of,
)
from sparsegui.analysis.metallography.mapping.familiarity import familiar_from
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.painting import Layer, Phase, check_shape
from sparsegui.analysis.metallography.mapping.samples import PixelSamples
from sparsegui.analysis.metallography.mapping.sampling import PickedPixels, measure, pick
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.mapping.token_samples import TokenSamples, token_samples
from sparsegui.analysis.metallography.mapping.validation import Trial, trial_of
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.settings import REDUCTIONS, MapSettings
from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.errors import InputError
from sparsegui.imaging.image import UNLABELLED
from sparsegui.progress import Progress, in_stages, silent, span

STROKE_SMOOTHING = 0.7  # more would wipe out the thinnest lines
TEXTURE_SMOOTHING = 1.5  # where no phase has a look of its own, and so no thin lines

Value = TypeVar("Value")


class TooFewPhases(InputError):
    """Not a fault while the user is still painting."""


class MicrographSource(Hashable, Protocol):
    """Equal sources load equal micrographs."""

    def load(self) -> Micrograph: ...


class Trainer:
    """Keeps what it measured last time, so that a new stroke costs only the learning."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}
        self._used: set[Hashable] = set()
        self._latest: tuple[MicrographSource, Tiles] | None = None

    def tiles_for(self, source: MicrographSource, model: PhaseModel) -> Tiles:
        return self._tiles_of(source, model.reduction_for, model.settings.even_light)

    def _tiles_of(
        self, source: MicrographSource, reduction: Callable[[Micrograph], float], even_light: bool
    ) -> Tiles:
        """One image is kept in memory at a time."""
        tiles = self._latest[1] if self._latest and self._latest[0] == source else None
        self._latest = None
        if tiles and (tiles.reduction, tiles.even_light) != (
            reduction(tiles.micrograph),
            even_light,
        ):
            tiles = None
        if tiles is None:
            micrograph = source.load()
            tiles = Tiles(micrograph, reduction(micrograph), even_light)
        self._latest = source, tiles
        return tiles

    def train(
        self,
        layers: Mapping[MicrographSource, Layer],
        phases: Sequence[Phase],
        settings: MapSettings,
        progress: Progress = silent,
    ) -> tuple[PhaseModel, Trial | None]:
        """Phases that are painted nowhere are left out of the model."""
        self._used = set()
        reduction = float(REDUCTIONS[settings.texture])

        def tiles(source: MicrographSource) -> Tiles:
            return self._tiles_of(source, lambda _: reduction, settings.even_light)

        def pick_in(source: MicrographSource, done: float) -> PickedPixels | None:
            micrograph = tiles(source).micrograph
            check_shape(layers[source], micrograph.shape, micrograph.name)
            (pause := partial(progress, done, "Reading the strokes"))()
            return pick(tiles(source), layers[source].raster(), len(layers), pause)

        picks = {}
        for number, (source, layer) in enumerate(layers.items()):
            progress(done := 0.1 * number / len(layers), "Reading the strokes")
            key = source, layer, settings, len(layers)
            if found := self._recall(key, partial(pick_in, source, done)):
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
            return measure(
                tiles(source), (picks[source].rows, picks[source].columns), exposure, coloured, part
            )

        measured = []
        for number, (source, exposure) in enumerate(zip(picks, exposures, strict=True)):
            part = span(progress, *(0.1 + 0.5 * each / len(picks) for each in (number, number + 1)))
            work = partial(measure_in, source, exposure, part)
            measured.append(self._recall((picks[source], exposure, coloured), work))
        chosen, learning = list(picks.values()), span(progress, 0.6, 0.8)
        model, trial, by_texture = _learned(
            chosen, measured, exposures, present, settings, learning
        )

        def tokens_in(source: MicrographSource, exposure: Exposure, part: Progress) -> TokenSamples:
            return token_samples(tiles(source), picks[source], exposure, coloured, len(picks), part)

        if by_texture and settings.pretrained and has_weights():
            stages = in_stages([*zip(picks, exposures, strict=True)], span(progress, 0.8, 1))
            parts = [
                self._recall((picks[at], by, coloured, "tokens"), partial(tokens_in, at, by, part))
                for (at, by), part in stages
            ]
            joined = TokenSamples.joined(parts, chosen)
            if (context := learn_context(joined, model.network)).strength:
                model = replace(model, context=context)
                trial = trial and replace(trial, tokens=joined)
        self._known = {key: self._known[key] for key in self._used}
        return model, trial

    def _recall(self, key: Hashable, work: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = work()
        self._used.add(key)
        return self._known[key]


def _learned(
    picks: list[PickedPixels],
    measured: list[tuple[Array, Array]],
    exposures: list[Exposure],
    phases: list[Phase],
    settings: MapSettings,
    progress: Progress,
) -> tuple[PhaseModel, Trial | None, bool]:
    """Also returns whether some phases are told apart only by their wider texture."""
    order = np.full(256, UNLABELLED, np.uint8)
    order[[phase.number for phase in phases]] = range(len(phases))
    samples = PixelSamples(
        np.concatenate([values for values, _ in measured]),
        measured[0][1],
        order[np.concatenate([each.labels for each in picks])],
        np.concatenate([each.weights for each in picks]),
    )
    brightness, exposed = (
        _brightness(picks, exposures, samples.labels),
        [*zip(picks, exposures, strict=True)],
    )
    coloured = all(each.coloured for each in picks)
    outlined = sum(each.weights.sum() for each in picks if each.outlined)
    if outlined > samples.areas.sum() / 2:
        network = samples.learn(slice(None), progress)
        thin = samples.are_thin(network, brightness)
        smoothing, tolerances = (
            (0.0, (0.0,) * len(phases)) if thin else (1.0, brightness.tolerances)
        )
        alike, by_texture = list[int](), not thin
    else:
        progress(0, "Learning the phases")
        widths = least_widths(samples.measurements, samples.labels, coloured)
        cutouts = [each.cutouts.ready(exposure, order) for each, exposure in exposed]
        pasted = collage_samples(cutouts, widths, coloured)
        network = samples.learn_with(pasted, brightness, span(progress, 0.3, 1))
        apart = np.isfinite(widths)
        lines = np.concatenate([each.phases[each.lines] for each in cutouts])
        smoothing, tolerances = (
            STROKE_SMOOTHING,
            brightness.stroke_tolerances(apart, np.unique(lines)),
        )
        alike = np.flatnonzero((~(apart & apart.T)).sum(axis=1) > 1).tolist()
        smoothing = TEXTURE_SMOOTHING if len(alike) == len(phases) else smoothing
        by_texture = bool(alike) and not len(lines)
    sizes = [each.pixel_size for each in picks if each.pixel_size]
    model = PhaseModel(
        tuple(phases),
        network,
        brightness,
        smoothing,
        tolerances,
        tuple(alike),
        coloured,
        settings,
        (min(sizes), max(sizes)) if len(sizes) == len(picks) else None,
        familiar_from([at.appearance.exposed(by, coloured) for at, by in exposed]),
    )
    return model, trial_of(samples, picks), by_texture


def _painted_phases(phases: Sequence[Phase], picks: list[PickedPixels]) -> list[Phase]:
    present = [each for each in phases if any(each.number in found.labels for found in picks)]
    if len(present) < 2:
        has = f"only “{present[0].name}” is" if present else "none is"
        raise TooFewPhases(f"A map needs at least two labelled phases, and {has}.")
    return present


def _brightness(picks: list[PickedPixels], exposures: list[Exposure], labels: Array) -> Brightness:
    levels = np.concatenate(
        [exposure.apply(each.levels) for each, exposure in zip(picks, exposures, strict=True)]
    )
    by_phase = [levels[labels == phase] for phase in range(labels.max() + 1)]
    by_phase = [each.clip(*np.quantile(each, [TAILS, 1 - TAILS])) for each in by_phase]
    # In the precision of a saved model, so that saving changes no answer and no fingerprint.
    means, spreads = np.array([(each.mean(), each.std()) for each in by_phase], np.float32).T
    tones = np.array([tone for each in by_phase for tone in tones_of(each)], np.float32)
    exposure = mean_exposure(exposures, factors := _depth_factors(picks))
    white = max(each.white / factor for each, factor in zip(picks, factors, strict=True))
    return Brightness(means, spreads, tones, exposure, white)


def _depth_factors(picks: list[PickedPixels]) -> list[float]:
    return [picks[0].own.factor_to(each.own, each.white / picks[0].white) for each in picks]
