"""A simulation, a sweep or a device's recording, with its figures and its exports."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

import numpy as np

from sparsegui.analysis.change.settings import ChangeSettings, SweepSettings
from sparsegui.analysis.change.simulation import Difference, Simulation
from sparsegui.analysis.change.sweeps import PAIRS, Sweep, sweep
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.files.images.writer import write_image
from sparsegui.files.outputs import Guard, make_folder, replacing
from sparsegui.files.provenance import Provenance, provenance_of, write_beside
from sparsegui.files.provenance_reader import read_provenance
from sparsegui.files.tables import save_table
from sparsegui.imaging.image import Image, Tags
from sparsegui.progress import Progress, in_stages, span
from sparsegui.tables import Column, Table
from sparsegui.workflows.change.footage import Footage

TABLE, MATRIX = "frames.csv", "matrix.npy"
TABLE_KEYS = ["Difference", "Frames", "Changed, px", "Changed, µm²", "Truly changed, px"]
TABLE_KEYS += ["RMSE", "RMSE of no change", "Scored"]


@dataclass(frozen=True)
class ChangeFigures:
    """Of one difference, in the files' own units. Without the truth, most are None."""

    number: int
    area: int
    true_area: int | None
    error: float | None
    no_change: float | None


@dataclass(frozen=True)
class ChangeRun:
    """`count` differences, of which those from `scored_from` count toward the whole's error.

    `provenance` takes the number of a difference, or None for all of them.
    """

    count: int
    step: Callable[[int, Progress], Difference]
    name: Callable[[int], str]
    provenance: Callable[[int | None], Provenance]
    matrix: Array
    unit: float
    threshold: float
    files: list[Path]
    about: str
    scored_from: int = 0
    geometry: Tags = field(default_factory=Tags)

    def mask(self, difference: Array) -> Array:
        return np.abs(difference) > self.threshold

    def figures(self, step: Difference) -> ChangeFigures:
        area, truth = int(self.mask(step.estimate).sum()), step.truth
        if truth is None:
            return ChangeFigures(step.number, area, None, None, None)
        squares = (np.mean(np.square(at, dtype=float)) for at in (step.estimate - truth, truth))
        error, no_change = (self.unit * float(each) ** 0.5 for each in squares)
        return ChangeFigures(step.number, area, int(self.mask(truth).sum()), error, no_change)

    def overall(self, figures: Iterable[ChangeFigures]) -> tuple[float, float] | None:
        """The root mean square error of the estimates, and of answering that nothing changed."""
        if not (pairs := [(at.error, at.no_change) for at in figures if self._scored(at)]):
            return None
        error, no_change = np.sqrt(np.mean(np.square(np.array(pairs, float)), axis=0))
        return float(error), float(no_change)

    def table(self, figures: Iterable[ChangeFigures]) -> Table:
        area = (size := self.geometry.physical_size) and size[0] * size[1]
        rows = [
            [
                *(at.number + 1, self.name(at.number), at.area, area and at.area * area),
                *(at.true_area, at.error, at.no_change, "yes" if self._scored(at) else "no"),
            ]
            for at in figures
        ]
        return Table([*map(Column, TABLE_KEYS)], rows)

    def _scored(self, figures: ChangeFigures) -> bool:
        return figures.number >= self.scored_from and figures.error is not None


def simulated_run(footage: Footage, settings: ChangeSettings, progress: Progress) -> ChangeRun:
    if len(footage) < 2:
        raise InputError(f"{footage.files[0]}: a difference needs two frames, and this is one.")
    footage.progress, footage.keep = progress, settings.lag + 2
    simulation = Simulation(footage, settings, progress)
    learned, lag = simulation.learned, settings.lag

    def step(number: int, progress: Progress) -> Difference:
        footage.progress = span(progress, 0, 0)
        return simulation.step(number, progress)

    def provenance(number: int | None) -> Provenance:
        used = range(len(footage)) if number is None else {*range(learned), number, number + lag}
        chosen = settings.record() | {"learned_on": learned}
        return provenance_of("change", chosen, footage.sources(sorted(used)))

    about = (
        f"It learns the scene from the first {learned} frames, and is scored on those after them."
    )
    return ChangeRun(
        simulation.count,
        step,
        lambda number: f"{footage.name(number)} to {footage.name(number + lag)}",
        provenance,
        simulation.camera.matrix,
        footage.ends.unit,
        settings.threshold,
        [*footage.files, *footage.folders],
        " ".join(
            [
                *footage.notes,
                about
                if learned
                else "It goes by other scenes, as it has no frames of this one to learn from.",
            ]
        ),
        learned,
        footage.geometry,
    )


def error_summary(error: float, no_change: float) -> str:
    share = f", which is {error / no_change:.0%} of the true change" if no_change else ""
    return f"The typical error is {error:.3g}{share}."


def outputs_in(folder: Path, run: ChangeRun) -> list[Path]:
    """What an export writes or removes. A matrix that is in use there stays as it is."""
    pictures = [path for number in range(run.count) for path in _pictures(folder, number)]
    in_use = Guard(run.files).is_source(folder / MATRIX)
    others = [folder / TABLE] if in_use else [folder / TABLE, folder / MATRIX]
    return list(dict.fromkeys([*pictures, *others, *_earlier_outputs(folder)]))


def export_run(
    run: ChangeRun, folder: Path, guard: Guard, progress: Progress
) -> list[ChangeFigures]:
    """Save each estimate as a float TIFF with its mask, then the matrix and the table."""
    if len(run.files) > 3 or any(map(Path.is_dir, run.files)):  # the folder is the footage
        guard.check_folder(folder, filter(Path.is_file, run.files))
    guard.check(*(outputs := outputs_in(folder, run)))
    figures = list[ChangeFigures]()
    for step in steps_of(run, progress):
        make_folder(folder)
        if not figures:  # nothing of an earlier run may be taken for part of this one
            for path in _earlier_outputs(folder):
                guard.remove_ours(path)
        mask: Array = run.mask(step.estimate) * np.uint8(255)
        pictures = [step.estimate * np.float32(run.unit), mask]
        for path, pixels in zip(_pictures(folder, step.number), pictures, strict=True):
            made = run.provenance(step.number) | {"saved_as": path.name}
            write_image(path, Image(pixels, None, run.geometry, made))
        figures.append(run.figures(step))
    if folder / MATRIX in outputs:
        save_matrix(folder / MATRIX, run.matrix, run.provenance(0))
    save_table(run.table(figures), folder / TABLE, run.provenance(None) | {"saved_as": TABLE})
    return figures


def _earlier_outputs(folder: Path) -> Iterator[Path]:
    """The files whose own record says that an export saved them under this very name."""
    for path in [*folder.glob("difference_*.tif"), *folder.glob("mask_*.png"), folder / TABLE]:
        with suppress(InputError):
            if read_provenance(path).get("saved_as") == path.name:
                yield path


def steps_of(run: ChangeRun, progress: Progress) -> Iterator[Difference]:
    return starmap(run.step, in_stages(range(run.count), progress))


def save_matrix(path: Path, matrix: Array, provenance: Provenance) -> None:
    with replacing(path) as stream:
        np.save(stream, matrix)
    write_beside(path, provenance)


def _pictures(folder: Path, number: int) -> tuple[Path, Path]:
    return folder / f"difference_{number + 1:04}.tif", folder / f"mask_{number + 1:04}.png"


def sweep_footage(
    footage: Footage, settings: ChangeSettings, choice: SweepSettings, progress: Progress
) -> Iterator[Sweep]:
    footage.progress, footage.keep = span(progress, 0, 0), settings.lag + 2
    for found in sweep(footage, settings, choice, progress):
        curves = {name: at * footage.ends.unit for name, at in found.curves.items()}
        yield Sweep(found.positions, curves)


def sweep_table(found: Sweep, choice: SweepSettings) -> Table:
    columns = [each.tolist() for each in (found.positions, *found.curves.values())]
    return Table([choice.axis, *found.curves], list(zip(*columns, strict=True)))


def sweep_provenance(
    footage: Footage, settings: ChangeSettings, choice: SweepSettings
) -> Provenance:
    used = range(min(len(footage), settings.learn + settings.lag + PAIRS))
    return provenance_of("change sweep", settings.record() | choice.record(), footage.sources(used))
