"""A trained phase model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sparsegui.analysis.confusion import Confusion
from sparsegui.analysis.metallography.mapping.context import Context
from sparsegui.analysis.metallography.mapping.exposure import Brightness
from sparsegui.analysis.metallography.mapping.familiarity import Familiar
from sparsegui.analysis.metallography.mapping.network import Network
from sparsegui.analysis.metallography.mapping.painting import Phase
from sparsegui.analysis.metallography.micrograph import Micrograph
from sparsegui.analysis.metallography.settings import REDUCTIONS, MapSettings
from sparsegui.arrays import Colour
from sparsegui.errors import InputError
from sparsegui.fingerprints import fingerprint

SAME_MAGNIFICATION, NOTABLE_REDUCTION = 1.3, 2.0
SMALLEST_WORKING = 64  # pixels a side


@dataclass(frozen=True, eq=False)
class PhaseModel:
    """`pixel_sizes` are the least and greatest among the training images, if all had one.

    The network's answer is blurred by a sigma of `smoothing`, and weighed by `brightness` with
    these `tolerances`. Strokes showed the phases in the places `alike` to have another's look.
    Models of the first release know nothing `familiar`. Those from strokes have no `validation`.
    There is a `context` where the pretrained description counts.
    """

    phases: tuple[Phase, ...]
    network: Network
    brightness: Brightness
    smoothing: float
    tolerances: tuple[float, ...]
    alike: tuple[int, ...]
    coloured: bool
    settings: MapSettings
    pixel_sizes: tuple[float, float] | None
    familiar: Familiar | None
    validation: Confusion | None = field(default=None, compare=False)
    context: Context | None = None

    @property
    def used(self) -> str:
        if self.context is None:
            return "texture"
        share = self.context.strength / (1 + self.context.strength)
        return f"texture ({1 - share:.0%}) and the pretrained descriptor ({share:.0%})"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(phase.name for phase in self.phases)

    @property
    def colours(self) -> list[Colour]:
        return [phase.colour for phase in self.phases]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

    def place_of(self, number: int | None) -> int:
        """Where the phase of this number comes among the model's; by default the last."""
        numbers = [phase.number for phase in self.phases]
        if number is not None and number not in numbers:
            raise InputError("The chosen phase is not painted anywhere, so it cannot be measured.")
        return len(numbers) - 1 if number is None else numbers.index(number)

    def renamed(self, phases: Sequence[Phase]) -> "PhaseModel":
        by_number = {phase.number: phase for phase in phases}
        own = tuple(by_number[phase.number] for phase in self.phases)
        names = tuple(phase.name for phase in own)
        return replace(
            self, phases=own, validation=self.validation and replace(self.validation, classes=names)
        )

    def reduction_for(self, micrograph: Micrograph) -> float:
        """A micrograph at a higher magnification than the training images is brought to theirs."""
        reduction = float(REDUCTIONS[self.settings.texture])
        if self.pixel_sizes and micrograph.pixel_size:
            ratio = self.pixel_sizes[0] / micrograph.pixel_size[0]
            if (
                ratio > SAME_MAGNIFICATION
                and min(micrograph.levels.shape) / ratio < SMALLEST_WORKING
            ):
                raise InputError(
                    f"{micrograph.name}: its magnification is {ratio:.3g} times that of the "
                    "model's images; check the pixel sizes, or paint on this image too."
                )
            return reduction * ratio if ratio > SAME_MAGNIFICATION else reduction
        return reduction

    def doubts_about(self, micrograph: Micrograph) -> list[str]:
        doubts = []
        if self.pixel_sizes and micrograph.pixel_size:
            ratio = micrograph.pixel_size[0] / self.pixel_sizes[1]
            if ratio > SAME_MAGNIFICATION:
                doubts.append(
                    f"{micrograph.name} has pixels {ratio:.1f} times as large as the model's "
                    "images; check its map, and paint on it if need be."
                )
            if (ratio := self.pixel_sizes[0] / micrograph.pixel_size[0]) > NOTABLE_REDUCTION:
                doubts.append(
                    f"{micrograph.name} was reduced {ratio:.1f} times to the model's "
                    "magnification, which loses its finest detail."
                )
        if self.coloured and micrograph.tints is None:
            doubts.append(f"{micrograph.name} is grey, and the model learned from colour.")
        return doubts
