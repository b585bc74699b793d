"""Descriptions kept by the content that they describe, so that each is worked out once."""

import io
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sparsegui.arrays import Array
from sparsegui.fingerprints import fingerprint

MOST_BYTES = 1 << 30  # past which the oldest go


def cache_file() -> Path:
    return user_cache_path("sparsegui", appauthor=False) / "descriptions.sqlite"


def remembered(descriptor: object, pixels: Array, describe: Callable[[Array], Array]) -> Array:
    """`describe(pixels)` at half precision. `descriptor` names all else that it depends on."""
    key = fingerprint([descriptor, pixels])
    with _unless_unusable(), _opened() as cache:
        for (content,) in cache.execute("SELECT content FROM kept WHERE key = ?", [key]):
            return np.load(io.BytesIO(zlib.decompress(content)))
    found = describe(pixels).astype(np.float16)
    np.save(stream := io.BytesIO(), found)
    content = zlib.compress(stream.getvalue(), 0)  # for its checksum
    with _unless_unusable(), _opened() as cache:
        cache.execute("REPLACE INTO kept VALUES (?, ?)", [key, content])
        pages, free, size = (
            cache.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        if (pages - free) * size > MOST_BYTES:
            cache.execute("DELETE FROM kept WHERE rowid < (SELECT min(rowid) + 10 FROM kept)")
    return found


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    (path := cache_file()).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=0.5)) as cache, cache:
        cache.execute("PRAGMA synchronous = OFF")
        cache.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, content BLOB)")
        yield cache


@contextmanager
def _unless_unusable() -> Iterator[None]:
    """No job fails for want of a cache. One that is full or busy stays, and a damaged one goes."""
    try:
        yield
    except (OSError, sqlite3.OperationalError, zlib.error):
        pass
    except sqlite3.DatabaseError:
        with suppress(OSError):
            cache_file().unlink()
