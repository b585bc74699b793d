"""Settings that span two jobs. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.fusion.settings import FusionSettings
from sparsegui.settings import setting


@dataclass(frozen=True)
class FileFusionSettings(FusionSettings):
    denoise: bool = setting(
        False, "Denoise the sources first", "Remove each source's noise before fusing. Slower."
    )
