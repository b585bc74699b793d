"""Frames as rows of blocks. A frame is continued by its edge to a whole number of them."""

import numpy as np

from sparsegui.arrays import Array


def grid_of(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    return -(-shape[0] // side), -(-shape[1] // side)


def padded(frame: Array, side: int) -> Array:
    return np.pad(frame, [(0, -length % side) for length in frame.shape], "edge")


def to_blocks(frame: Array, side: int) -> Array:
    """Blocks go row by row, and so do each one's pixels."""
    rows, columns = grid_of(frame.shape, side)
    whole = frame if frame.shape == (rows * side, columns * side) else padded(frame, side)
    return whole.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(-1, side * side)


def to_frame(blocks: Array, shape: tuple[int, ...]) -> Array:
    rows, columns = grid_of(shape, side := int(blocks.shape[1] ** 0.5))
    whole = blocks.reshape(rows, columns, side, side).swapaxes(1, 2).reshape(rows * side, -1)
    return whole[: shape[0], : shape[1]]
