"""The classifiers and projections: python -m benchmarks.classifying [default|papers|turned]"""

import sys

import cv2
import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.svm import SVC

from benchmarks.datasets import collection
from sparsegui.analysis.collections.classification.evaluation import (
    answers_of,
    split_trial,
    splits_of,
)
from sparsegui.analysis.collections.classification.settings import (
    KERNELS,
    ClassifySettings,
    SplitSettings,
)
from sparsegui.analysis.collections.classification.training import numbered, train
from sparsegui.descriptors.samples import Samples

WORDS = 400


def report(title, found, splits, **settings):
    result = split_trial(found.samples, found.labels, ClassifySettings(**settings), splits)
    picked = max(result.picked, key=result.picked.count)
    print(f"{title:22}{result.mean:7.1%} ± {result.deviation:.1%}  {picked}", flush=True)


def rival(title, labels, splits, accuracy):
    found = [accuracy(*split) for split in splits_of(labels, splits)]
    print(f"{title:22}{np.mean(found):7.1%} ± {np.std(found, ddof=1):.1%}", flush=True)


def bag_of_words(views, labels, splits):
    """Dense RootSIFT, k-means words, and an SVM with the Hellinger kernel."""
    described = []
    for view in views:
        rows, columns = (range(8, side - 8, 8) for side in view.shape[:2])
        points = [cv2.KeyPoint(x, y, 4, 0) for y in rows for x in columns]
        sift = cv2.SIFT.create().compute(view, points)[1]
        described.append(np.sqrt(sift / sift.sum(axis=1, keepdims=True).clip(1)))

    def accuracy(training, tested):
        examples = np.concatenate([described[row][::3] for row in training])
        words = MiniBatchKMeans(WORDS, random_state=0).fit(examples)
        counts = np.array([np.bincount(words.predict(at), minlength=WORDS) for at in described])
        bags = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
        return SVC(C=10).fit(bags[training], labels[training]).score(bags[tested], labels[tested])

    rival("SIFT words + SVM", labels, splits, accuracy)


def default():
    report("ORL, 5 a class", collection("orl"), SplitSettings(10, 5))
    report("Yale B, halves", collection("yaleb"), SplitSettings(5))
    scenes, splits = collection("scene15"), SplitSettings(5, 15)
    report("scene15, 15 a class", scenes, splits)
    bag_of_words(scenes.samples.data, numbered(scenes.labels)[1], splits)


def papers():
    """All on pixels, as in the papers."""
    for name, splits in (("orl", SplitSettings(5, 5)), ("yaleb", SplitSettings(3, 16))):
        found = collection(name)
        for method in ("src", "kernel", "mod", "emod"):
            report(name, found, splits, features="pixels", method=method)
        for each in ("pca", "lda", "lpp", "spp", "lifospd"):
            report(name, found, splits, features="pixels", method="src", projection=each)
    scenes, splits = collection("scene15"), SplitSettings(3, 15)
    for method in ("src", "kernel"):
        report("scene15", scenes, splits, features="pixels", method=method)
    for kernel in KERNELS:
        report(f"scene15, {kernel}", scenes, splits, method="rotation", kernel=kernel)
    report("scene15, 4 turns", scenes, splits, method="rotation", turns=4)
    hu = np.array([cv2.HuMoments(cv2.moments(view)).ravel() for view in scenes.samples.data])
    hu, labels = np.log(np.abs(hu) + 1e-40), numbered(scenes.labels)[1]
    hu = (hu - hu.mean(axis=0)) / hu.std(axis=0)
    rival(
        "Hu moments + SVM",
        labels,
        splits,
        lambda one, other: SVC(C=10).fit(hu[one], labels[one]).score(hu[other], labels[other]),
    )


def turned():
    random = np.random.default_rng(0)
    for name, each in (("coil20", 18), ("orl", 5)):
        found = collection(name)
        training, tested = next(splits_of(numbered(found.labels)[1], SplitSettings(2, each)))
        tested, views = random.permutation(tested)[:400], []
        for row in tested:
            view = found.samples.data[row]
            centre = [(side - 1) / 2 for side in view.shape[::-1]]
            turn = cv2.getRotationMatrix2D(centre, random.uniform(0, 360), 1)
            views.append(cv2.warpAffine(view, turn, view.shape[::-1]))
        for method in ("kernel", "rotation"):
            names = [found.labels[row] for row in training]
            model = train(found.samples.take(training), names, ClassifySettings("pixels", method))
            answers = list(answers_of(model, Samples.of(views)))
            right = np.equal([at.label for at in answers], [found.labels[row] for row in tested])
            rejected = np.mean([at.decision.rejected for at in answers])
            print(
                f"{name}, turned: {model}: {right.mean():.1%}, {rejected:.1%} rejected", flush=True
            )


if __name__ == "__main__":
    for part in (default, papers, turned):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
