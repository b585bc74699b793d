"""A reference library: named classes, and the statistics of each one's micrographs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sparsegui.files.provenance import fingerprint
from sparsegui.metallography.names import checked_name

if TYPE_CHECKING:
    from sparsegui.metallography.recognition.descriptors import Description


@dataclass(frozen=True, eq=False)
class Reference:
    """`path` and `page` serve only to show the picture. `specimen` is empty if unknown."""

    name: str
    label: str
    description: "Description"
    specimen: str = ""
    path: Path | None = None
    page: int = 0
    digest: str | None = None


@dataclass(frozen=True, eq=False)
class Library:
    """Each edit gives a new library. A class may be empty for the time being."""

    classes: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    about: str = ""

    @property
    def used_classes(self) -> tuple[str, ...]:
        used = {each.label for each in self.references}
        return tuple(label for label in self.classes if label in used)

    @property
    def fingerprint(self) -> str:
        labels = np.array([each.label for each in self.references])
        return fingerprint(labels, *(each.description.statistics for each in self.references))

    def sources(self) -> list[dict[str, str | None]]:
        return [{"file": each.name, "sha256": each.digest} for each in self.references]

    def of_class(self, label: str) -> list[Reference]:
        return [each for each in self.references if each.label == label]

    def with_class(self, name: str) -> "Library":
        return replace(self, classes=(*self.classes, checked_name(name, self.classes, "class")))

    def renamed(self, old: str, new: str) -> "Library":
        new = checked_name(new, set(self.classes) - {old}, "class")
        return replace(
            self,
            classes=tuple(new if each == old else each for each in self.classes),
            references=tuple(
                replace(each, label=new) if each.label == old else each for each in self.references
            ),
        )

    def with_references(self, added: Iterable[Reference]) -> "Library":
        """A picture that is there already moves to its new class."""
        references: dict[object, Reference] = {}
        for each in (*self.references, *added):
            key = (each.path, each.page) if each.path else each
            if key in references and not each.specimen:
                each = replace(each, specimen=references[key].specimen)
            references[key] = each
        classes = dict.fromkeys([*self.classes, *(each.label for each in references.values())])
        return replace(self, classes=tuple(classes), references=tuple(references.values()))

    def without(self, unwanted: Iterable[str | Reference]) -> "Library":
        """Less these classes and references."""
        gone = set(unwanted)
        return replace(
            self,
            classes=tuple(each for each in self.classes if each not in gone),
            references=tuple(each for each in self.references if not {each, each.label} & gone),
        )
