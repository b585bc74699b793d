"""Testing a model on labels that it was not shown.

Only images that are labelled all over can do that. Strokes lie where a phase is plain to see, and
a model gets those places right however wrong its map is.
"""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.context import learn_context
from sparsegui.analysis.metallography.mapping.model import PhaseModel
from sparsegui.analysis.metallography.mapping.samples import PixelSamples
from sparsegui.analysis.metallography.mapping.sampling import PickedPixels
from sparsegui.analysis.metallography.mapping.token_samples import TokenSamples
from sparsegui.arrays import Array
from sparsegui.progress import Progress, silent, span

FOLDS = 3


@dataclass(frozen=True)
class Trial:
    """Each of the `samples` is held out with the others of its fold."""

    samples: PixelSamples
    folds: Array
    method: str
    tokens: TokenSamples | None = None  # if the model has a context, only these are tested


def trial_of(samples: PixelSamples, picks: list[PickedPixels]) -> Trial | None:
    if not all(each.complete and each.outlined for each in picks):
        return None
    if len(picks) == 1:
        method = "in large parts of the labelled image that it had not learned from"
        return Trial(samples, picks[0].blocks.sum(axis=1) % FOLDS, method)
    images = np.repeat(np.arange(len(picks)), [len(each.labels) for each in picks])
    return Trial(samples, images % FOLDS, "in images that it had not learned from")


def validated(model: PhaseModel, trial: Trial | None, progress: Progress = silent) -> PhaseModel:
    """A phase is tested only where the rest of the labels show it too."""
    if trial is None:
        return model
    samples, count = trial.samples, len(model.phases)
    counts = np.zeros((count, count))
    tokens = trial.tokens
    rows = tokens.picked if tokens else np.arange(len(samples.labels))
    labels, areas = samples.labels[rows], (tokens or samples).areas
    for fold in range(FOLDS):
        held = trial.folds == fold
        known = np.unique(samples.labels[~held])
        tested = held[rows] & np.isin(labels, known)
        if len(known) > 1 and tested.any():
            network = samples.learn(~held, span(progress, fold / FOLDS, (fold + 1) / FOLDS))
            measurements = samples.measurements[rows[tested]]
            probabilities = np.zeros((count, len(measurements)))
            probabilities[known] = network.sample_probabilities(measurements)
            if tokens and np.array_equal(np.unique(labels[~held[rows]]), known):
                context = learn_context(tokens, network, ~held[rows])
                probabilities[known] *= np.exp(context.scores(tokens.tokens[tested]).T)
                probabilities /= probabilities.sum(axis=0)
            probabilities = model.brightness.weigh(
                probabilities, measurements[:, 0], model.tolerances
            )
            counts += count_pairs(
                labels[tested], probabilities.argmax(axis=0), count, areas[tested]
            )
    confusion = Confusion(model.names, counts, trial.method) if counts.any() else None
    return replace(model, validation=confusion)
