"""A reference library: named classes, and the statistics of each one's micrographs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sparsegui.arrays import Array
from sparsegui.fingerprints import fingerprint
from sparsegui.names import checked_name


@dataclass(eq=False)
class Description:
    """`statistics` has a row a zoom: a block for each direction, then one for the layout.

    `maps` are the paper's descriptor: a row a direction, of reduced response magnitudes.
    `pretrained` is None until it is filled in, which needs those weights.
    """

    statistics: Array
    maps: Array
    pretrained: Array | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Reference:
    """`specimen` is empty if unknown. From the encoded `picture`, whose pixels are `pixel_size` µm
    wide, or else from the file, the description can be made again.
    """

    name: str
    label: str
    description: Description
    specimen: str = ""
    path: Path | None = field(default=None, compare=False)
    page: int = field(default=0, compare=False)
    digest: str | None = field(default=None, compare=False)
    picture: bytes = field(default=b"", compare=False)
    pixel_size: float | None = None


@dataclass(frozen=True, eq=False)
class Library:
    """Each edit gives a new library. A class may be empty for the time being."""

    classes: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    about: str = field(default="", compare=False)

    @property
    def used_classes(self) -> tuple[str, ...]:
        used = {each.label for each in self.references}
        return tuple(label for label in self.classes if label in used)

    @property
    def is_pretrained(self) -> bool:
        """Whether every reference has the pretrained description."""
        return all(each.description.pretrained is not None for each in self.references)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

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
        """A picture that is there already, from any file, moves to its new class."""
        references = list(self.references)
        rows = {mark: row for row, each in enumerate(references) for mark in _marks(each)}
        for each in added:
            row = next((rows[at] for at in _marks(each) if at in rows), None)
            if row is None:
                references.append(each)
            else:
                references[row] = replace(each, specimen=each.specimen or references[row].specimen)
        classes = dict.fromkeys([*self.classes, *(each.label for each in references)])
        return replace(self, classes=tuple(classes), references=tuple(references))

    def without(self, unwanted: Iterable[str | Reference]) -> "Library":
        """Less these classes and references."""
        gone = set(unwanted)
        return replace(
            self,
            classes=tuple(each for each in self.classes if each not in gone),
            references=tuple(each for each in self.references if not {each, each.label} & gone),
        )


def _marks(reference: Reference) -> list[object]:
    """By either of these, it is the same picture as another."""
    return [(reference.path or reference, reference.page), reference.description.maps.tobytes()]
