"""How often a classifier is sure of another collection's pictures, or refuses its own.

Run: python -m benchmarks.strangers
It uses the pretrained descriptor if that is there; SPARSEGUI_MODELS=/nowhere runs without.
The limits were chosen on these sets, with other draws.
"""

import numpy as np
from sklearn import datasets

from benchmarks.datasets import METAL, collection
from sparsegui.analysis.collections.classification.evaluation import answers_of
from sparsegui.analysis.collections.classification.settings import ClassifySettings
from sparsegui.analysis.collections.classification.training import numbered, train
from sparsegui.descriptors.samples import Samples
from sparsegui.workflows.collections.loading import load_collection

SEEDS, STRANGERS, MOST_TESTED = range(100, 104), 40, 100
SIZES = (5, 5), (15, 15)  # classes, and examples of each
KIN = {"orl", "yaleb"}, {"scene15", "buildings"}  # faces and streets are in both


def verdicts(model, samples):
    return [each.verdict for each in answers_of(model, samples)]


def pictures():
    sets = {name: collection(name) for name in ("scene15", "orl", "buildings", "coil20", "yaleb")}
    sets["uhcs"] = load_collection([METAL / "uhcs"])
    for name, found in sets.items():
        labels, own, far, near = numbered(found.labels)[1], [], [], []
        for random, (classes, each) in (
            (np.random.default_rng(s), at) for s in SEEDS for at in SIZES
        ):
            chosen = random.permutation(labels.max() + 1)[:classes]
            rows = [random.permutation(np.flatnonzero(labels == at)[:30]) for at in chosen]
            known = np.concatenate([at[: min(each, len(at) - 1)] for at in rows])
            rest = random.permutation(np.setdiff1d(np.concatenate(rows), known))[:MOST_TESTED]
            model = train(found.samples.take(known), [*map(str, labels[known])], ClassifySettings())
            own += verdicts(model, found.samples.take(rest))
            for other in sets.keys() - {name}:
                some = np.linspace(0, len(sets[other].samples) - 1, STRANGERS).astype(int)
                (near if {name, other} in KIN else far).extend(
                    verdicts(model, sets[other].samples.take(some))
                )
        print(
            f"{name:<10} members refused {own.count('unlike') / len(own):.1%}, sure "
            f"{own.count('sure') / len(own):.1%}; strangers sure {far.count('sure') / len(far):.1%}"
            + (f"; its kin sure {near.count('sure') / len(near):.1%}" if near else ""),
            flush=True,
        )


def tables():
    """Each of the first three classes is left out in turn, where there are more than two."""
    for name in ("iris", "wine", "breast_cancer", "digits"):
        rows, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        samples, own, left = Samples.of(rows, [*map(str, range(rows.shape[1]))]), [], []
        for out in range(3) if labels.max() > 1 else [-1]:
            rest = np.random.default_rng(out + 100).permutation(np.flatnonzero(labels != out))
            model = train(
                samples.take(rest[::2]), [*map(str, labels[rest[::2]])], ClassifySettings()
            )
            own += verdicts(model, samples.take(rest[1::2]))
            left += verdicts(model, samples.take(np.flatnonzero(labels == out))) if out >= 0 else []
        print(
            f"{name:<14} members refused {own.count('unlike') / len(own):.1%}"
            + (f"; the class left out, sure {left.count('sure') / len(left):.1%}" if left else "")
        )


if __name__ == "__main__":
    tables()
    pictures()
