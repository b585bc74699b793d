"""SRPFS's experiment, over ten 80/20 splits: python -m benchmarks.selection"""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_wine

from benchmarks.datasets import collection
from sparsegui.analysis.collections.selection.settings import SelectSettings
from sparsegui.analysis.collections.selection.study import study


def main():
    sonar, coil = collection("sonar"), collection("coil20")
    sets = {
        "Wine": load_wine(return_X_y=True),
        "WDBC": load_breast_cancer(return_X_y=True),
        "Sonar": (sonar.samples.vectors("columns"), sonar.labels),
        "COIL20": (coil.samples.vectors("grid"), coil.labels),
    }
    for name, (table, labels) in sets.items():
        found = study(table, labels, SelectSettings())
        # As in the paper: the best number of features, up to half where there are over 50.
        allowed = found.counts <= (table.shape[1] // 2 if table.shape[1] > 50 else np.inf)
        means = {method: each.mean(axis=0) for method, each in found.accuracies.items()}
        best = ", ".join(f"{method} {each[allowed].max():.1%}" for method, each in means.items())
        falls = (np.diff(found.objectives) <= 0).all()
        print(f"{name}: {best}, all {means['srpfs'][-1]:.1%}; the objective always falls: {falls}")


if __name__ == "__main__":
    main()
