"""What was read on a page, and the user's corrections to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sparsegui.analysis.digits.model import SIDE
from sparsegui.arrays import Array, Box
from sparsegui.errors import require
from sparsegui.imaging.identity import PictureId
from sparsegui.names import counted

SIGNS = (".", ",", "-", "/")

Place = tuple[int, int]  # a line, and a symbol in it


@dataclass(frozen=True, eq=False)
class Symbol:
    """`read` is a digit or one of the SIGNS, and `text` the same until the user types over it.

    `box` is in the image's pixels. `spaced` says that a gap comes before it. Only a
    digit has a glyph.
    """

    read: str
    text: str
    box: Box
    spaced: bool = False
    glyph: Array | None = None
    doubt: float = 0.0
    flagged: bool = False
    checked: bool = False

    def __post_init__(self) -> None:
        glyph = self.glyph
        require(
            glyph is None or (glyph.shape, glyph.dtype.name) == ((SIDE, SIDE), "uint8"),
            "a glyph is impossible",
        )

    @property
    def open(self) -> bool:
        return self.flagged and not self.checked


@dataclass(frozen=True, eq=False)
class Reading:
    """`source` names and hashes the file as it was when it was read."""

    lines: tuple[tuple[Symbol, ...], ...] = ()
    source: Mapping[str, Any] = field(default_factory=dict)
    picture: PictureId = PictureId()

    def __getitem__(self, place: Place) -> Symbol:
        return self.lines[place[0]][place[1]]

    def symbols(self) -> Iterator[tuple[Place, Symbol]]:
        for number, line in enumerate(self.lines):
            yield from (((number, place), symbol) for place, symbol in enumerate(line))

    def words(self) -> list[list[list[Symbol]]]:
        """For each line that has any left, its runs of symbols, without the removed ones."""
        lines = []
        for line in self.lines:
            words: list[list[Symbol]] = [[]]
            for symbol in line:
                words += [[]] if symbol.spaced else []
                words[-1] += [symbol] if symbol.text else []
            lines.append([word for word in words if word])
        return [line for line in lines if line]

    def text(self) -> list[str]:
        return [
            " ".join("".join(each.text for each in word) for word in line) for line in self.words()
        ]

    @property
    def open(self) -> list[Place]:
        return [place for place, symbol in self.symbols() if symbol.open]

    @property
    def touched(self) -> bool:
        return any(symbol.checked for _, symbol in self.symbols())

    def summary(self) -> str:
        count = sum(map(str.isdigit, "".join(self.text())))
        found = counted(count, "digit") if count else "No digits"
        return found + (f", {len(self.open)} to check" if self.open else "") + "."

    def corrected(self, place: Place, text: str) -> "Reading":
        """No text removes the symbol, and several digits take the place of one."""
        line = list(self.lines[place[0]])
        line[place[1]] = replace(self[place], text=text, checked=True)
        return replace(
            self, lines=(*self.lines[: place[0]], tuple(line), *self.lines[place[0] + 1 :])
        )

    def lessons(self) -> list[tuple[Array, int]]:
        """The glyphs that the user has confirmed or corrected as one digit."""
        return [
            (each.glyph, int(each.text))
            for _, each in self.symbols()
            if each.checked
            and each.glyph is not None
            and len(each.text) == 1
            and each.text.isdigit()
        ]
