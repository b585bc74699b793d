"""A simulation or a device's recording, with its figures and its exports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparsegui.arrays import Array
from sparsegui.change.settings import ChangeSettings
from sparsegui.change.simulation import Simulation, Step
from sparsegui.errors import InputError
from sparsegui.files.access import make_folder, replacing, writing
from sparsegui.files.images.model import Image, PixelSize, Tags
from sparsegui.files.images.writer import write_image
from sparsegui.files.provenance import Provenance, provenance_of, write_beside
from sparsegui.files.tables import Table
from sparsegui.progress import Progress, span
from sparsegui.workflows.change.footage import Footage
from sparsegui.workflows.inputs import protect_sources

TABLE, MATRIX = "frames.csv", "matrix.npy"


@dataclass(frozen=True)
class Figures:
    """Of one difference, in the files' own units. Without the truth, most are None."""

    number: int
    area: int
    true_area: int | None
    error: float | None
    no_change: float | None


@dataclass(frozen=True)
class Run:
    """`count` differences, of which those from `scored_from` count toward the whole's error.

    `provenance` takes the number of a difference, or None for all of them.
    """

    count: int
    step: Callable[[int, Progress], Step]
    name: Callable[[int], str]
    provenance: Callable[[int | None], Provenance]
    matrix: Array
    unit: float
    threshold: float
    files: list[Path]
    about: str
    scored_from: int = 0
    pixel_size: PixelSize | None = None

    def mask(self, difference: Array) -> Array:
        return np.abs(difference) > self.threshold

    def figures(self, step: Step) -> Figures:
        area, truth = int(self.mask(step.estimate).sum()), step.truth
        if truth is None:
            return Figures(step.number, area, None, None, None)
        errors = (
            self.unit * float(np.mean(np.square(at, dtype=float))) ** 0.5
            for at in (step.estimate - truth, truth)
        )
        return Figures(step.number, area, int(self.mask(truth).sum()), next(errors), next(errors))

    def overall(self, figures: Iterable[Figures]) -> tuple[float, float] | None:
        """The root mean square error of the estimates, and of answering that nothing changed."""
        if not (pairs := [(at.error, at.no_change) for at in figures if self._scored(at)]):
            return None
        error, no_change = np.sqrt(np.mean(np.square(np.array(pairs, float)), axis=0))
        return float(error), float(no_change)

    def table(self, figures: Iterable[Figures]) -> Table:
        area = self.pixel_size and self.pixel_size[0] * self.pixel_size[1]
        header = ["Difference", "Frames", "Changed, px", "Changed, µm²", "Truly changed, px"]
        rows = [
            [
                *(at.number + 1, self.name(at.number), at.area, area and at.area * area),
                *(at.true_area, at.error, at.no_change, "yes" if self._scored(at) else "no"),
            ]
            for at in figures
        ]
        return Table([*header, "RMSE", "RMSE of no change", "Scored"], rows)

    def _scored(self, figures: Figures) -> bool:
        return figures.number >= self.scored_from and figures.error is not None


def simulated(footage: Footage, settings: ChangeSettings, progress: Progress) -> Run:
    if len(footage) < 2:
        raise InputError(f"{footage.files[0]}: a difference needs two frames, and this is one.")
    footage.progress, footage.keep = progress, settings.lag + 2
    simulation = Simulation(footage, settings, progress)
    learned, lag = simulation.learned, settings.lag

    def step(number: int, progress: Progress) -> Step:
        footage.progress = span(progress, 0, 0)
        return simulation.step(number, progress)

    def provenance(number: int | None) -> Provenance:
        used = (
            range(len(footage))
            if number is None
            else sorted({*range(learned), number, number + lag})
        )
        return provenance_of(
            "change", settings.record() | {"learned_on": learned}, footage.sources(used)
        )

    about = (
        f"The first {learned} frames give the statistics; the differences after them are scored."
    )
    return Run(
        simulation.count,
        step,
        lambda number: f"{footage.name(number)} to {footage.name(number + lag)}",
        provenance,
        simulation.camera.matrix,
        footage.unit,
        settings.threshold,
        [*footage.files, *footage.folders],
        " ".join([*footage.notes, about if learned else "The statistics are the bundled ones."]),
        learned,
        footage.pixel_size,
    )


def verdict(error: float, no_change: float) -> str:
    share = f", {error / no_change:.2f} of answering “nothing changed”" if no_change else ""
    return f"RMSE {error:.3g}{share}."


def outputs_in(folder: Path, run: Run) -> list[Path]:
    """The files of an earlier run, which an export replaces. A matrix that is in use stays."""
    names = [
        "difference_[0-9][0-9][0-9][0-9]*.tif",
        "mask_[0-9][0-9][0-9][0-9]*.png",
        TABLE,
        MATRIX,
    ]
    found = [path for name in names for path in folder.glob(name)]
    used = set(map(Path.resolve, run.files))
    return [path for path in found if path.name != MATRIX or path.resolve() not in used]


def export(run: Run, folder: Path, progress: Progress) -> list[Figures]:
    """Each estimate as a float TIFF with its mask, then the matrix and the table."""
    sources = {path.resolve() for path in run.files}
    if folder.resolve() in sources | {path.parent for path in sources if len(sources) > 3}:
        raise InputError(f"{folder}: the frames are here; choose another folder for the results.")
    for path in outputs_in(folder, run):
        if path.resolve() in sources:
            protect_sources(path, sources)
    figures, tags = list[Figures](), Tags(pixel_size=run.pixel_size)
    for step in steps_of(run, progress):
        make_folder(folder)
        if not figures:  # nothing of an earlier run may be taken for part of this one
            for path in outputs_in(folder, run):
                with writing(path):
                    path.unlink()
        mask: Array = run.mask(step.estimate) * np.uint8(255)
        pictures = [step.estimate * np.float32(run.unit), mask]
        for path, pixels in zip(_pictures(folder, step.number), pictures, strict=True):
            write_image(path, Image(pixels, None, tags, run.provenance(step.number)))
        figures.append(run.figures(step))
    if (folder / MATRIX).resolve() not in sources:
        save_matrix(folder / MATRIX, run.matrix, run.provenance(0))
    run.table(figures).save(folder / TABLE, run.provenance(None))
    return figures


def steps_of(run: Run, progress: Progress) -> Iterator[Step]:
    for number in range(run.count):
        yield run.step(number, span(progress, number / run.count, (number + 1) / run.count))


def save_matrix(path: Path, matrix: Array, provenance: Provenance) -> None:
    with replacing(path) as stream:
        np.save(stream, matrix)
    write_beside(path, provenance)


def _pictures(folder: Path, number: int) -> tuple[Path, Path]:
    return folder / f"difference_{number + 1:04}.tif", folder / f"mask_{number + 1:04}.png"
