"""Running one of the small bundled networks."""

import threading

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.bundled import resource

KEPT_VALUES = 1_000_000  # a network holds on to its layers, which are large for a large input


class BundledNetwork:
    """From planes to planes of the same size. Their sides are padded to a multiple of `step`."""

    def __init__(self, name: str, step: int) -> None:
        self._name, self._step = name, step
        self._idle: list[cv2.dnn.Net] = []  # one of these serves one thread at a time
        self._lock = threading.Lock()

    def __call__(self, planes: Array) -> Array:
        with self._lock:
            net = self._idle.pop() if self._idle else self._load()
        _, height, width = planes.shape
        margins = (0, 0), (0, -height % self._step), (0, -width % self._step)
        net.setInput(np.pad(planes, margins, "symmetric")[None])
        found = np.array(net.forward()[0, :, :height, :width])
        if planes.size <= KEPT_VALUES:
            self._idle.append(net)
        return found

    def _load(self) -> cv2.dnn.Net:
        """From bytes: OpenCV cannot open every path on Windows."""
        return cv2.dnn.readNetFromONNX(np.fromfile(resource("models", self._name), np.uint8))
