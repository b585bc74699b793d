"""Fusing an item that is two scanner volumes."""

from collections.abc import Sequence

from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.files.volumes.finding import Series
from sparsegui.progress import Progress
from sparsegui.tables import Column
from sparsegui.workflows.batch.recipes import Made, Task
from sparsegui.workflows.volumes.fusing import VolumeFiles


def fuse_volumes(
    series: Sequence[Series], task: Task, refine: bool, compress: bool, progress: Progress
) -> Made:
    """Fuse two series into a TIFF, the only one of the batch's formats that holds a volume."""
    files, settings = VolumeFiles(series), VolumeSettings(refine=refine)
    pair = files.pair(settings.refine, progress)
    notes = files.save(pair, settings, task.folder / f"{task.name}.tif", compress, progress)
    slices, height, width = pair.grid.shape
    cells = {"Kind": "medical", "Width": width, "Height": height, "Slices": slices}
    return {Column(key): cell for key, cell in cells.items()}, pair.fused(settings).notes + notes
