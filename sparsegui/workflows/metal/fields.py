"""A field of view: one page of an image file, with the user's crop and scale."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.errors import InputError
from sparsegui.files.folders import images_among, walk
from sparsegui.files.images.reader import ImageRef, frame_at, frame_source
from sparsegui.imaging.identity import FrameKey
from sparsegui.lazy import deferred
from sparsegui.names import folded
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import distinctly_named, list_readable

if TYPE_CHECKING:
    from sparsegui.analysis.metallography.micrograph import Micrograph


MAP_ENDING = "_phases.png"
# The window makes fields too, and must not wait for OpenCV.
_prepare = deferred("sparsegui.analysis.metallography.micrograph:prepare_micrograph")
DEEPEST = 2  # sub-folders


@dataclass(frozen=True)
class Field:
    frame: ImageRef
    adjustment: Adjustment = field(default_factory=Adjustment)

    @classmethod
    def at(cls, key: FrameKey, adjustment: Adjustment | None = None) -> "Field":
        return cls(frame_at(*key), adjustment or Adjustment())

    @property
    def key(self) -> FrameKey:
        return self.frame.key

    @property
    def name(self) -> str:
        return self.frame.name

    def source(self) -> dict[str, Any]:
        """For an export's provenance."""
        used = self.in_force()
        by_hand = {name: each for name, each in asdict(used).items() if name != "picture"}
        return frame_source(self.frame) | {name: each for name, each in by_hand.items() if each}

    def refreshed(self) -> "Field":
        """Equal to any other of the same page, as the file now is, and the same adjustment."""
        return Field(replace(self.frame, path=self.key[0]).refreshed(), self.in_force())

    def load(self) -> "Micrograph":
        return _prepare(self.frame.refreshed().read(), self.name, self.in_force())

    def in_force(self) -> Adjustment:
        """Not one that was set on another picture."""
        picture = self.adjustment.picture
        with suppress(InputError):  # which reading it will report
            return Adjustment() if picture and not self.frame.shows(picture) else self.adjustment
        return self.adjustment


def label_paths(
    fields: Sequence[Field], folder: Path, ending: str = MAP_ENDING
) -> dict[Field, Path]:
    """Where each field's label image goes. No two share a name."""
    paths: dict[str, Path] = {}
    for each in fields:
        page = f"_page{each.frame.page + 1}" if each.frame.frames_in_file > 1 else ""
        stem = each.frame.path.stem + page
        stem = "_".join([*each.name.split("/")[:-1], stem])
        name, copy = f"{stem}{ending}", 1
        while folded(name) in paths:
            name = f"{stem}_{(copy := copy + 1)}{ending}"
        paths[folded(name)] = folder / name
    return dict(zip(fields, paths.values(), strict=True))


def list_micrographs(paths: Sequence[Path], progress: Progress) -> tuple[list[ImageRef], list[str]]:
    """A folder stands for its micrographs, or if it has none, for its sub-folders'."""
    files = [file for path in paths for file in list(_micrographs_in(path, progress)) or [path]]
    frames, problems = list_readable(files, progress)
    return distinctly_named(frames), problems


def _micrographs_in(path: Path, progress: Progress) -> Iterator[Path]:
    with suppress(InputError):  # a file, or a folder whose trouble `list_readable` will name
        for files, folders in walk(path, progress):
            images = _without_our_own(images_among(files))
            if images or any(len(at.relative_to(path).parts) > DEEPEST for at in folders):
                folders.clear()
            yield from images


def _without_our_own(images: Sequence[Path]) -> list[Path]:
    """A micrograph may well be called steel_grains.tif, but hardly beside steel.jpg."""
    ours = {each.stem + question.ending for each in images for question in QUESTIONS.values()}
    return [at for at in images if at.name not in ours and not at.name.endswith(MAP_ENDING)]
