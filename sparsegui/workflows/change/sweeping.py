"""A sweep on footage, in the files' own units."""

from collections.abc import Iterator

from sparsegui.analysis.change.settings import ChangeSettings, SweepSettings
from sparsegui.analysis.change.sweeps import PAIRS, Sweep, sweep
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.progress import Progress, span
from sparsegui.tables import Table
from sparsegui.workflows.change.footage import Footage


def sweep_footage(
    footage: Footage, settings: ChangeSettings, choice: SweepSettings, progress: Progress
) -> Iterator[Sweep]:
    footage.progress, footage.keep = span(progress, 0, 0), settings.lag + 2
    for found in sweep(footage, settings, choice, progress):
        yield Sweep(
            found.positions, {name: at * footage.ends.unit for name, at in found.curves.items()}
        )


def sweep_table(found: Sweep, choice: SweepSettings) -> Table:
    columns = [each.tolist() for each in (found.positions, *found.curves.values())]
    return Table([choice.axis, *found.curves], list(zip(*columns, strict=True)))


def sweep_provenance(
    footage: Footage, settings: ChangeSettings, choice: SweepSettings
) -> Provenance:
    used = range(min(len(footage), settings.learn + settings.lag + PAIRS))
    return provenance_of("change sweep", settings.record() | choice.record(), footage.sources(used))
