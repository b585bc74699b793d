"""What a report says about the lab and the sample."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparsegui.analysis.metallography.limits import Limit


def _line(title: str, about: str, remembered: bool = False) -> Any:
    return field(default="", metadata={"title": title, "about": about, "remembered": remembered})


@dataclass(frozen=True)
class ReportDetails:
    """Those that are `remembered` are the same for a lab's next report."""

    lab: str = _line("Laboratory", "the laboratory's name, for the report's head", True)
    customer: str = _line("Customer", "whom the report is for, or their order number")
    sample: str = _line("Sample", "the sample's name or number")
    material: str = _line("Material", "the sample's material")
    etchant: str = _line("Etchant", "how the sample was etched")
    operator: str = _line("Operator", "who measured it", True)


@dataclass(frozen=True)
class ReportOrder:
    """All that a report needs besides the measurements."""

    details: ReportDetails = field(default_factory=ReportDetails)
    logo: Path | None = None
    limits: tuple[Limit, ...] = ()
