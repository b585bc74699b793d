"""A folder of pairs to try a batch on."""

from pathlib import Path

from sparsegui.bundled import resource
from sparsegui.files.images.reader import read_image
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image
from sparsegui.parallel import chunks

PAIRS = 4


def write_sample_pairs(parent: Path) -> Path:
    """Strips of the synthetic focus pair, in a new folder under `parent`."""
    (folder := parent / "sample pairs").mkdir(exist_ok=True)
    for focus, ending in (("near", "A"), ("far", "B")):
        pixels = read_image(resource("samples", f"synthetic_{focus}.jpg")).pixels
        width = pixels.shape[1]
        for number, strip in enumerate(chunks(width, -(-width // PAIRS)), 1):
            write_image(folder / f"synthetic {number}_{ending}.png", Image(pixels[:, strip]))
    return folder
