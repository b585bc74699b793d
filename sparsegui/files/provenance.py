"""What made an export: the version, the settings, and each source's SHA-256.

PNG, TIFF and JPEG hold it inside, as JSON. Other exports get it in a file beside them.
"""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sparsegui.errors import InputError
from sparsegui.files.access import digest_of
from sparsegui.files.outputs import replacing
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.version import __version__

Provenance = dict[str, Any]

PNG_KEYWORD = "sparsegui"
HEADER_END = 33


def provenance_of(
    job: str, settings: Mapping[str, Any], sources: Iterable[Mapping[str, Any]]
) -> Provenance:
    """The record of how an export was made.

    It has no date or folder, so the same work gives the same file anywhere.
    """
    made = {"version": __version__, "job": job, "settings": settings, "sources": list(sources)}
    return json.loads(json.dumps({"program": "sparsegui", **made}))


def dictionary_provenance(dictionary: Dictionary) -> Provenance:
    settings = {**dictionary.settings, "dictionary": dictionary.fingerprint}
    return provenance_of("dictionary", settings, dictionary.provenance.get("sources", []))


def file_source(path: Path) -> dict[str, Any]:
    """A file that has gone has no hash: that is no reason to lose what was made of it."""
    try:
        return {"file": path.name, "sha256": digest_of(path)}
    except InputError:
        return {"file": path.name, "sha256": None}


def png_chunk(provenance: Provenance) -> bytes:
    return f"tEXt{PNG_KEYWORD}\0{json.dumps(provenance)}".encode()


def companion_of(export: Path) -> Path:
    return export.with_name(f"{export.name}.provenance.json")


def write_beside(export: Path, provenance: Provenance) -> None:
    with replacing(companion_of(export)) as stream:
        stream.write(json.dumps(provenance, indent=1).encode())


def write_export(path: Path, content: bytes, provenance: Provenance | None) -> None:
    inside = path.suffix.lower() == ".png"
    with replacing(path) as stream:
        stream.writelines(
            with_chunks(content, [png_chunk(provenance)]) if inside and provenance else [content]
        )
    if provenance and not inside:
        write_beside(path, provenance)


def with_chunks(
    encoded: bytes | bytearray, chunks: Iterable[bytes]
) -> Iterator[bytes | memoryview]:
    """The file's parts. Each chunk is given as its type followed by its data."""
    yield memoryview(encoded)[:HEADER_END]
    for chunk in chunks:
        yield struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    yield memoryview(encoded)[HEADER_END:]
