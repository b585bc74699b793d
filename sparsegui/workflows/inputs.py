"""From the files and folders that a user names to frames that are read on demand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparsegui.errors import InputError
from sparsegui.files.folders import images_in
from sparsegui.files.images.model import Tags
from sparsegui.files.images.reader import ImageRef, list_frames
from sparsegui.progress import Progress, silent


def list_inputs(paths: Iterable[Path], progress: Progress = silent) -> list[ImageRef]:
    """A folder stands for its images, and a multi-page TIFF for its pages."""
    files = [file for path in paths for file in (images_in(path) if path.is_dir() else [path])]
    frames = []
    for number, file in enumerate(files):
        progress(number / len(files), "Opening")
        frames += list_frames(file)
    return frames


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
    counts = Counter(
        name for name, _ in {(each.path.name, each.path.absolute()) for each in frames}
    )
    return [
        replace(each, name=f"{each.path.absolute().parent.name}/{each.name}")
        if counts[each.path.name] > 1 and "/" not in each.name
        else each
        for each in frames
    ]


def source_of(frame: ImageRef) -> dict[str, Any]:
    """Names a frame for a script."""
    paged = frame.frames_in_file > 1
    return {"file": str(frame.path)} | ({"page": frame.pages[0] + 1} if paged else {})


class ImageFiles(Sequence[Any]):
    """Frames as arrays, read from disk at each use. `tags` fills as they are read."""

    def __init__(self, frames: Sequence[ImageRef]) -> None:
        self.frames = list(frames)
        self.tags = [Tags()] * len(frames)

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: Any) -> Any:
        image = self.frames[index].read()
        self.tags[index] = image.tags
        return image.with_alpha()


def protect_sources(output: Path, sources: Iterable[Path]) -> None:
    """Refuse an output that is one of the sources, under any name."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in sources):
        raise InputError(f"{output}: this is one of the source images; choose another name.")
