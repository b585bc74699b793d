"""Fractions, grain size and thickness from a few strokes, beside a random forest on the same ones.

The method was developed on every other picture of each set, with other strokes.
Run: python -m benchmarks.few_strokes [SET…]
"""

import sys

import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from benchmarks import stroke_cases as cases
from benchmarks.phase_maps import Example, learned
from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.phase_map import map_phases
from sparsegui.analysis.metallography.mapping.training import Trainer
from sparsegui.analysis.metallography.measuring.layers import measure_layer
from sparsegui.imaging.image import UNLABELLED

SEEDS = (101, 102, 103)
STEP = 4  # the forest is asked about every fourth row and column
SETS = {
    "uhcs": lambda: [each for each in cases.labelled("uhcs_seg")[1::2] if np.ptp(each[1])],
    "superalloy": lambda: cases.labelled("super_seg")[1::2],
    "inclusions": lambda: cases.labelled("optical/inclusions")[1::2],
    "iron": lambda: cases.ductile_iron()[1::2],
    "drawn": lambda: [cases.drawn(kind, 11) for kind in cases.DRAWN],
    "layers": lambda: cases.labelled("layers")[1::2],
}


def ours(pixels, paintings):
    trainer, example = Trainer(), Example(pixels, None)
    for example.labels in paintings:
        model = learned([example], trainer)
        numbers = np.zeros(256, np.uint8)
        numbers[: len(model.phases)] = [phase.number for phase in model.phases]
        yield numbers[map_phases(trainer.tiles_for(example, model), model).labels]


def forest(pixels, paintings):
    image = ((pixels - pixels.mean()) / pixels.std()).astype(np.float32)
    channels = -1 if image.ndim == 3 else None
    features = multiscale_basic_features(image, sigma_min=1, sigma_max=16, channel_axis=channels)
    asked = features[::STEP, ::STEP]
    for strokes in paintings:
        painted = strokes != UNLABELLED
        peer = RandomForestClassifier(random_state=0).fit(features[painted], strokes[painted])
        yield peer.predict(asked.reshape(-1, asked.shape[2])).reshape(asked.shape[:2])


def scores(answer, truth):
    """The share of the field that would have to change phase for true fractions, and mean IoU."""
    truth = truth if answer.shape == truth.shape else truth[::STEP, ::STEP]
    counts = count_pairs(truth, answer, truth.max() + 1)
    error = np.abs(counts.sum(axis=0) - counts.sum(axis=1)).sum() / 2 / truth.size
    return error, Confusion((), counts, "").mean_overlap


def thickness(mask):
    return measure_layer(mask == 1, None, (1, 1)).mean


def main():
    for name in sys.argv[1:] or SETS:
        found, errors = {ours: [], forest: []}, []
        paint = cases.strokes_on_layers if name == "layers" else cases.strokes_amid
        for pixels, truth in SETS[name]():
            paintings = [paint(truth, seed) for seed in SEEDS]
            for method, results in found.items():
                answers = list(method(pixels, paintings))
                results += [scores(answer, truth) for answer in answers]
                if name == "layers" and method is ours:
                    errors += [thickness(each) / thickness(truth) - 1 for each in answers]
        for method, results in found.items():
            error, overlap = 100 * np.mean(results, axis=0)
            print(f"{name:<12}{method.__name__:<8}{error:5.1f} points off; mean IoU {overlap:.1f}%")
        if errors:
            print("Errors in thickness:", ", ".join(f"{each:+.0%}" for each in errors))


if __name__ == "__main__":
    main()
