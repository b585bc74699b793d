"""The log file, and how a failure is told to the user."""

import logging
import platform
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

from sparsegui.errors import InputError
from sparsegui.version import __version__

LOG = logging.getLogger("sparsegui")
NO_MEMORY = "There is not enough memory for these images."
LARGEST_BYTES = 1 << 20


def log_path() -> Path:
    return user_log_path("sparsegui", appauthor=False) / "sparsegui.log"


def system() -> str:
    return f"sparsegui {__version__}, Python {platform.python_version()}, {platform.platform()}"


def start_log() -> None:
    """It also takes what decoders say about files that we accept or refuse in our own words."""
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):  # a home folder that cannot be written to is no reason to stop
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), "a", LARGEST_BYTES, 1, "utf-8", errors="replace")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # nor is a full disk
    LOG.setLevel(logging.INFO)


def explain(error: BaseException) -> str:
    """A sentence for the user. It is logged, and a fault of ours with its traceback."""
    if isinstance(error, InputError | MemoryError):
        text = str(error) if isinstance(error, InputError) else NO_MEMORY
        LOG.warning("%s", text)
        return text
    text = f"Something went wrong inside sparsegui ({type(error).__name__}: {error})."
    LOG.error("%s\n%s", text, system(), exc_info=error)
    return text
