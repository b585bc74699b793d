"""Each page's reading, with the user's corrections and their history."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparsegui.arrays import Array
from sparsegui.digits.page.reading import Place, Reading

if TYPE_CHECKING:
    from sparsegui.files.images.reader import ImageRef


class Review:
    """A page that has corrections is never read again unasked."""

    def __init__(self) -> None:
        self.readings: dict[ImageRef, Reading] = {}
        self._past: list[tuple[ImageRef, Place, Reading]] = []
        self.stale: set[ImageRef] = set()  # kept through a change of settings
        self._exported: set[Reading] = set()

    @property
    def unsaved(self) -> list[str]:
        """The pages, listed or not, whose corrections are in no export."""
        return [
            frame.name
            for frame, each in self.readings.items()
            if each.touched and each not in self._exported
        ]

    def exported(self, readings: Sequence[Reading]) -> None:
        self._exported = {
            each for each in self.readings.values() if each in (*readings, *self._exported)
        }

    def outdate(self) -> None:
        self.readings = {frame: each for frame, each in self.readings.items() if each.touched}
        self.stale = set(self.readings)
        self._past = [each for each in self._past if each[0] in self.readings]

    def forget(self, frame: "ImageRef") -> None:
        self.readings.pop(frame, None)
        self.stale.discard(frame)
        self._past = [each for each in self._past if each[0] != frame]

    def correct(self, frame: "ImageRef", place: Place, text: str) -> None:
        self._past.append((frame, place, self.readings[frame]))
        self.readings[frame] = self.readings[frame].corrected(place, text)

    def undo(self, frames: "Sequence[ImageRef]") -> "tuple[ImageRef, Place] | None":
        """Take back the last correction on one of these pages, and say where it was."""
        for number in reversed(range(len(self._past))):
            if self._past[number][0] in frames:
                frame, place, self.readings[frame] = self._past.pop(number)
                return frame, place
        return None

    def lessons(self, frames: "Sequence[ImageRef]") -> list[tuple[Array, int]]:
        return [
            lesson for each in frames for lesson in self.readings.get(each, Reading()).lessons()
        ]

    def neighbour(
        self,
        frames: "Sequence[ImageRef]",
        frame: "ImageRef",
        place: Place | None,
        direction: int,
        doubtful: bool,
    ) -> "tuple[ImageRef, Place] | None":
        """The next digit on this page, or the next doubtful one on any page that has been read."""
        here = frames.index(frame), place or (-1, -1)
        spots = [
            (number, at)
            for number, each in enumerate(frames)
            if each in self.readings and (doubtful or each == frame)
            for at, symbol in self.readings[each].symbols()
            if symbol.open or not doubtful
        ][::direction]
        later = [spot for spot in spots if (spot > here if direction > 0 else spot < here)]
        found = later or (spots if doubtful else [])
        return (frames[found[0][0]], found[0][1]) if found else None
