"""All that a project holds. Imports nothing heavy: the window compares these to see a change.

Fields made with `_view` are saved, but changing them is no work that could be lost.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparsegui.change.settings import ChangeSettings, EstimateSettings, SweepSettings
from sparsegui.clustering.settings import ClusterSettings
from sparsegui.denoising.settings import DenoiseSettings
from sparsegui.dictionaries.settings import LearningSettings
from sparsegui.digits.model import DigitModel
from sparsegui.digits.page.reading import Reading
from sparsegui.digits.page.region import Region
from sparsegui.digits.settings import PageSettings
from sparsegui.files import Key
from sparsegui.fusion.touch import Strokes
from sparsegui.metallography.mapping.work import PhaseWork
from sparsegui.metallography.recognition.library import Library
from sparsegui.metallography.settings import MeasureSettings, RecognitionSettings
from sparsegui.recognition.settings import ClassifySettings, SplitSettings
from sparsegui.retrieval.settings import SearchSettings
from sparsegui.selection.settings import SelectSettings
from sparsegui.workflows.batch.settings import BatchSettings
from sparsegui.workflows.settings import FileFusionSettings

if TYPE_CHECKING:
    from sparsegui.files.dictionaries import Dictionary
    from sparsegui.files.images.reader import ImageRef
    from sparsegui.fusion.alignment.geometry import PointPair
    from sparsegui.metallography.mapping.model import PhaseModel
    from sparsegui.recognition.model import Model


def _view(default: Any) -> Any:
    return field(default=default, compare=False)


@dataclass(frozen=True)
class FusionState:
    """`dictionary` is a name on the shelf."""

    frames: "list[ImageRef]"
    settings: FileFusionSettings
    dictionary: str
    points: "list[PointPair]"
    touches: Strokes
    fused: bool = _view(False)


@dataclass(frozen=True)
class MetalState:
    """No `library` is the starter library. `learned` is what the strokes have taught, if known."""

    frames: "list[ImageRef]"
    library: Library | None
    library_name: str
    recognition: RecognitionSettings
    work: PhaseWork
    measuring: MeasureSettings
    measured_phase: int | None
    learned: "PhaseModel | None" = field(default=None, compare=False)
    row: int = _view(0)
    step: int = _view(0)


@dataclass(frozen=True)
class DigitsState:
    """No `model` is the bundled one. Only pages with corrections have their `readings` kept."""

    frames: "list[ImageRef]"
    settings: PageSettings
    model: DigitModel | None
    model_name: str
    region: Region | None
    readings: "Mapping[ImageRef, Reading]"
    stale: "set[ImageRef]"
    examples: list[Path]
    row: int = _view(0)
    step: int = _view(0)


@dataclass(frozen=True)
class DictionaryState:
    shelf: "Mapping[str, Dictionary]"
    frames: "list[ImageRef]"
    settings: LearningSettings
    chosen: str = _view("")
    sparsity: int = _view(1)


@dataclass(frozen=True)
class DenoiseState:
    frames: "list[ImageRef]"
    settings: DenoiseSettings
    dictionary: str
    reference: Path | None
    row: int = _view(0)
    denoised: bool = _view(False)


@dataclass(frozen=True)
class CollectionsState:
    """`label` is the class column, if the user chose it, and `index` the file that they named."""

    paths: list[Path]
    label: str | None
    model: "Model | None"
    index: Path | None
    classifying: ClassifySettings
    splits: SplitSettings
    selecting: SelectSettings
    searching: SearchSettings
    clustering: ClusterSettings
    query: Key | None = field(default=None, compare=False)
    step: int = _view(0)


@dataclass(frozen=True)
class ChangeState:
    """`device_files` are the measurements, the matrix and the first frame."""

    paths: list[Path]
    settings: ChangeSettings
    sweep: SweepSettings
    device_files: list[Path | None]
    estimating: EstimateSettings
    step: int = _view(0)


@dataclass(frozen=True)
class BatchState:
    """It has no cluster's address: opening someone's project must not send work anywhere."""

    job: str
    folders: list[Path]
    output: Path | None
    pixel_size: str
    settings: BatchSettings


@dataclass(frozen=True)
class Workbench:
    """`tabs` has each tab's state by the tab's key, and `shown` is one of those keys."""

    tabs: Mapping[str, Any]
    shown: str = _view("")
