"""Accuracy on MNIST's test set, and speed beside an RBF-SVM: python -m benchmarks.digits

Every constant was chosen on training digits.
"""

import time

import numpy as np
from sklearn.svm import SVC

from benchmarks.datasets import DIGITS
from sparsegui.analysis.digits.strokes import describe
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.classifiers import classifier_for
from sparsegui.workflows.digits.examples import evaluate_digits, read_examples


def beside_svm(title, model, test):
    """The SVM gets our atoms as its samples, and both times include the features."""
    ours = classifier_for(model, "best")
    coder = ours.coder
    peer = SVC(C=10).fit(
        coder.atoms, np.repeat(np.sort(model.labels), len(coder.atoms) // len(model.labels))
    )
    start = time.perf_counter()
    ours.classify(test.glyphs)
    middle = time.perf_counter()
    answers = peer.predict(coder.signals(describe(test.glyphs)))
    ratio = (middle - start) / (time.perf_counter() - middle)
    print(
        f"{title}: the SVM has {np.mean(answers == test.labels):.2%} right; "
        f"ours takes {ratio:.2f} of its time"
    )


def main():
    test, bundled = read_examples([DIGITS / "mnist"]), bundled_digit_model()
    models = {
        "120 a class": bundled.first_of_each(120),
        "5,000 MNIST digits alone": bundled.first_of_each(500),
        "bundled": bundled,
    }
    for title, model in models.items():
        print(f"{title}: {evaluate_digits(test, model, 'best')}")
    for title in ("120 a class", "bundled"):
        beside_svm(title, models[title], test)
    for method in ("best", "half", "lasso", "omp"):
        found = evaluate_digits(test.first_of_each(200), models["120 a class"], method)
        print(f"{method}, 120 a class, the first 200 of each digit: {found}")


if __name__ == "__main__":
    main()
