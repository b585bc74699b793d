"""Reading back what made an export."""

import json
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.access import reading
from sparsegui.files.images.formats import WRITERS
from sparsegui.files.provenance import Provenance, companion_of


def read_provenance(path: Path) -> Provenance:
    with reading(path, "file") as stream:
        writer = WRITERS.get(path.suffix.lower())
        text = writer.call("record", stream) if writer else ""
    if '"program": "sparsegui"' not in text:
        if not companion_of(path).exists():
            why = "a PDF reader shows it as an attachment" if path.suffix == ".pdf" else ""
            raise InputError(f"{path}: {why or 'it has no record of being made by sparsegui'}.")
        with reading(companion_of(path), "record") as stream:
            return dict(json.load(stream))
    with reading(path, "file's record"):
        return dict(json.loads(text))
