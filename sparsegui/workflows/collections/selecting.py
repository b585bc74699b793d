"""Selecting among a collection's columns or pixels, and the tables that come of it."""

import numpy as np

from sparsegui.analysis.collections.selection.settings import METHODS, SelectSettings
from sparsegui.analysis.collections.selection.study import Selection, study
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS
from sparsegui.descriptors.pictures import GRID
from sparsegui.progress import Progress, silent
from sparsegui.tables import Table
from sparsegui.workflows.collections.loading import Collection


def select_in(collection: Collection, settings: SelectSettings, progress: Progress) -> Selection:
    rows, names = collection.labelled()
    return study(_values(collection, progress)[rows], names, settings, progress)


def feature_names(collection: Collection) -> list[str]:
    pixels = [f"x{x} y{y}" for y in range(GRID) for x in range(GRID)]
    return list(collection.samples.columns) or pixels


def ranking_table(collection: Collection, found: Selection, settings: SelectSettings) -> Table:
    method, names = found.method(settings), feature_names(collection)
    kept = len(found.chosen(settings))
    rows = [
        [place + 1, names[at], float(found.scores[method][at]), "yes" if place < kept else "no"]
        for place, at in enumerate(found.rankings[method])
    ]
    return Table(["Rank", "Feature", "Score", "Kept"], rows)


def rank_picture(ranking: Array) -> Array:
    """A ranking of pixels as a picture.

    Each pixel's place, from 1 for the best to 0. Scores span too many powers of ten to show.
    """
    return 1 - np.argsort(ranking).reshape(GRID, GRID) / (len(ranking) - 1)


def best_table(found: Selection) -> Table:
    """A table of each ranking at its best number of features, as the paper reports them."""
    rows = []
    for method, accuracies in found.accuracies.items():
        top = 100 * accuracies[:, (best := accuracies.mean(axis=0).argmax())]
        rows.append([METHODS[method], float(top.mean()), float(top.std()), int(found.counts[best])])
    every = 100 * accuracies[:, -1]
    rows.append(["All features", float(every.mean()), float(every.std()), int(found.counts[-1])])
    return Table(["Ranking", "Best right, %", "SD", "With features"], rows)


def chosen_table(collection: Collection, chosen: Array) -> Table:
    """The samples with only these features, as they were given. It opens as a collection again."""
    names, values = feature_names(collection), _values(collection)[:, chosen]
    cells = np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
    rows = [
        [name, *row, label]
        for name, row, label in zip(collection.names, cells, collection.labels, strict=True)
    ]
    return Table(["name", *(names[at] for at in chosen), collection.label_title or "class"], rows)


def _values(collection: Collection, progress: Progress = silent) -> Array:
    return collection.samples.vectors(COLUMNS if collection.samples.columns else "grid", progress)
