"""The pretrained description of each patch of a micrograph, worked out piece by piece."""

from functools import partial

import numpy as np

from sparsegui.analysis.metallography.mapping.looks import lie_in
from sparsegui.arrays import Array
from sparsegui.descriptors.cache import remembered
from sparsegui.descriptors.pretrained.transformer import LAYERS, PATCH, WIDTH, transformer
from sparsegui.descriptors.pretrained.views import with_usual_contrast
from sparsegui.parallel import chunks, kept_threads, serial_blas
from sparsegui.progress import Progress, in_stages, reporting

DESCRIPTOR = "pretrained patches 1"  # saved models name it: count it up with any change here
READ_LAYERS = (6, 12)
LENGTH = WIDTH * len(READ_LAYERS)
PIECE, MARGIN = 48, 2  # patches a side at most, and around those
KEPT_PIECES = 64


class PatchTokens:
    """`pieces` are windows on the grid of patches, which starts at the picture's corner."""

    def __init__(self, levels: Array) -> None:
        image = np.rint(with_usual_contrast(levels)).astype(np.int16)
        self._image = np.pad(image, [(0, -side % PATCH) for side in image.shape], "reflect")
        self.shape = tuple(side // PATCH for side in self._image.shape)
        rows, columns = (chunks(side, -(-side // -(-side // PIECE))) for side in self.shape)
        self.pieces = [(down, across) for down in rows for across in columns]
        self._kept: dict[int, Array] = {}
        self._moments: dict[int, Array] = {}

    def of_piece(self, number: int, progress: Progress) -> Array:
        """Rows × columns × LENGTH."""
        if (found := self._kept.get(number)) is None:
            piece = self.pieces[number]
            starts = [max(0, cut.start - MARGIN) for cut in piece]
            wide = [
                slice(PATCH * at, PATCH * (cut.stop + MARGIN))
                for at, cut in zip(starts, piece, strict=True)
            ]
            own = [
                slice(cut.start - at, cut.stop - at) for at, cut in zip(starts, piece, strict=True)
            ]
            found = remembered(DESCRIPTOR, self._image[*wide], partial(_tokens, progress))[*own]
            found = found.astype(np.float32)
            if len(self._kept) < KEPT_PIECES:
                self._kept[number] = found
        return found

    def sampled(self, rows: Array, columns: Array, progress: Progress) -> tuple[Array, Array]:
        """At these pixels; and the mean and mean square over the pieces that they lie in."""
        places = [
            ((each + 0.5) / PATCH - 0.5).clip(0, side - 1)
            for each, side in zip((rows, columns), self.shape, strict=True)
        ]
        # The four patches around each pixel.
        down, across = (
            np.stack([np.floor(places[axis]) + step[axis] for step in np.ndindex(2, 2)]).astype(int)
            for axis in (0, 1)
        )
        shares = ((1 - abs(down - places[0])) * (1 - abs(across - places[1]))).astype(np.float32)
        found, moments = np.zeros((len(rows), LENGTH), np.float32), []
        for number, part in in_stages(range(len(self.pieces)), progress):
            top, left = self.pieces[number]
            if (within := lie_in((top, left), (down, across))).any():
                tokens = self.of_piece(number, part)
                if number not in self._moments:
                    self._moments[number] = np.mean([tokens, np.square(tokens)], axis=(1, 2))
                moments.append(self._moments[number])
                for corner, at in enumerate(within):
                    near = tokens[down[corner, at] - top.start, across[corner, at] - left.start]
                    found[at] += shares[corner, at, None] * near
        return found, np.mean(moments, axis=0)


def _tokens(progress: Progress, image: Array) -> Array:
    network, read = transformer(), []
    steps = reporting(range(1, LAYERS + 1), progress, "Describing")
    with serial_blas(), kept_threads():
        for number, tokens in zip(steps, network.layers(image), strict=True):
            read += [network.norm(tokens[1:])] if number in READ_LAYERS else []
    return np.hstack(read).reshape(len(image) // PATCH, -1, LENGTH)
