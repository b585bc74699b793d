"""From the files and folders that a user names to micrographs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.folders import is_image, walk
from sparsegui.files.images.reader import ImageRef
from sparsegui.progress import Progress
from sparsegui.workflows.inputs import distinctly_named, list_readable
from sparsegui.workflows.metal.fields import MAP_ENDING

DEEPEST = 2  # sub-folders


def list_micrographs(paths: Sequence[Path], progress: Progress) -> tuple[list[ImageRef], list[str]]:
    """A folder stands for its images but our own maps, or if it has none, for its sub-folders'."""
    files = [file for path in paths for file in list(_micrographs_in(path, progress)) or [path]]
    frames, problems = list_readable(files, progress)
    return distinctly_named(frames), problems


def _micrographs_in(path: Path, progress: Progress) -> Iterator[Path]:
    with suppress(InputError):  # a file, or a folder whose trouble `list_readable` will name
        for files, folders in walk(path, progress):
            images = [at for at in files if is_image(at) and not at.name.endswith(MAP_ENDING)]
            if images or any(len(at.relative_to(path).parts) > DEEPEST for at in folders):
                folders.clear()
            yield from images
