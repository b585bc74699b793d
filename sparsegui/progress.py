"""How long work reports and is stopped."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and what is being done. Raises `Cancelled` to stop the job."""
Pause = Callable[[], object]
"""A report with nothing new to say, for a long step to call so that it can be cancelled."""


def go_on() -> None:
    """The pause of a step that nobody can cancel."""


def silent(fraction: float, message: str) -> None:
    """The progress callback of a job that nobody watches."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one stage, which fills `start` to `end` of the whole."""
    return lambda fraction, message: progress(start + (end - start) * fraction, message)


def reporting(items: Collection[Item], progress: Progress, doing: str) -> Iterator[Item]:
    for number, item in enumerate(items):
        progress(number / len(items), doing)
        yield item


def in_stages(items: Collection[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each item with its equal share of the progress."""
    for number, item in enumerate(items):
        yield item, span(progress, number / len(items), (number + 1) / len(items))
