"""The vision transformer's forward pass, as matrix products."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.descriptors.pretrained.tensors import checked_halves
from sparsegui.descriptors.pretrained.weights import HOW_TO_GET, require_weights
from sparsegui.errors import InputError
from sparsegui.imaging.levels import WHITE
from sparsegui.parallel import chunks, parallel_map

PATCH, WIDTH, HEADS, LAYERS = 14, 384, 6, 12
TRAINED_GRID = 37
MEANS, DEVIATIONS = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32) * WHITE
MOST_ROWS = 320  # tokens in one piece of work, so that it stays in the processor's cache
# tanh(x·p(x²)) is erf(x/√2) closely enough that GELU is within 3e-5.
ERF = np.array([0.7975078843, 0.0370056460, -0.0003515168], np.float32)

_loading = threading.Lock()


@dataclass(frozen=True)
class Linear:
    matrix: Array
    bias: Array

    def __call__(self, rows: Array) -> Array:
        found = rows @ self.matrix.T
        found += self.bias
        return found


@dataclass(frozen=True)
class Norm:
    gain: Array
    bias: Array

    def __call__(self, rows: Array) -> Array:
        found = rows - rows.mean(axis=1, keepdims=True)
        found *= (np.einsum("ij,ij->i", found, found)[:, None] / WIDTH + np.float32(1e-6)) ** -0.5
        found *= self.gain
        found += self.bias
        return found


class Layer:
    def __init__(self, tensors: Mapping[str, Array], number: int) -> None:
        def pair(name: str) -> list[Array]:
            return [tensors[f"encoder.layer.{number}.{name}.{at}"] for at in ("weight", "bias")]

        parts = [pair(f"attention.attention.{name}") for name in ("query", "key", "value")]
        self._project = Linear(*map(np.concatenate, zip(*parts, strict=True)))
        self._norms = Norm(*pair("norm1")), Norm(*pair("norm2"))
        self._merge = Linear(*pair("attention.output.dense"))
        self._widen, self._narrow = Linear(*pair("mlp.fc1")), Linear(*pair("mlp.fc2"))
        self._gains = [tensors[f"encoder.layer.{number}.layer_scale{at}.lambda1"] for at in (1, 2)]

    def __call__(self, tokens: Array) -> Array:
        """The pieces depend on the tokens alone, so any number of threads gives one result."""
        pieces = chunks(len(tokens), -(-len(tokens) // (2 * -(-len(tokens) // (2 * MOST_ROWS)))))
        projected = parallel_map(lambda at: self._project(self._norms[0](tokens[at])), pieces)
        heads = np.concatenate([*projected]).reshape(len(tokens), 3, HEADS, -1)
        mixed = partial(self._mixed, tokens, *heads.transpose(1, 2, 0, 3))
        return np.concatenate([*parallel_map(mixed, pieces)])

    def _mixed(self, tokens: Array, queries: Array, keys: Array, values: Array, at: slice) -> Array:
        attended = np.hstack([*map(_attended, queries[:, at], keys, values)])
        found = tokens[at] + self._gains[0] * self._merge(attended)
        return found + self._gains[1] * self._narrow(_gelu(self._widen(self._norms[1](found))))


class Transformer:
    def __init__(self, halves: Mapping[str, Array]) -> None:
        tensors = {name: each.astype(np.float32) for name, each in halves.items()}
        embedding = tensors["embeddings.patch_embeddings.projection.weight"].transpose(0, 2, 3, 1)
        bias = tensors["embeddings.patch_embeddings.projection.bias"]
        self._embed = Linear(embedding.reshape(WIDTH, -1), bias)
        places = tensors["embeddings.position_embeddings"][0]
        self._class_token = tensors["embeddings.cls_token"][0] + places[0]
        self._places = lru_cache(4)(partial(_places, places[1:]))
        self._layers = [Layer(tensors, number) for number in range(LAYERS)]
        self.norm = Norm(tensors["layernorm.weight"], tensors["layernorm.bias"])

    def layers(self, levels: Array) -> Iterator[Array]:
        """After each layer, the class token and then the patches' tokens, row by row.

        `levels` are grey or RGB from 0 to 255, and their sides are multiples of PATCH.
        """
        rows, columns = (side // PATCH for side in levels.shape[:2])
        patches = ((np.atleast_3d(levels) - MEANS) / DEVIATIONS).reshape(rows, PATCH, columns, -1)
        patches = patches.swapaxes(1, 2).reshape(rows * columns, -1)
        tokens = np.vstack([self._class_token, self._embed(patches) + self._places(rows, columns)])
        for layer in self._layers:
            yield (tokens := layer(tokens))


def transformer() -> Transformer:
    with _loading:
        return _loaded(require_weights())


@cache
def _loaded(path: Path) -> Transformer:
    if (halves := checked_halves(path.read_bytes())) is None:
        raise InputError(f"{path}: the pretrained descriptor is damaged; {HOW_TO_GET}.")
    return Transformer(halves)


def _places(trained: Array, rows: int, columns: int) -> Array:
    """Bicubic, an axis at a time: OpenCV resizes few channels."""
    identity = np.eye(TRAINED_GRID, dtype=np.float32)
    down, across = (
        cv2.resize(identity, (TRAINED_GRID, side), interpolation=cv2.INTER_CUBIC)
        for side in (rows, columns)
    )
    lines = (down @ trained.reshape(TRAINED_GRID, -1)).reshape(rows, TRAINED_GRID, WIDTH)
    return (across @ lines).reshape(-1, WIDTH)


def _attended(queries: Array, keys: Array, values: Array) -> Array:
    scores = keys @ (queries.T * np.float32(queries.shape[1] ** -0.5))
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, -50, out=scores), out=scores)  # subnormal numbers are slow
    return scores.T @ values / scores.sum(axis=0)[:, None]


def _gelu(values: Array) -> Array:
    squares = np.minimum(values * values, 49)  # past which the polynomial would turn back
    gate = squares * ERF[2]
    gate += ERF[1]
    gate *= squares
    gate += ERF[0]
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= values
    gate *= 0.5
    return gate
