"""Quality and speed of phase maps, beside a random forest on scikit-image's multiscale features.

Run: python -m benchmarks.phase_maps [strokes|stroke_time|outlines]
It uses the pretrained descriptor if that is there; SPARSEGUI_MODELS=/nowhere runs without.
"""

import json
import sys
import time

import cv2
import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from benchmarks.datasets import METAL
from sparsegui import read_image
from sparsegui.analysis.confusion import Confusion, count_pairs
from sparsegui.analysis.metallography.mapping.painting import Imported, Layer, Phase
from sparsegui.analysis.metallography.mapping.phase_map import map_phases
from sparsegui.analysis.metallography.mapping.training import Trainer
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.imaging.image import UNLABELLED, Image

FOREST_SAMPLES = 100_000


class Example:
    def __init__(self, pixels, labels):
        self.pixels, self.labels = pixels, labels

    def load(self):
        return prepare_micrograph(Image(self.pixels), "example")


def examples(name, step):
    return {
        path.stem: Example(
            read_image(path).pixels,
            read_image(next((METAL / name / "labels").glob(f"{path.stem}.*"))).pixels // step,
        )
        for path in sorted((METAL / name / "images").iterdir())
    }


def learned(train, trainer, pretrained=True):
    phases = [Phase(number, str(number)) for number in range(4)]
    layers = {each: Layer(each.labels.shape, (Imported.of(each.labels),)) for each in train}
    return trainer.train(layers, phases, MapSettings(pretrained=pretrained))[0]


def ours(train, test):
    model = learned(train, trainer := Trainer())
    numbers = np.array([phase.number for phase in model.phases])
    return [numbers[map_phases(trainer.tiles_for(each, model), model).labels] for each in test]


def forest(train, test, standardise=True, **options):
    features = {}
    for each in {*train, *test}:
        image = each.pixels.astype(np.float32)
        image = (image - image.mean()) / image.std() if standardise else image / 255
        features[each] = multiscale_basic_features(image, sigma_min=1, sigma_max=16)
    rows = np.concatenate([features[each][each.labels != UNLABELLED] for each in train])
    labels = np.concatenate([each.labels[each.labels != UNLABELLED] for each in train])
    some = np.random.default_rng(0).permutation(len(labels))[:FOREST_SAMPLES]
    peer = RandomForestClassifier(n_jobs=-1, random_state=0, **options).fit(
        rows[some], labels[some]
    )
    return [peer.predict(features[each].reshape(each.pixels.size, -1)) for each in test]


def small_forest(train, test):
    return forest(train, test, n_estimators=50, max_depth=10)


def raw_forest(train, test):
    return forest(train, test, standardise=False)


def scores(answers, truths):
    count = max(each.labels.max() for each in truths) + 1
    counts = sum(count_pairs(t.labels, a, count) for a, t in zip(answers, truths, strict=True))
    confusion = Confusion((), counts, "")
    return f"{confusion.accuracy:.1%} / {confusion.mean_overlap:.1%}"


def cross_validate(title, known, folds, methods, untuned):
    for method in methods:
        answers = {}
        for fold in folds:
            train = [each for name, each in known.items() if name not in fold]
            answers |= zip(fold, method(train, [known[name] for name in fold]), strict=True)
        whole, apart = (
            scores([answers[name] for name in names], [known[name] for name in names])
            for names in (answers, untuned)
        )
        print(f"{title:<14}{method.__name__:<13} accuracy / mean IoU {whole}; not tuned on {apart}")


def scribbled(example):
    """Three straight strokes a phase, 5 pixels wide and up to 100 long, clear of its borders."""
    random, strokes = np.random.default_rng(0), np.full_like(example.labels, UNLABELLED)
    for phase in np.unique(example.labels):
        inside = cv2.erode((example.labels == phase).astype(np.uint8), np.ones((3, 3), np.uint8))
        for y, x in random.permutation(np.argwhere(inside))[:3]:
            angle, line = random.uniform(0, np.pi), np.zeros_like(inside)
            step = (50 * np.array([np.cos(angle), np.sin(angle)])).astype(int)
            cv2.line(line, np.subtract((x, y), step), np.add((x, y), step), 1, 4)
            strokes[line & inside > 0] = phase
    return Example(example.pixels, strokes)


def mixed_steels():
    """One of them shows a single phase."""
    return [each for each in examples("uhcs_seg", 85).values() if np.ptp(each.labels)]


def stroke_time():
    """Of one more stroke on an image that is described already, with and without."""
    seconds = {True: [], False: []}
    for known in mixed_steels()[:6]:
        full = scribbled(known).labels
        for pretrained, times in seconds.items():
            example, trainer = Example(known.pixels, full), Trainer()
            for rows in (0, 20, 40, 60):
                example.labels, start = full.copy(), time.perf_counter()
                example.labels[:rows] = UNLABELLED
                model = learned([example], trainer, pretrained)
                map_phases(trainer.tiles_for(example, model), model)
                times += [time.perf_counter() - start] if rows else []
    ratio = np.median(seconds[True]) / np.median(seconds[False])
    print(f"A new stroke takes {ratio:.2f} of its {np.median(seconds[False]):.2f} s without.")


def strokes():
    known = mixed_steels()
    painted, seconds = [scribbled(each) for each in known], {}
    methods = ours, forest, small_forest
    ours(painted[:1], painted[:1])  # compiles
    answers = {method: [] for method in methods}
    for each in painted:
        for method in methods:
            start = time.perf_counter()
            answers[method] += method([each], [each])
            seconds[method] = seconds.get(method, 0) + time.perf_counter() - start
    for method in methods:
        print(
            f"UHCS strokes  {method.__name__:<13} accuracy / mean IoU "
            f"{scores(answers[method], known)}; "
            f"not tuned on {scores(answers[method][1::2], known[1::2])}; "
            f"ours takes {seconds[ours] / seconds[method]:.2f} of its time"
        )


def outlines():
    steel, alloy = examples("uhcs_seg", 85), examples("super_seg", 127)
    folds = json.loads((METAL / "splits" / "uhcs_seg_folds.json").read_text())
    folds = [[name.removesuffix(".tif") for name in fold] for fold in folds]
    cross_validate("UHCS", steel, folds, (ours, forest), [n for fold in folds[3:] for n in fold])
    methods, untuned = (ours, forest, raw_forest), ["spot6_180d_7", "spot7_0d_5"]
    cross_validate("superalloy", alloy, [[name] for name in alloy], methods, untuned)


if __name__ == "__main__":
    for part in (strokes, stroke_time, outlines):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
