"""What a user can choose about any batch. Imports nothing heavy: `--help` reads it."""

from dataclasses import dataclass

from sparsegui.settings import Settings, setting

FORMATS = {"auto": "PNG, or TIFF if need be", "tif": "TIFF", "jpg": "JPEG"}
SUMMARY = "summary.csv"


@dataclass(frozen=True)
class BatchSettings(Settings):
    format: str = setting(
        "auto",
        "Format",
        "Of fused and denoised pictures. auto is PNG, or TIFF for pixels that PNG cannot hold.",
        choices=FORMATS,
    )
    overwrite: bool = setting(
        False,
        "Replace other files",
        "Replace files of a result's name that this batch did not make, and keep no copy of "
        "results that are made anew.",
        expert=True,
    )
    workers: int = setting(
        0,
        "Processes",
        "How many items are worked on at once. 0 is one a core, as far as the memory allows.",
        bounds=(0, 256),
        expert=True,
    )
