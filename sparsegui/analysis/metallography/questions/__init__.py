"""The table of what can be asked of a field. The window, commands, batches and reports follow it.

Each question has a module here, named by its key, with `measure(subject, settings, progress)`.
Unless it needs a painted map, that also has `segment(micrograph, settings, progress)`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sparsegui.analysis.metallography import settings as kinds
from sparsegui.lazy import deferred
from sparsegui.settings import Settings

MAP = "map"  # the subject of all that is painted
NO_COMPLIANCE = "no compliance with a standard is claimed."
PAINTED = (
    "Each pixel was given a phase by its brightness and texture, as learned from examples that the "
    "operator painted."
)
CUT = "Those that the field's edge cuts are in the area, but not in the count or the sizes."


@dataclass(frozen=True)
class Question:
    """`job` and `about` are for the one who chooses it, and `method` for the report's reader.

    Its `objects`, if it has any, are listed, and its `sizes` are drawn as a histogram. One that is
    `painted` measures a phase of the map, and is corrected by painting. With strokes at hand, the
    question `with_strokes` is asked in its place. Its regions depend on all settings but the
    `later` ones. The `subject_settings` change what they are, so that corrections and counted
    points no longer apply. What is `dark` on the metal could be confused with its mount; the
    switch that `dark_unless` names makes it bright instead.
    """

    key: str
    title: str
    job: str
    about: str
    settings: type[Settings]
    ending: str  # of its label images' names
    method: str
    objects: str = ""
    sizes: str = ""
    painted: bool = False
    countable: bool = True
    dark: bool = False
    dark_unless: str = ""
    with_strokes: str = ""
    alias: str = ""  # of its command and batch job
    later: tuple[str, ...] = ()
    subject_settings: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        return self.alias or self.key

    @property
    def correctable(self) -> bool:
        return bool(self.objects) and not self.painted

    @property
    def segment(self) -> Callable[..., Any]:
        return deferred(f"{__name__}.{self.key}:segment")

    @property
    def measure(self) -> Callable[..., Any]:
        return deferred(f"{__name__}.{self.key}:measure")

    def leaves_out_mount(self, settings: Settings) -> bool:
        return self.dark and not (self.dark_unless and getattr(settings, self.dark_unless))

    def subject(self, settings: Settings) -> str:
        """What corrections and counted points are filed under."""
        chosen = (str(getattr(settings, name)) for name in self.subject_settings)
        return " ".join([MAP if self.painted else self.key, *chosen])


_ALL = [
    Question(
        "grains",
        "Grain size",
        "Measure grain size",
        "The ASTM grain size number G, the grains' sizes and their elongation.",
        kinds.GrainSettings,
        "_grains.tif",
        "A small network that was trained on drawn micrographs found the grain boundaries, and "
        "gaps in them were closed. G is −6.6439 log₁₀(mean intercept in mm) − 3.288, with every "
        "row and column of pixels as a test line. It is also given for three concentric circles, "
        "and by a planimetric count in which a grain on the edge counts half. Elongation is the "
        "mean intercept along the grains over that across them. Boundaries that the etch did not "
        "show are missed, and the sizes are of whole grains only, which leaves out large ones more "
        f"often than small. The figures are in the manner of ASTM E112; {NO_COMPLIANCE}",
        objects="Grains",
        sizes="Grain diameter",
        countable=False,
    ),
    Question(
        "fractions",
        "Phase fractions",
        "Measure phases by brightness",
        "Each phase's share of the area: by brightness, or from a few strokes of yours.",
        kinds.FractionSettings,
        "_phases.png",
        "The phases were told apart by their brightness, and a fraction is a phase's share of the "
        "pixels that are not left out. Phases that are equally bright are not told apart. The "
        f"figures are in the manner of ASTM E1245; {NO_COMPLIANCE}",
        with_strokes="phases",
        subject_settings=("phases",),
    ),
    Question(
        "phases",
        "Phase fractions",
        "Map and measure phases",
        "Each painted phase's share of the area, and the particles of one.",
        kinds.MeasureSettings,
        "_phases.png",
        f"{PAINTED} A fraction is a phase's share of the pixels that are not left out. Particles "
        f"are the separate regions of one phase. {CUT} Every row and column of pixels is a test "
        f"line for intercepts. The figures are in the manner of ASTM E1245; {NO_COMPLIANCE}",
        objects="Particles",
        sizes="Particle diameter",
        painted=True,
        alias="measure",
    ),
    Question(
        "particles",
        "Particles and pores",
        "Measure particles and pores",
        "Pores, inclusions or precipitates: their area, number, sizes and shapes.",
        kinds.ParticleSettings,
        "_particles.tif",
        f"Particles were found by a threshold on brightness. {CUT} Per mm², they count "
        "half. A diameter is that of the circle of equal area, and roundness is the area over that "
        "of the circle on the longest chord. Brightness alone does not tell a pore from an "
        f"inclusion or from dirt. The figures are in the manner of ASTM E1245; {NO_COMPLIANCE}",
        objects="Particles",
        sizes="Particle diameter",
        dark=True,
        dark_unless="bright",
        later=("smallest",),
        subject_settings=("bright",),
    ),
    Question(
        "graphite",
        "Cast iron",
        "Measure cast iron",
        "Graphite area, nodularity, nodule count and size; on etched fields, ferrite and pearlite.",
        kinds.GraphiteSettings,
        "_graphite.tif",
        f"Graphite particles were found by a threshold on brightness. {CUT} Roundness is the area "
        "over that of the circle on the longest chord, and a nodule has at least the roundness "
        "given under Settings. Nodularity is the nodules' share of the counted particles' area. "
        "Size classes go by the longest chord: 3 is 250 to 500 µm, 4 from 120, 5 from 60, 6 from "
        "30, 7 from 15, and 8 is less. Ferrite and pearlite are shares of the matrix, and are "
        "given only for etched fields. Pores and large inclusions pass for graphite. The figures "
        f"are in the manner of ISO 945 and ASTM E2567; {NO_COMPLIANCE}",
        objects="Particles",
        sizes="Graphite size",
        dark=True,
        later=("smallest", "roundness"),
    ),
    Question(
        "layer",
        "Layer thickness",
        "Measure layer thickness",
        "The thickness of a coating or scale, with its spread. You paint a few strokes on it.",
        kinds.LayerSettings,
        "_phases.png",
        f"{PAINTED} The thickness was measured across the layer, at even steps along it. Pores and "
        "cracks inside the layer belong to it. A section that is not square to the layer makes it "
        "seem thicker.",
        sizes="Thickness",
        countable=False,
        painted=True,
    ),
]
QUESTIONS = {each.key: each for each in _ALL}
OFFERED = [each for each in _ALL if each.key not in {at.with_strokes for at in _ALL}]
