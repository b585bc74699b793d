"""Reading entries with the second network, which needs no cuts between digits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from sparsegui.analysis.digits.page.darkness import (
    MARGIN,
    STRETCH,
    STRIP_DIGIT,
    STRIP_HEIGHT,
    STRIP_STEP,
    strip_planes,
)
from sparsegui.analysis.digits.page.entries import Entry
from sparsegui.analysis.digits.page.outputs import (
    ALPHABET,
    EDGES,
    FRAME,
    POSES,
    READER_OUTPUTS,
    STRUCK,
    WORD,
)
from sparsegui.arrays import Array
from sparsegui.imaging.network import BundledNetwork
from sparsegui.parallel import chunks, parallel_map
from sparsegui.progress import Progress, span

NETWORK = BundledNetwork("line_reader.onnx", STRIP_STEP)
ROW = 2048  # pixels of strips that are read at once
BEAM, UNLIKELY = 8, 3e-4
PLAIN, ZOOMS = 0.9, (1, 0.87, 1.15)


@dataclass(frozen=True)
class Guesses:
    """The probability of each likely text, and the log probability of each pose.

    `boxes` has each text's symbols: x, y, x, y from the entry's middle, in its heights.
    """

    texts: dict[str, float]
    poses: Array
    boxes: dict[str, Array]


class LineReader:
    """Reads the entries of one page, and no strip twice."""

    def __init__(self, darkness: Array) -> None:
        self._darkness, self._known = darkness, dict[Entry, Guesses]()

    def glance(self, entries: Sequence[Entry], progress: Progress) -> list[Guesses]:
        shapes = [(at.x, at.y, at.width, at.height, at.slope) for at in entries]
        places = [Entry(*each) for each in np.round(shapes, 3).tolist()]
        new = [at for at in places if at not in self._known]
        rows, room = list[list[Array]](), 0
        for strip in (strip_planes(self._darkness, each) for each in new):
            if strip.shape[2] > room:
                rows, room = [*rows, []], ROW
            rows[-1].append(strip)
            room -= strip.shape[2]
        found = list[Guesses]()
        for guesses in parallel_map(_read_row, rows):
            found += guesses
            progress(len(found) / len(new), "Reading")
        self._known.update(zip(new, found, strict=True))
        return [self._known[at] for at in places]

    def read(self, entries: Sequence[Entry], progress: Progress) -> dict[Entry, Guesses]:
        """What is not plain at a glance is read at other sizes too."""
        found = dict(zip(entries, self.glance(entries, span(progress, 0, 0.1)), strict=True))
        hard = [at for at in found if max(found[at].texts.values()) < PLAIN]
        views = [replace(at, height=at.height * zoom) for at in hard for zoom in ZOOMS]
        guesses = self.glance(views, span(progress, 0.1, 1))
        parts = chunks(len(views), len(ZOOMS))
        return found | {at: _mean(guesses[part]) for at, part in zip(hard, parts, strict=True)}


def _read_row(strips: list[Array]) -> list[Guesses]:
    widths = [each.shape[2] for each in strips]
    planes = np.zeros((2, STRIP_HEIGHT, max(ROW, sum(widths))), np.float32)  # one shape is quicker
    planes[..., : sum(widths)] = np.concatenate(strips, axis=2)
    frames = NETWORK(planes)[:, 0].T.reshape(-1, READER_OUTPUTS)
    return [*map(_guesses, np.split(frames, np.cumsum(widths) // FRAME)[:-1])]


def _guesses(frames: Array) -> Guesses:
    """A word shows all along its strip. Where only a digit looks like a letter, it is the digit."""
    margin, first = round(MARGIN * STRIP_DIGIT * STRETCH / FRAME), ALPHABET.index(WORD)
    word, struck = (
        _softmax(frames[margin - 1 : 1 - margin, : len(ALPHABET)])[:, first:].mean(axis=0).tolist()
    )
    shares, places = likely_texts(_softmax(frames[:, :first]))
    texts = {at: share * (1 - word - struck) for at, share in shares.items()}
    poses = np.log(_softmax(frames[:, POSES].mean(axis=0)) + 1e-4)
    middles = (np.arange(len(frames)) - (len(frames) - 1) / 2) * FRAME / (STRIP_DIGIT * STRETCH)
    edges = frames[:, EDGES] + middles[:, None] * [1, 0, 1, 0]
    boxes = {at: edges[places[at]] for at in texts}
    return Guesses(texts | {WORD: word, STRUCK: struck}, poses, boxes)


def _softmax(odds: Array) -> Array:
    shares = np.exp(odds - odds.max(axis=-1, keepdims=True))
    return shares / shares.sum(axis=-1, keepdims=True)


def likely_texts(frames: Array) -> tuple[dict[str, float], dict[str, list[int]]]:
    """CTC's prefix beam search (Graves and others 2006). `frames` are of the ALPHABET.

    Gives each text's probability, and the frames in which its symbols most likely stand.
    """
    beam = {("", 0): 1.0}  # a text and the symbol of the last frame, of which 0 is none
    places: dict[str, tuple[float, list[int]]] = {"": (1, [])}
    likely = defaultdict[int, list[tuple[int, float]]](list)
    found = np.argwhere(frames > UNLIKELY).tolist(), frames[frames > UNLIKELY].tolist()
    for (number, symbol), share in zip(*found, strict=True):
        likely[number].append((symbol, share))
    for number, frame in likely.items():
        following: defaultdict[tuple[str, int], float] = defaultdict(float)
        least = UNLIKELY * max(beam.values()) * max(share for _, share in frame)
        for symbol, share in frame:
            for (text, last), before in beam.items():
                if (both := before * share) < least:
                    break
                longer = text + ALPHABET[symbol] if symbol not in (0, last) else text
                following[longer, symbol] += both
                if longer != text and both > places.get(longer, (0,))[0]:
                    places[longer] = both, [*places[text][1], number]
        beam = dict(sorted(following.items(), key=itemgetter(1), reverse=True)[: 2 * BEAM])
    texts: defaultdict[str, float] = defaultdict(float)
    for (text, _), share in beam.items():
        texts[text] += share
    return texts, {text: places.get(text, (0, []))[1] for text in texts}


def _mean(readings: list[Guesses]) -> Guesses:
    texts: defaultdict[str, float] = defaultdict(float)
    for text, share in (pair for each in readings for pair in each.texts.items()):
        texts[text] += share / len(readings)
    surest = {
        at: max(range(len(ZOOMS)), key=lambda n: readings[n].texts.get(at, -1)) for at in texts
    }
    boxes = {
        at: ZOOMS[n] * readings[n].boxes[at] for at, n in surest.items() if at not in (WORD, STRUCK)
    }
    return Guesses(texts, np.mean([each.poses for each in readings], axis=0), boxes)
