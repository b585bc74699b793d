"""From the files and folders that a user names to micrographs."""

from collections.abc import Sequence
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import contents_of
from sparsegui.files.images.reader import ImageRef
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import distinctly_named, list_readable
from sparsegui.workflows.metal.fields import MAP_ENDING


def list_micrographs(paths: Sequence[Path], progress: Progress) -> tuple[list[ImageRef], list[str]]:
    """A folder stands for its images but our own maps, or if it has none, for its sub-folders'."""
    files = [file for path in paths for file in _micrographs_in(path) or [path]]
    frames, problems = list_readable(files, progress)
    return distinctly_named(frames), problems


def _micrographs_in(path: Path, depth: int = 2) -> list[Path]:
    try:
        images, folders = contents_of(path)
    except InputError:  # a file, or a folder whose trouble `list_readable` will name
        return []
    images = [each for each in images if not each.name.endswith(MAP_ENDING)]
    return images or [
        file for each in folders if depth for file in _micrographs_in(each, depth - 1)
    ]
