"""The pixels that a context is learned from, with their pretrained descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparsegui.analysis.metallography.mapping.exposure import Exposure
from sparsegui.analysis.metallography.mapping.looks import lie_in
from sparsegui.analysis.metallography.mapping.sampling import PickedPixels, measure
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.transformer import PATCH
from sparsegui.progress import Progress, span

BLOCK, FOLDS = 4 * PATCH, 4  # squares of this many pixels a side are held out together
STROKE_SAMPLES, OUTLINED_SAMPLES, UNPAINTED_SAMPLES = 300, 1500, 900  # an image
MOST_SAMPLES = 20_000


@dataclass(frozen=True, eq=False)
class TokenSamples:
    """Some `picked` pixels, drawn so that each stands for the same area in its image.

    `moments` are those of the tokens around them, an image a row. Beside strokes, there are
    `unpainted` pixels' tokens too, with those pixels' `measurements`.
    """

    picked: Array
    areas: Array
    labels: Array
    folds: Array
    tokens: Array
    moments: Array
    unpainted: Array
    measurements: Array

    @classmethod
    def joined(
        cls, parts: Sequence["TokenSamples"], picks: Sequence[PickedPixels]
    ) -> "TokenSamples":
        starts = np.cumsum([0, *(len(each.labels) for each in picks[:-1])])
        moved = (replace(at, picked=at.picked + by) for at, by in zip(parts, starts, strict=True))
        return cls(*map(np.concatenate, zip(*(vars(at).values() for at in moved), strict=True)))


def token_samples(
    tiles: Tiles,
    picks: PickedPixels,
    exposure: Exposure,
    coloured: bool,
    images: int,
    progress: Progress,
) -> TokenSamples:
    """Every phase is among them."""
    count = min(OUTLINED_SAMPLES if picks.outlined else STROKE_SAMPLES, MOST_SAMPLES // images + 1)
    order = np.lexsort((picks.columns, picks.rows, picks.labels))
    shares = np.cumsum(picks.weights[order]) / picks.weights.sum()
    drawn = order[np.searchsorted(shares, (np.arange(count) + 0.5) / count)]
    drawn = np.append(drawn, np.unique(picks.labels, return_index=True)[1])
    rows, columns = picks.rows[drawn], picks.columns[drawn]
    others = _scattered(
        tiles, (rows, columns), 1 if picks.outlined else UNPAINTED_SAMPLES * count // STROKE_SAMPLES
    )
    places = np.append(rows, others[0]), np.append(columns, others[1])
    found, moments = tiles.tokens.sampled(*places, span(progress, 0, 0.9))
    return TokenSamples(
        drawn,
        np.full(len(drawn), picks.weights.sum() / len(drawn)),
        picks.labels[drawn],
        (2 * (rows // BLOCK) + columns // BLOCK) % FOLDS,
        found[: len(drawn)],
        moments[None],
        found[len(drawn) :],
        measure(tiles, others, exposure, coloured, span(progress, 0.9, 1))[0],
    )


def _scattered(tiles: Tiles, painted: tuple[Array, Array], count: int) -> tuple[Array, Array]:
    """Over the painted tiles, but not where the picture is left out. There is always one."""
    windows = [window for window in tiles.windows if lie_in(window, painted).any()]
    ends = np.resize(
        [[(cut.start, cut.stop) for cut in window] for window in windows], (count, 2, 2)
    )
    places = np.random.default_rng(0).integers(ends[..., 0], ends[..., 1])
    if tiles.present is not None:
        places = places[tiles.present[*places.T]]
    return np.append(painted[0][0], places[1:, 0]), np.append(painted[1][0], places[1:, 1])
