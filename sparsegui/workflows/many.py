"""Doing the same to many inputs, where one that fails does not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from sparsegui.errors import InputError, require_some
from sparsegui.parallel import parallel_map, serial_blas
from sparsegui.progress import Progress, in_stages, silent

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Item, Progress], Result]


def each_of(
    items: Sequence[Item], work: Work[Item, Result], progress: Progress, problems: list[str]
) -> Iterator[tuple[Item, Result]]:
    """Do the work on each item in turn. One that fails adds to `problems`, and the rest go on."""
    for each, part in in_stages(items, progress):
        part(0, "Reading")
        try:
            yield each, work(each, part)
        except InputError as error:
            problems.append(str(error))


def results_of(
    items: Sequence[Item], work: Work[Item, Result], progress: Progress, problems: list[str]
) -> dict[Item, Result]:
    """Like `each_of`, but at least one must be done."""
    require_some(results := dict(each_of(items, work, progress, problems)), problems)
    return results


def several_at_once(
    items: Sequence[Item], work: Work[Item, Result], progress: Progress, problems: list[str]
) -> Iterator[tuple[Item, Result]]:
    """Like `each_of`, on several cores. What `work` reports is only a chance to cancel."""

    def report(*_: object) -> None:
        progress(finished / len(items), "Describing")

    def attempt(one: Item) -> list[tuple[Item, Result]]:
        return list(each_of([one], lambda each, _: work(each, report), silent, problems))

    finished = 0
    with serial_blas():
        for done in parallel_map(attempt, items, at_once=4):
            report()
            finished += 1
            yield from done
