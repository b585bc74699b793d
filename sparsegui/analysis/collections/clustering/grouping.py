"""Clustering a collection as suits it, into a given or a suggested number of groups."""

from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.collections.clustering import by_mixture
from sparsegui.analysis.collections.clustering.by_graph import (
    FEW_LINKS,
    MORE_LINKS,
    PLACING,
    Placer,
    Way,
    cleanest_cut,
    count_by_graph,
    placer_by_likeness,
)
from sparsegui.analysis.collections.clustering.columns import Encoding
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.analysis.collections.clustering.subspace import ProbabilisticSubspaces
from sparsegui.analysis.collections.clustering.suggestion import Suggestion
from sparsegui.arrays import Array
from sparsegui.descriptors import COLUMNS, DESCRIBED_AS, PRETRAINED, kinds_to_try
from sparsegui.descriptors.samples import Samples, Standardiser
from sparsegui.errors import InputError
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, in_stages, silent, span
from sparsegui.sparse.learning import unit_rows

MOST_IN_GRAPH, MOST_IN_MIXTURE = 2500, 1500  # samples; the rest are placed in their groups
PLACED_AT_ONCE = 800
HANDICAPS = {"turned": 1.3}  # it sees fewer differences, so even wrong groups look clean in it
MARGINS = {PRETRAINED: 0.005}  # on Yale B it can cut by the light as cleanly as others by person
ONE_SCALE = 2  # columns whose ranges differ less, such as a spectrum's, may share a unit
MOST_LISTED = 12  # groups whose sizes are spelled out
GRAPH, MIXTURE, SUBSPACES = "graph", "mixture", "subspaces"


@dataclass(frozen=True)
class Grouping:
    """Groups are numbered from 0 as they first occur. `memberships` has a sample a row.

    `suggestion` is None if the number of groups was given.
    """

    labels: Array
    memberships: Array
    features: str
    model: str
    suggestion: Suggestion | None = None

    @property
    def count(self) -> int:
        return self.memberships.shape[1]

    @property
    def strengths(self) -> Array:
        return self.memberships[np.arange(len(self.labels)), self.labels]

    def __str__(self) -> str:
        sizes = np.bincount(self.labels, minlength=self.count)
        listed = ", ".join(map(str, sizes))
        if self.count > MOST_LISTED:
            listed = f"{sizes.min()} to {sizes.max()} samples"
        features = DESCRIBED_AS.get(self.features, "the columns").lower()
        return f"{self.suggestion or ''} Groups of {listed}, by {features}.".lstrip()

    def members(self, group: int) -> Array:
        """The surest first."""
        rows = np.flatnonzero(self.labels == group)
        return rows[np.argsort(-self.strengths[rows], kind="stable")]

    def record(self) -> dict[str, object]:
        """What was chosen for the user."""
        clear = self.suggestion.clear if self.suggestion else None
        chosen = {"picked": self.features, "model": self.model, "count": self.count}
        return chosen | {"suggested": self.suggestion is not None, "clear": clear}


def cluster(samples: Samples, settings: ClusterSettings, progress: Progress = silent) -> Grouping:
    if settings.groups == 1:
        raise InputError("“Groups” must be 2 or more, or be left for the data to suggest.")
    if len(samples) < (least := settings.groups or 2):
        raise InputError(f"{len(samples)} samples are too few for {least} groups.")
    if settings.method == "best":
        found = _best(samples, settings, progress)
    else:
        found = _by_subspaces(samples, settings, progress)
    order = list(dict.fromkeys([*found.labels.tolist(), *range(found.count)]))
    labels, memberships = np.argsort(order)[found.labels], found.memberships[:, order]
    return replace(found, labels=labels, memberships=memberships)


def _best(samples: Samples, settings: ClusterSettings, progress: Progress) -> Grouping:
    if samples.columns:
        return _of_table(samples, settings.groups, progress)
    ways = [_picture_way(samples, kind) for kind in kinds_to_try(settings.features)]
    return _by_graph(samples, ways, settings.groups, progress)


def _of_table(samples: Samples, count: int, progress: Progress) -> Grouping:
    table, rows = samples.vectors(COLUMNS), _fitted_rows(samples)
    progress(0, "Grouping")
    if not (encode := Encoding(table[rows], samples.columns)):
        raise InputError("All rows are alike in the columns that count, so they form no groups.")
    if not encode.is_wide:
        return _by_mixture(samples, encode, count, progress)
    ways = [
        Way(COLUMNS, "nearest", lambda some, _: encode(table[some]).points),
        _table_codes(table),
    ]
    ranges = np.ptp(filled := Standardiser.of(table).filled(table), axis=0)
    if ranges.max() <= ONE_SCALE * np.median(ranges):
        ways.append(Way(COLUMNS, "nearest", lambda some, _: filled[some]))
    suggestion = None if count else count_by_graph(ways, rows, span(progress, 0, 0.3))
    if suggestion and not suggestion.clear:  # modularity would cut one cloud into many
        most = by_mixture.likeliest(encode(table[rows]), suggestion.count, span(progress, 0.3, 0.5))
        suggestion = Suggestion(most, False)
    count = suggestion.count if suggestion else count
    return replace(_by_graph(samples, ways, count, span(progress, 0.5, 1)), suggestion=suggestion)


def _by_mixture(samples: Samples, encode: Encoding, count: int, progress: Progress) -> Grouping:
    table = samples.vectors(COLUMNS)
    known = encode(table[_fitted_rows(samples, MOST_IN_MIXTURE)])
    reduce, most = by_mixture.reducer(known), count or by_mixture.MOST_GROUPS
    mixtures = by_mixture.Mixtures(reduce(known), most, span(progress, 0, 0.2))
    suggestion = None if count else mixtures.suggestion(span(progress, 0.2, 0.7))
    count, part = suggestion.count if suggestion else count, span(progress, 0.7, 0.8)
    if mixtures.misses_islands(count, part):
        islands = Way(COLUMNS, "nearest", lambda some, _: encode(table[some]).numbers)
        found = _by_graph(samples, [islands], count, span(progress, 0.8, 1))
        return replace(found, suggestion=suggestion)
    mixture = mixtures.of(count, part)
    memberships = _placed(
        lambda some, _: mixture.memberships(reduce(encode(table[some]))),
        np.arange(len(table)),
        span(progress, 0.8, 1),
    )
    return Grouping(memberships.argmax(axis=1), memberships, COLUMNS, MIXTURE, suggestion)


def _by_graph(samples: Samples, ways: list[Way], count: int, progress: Progress) -> Grouping:
    rows, start = _fitted_rows(samples), 0 if count else 0.4
    rest = np.setdiff1d(np.arange(len(samples)), rows)
    suggestion = None if count else count_by_graph(ways, rows, span(progress, 0, start))
    count, end = suggestion.count if suggestion else count, 0.7 if len(rest) else 1
    links = [MORE_LINKS] if samples.columns else [FEW_LINKS, MORE_LINKS]
    cut, way = cleanest_cut(ways, rows, count, links, span(progress, start, end))
    labels, memberships = np.zeros(len(samples), int), np.zeros((len(samples), count))
    labels[rows], memberships[rows] = cut.labels, cut.memberships
    if len(rest):
        place = placer_by_likeness(way, rows, cut, span(progress, end, end))
        memberships[rest] = _placed(place, rest, span(progress, end, 1))
        labels[rest] = memberships[rest].argmax(axis=1)
    return Grouping(labels, memberships, way.features, GRAPH, suggestion)


def _by_subspaces(samples: Samples, settings: ClusterSettings, progress: Progress) -> Grouping:
    """The paper takes the number of groups as known, so the best method suggests it."""
    kind, suggestion, count = settings.features.replace("auto", "pixels"), None, settings.groups
    if not count:
        some = samples.take(_fitted_rows(samples))
        counted = _best(some, replace(settings, features=kind), span(progress, 0, 0.2))
        suggestion, count = counted.suggestion, counted.count
    way = _table_codes(samples.vectors(COLUMNS)) if samples.columns else _picture_way(samples, kind)
    signals = way.points(np.arange(len(samples)), span(progress, 0.2, 0.4))
    found = ProbabilisticSubspaces(count).fit(signals, None, span(progress, 0.4, 1))
    return Grouping(found.labels_, found.memberships_, way.features, SUBSPACES, suggestion)


def _fitted_rows(samples: Samples, most: int = MOST_IN_GRAPH) -> Array:
    return np.sort(np.random.default_rng(0).permutation(len(samples))[:most])


def _placed(place: Placer, rows: Array, progress: Progress) -> Array:
    parts = []
    for some, part in in_stages(list(chunks(len(rows), PLACED_AT_ONCE)), progress):
        part(0, PLACING)
        parts.append(place(rows[some], part))
    return np.concatenate(parts)


def _picture_way(samples: Samples, kind: str) -> Way:
    def points(rows: Array, progress: Progress) -> Array:
        return unit_rows(samples.take(rows).vectors(kind, progress))

    graph = "codes" if kind in ("pixels", "lighting") else "whitened"
    return Way(kind, graph, points, HANDICAPS.get(kind, 1), MARGINS.get(kind, 0))


def _table_codes(table: Array) -> Way:
    """In the columns' own units, since subspaces pass through their zero."""
    fill = Standardiser.of(table).filled
    return Way(COLUMNS, "codes", lambda rows, _: unit_rows(fill(table[rows])))
