"""Readings as text and as a table."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sparsegui.analysis.digits.model import DigitModel
from sparsegui.analysis.digits.page.reading import SIGNS, Reading
from sparsegui.analysis.digits.page.region import Region
from sparsegui.analysis.digits.settings import PageSettings
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.provenance import Provenance, provenance_of, write_export
from sparsegui.tables import Table

Readings = Mapping[ImageRef, Reading]


def reading_text(readings: Readings) -> str:
    """Several pages each come under their name."""
    if len(readings) == 1:
        return "\n".join(line for reading in readings.values() for line in reading.text())
    return "\n\n".join(
        "\n".join([f"{frame.name}:", *each.text()]) for frame, each in readings.items()
    )


def save_text(path: Path, readings: Readings, provenance: Provenance) -> None:
    write_export(path, f"{reading_text(readings)}\n".encode(errors="replace"), provenance)


def reading_provenance(
    sources: Iterable[Mapping[str, Any]],
    model: DigitModel,
    settings: PageSettings,
    region: Region | None,
) -> Provenance:
    chosen = {"model": model.fingerprint, "region": region and asdict(region)}
    return provenance_of("digits", settings.record() | chosen, sources)


def reading_table(readings: Readings) -> Table:
    """A row a digit, which also has the whole number that it is part of. An empty page has one."""
    header = ["Image", "Line", "Number", "Place", "Digit", "Read as", "x", "y", "Width", "Height"]
    header += ["Doubt", "Flagged", "Checked"]
    rows: list[list[object]] = []
    for frame, reading in readings.items():
        before = len(rows)
        for line, words in enumerate(reading.words(), 1):
            for word in words:
                number = "".join(symbol.text for symbol in word)
                digits = [symbol for symbol in word if symbol.text not in SIGNS]
                rows += [
                    [
                        *(frame.name, line, number, place, each.text, each.read),
                        *(*each.box, round(each.doubt, 3), _yes(each.flagged), _yes(each.checked)),
                    ]
                    for place, each in enumerate(digits, 1)
                ]
        if len(rows) == before:
            rows.append([frame.name, *[None] * (len(header) - 1)])
    return Table(header, rows)


def _yes(value: bool) -> str:
    return "yes" if value else "no"
