"""Each page's reading, with the user's corrections and their history."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sparsegui.analysis.digits.table.reading import Place, Reading
from sparsegui.arrays import Array
from sparsegui.files.images.reader import ImageRef
from sparsegui.imaging.identity import FrameKey

Correction = tuple[ImageRef, Reading]
Spot = tuple[ImageRef, Place | None]


class Review:
    """A page that has corrections is never read again unasked.

    Corrections are `held_back` unless their picture has been found in their file.
    """

    def __init__(self) -> None:
        self.readings: dict[ImageRef, Reading] = {}
        self.held_back: set[Correction] = set()
        self.stale: frozenset[ImageRef] = frozenset()  # kept through a change of settings
        self.exported: set[Reading] = set()
        self._past: list[tuple[ImageRef, Place | None, Reading]] = []

    @property
    def corrections(self) -> set[Correction]:
        return self.held_back | {each for each in self.readings.items() if each[1].touched}

    @property
    def unsaved(self) -> list[str]:
        """The pages, listed or not, whose corrections are in no export."""
        return sorted(frame.name for frame, each in self.corrections if each not in self.exported)

    def finder(self) -> Callable[[ImageRef], Reading | None]:
        """For a job: what is known of the picture that a page's file has, corrections first."""
        known: dict[FrameKey, list[Reading]] = {}
        for frame, reading in [*self.readings.items(), *self.held_back]:
            known.setdefault(frame.key, []).append(reading)

        def find(frame: ImageRef) -> Reading | None:
            readings = sorted(known.get(frame.key, []), key=lambda each: not each.touched)
            gone = not frame.path.exists()  # so there is no other picture to take it for
            return next((each for each in readings if gone or frame.shows(each.picture)), None)

        return find

    def settle(self, frame: ImageRef, reading: Reading) -> None:
        """Take what a job has found or read, unless the page has the like already."""
        if before := self.readings.get(frame):
            if before.picture.matches(reading.picture) and (before.touched or not reading.touched):
                return
            if before.touched:
                self.forget(frame)
                self.held_back.add((frame, before))
        if reading.touched:
            self.held_back = {each for each in self.held_back if each[1] is not reading}
            self.readings = {at: each for at, each in self.readings.items() if each is not reading}
        self.readings[frame] = reading

    def held_back_from(self, frame: ImageRef) -> Reading | None:
        place = frame.path, frame.page
        others = (each for at, each in self.held_back if (at.path, at.page) == place)
        return next(others, None) if frame in self.readings else None

    def use_held_back(self, frame: ImageRef) -> None:
        if old := self.held_back_from(frame):
            self.held_back = {each for each in self.held_back if each[1] is not old}
            self.readings[frame] = replace(old, picture=self.readings[frame].picture)
            self.stale |= {frame}

    def outdate(self) -> None:
        self.readings = {frame: each for frame, each in self.readings.items() if each.touched}
        self.stale = frozenset(frame for frame, _ in self.corrections)
        self._past = [each for each in self._past if each[0] in self.readings]

    def forget(self, frame: ImageRef) -> None:
        self.readings.pop(frame, None)
        self.stale -= {frame}
        self._past = [each for each in self._past if each[0] != frame]

    def correct(self, frame: ImageRef, place: Place | None, reading: Reading) -> None:
        self._past.append((frame, place, self.readings[frame]))
        self.readings[frame] = reading

    def undo(self, frames: Sequence[ImageRef]) -> Spot | None:
        """Take back the last correction on one of these pages, and say where it was."""
        for number in reversed(range(len(self._past))):
            if self._past[number][0] in frames:
                frame, place, self.readings[frame] = self._past.pop(number)
                if frame in self.stale and not self.readings[frame].touched:
                    self.forget(frame)
                return frame, place
        return None

    def lessons(self, frames: Sequence[ImageRef]) -> list[tuple[Array, int]]:
        return [at for each in frames for at in self.readings.get(each, Reading()).lessons()]

    def next_flagged(self, frames: Sequence[ImageRef], start: Spot, direction: int) -> Spot | None:
        """On any page that has been read, going round at the end."""
        here = frames.index(start[0]), start[1] or (-1, -1, -1)
        readings = (self.readings.get(each, Reading()) for each in frames)
        spots = [(page, at) for page, each in enumerate(readings) for at in each.open][::direction]
        found = [at for at in spots if (at > here if direction > 0 else at < here)] or spots
        return (frames[found[0][0]], found[0][1]) if found else None
