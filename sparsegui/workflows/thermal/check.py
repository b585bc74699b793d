"""The self-test's check of thermal fusion."""

from pathlib import Path

import numpy as np

from sparsegui.files.images.reader import list_frames, read_image
from sparsegui.progress import silent
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import to_fuse
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from sparsegui.workflows.thermal.exports import MarkedResult
from sparsegui.workflows.thermal.sample import SEEN, sample_pair, write_radiometric


def check_thermal(folder: Path) -> tuple[bool, str]:
    """The colour bar is drawn too, since that needs a font."""
    photo, celsius = sample_pair()
    path = write_radiometric(folder / "synthetic.jpg", celsius, photo)
    files = FusionFiles(to_fuse(list_frames(path), "auto"))
    result = files.fuse(FusionRequest(FileFusionSettings(colour_bar=True)), silent)
    marked = MarkedResult.of(files, result)
    marked.save(folder / "fused.png", {}, ExportSettings())
    marked.save_temperatures(folder / "celsius.tif", {})
    saved = read_image(folder / "celsius.tif").pixels
    error = float(np.nanmedian(np.abs(saved[SEEN][::2, ::2] - celsius)))
    has_bar = read_image(folder / "fused.png").pixels.shape[1] > photo.shape[1]
    return error < 0.1 and has_bar, f"a synthetic file's temperatures are {error:.2f} °C off"
