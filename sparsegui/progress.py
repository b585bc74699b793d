"""How long work reports and is stopped."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and what is being done. Raises `Cancelled` to stop the job."""


def silent(fraction: float, message: str) -> None:
    """The progress callback of a job that nobody watches."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one stage, which fills `start` to `end` of the whole."""
    return lambda fraction, message: progress(start + (end - start) * fraction, message)
