"""Which frames of a stack to compare: neighbours, frames of like focus, and some far apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, pairwise

import numpy as np

from sparsegui.analysis.fusion.alignment.links import (
    ONE_SCENE,
    SURELY_ALIGNED,
    Link,
    View,
    link_from,
    search,
    view_of,
)
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.adjustment import Pair
from sparsegui.imaging.alignment.motion import Motion
from sparsegui.imaging.alignment.refine import IDENTITY, Fits
from sparsegui.parallel import parallel_map
from sparsegui.progress import Progress, span

STRIDE = 4  # frames 4, 16, 64… apart are compared too: they show a drift that neighbours hide
DETOUR = 0.05  # of the stack's range of focus: a smaller gain in likeness is not worth a reading
CLEAR = 0.08, 0.5  # of a good link's precision and matches: with less, frames share only blur
TRIES = 3


@dataclass(frozen=True)
class Network:
    """`tree` reaches every frame from frame 0 by the most alike pairs, each from one before it.

    `groups` are the tree's fits, and then the further ones by how far apart their frames are.
    """

    fits: dict[Pair, Fits]
    tree: list[Pair]
    groups: list[list[Fits]]


def link_frames(sources: Sources, progress: Progress) -> Network:
    """A stack in order is read once. Frames out of order are read again, to meet their like."""
    if len(sources) == 2:
        link = search(*parallel_map(partial(view_of, sources), range(2)))
        if link.likeness < ONE_SCENE:
            raise _misfit(sources.names, (0, 1), [])
        return Network({(0, 1): link.fits}, [(0, 1)], [[link.fits]])
    links, distances = _in_order(sources, span(progress, 0, 0.8))
    tree = _tie_by_focus(sources, links, distances, span(progress, 0.8, 1))
    fits = {pair: links[pair].fits for pair in map(_ordered, tree)}
    groups = {0: list(fits.values())}
    good = np.quantile([(each.precision, each.count) for each in fits.values()], 0.75, axis=0)
    for (one, other), link in links.items():
        clear = np.all((link.fits.precision, link.fits.count) > good * CLEAR)
        if clear and link.likeness >= SURELY_ALIGNED and (one, other) not in fits:
            fits[one, other] = link.fits
            groups.setdefault(other - one, []).append(link.fits)
    return Network(fits, tree, [group for group in groups.values() if len(group) > 1])


def _in_order(sources: Sources, progress: Progress) -> tuple[dict[Pair, Link], Array]:
    """The links that one reading gives, and how far in focus every frame is from every other."""

    def link_to_last(pair: tuple[View, View]) -> tuple[View, Link]:
        return pair[1], search(*pair)

    views = parallel_map(partial(view_of, sources), range(len(sources)), sources.at_once)
    first = next(views)
    links, focus, featureless = {}, [first.focus], [first.featureless]
    anchors = dict.fromkeys(_strides(len(sources)), (first, IDENTITY))
    for view, link in parallel_map(link_to_last, pairwise(chain([first], views)), sources.at_once):
        progress(view.index / len(sources), "Aligning")
        links[view.index - 1, view.index] = link
        focus.append(view.focus)
        featureless.append(view.featureless)
        step = link.fits.of[Motion.SIMILARITY].transform if link.likeness >= ONE_SCENE else IDENTITY
        for stride, (anchor, way) in anchors.items():
            anchors[stride] = anchor, step @ way
            if view.index % stride == 0:
                links[anchor.index, view.index] = link_from(anchor, view, step @ way)
                anchors[stride] = view, IDENTITY
    return links, _distances(np.array(focus), np.array(featureless))


def _strides(count: int) -> Iterator[int]:
    stride = STRIDE
    while stride < count:
        yield stride
        stride *= STRIDE


def _distances(focus: Array, featureless: Array) -> Array:
    distances = np.array([np.linalg.norm(focus - each, axis=1) for each in focus])
    widest = distances.max() + 1e-6
    for index, row in enumerate(distances):
        row[abs(np.arange(len(row)) - index) > 1] += DETOUR * widest
        # A blank frame fits anything, so it must not stand between two that show something.
        row[featureless | featureless[index]] += 2 * widest
    return distances


def _tie_by_focus(
    sources: Sources, links: dict[Pair, Link], distances: Array, progress: Progress
) -> list[Pair]:
    """Adds the tree's missing links to `links`. A frame that fits no other is refused."""
    view = lru_cache(3)(partial(view_of, sources))
    for _ in range(TRIES):
        tree = _spanning_tree(distances)
        missing = [pair for pair in map(_ordered, tree) if pair not in links]
        found = parallel_map(lambda pair: search(*map(view, pair)), missing, sources.at_once)
        for done, (pair, link) in enumerate(zip(missing, found, strict=True)):
            progress(done / len(missing), "Aligning")
            links[pair] = link
        failed = [pair for pair in map(_ordered, tree) if links[pair].likeness < ONE_SCENE]
        if not failed:
            return tree
        for pair, link in links.items():
            if link.likeness < ONE_SCENE:
                distances[pair] = distances[pair[::-1]] = np.inf
            elif link.fits.count:
                distances[pair] = distances[pair[::-1]] = distances[pair] / 100
    raise _misfit(sources.names, failed[0], [p for p in links if links[p].likeness < ONE_SCENE])


def _misfit(names: Sequence[str], pair: Pair, failed: Sequence[Pair]) -> InputError:
    blame = Counter(chain.from_iterable(failed))
    partner, stranger = sorted(pair, key=blame.__getitem__)
    return InputError(
        f"{names[stranger]}: cannot be aligned with {names[partner]}; they do not "
        "look like focus frames of one scene. If they are, turn alignment off."
    )


def _spanning_tree(distances: Array) -> list[Pair]:
    """Prim's algorithm, from frame 0."""
    waiting, tree = np.arange(1, len(distances)), []
    nearest = np.zeros_like(waiting)
    while len(waiting):
        at = np.argmin(distances[nearest, waiting])
        new = int(waiting[at])
        tree.append((int(nearest[at]), new))
        waiting, nearest = np.delete(waiting, at), np.delete(nearest, at)
        nearest[distances[new, waiting] < distances[nearest, waiting]] = new
    return tree


def _ordered(pair: Pair) -> Pair:
    return min(pair), max(pair)
