"""Settings that span several jobs. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.analysis.fusion.settings import PICTURES, FusionSettings
from sparsegui.settings import Settings, setting


@dataclass(frozen=True)
class FileFusionSettings(FusionSettings):
    denoise: bool = setting(
        False,
        "Denoise the sources first",
        "Remove each source's noise before fusing. Slower.",
        applies=PICTURES,
    )


@dataclass(frozen=True)
class ExportSettings(Settings):
    keep_private: bool = setting(
        False,
        "Keep private tags",
        "Copy the source's GPS position, owner, serial numbers and comment into the result.",
    )
    compress: bool = setting(True, "Compress TIFF", "Compress a TIFF, which loses nothing.")
