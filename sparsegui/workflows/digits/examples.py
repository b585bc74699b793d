"""Labelled digits from folders and IDX files, and models trained and tested on them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sparsegui.analysis.digits.classifier import Classified, glyphs_of
from sparsegui.analysis.digits.evaluation import Evaluation
from sparsegui.analysis.digits.glyphs import glyph_of
from sparsegui.analysis.digits.model import DigitModel, first_rows
from sparsegui.analysis.digits.page.levels import page_levels
from sparsegui.analysis.digits.single import ink_of_digit
from sparsegui.arrays import Array
from sparsegui.errors import InputError, require_some
from sparsegui.files.folders import contents_of, images_among, walk
from sparsegui.files.idx import is_idx, read_idx
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import file_source
from sparsegui.imaging.filters import shrink
from sparsegui.parallel import chunks
from sparsegui.progress import Progress, silent, span
from sparsegui.saved import kinds
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.workflows.digits.classifiers import classifier_for
from sparsegui.workflows.inputs import list_readable
from sparsegui.workflows.many import each_of

NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TRANSPOSED = 0.15  # in correlation; the bundled digits differ from their transposes by far more
LARGEST_SIDE = 256  # pixels: a larger picture of one digit is reduced


@dataclass(frozen=True)
class Examples:
    glyphs: Array
    labels: Array
    source: str
    notes: list[str]
    files: Sequence[Path]

    def first_of_each(self, count: int) -> "Examples":
        rows = first_rows(self.labels, count)
        return replace(self, glyphs=self.glyphs[rows], labels=self.labels[rows])

    def model(self, base: DigitModel | None = None) -> DigitModel:
        sources = [file_source(path) for path in self.files]
        if base:
            return base.with_examples(self.glyphs, self.labels, sources)
        try:
            return DigitModel(self.glyphs, self.labels, f"Trained on {self.source}.", 0, sources)
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None


def read_examples(paths: Sequence[Path], progress: Progress = silent) -> Examples:
    """Read labelled digits from a folder with a sub-folder a digit, or from IDX files."""
    if len(paths) == 1 and paths[0].is_dir():
        inside = [path for path in sorted(paths[0].iterdir()) if is_idx(path)]
        return _from_idx(inside, progress) if inside else _from_folders(paths[0], progress)
    if any(path.is_dir() for path in paths):
        raise InputError("Choose one folder of examples: the one that holds the folders 0 to 9.")
    return _from_idx(paths, progress)


def evaluate_digits(
    examples: Examples, model: DigitModel, method: str, progress: Progress = silent
) -> Evaluation:
    classifier = classifier_for(model, method, span(progress, 0, 0.2))
    answers = classifier.classify(examples.glyphs, span(progress, 0.2, 1))
    own = {glyph.tobytes() for glyph in model.glyphs}
    known = sum(glyph.tobytes() in own for glyph in examples.glyphs)
    return Evaluation(examples.glyphs, examples.labels, answers, known)


def _from_folders(folder: Path, progress: Progress) -> Examples:
    labels, notes = dict[Path, int](), []
    for each in contents_of(folder)[1]:
        if (digit := _digit_named(each.name)) is None:
            notes.append(f"The folder “{each.name}” is not named after a digit, and was left out.")
        else:
            labels |= {at: digit for files, _ in walk(each) for at in images_among(files)}
    frames, problems = list_readable(list(labels), span(progress, 0, 0.1))
    found = dict(each_of(frames, _glyph_in, span(progress, 0.1, 1), problems))
    require_some(found, [*problems, f"{folder}: it needs sub-folders of pictures, named 0 to 9."])
    glyphs, digits = list(found.values()), [labels[frame.path] for frame in found]
    notes += [f"Left out {each}" for each in problems]
    return Examples(np.array(glyphs), np.array(digits, np.uint8), folder.name, notes, list(labels))


def _glyph_in(frame: ImageRef, _: Progress) -> Array:
    levels = page_levels(frame.read().with_alpha(), str(frame.path))
    glyph = glyph_of(ink_of_digit(shrink(levels, -(-max(levels.shape) // LARGEST_SIDE))))
    if not glyph.any():
        raise InputError(f"{frame.path}: the picture is blank.")
    return glyph


def _digit_named(name: str) -> int | None:
    """Such as "7", "digit_07" or "seven"."""
    if found := re.fullmatch(r"(?:digit|class|label)?[ _-]*0*([0-9])", name.lower()):
        return int(found[1])
    return NAMES.index(name.lower()) if name.lower() in NAMES else None


def _from_idx(paths: Sequence[Path], progress: Progress) -> Examples:
    if len(paths) == 1:  # the other is named alike
        name = paths[0].name
        swaps = {"images": "labels", "labels": "images", "idx3": "idx1", "idx1": "idx3"}
        other = paths[0].with_name(re.sub("|".join(swaps), lambda found: swaps[found[0]], name))
        paths = [paths[0], other] if other != paths[0] and other.exists() else paths
    arrays = {array.ndim: (path, array) for path in paths[:2] for array in [read_idx(path)]}
    if len(paths) != 2 or set(arrays) != {1, 3}:
        raise InputError(
            f"{paths[0]}: choose two IDX files, one of pictures and one of their labels."
        )
    (path, pictures), (labels_path, labels) = arrays[3], arrays[1]
    if len(pictures) != len(labels) or not pictures.size:
        raise InputError(f"{path}: it has {len(pictures)} pictures, for {len(labels)} labels.")
    if labels.max() > 9:
        raise InputError(f"{labels_path}: the labels must be the digits 0 to 9.")
    dark_ink, glyphs = np.median(pictures[:200]) > 127, []
    for part in chunks(len(labels), 500):
        progress(part.start / len(labels), "Reading the examples")
        glyphs.append(glyphs_of(255 - pictures[part] if dark_ink else pictures[part]))
    found = np.concatenate(glyphs)
    if not (inked := found.any(axis=(1, 2))).any():
        raise InputError(f"{path}: every picture is blank.")
    notes = [f"{np.sum(~inked)} blank pictures were left out."] if not inked.all() else []
    found, labels = found[inked], labels[inked]
    if _likeness(found.swapaxes(1, 2), labels) > _likeness(found, labels) + TRANSPOSED:
        found = found.swapaxes(1, 2).copy()
        notes.append("The pictures were stored column by column, as EMNIST's are, and were turned.")
    return Examples(found, labels, path.name, notes, paths)


def _likeness(glyphs: Array, labels: Array) -> float:
    """Of each digit's mean picture to the bundled model's."""
    known, digits = bundled_digit_model(), np.unique(labels)
    means = [
        (glyphs[labels == at].mean(0), known.glyphs[known.labels == at].mean(0)) for at in digits
    ]
    return float(np.mean([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in means]))


def classify_digits(
    glyphs: Iterable[ArrayLike],
    model: str | os.PathLike[str] | None = None,
    method: str = "best",
    *,
    progress: Progress = silent,
) -> Classified:
    """Name each picture's digit: bright ink on dark, of any size. `model` is a saved one's path."""
    examples = bundled_digit_model() if model is None else kinds.DIGIT_MODEL.load(Path(model))
    classifier = classifier_for(examples, method, span(progress, 0, 0.2))
    return classifier.classify(glyphs_of(glyphs), span(progress, 0.2, 1))
