"""From the files and folders that a user names to frames that are read on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparsegui.analysis.fusion.modes import AUTO, MODES
from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.grouping import Picks, as_volumes, one_stack, with_one_balance
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.imaging.channels import channels_of
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Image, Tags
from sparsegui.names import telling_tails
from sparsegui.progress import Progress, reporting, silent

MAYBE_THERMAL = AUTO, *(key for key, mode in MODES.items() if mode.thermal)


def list_inputs(paths: Iterable[Path], progress: Progress = silent) -> list[ImageRef]:
    """A folder stands for its images, and a file for all its frames."""
    files = [file for path in paths for file in (images_in(path) if path.is_dir() else [path])]
    opened = reporting(files, progress, "Opening")
    return as_volumes([frame for file in opened for frame in list_frames(file)])


def list_stack(
    paths: Iterable[Path], picks: Picks, along: str = "plane", progress: Progress = silent
) -> list[ImageRef]:
    """The frames of one stack. Some programs label a stack's pages as the channels of one frame."""
    frames = one_stack(list_inputs(paths, progress), picks, along)
    return frames if len(frames) != 1 else unlabelled_pages(frames[0])


def to_fuse(frames: Sequence[ImageRef], mode: str) -> list[ImageRef]:
    """A radiometric file stands for its temperatures beside a photograph, and alone for a pair."""
    layered = [frame for frame in frames if frame.layers]
    if mode not in MAYBE_THERMAL or len(layered) != 1 or len(frames) > 2:
        return list(frames)
    if len(frames) == 1:
        return list(frames[0].layers[::-1])
    return [frame.layers[0] if frame.layers else frame for frame in frames]


def refuse_several_thermal(frames: Sequence[ImageRef], mode: str) -> None:
    """Their pictures are the camera's screenshots, and fusing those would lose the temperatures."""
    names = [frame.name for frame in frames if frame.layers]
    if mode in MAYBE_THERMAL and len(names) > 1:
        raise InputError(
            f"{names[0]} and {names[1]} each hold temperatures. Fuse one such file at a time, "
            "with its photograph if none is inside."
        )


def why_no_pair(frames: Sequence[ImageRef]) -> str:
    """A sentence, if these frames to fuse are only one, of a radiometric file."""
    if len(frames) == 1 and frames[0].layer:
        return f"{frames[0].path.name} has temperatures but no photo inside; add its photograph."
    return frames[0].why_no_temperatures if len(frames) == 1 else ""


def unlabelled_pages(frame: ImageRef, fewest: int = 2) -> list[ImageRef]:
    """A frame's channels one by one, if they are pages that the file neither names nor colours."""
    pages = list_frames(frame.path, channels_apart=True)
    if frame.frames_in_file > 1 or len(pages) < fewest:
        return [frame]
    return pages if frame.decoded().tags.channels == channels_of(len(pages)) else [frame]


def list_readable(paths: Sequence[Path], progress: Progress) -> tuple[list[ImageRef], list[str]]:
    """Like `list_inputs`, but a file that cannot be opened only adds a sentence to a list."""
    frames, problems = [], []
    for number, path in enumerate(paths):
        try:
            if path.is_dir():
                found, refused = list_readable(images_in(path), progress)
            else:
                progress(number / len(paths), "Opening")
                found, refused = list_frames(path), []
        except InputError as error:
            found, refused = [], [str(error)]
        frames += found
        problems += refused
    return as_volumes(frames), problems


def distinctly_named(frames: Sequence[ImageRef]) -> list[ImageRef]:
    """Files of one name in several folders get their folders' names too."""
    alike: dict[str, set[Path]] = {}
    for each in frames:
        alike.setdefault(each.path.name, set()).add(each.path.absolute().parent)
    folders = {
        name: dict(zip(parents, telling_tails(parents), strict=True))
        for name, parents in alike.items()
        if len(parents) > 1
    }
    return [
        replace(each, name=f"{folders[each.path.name][each.path.absolute().parent]}/{each.name}")
        if each.path.name in folders and "/" not in each.name
        else each
        for each in frames
    ]


class ImageFiles(Sequence[Any]):
    """Frames as arrays, read from disk at each use.

    `tags` fills as they are read, and so does `pictures` if it is `identifying`.
    """

    def __init__(self, frames: Sequence[ImageRef], identifying: bool = False) -> None:
        self.frames, self._identifying = with_one_balance(frames), identifying
        self.tags, self.pictures = [Tags()] * len(frames), [PictureId()] * len(frames)

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: Any) -> Any:
        return self.read(index).with_alpha()

    def read(self, index: int) -> Image:
        image = self.frames[index].read()
        self.tags[index] = image.tags
        if self._identifying:
            self.pictures[index] = self.frames[index].identify(image)
        return image
