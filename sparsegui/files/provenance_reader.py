"""Reading back what made an export."""

import json
from pathlib import Path
from typing import BinaryIO

import PIL.Image
import tifffile

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.provenance import PNG_KEYWORD, Provenance, companion_of


def read_provenance(path: Path) -> Provenance:
    with reading(path, "file") as stream:
        text = _text_inside(stream, path.suffix.lower())
    if '"program": "sparsegui"' not in text:
        if not companion_of(path).exists():
            why = "a PDF reader shows it as an attachment" if path.suffix == ".pdf" else ""
            raise InputError(f"{path}: {why or 'it has no record of being made by sparsegui'}.")
        with reading(companion_of(path), "record") as stream:
            return dict(json.load(stream))
    with reading(path, "file's record"):
        return dict(json.loads(text))


def _text_inside(stream: BinaryIO, suffix: str) -> str:
    if suffix in (".tif", ".tiff"):
        with tifffile.TiffFile(stream) as tiff:
            return tiff.pages.first.description
    if suffix == ".png":
        return str(PIL.Image.open(stream).info.get(PNG_KEYWORD, ""))
    if suffix in (".jpg", ".jpeg"):
        return PIL.Image.open(stream).info.get("comment", b"").decode("latin-1")
    return ""
