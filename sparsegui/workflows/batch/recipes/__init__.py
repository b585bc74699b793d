"""What each job does with one item. A recipe holds its models, and is sent whole to each worker.

One module a job, so that a worker imports only what it needs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance
from sparsegui.imaging.image import Image
from sparsegui.progress import Progress
from sparsegui.tables import Column
from sparsegui.workflows.batch.items import Item


@dataclass(frozen=True)
class Task:
    """One item, opened. Its result, if it has one, goes into `folder`."""

    name: str
    frames: Sequence[ImageRef]
    kind: str
    folder: Path
    format: str

    def picture_path(self, image: Image) -> Path:
        fits = image.pixels.dtype in (np.uint8, np.uint16) and not image.tags.measured
        fitting = "png" if fits else "tif"
        return self.folder / f"{self.name}.{fitting if self.format == 'auto' else self.format}"


Made = tuple[Mapping[Column, Any], Sequence[str]]
"""Cells for the summary, and notes."""


class Recipe(Protocol):
    @property
    def job(self) -> str: ...

    def provenance(self, task: Task) -> Provenance:
        """All that the result depends on, known before the work. The task may have no frames."""

    def make(self, task: Task, progress: Progress) -> Made: ...


@runtime_checkable
class Surveying(Protocol):
    """A recipe with a setting that depends on all the items together."""

    def for_items(self, items: Sequence[Item], progress: Progress) -> Recipe: ...
