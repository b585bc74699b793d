"""Writes a TIFF in every compression, for an installed program to read: FOLDER is the argument."""

import sys
from pathlib import Path

import numpy as np
import tifffile

from sparsegui import read_image
from sparsegui.bundled import resource

COMPRESSIONS = [
    *("jpeg", "jpeg2000", "jpegxl", "jpegxr", "lerc", "lzma", "lzw", "packbits", "png", "webp"),
    *("zlib", "zstd"),
]


def write_compressed(folder: Path) -> None:
    folder.mkdir()
    picture = read_image(resource("samples", "synthetic_near.jpg")).pixels
    corner = np.ascontiguousarray(picture[:96, :96])
    for compression in COMPRESSIONS:
        tifffile.imwrite(folder / f"{compression}.tif", corner, compression=compression)


if __name__ == "__main__":
    write_compressed(Path(sys.argv[1]))
