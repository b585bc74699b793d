"""The table of batch jobs, and what a user can choose about any of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.progress import Progress
from sparsegui.settings import Settings, setting
from sparsegui.workflows.batch.items import Plan
from sparsegui.workflows.batch.planning import plan_pages
from sparsegui.workflows.batch.splitting import SplitSettings
from sparsegui.workflows.batch.stacks import plan_stacks

FORMATS = {"auto": "PNG, or TIFF if need be", "tif": "TIFF", "jpg": "JPEG"}
SUMMARY = "summary.csv"


@dataclass(frozen=True)
class BatchJob:
    """`tab` is the key of the tab that has its settings, and `done` a word for its results.

    `plan` gives the items in up to so many `folders`. Only a job that `takes_stacks` splits them.
    """

    title: str
    tab: str
    done: str
    plan: Callable[[Sequence[Path], SplitSettings, Progress], Plan] = plan_pages
    folders: int = 1
    saves_pictures: bool = False
    takes_pixel_size: bool = False
    takes_stacks: bool = False


JOBS = {
    "fuse": BatchJob(
        "Fuse pairs and stacks",
        "fusion",
        "fused",
        plan_stacks,
        folders=2,
        saves_pictures=True,
        takes_stacks=True,
    ),
    "denoise": BatchJob("Denoise", "denoise", "denoised", saves_pictures=True),
    "recognise": BatchJob(
        "Recognise microstructures", "metal", "recognised", takes_pixel_size=True
    ),
    **{
        each.command: BatchJob(each.job, "metal", "measured", takes_pixel_size=True)
        for each in QUESTIONS.values()
    },
    "digits": BatchJob("Read digits", "digits", "read"),
    "tables": BatchJob("Read tables into workbooks", "digits", "tables"),
}


@dataclass(frozen=True)
class BatchSettings(Settings):
    format: str = setting(
        "auto",
        "Format",
        "Of fused and denoised pictures. Unless you choose, it is PNG, or TIFF for what PNG "
        "cannot hold.",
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
        "How many items are worked on at once. 0 uses every core, as far as the memory allows.",
        bounds=(0, 256),
        expert=True,
    )
