"""What `auto` goes by. Each clue is worked out when a mode first asks for it."""

import re
from dataclasses import dataclass
from functools import cached_property

from sparsegui.analysis.fusion import kinship
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.analysis.fusion.stated import Stated
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.alignment.likeness import black_rimmed
from sparsegui.progress import Progress, silent

# Likeness after alignment: 0.89 or more for focus pairs, at most 0.67 for infrared and medical.
FOCUS_LIKENESS = 0.78
# Scans on black share their outline, so two MRI contrasts come closer.
FOCUS_LIKENESS_ON_BLACK = 0.93
CHANNEL = re.compile(r"(?<=[ _.-])(ch|c|w)[0-9]{1,3}(?![0-9])", re.IGNORECASE)
NAMED = 3  # strangers, in a message


@dataclass(frozen=True)
class Clues:
    sources: Sources
    will_be_aligned: bool
    progress: Progress = silent

    @cached_property
    def stated(self) -> list[Stated]:
        return [self.sources.stated(index) for index in range(len(self.sources))]

    @cached_property
    def small(self) -> list[Array]:
        """A thumbnail of each source, in its own levels."""
        return [facts.levels.to_levels(facts.thumbnail) for facts in self.sources.facts]

    @cached_property
    def on_black(self) -> bool:
        return all(map(black_rimmed, self.small))

    @cached_property
    def likeness(self) -> float:
        """The least of any source to the next; for a few sources."""
        enough = FOCUS_LIKENESS_ON_BLACK if self.on_black else FOCUS_LIKENESS
        return min(self._likeness(index, enough) for index in range(1, len(self.sources)))

    @cached_property
    def differ_on_black(self) -> bool:
        return self.on_black and self.likeness < FOCUS_LIKENESS_ON_BLACK

    @cached_property
    def strangers(self) -> list[int]:
        """The sources that cannot be frames from one camera with the rest."""
        if len(self.sources) == 2:
            same_size = self.sources.facts[0].shape == self.sources.facts[1].shape
            planes = self.on_black and same_size
            return [] if planes or self.likeness >= FOCUS_LIKENESS else [1]
        if all(each.on_stage for each in self.stated):
            return []
        return kinship.strangers(self.sources, lambda: self.progress(0, "Comparing the images"))

    def check_one_channel(self) -> None:
        """A microscope may write a file for each plane and channel."""
        marks = [found[0].lower() for at in self.sources.names if (found := CHANNEL.search(at))]
        if (
            len(marks) == len(self.sources)
            and 1 < len(kinds := sorted(set(marks))) <= len(marks) / 2
        ):
            raise InputError(
                f"By their names, these files are {len(kinds)} channels ({', '.join(kinds)}). Fuse "
                "each channel's files on their own, or use Batch, which does so."
            )

    def why_nothing_fits(self) -> str:
        names, odd = self.sources.names, self.strangers
        advice = "Remove what does not belong, or choose the kind of fusion yourself."
        if len(names) > 2 and len(odd) == len(names) - 1:
            return f"No kind of fusion fits: these {len(names)} images are not alike. {advice}"
        rest = names[0] if len(names) == 2 else "the other images"
        which = ", ".join(names[index] for index in odd[:NAMED])
        if len(odd) > NAMED:
            which += f" and {len(odd) - NAMED} more"
        verb = "does" if len(odd) == 1 else "do"
        return (
            f"{which}: {verb} not seem to show the same scene as {rest}, so no kind of fusion "
            f"fits. {advice}"
        )

    def _likeness(self, index: int, enough: float) -> float:
        sources, pair = self.sources, (index - 1, index)
        same_size = sources.facts[index - 1].shape == sources.facts[index].shape
        if same_size and any(kinship.is_blank(sources, each) for each in pair):
            return 1
        return kinship.likeness(sources, *pair, enough)
