"""Getting the pretrained descriptor's weights, which happens only when the user asks."""

from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from safetensors.numpy import save

from sparsegui.descriptors.pretrained.tensors import checked_halves
from sparsegui.descriptors.pretrained.weights import own_weights, weights_file
from sparsegui.errors import InputError
from sparsegui.files.outputs import make_folder, replacing
from sparsegui.progress import Progress, reporting, silent, span

ADDRESS = "https://huggingface.co/facebook/dinov2-small/resolve/main/model.safetensors"
SIZE = 88_249_960  # bytes
PATIENCE = 30  # seconds without a byte


def fetch_weights(folder: Path | None = None, progress: Progress = silent) -> Path:
    """Get the pretrained weights from huggingface.co, or from a `folder`.

    That holds the published file, or another computer's copy.
    """
    if folder is None and (there := weights_file()) and checked_halves(_read(there)):
        return there
    make_folder((target := own_weights()).parent)
    part = span(progress, 0, 0.9)
    contents = [_downloaded(part)] if folder is None else map(_read, _candidates(folder, part))
    halves = next(filter(None, map(checked_halves, contents)), None)
    if halves is None:
        raise InputError(
            f"{folder or ADDRESS}: the file there is not DINOv2-small's model.safetensors, or "
            "cannot be read whole; its hash differs."
        )
    progress(0.95, "Saving")
    with replacing(target) as stream:
        stream.write(save(halves))
    return target


def _downloaded(progress: Progress) -> bytes:
    content = bytearray()
    progress(0, "Downloading")
    try:
        with urlopen(ADDRESS, timeout=PATIENCE) as answer:
            while len(content) <= SIZE and (piece := answer.read1(1 << 20)):
                content += piece
                progress(min(1, len(content) / SIZE), "Downloading")
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise InputError(
            f"{ADDRESS} could not be downloaded ({cause}). Try again, or download it on another "
            "computer and get it from a folder."
        ) from error
    return bytes(content)


def _candidates(folder: Path, progress: Progress) -> Iterator[Path]:
    if not folder.exists():
        raise InputError(f"{folder}: there is no such folder.")
    found = sorted(folder.rglob("*.safetensors")) if folder.is_dir() else [folder]
    if not found:
        raise InputError(f"{folder}: it holds no model.safetensors.")
    return reporting(found, progress, "Checking")


def _read(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(SIZE + 1)
    return b""
