"""The table of saved kinds. A kind's own module is imported when a file of it is first met."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.metallography.recognition.library import Library
from sparsegui.bundled import resource
from sparsegui.errors import InputError
from sparsegui.files.access import one_line
from sparsegui.lazy import deferred
from sparsegui.progress import Progress, silent
from sparsegui.saved import migrations
from sparsegui.saved.container import Container, Unusable, load_container, save_container
from sparsegui.saved.places import Beside, Places

MODEL_SUFFIX = ".sgmodel"
DAMAGE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
DIGITS_FILE = resource("models", "digits.sgmodel")
STARTER_FILE = resource("models", "uhcs.sgmodel")


@dataclass(frozen=True)
class SavedKind:
    """Its `module` has `pack(value, places)`, which gives arrays, settings and provenance, and
    `unpack(container, places, progress)`. Each of the `migrations` leads to the next version.
    """

    name: str
    suffix: str
    module: str
    migrations: Sequence[Callable[[Container], Container]] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def save(self, path: Path, value: Any) -> None:
        save_container(path, self.pack(value, Beside(path)))

    def load(self, path: Path, progress: Progress = silent) -> Any:
        saved = self.read(path)
        with checking(path, self):
            return self.unpack(saved, Beside(path), progress)

    def read(self, path: Path) -> Container:
        saved = load_container(path, self.name, self.version)
        with checking(path, self):
            return self.migrated(saved)

    def pack(self, value: Any, places: Places) -> Container:
        arrays, settings, about = deferred(f"sparsegui.saved.{self.module}:pack")(value, places)
        return Container(self.name, arrays, dict(settings), dict(about), self.version)

    def unpack(self, saved: Container, places: Places, progress: Progress = silent) -> Any:
        unpack = deferred(f"sparsegui.saved.{self.module}:unpack")
        return unpack(self.migrated(saved), places, progress)

    def migrated(self, saved: Container) -> Container:
        saved.check(self.name, self.version)
        for migrate in self.migrations[saved.format_version - 1 :]:
            saved = migrate(saved)
        return replace(saved, format_version=self.version)


DICTIONARY = SavedKind("dictionary", ".sgdict", "dictionaries")
DIGIT_MODEL = SavedKind("digit model", MODEL_SUFFIX, "digit_models")
TEMPLATE = SavedKind("form template", MODEL_SUFFIX, "templates")
LIBRARY = SavedKind("reference library", MODEL_SUFFIX, "libraries", [migrations.library_to_2])
PHASE_MODEL = SavedKind("phase model", MODEL_SUFFIX, "phase_models", [migrations.phase_model_to_2])
CLASSIFIER = SavedKind("classifier", MODEL_SUFFIX, "classifiers", [migrations.classifier_to_2])
INDEX = SavedKind("search index", ".sgindex", "indexes", [migrations.index_to_2])
PROJECT = SavedKind("project", ".sgproj", "", [migrations.project_to_2])  # see workflows.project


@contextmanager
def checking(path: Path, kind: SavedKind) -> Iterator[None]:
    """Report anything that the block finds missing or mistyped as damage to the file."""
    try:
        yield
    except Unusable as error:
        raise InputError(f"{path}: {one_line(error)}") from error
    except DAMAGE as error:
        raise InputError(
            f"{path}: this {kind.name} file is damaged ({cause_of(error)})."
        ) from error


def cause_of(error: Exception) -> str:
    text = one_line(error).rstrip(".")
    return f"it lacks {text}" if isinstance(error, KeyError) else text


@cache
def bundled_digit_model() -> DigitModel:
    return DIGIT_MODEL.load(DIGITS_FILE)


@cache
def starter_library() -> Library:
    return LIBRARY.load(STARTER_FILE)
