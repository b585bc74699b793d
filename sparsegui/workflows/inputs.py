"""From the files and folders that a user names to frames that are read on demand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.imaging.identity import PictureId
from sparsegui.imaging.image import Tags
from sparsegui.progress import Progress, reporting, silent


def list_inputs(paths: Iterable[Path], progress: Progress = silent) -> list[ImageRef]:
    """A folder stands for its images, and a multi-page TIFF for its pages."""
    files = [file for path in paths for file in (images_in(path) if path.is_dir() else [path])]
    return [frame for file in reporting(files, progress, "Opening") for frame in list_frames(file)]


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
    return frames, problems


def distinctly_named(frames: Sequence[ImageRef]) -> list[ImageRef]:
    """Files of one name in several folders get their folder's name too."""
    counts = Counter(path.name for path in {each.path.absolute() for each in frames})
    return [
        replace(each, name=f"{each.path.absolute().parent.name}/{each.name}")
        if counts[each.path.name] > 1 and "/" not in each.name
        else each
        for each in frames
    ]


class ImageFiles(Sequence[Any]):
    """Frames as arrays, read from disk at each use.

    `tags` fills as they are read, and so does `pictures` if it is `identifying`.
    """

    def __init__(self, frames: Sequence[ImageRef], identifying: bool = False) -> None:
        self.frames, self._identifying = list(frames), identifying
        self.tags, self.pictures = [Tags()] * len(frames), [PictureId()] * len(frames)

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: Any) -> Any:
        image = self.frames[index].read()
        self.tags[index] = image.tags
        if self._identifying:
            self.pictures[index] = self.frames[index].identify(image)
        return image.with_alpha()
