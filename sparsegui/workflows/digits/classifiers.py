"""Classifiers that are ready at once, though preparing one takes seconds."""

import os
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sparsegui.analysis.digits.classifier import DigitClassifier
from sparsegui.analysis.digits.coders import ATOMS_VERSION, StrokeCoder
from sparsegui.analysis.digits.model import DigitModel
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.outputs import make_folder, replacing
from sparsegui.fingerprints import fingerprint
from sparsegui.progress import Progress, silent

WORTH_KEEPING, KEPT_FILES = 1000, 3  # examples; and models, whose atoms take 50 MB or more each


def classifier_for(model: DigitModel, method: str, progress: Progress = silent) -> DigitClassifier:
    """The last few are remembered, and their atoms are kept in the user's cache."""
    lock, ready = _place_for(model, method)
    while not lock.acquire(timeout=0.1):
        progress(0, "Preparing the model")
    try:
        if not ready:
            ready.append(_prepared(model, method, progress))
    finally:
        lock.release()
    return ready[0]


@lru_cache(3)
def _place_for(model: DigitModel, method: str) -> "tuple[threading.Lock, list[DigitClassifier]]":
    return threading.Lock(), []


def _prepared(model: DigitModel, method: str, progress: Progress) -> DigitClassifier:
    name = fingerprint([model.glyphs, model.labels, ATOMS_VERSION])[:32]
    path, kept = user_cache_path("sparsegui", appauthor=False) / "digits" / f"{name}.npy", None
    with suppress(OSError, ValueError, EOFError):
        installed = resource("prepared", path.name)  # the Debian package prepares it for all users
        kept = np.asarray(np.load(installed if installed.is_file() else path, "c"))
        os.utime(path)
    coder = (classifier := DigitClassifier(model, method, progress, kept)).coder
    if (
        isinstance(coder, StrokeCoder)
        and coder.prepared is not kept
        and len(model.labels) >= WORTH_KEEPING
    ):
        with suppress(OSError, InputError):
            _keep(coder, path)
    return classifier


def _keep(coder: StrokeCoder, path: Path) -> None:
    make_folder(path.parent)
    with replacing(path) as stream:
        np.save(stream, coder.prepared)
    for old in sorted(path.parent.glob("*.npy"), key=lambda at: -at.stat().st_mtime)[KEPT_FILES:]:
        old.unlink()
