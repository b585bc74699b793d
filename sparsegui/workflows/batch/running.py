"""Running a batch, and writing its summary."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from sparsegui.errors import InputError
from sparsegui.files.outputs import Guard
from sparsegui.files.provenance import provenance_of, write_beside
from sparsegui.files.tables import save_table
from sparsegui.log import LOG, explain
from sparsegui.progress import Progress, silent
from sparsegui.workflows.batch.cluster_pool import LOST, ClusterPool
from sparsegui.workflows.batch.destination import NOT_OURS, Destination
from sparsegui.workflows.batch.items import Item, Outcome, Plan, summary_table, tally
from sparsegui.workflows.batch.jobs import SUMMARY, BatchSettings
from sparsegui.workflows.batch.local_pool import LocalPool
from sparsegui.workflows.batch.order import WorkOrder
from sparsegui.workflows.batch.recipes import Recipe, Surveying

GLANCE = 0.1  # seconds between looks for a cancel


def run_batch(
    recipe: Recipe,
    plan: Plan,
    folder: Path,
    settings: BatchSettings,
    scheduler: str = "",
    progress: Progress = silent,
) -> Generator[tuple[int, Outcome]]:
    """Yields each item's number and outcome as it ends. A stopped run has its summary too."""
    items = plan.items
    sources = {path for item in items for path in item.paths}
    (guard := Guard(sources, settings.overwrite, NOT_OURS)).check_folder(folder, sources)
    destination = Destination(folder.absolute(), guard)
    destination.check_free(SUMMARY, destination.receipt("summary"))
    if isinstance(recipe, Surveying):
        recipe = recipe.for_items(items, progress)
    order, outcomes = WorkOrder(recipe, destination, settings.format), [*map(Outcome.before, items)]
    local = partial(LocalPool, order, settings.workers, len(items))
    pool = ClusterPool(order, scheduler) if scheduler else local()
    try:
        with closing(pool):
            destination.prepare()
            for number, outcome in _outcomes(pool, order, items, progress):
                outcomes[number] = outcome
                yield number, outcome
    finally:
        LOG.info("Batch %s into %s: %s", recipe.job, folder, tally(outcomes))
        try:
            if any(each != Outcome.before(each.item) for each in outcomes):
                _write_summary(order, plan, outcomes)
        finally:
            destination.tidy()


def _outcomes(
    pool: LocalPool | ClusterPool, order: WorkOrder, items: Sequence[Item], progress: Progress
) -> Iterator[tuple[int, Outcome]]:
    waiting = deque(number for number, item in enumerate(items) if not item.problem)
    running: dict[Future[Outcome], int] = {}
    while waiting or running:
        for _ in range(min(pool.width - len(running), len(waiting))):
            item = items[number := waiting.popleft()]
            paths = tuple(path.absolute() for path in item.paths)
            running[pool.submit(replace(item, paths=paths))] = number
        ended = len(items) - len(waiting) - len(running)
        progress(ended / len(items), f"{ended} of {len(items)}")
        for future in wait(running, GLANCE, FIRST_COMPLETED).done:
            item = items[number := running.pop(future)]
            try:
                outcome = replace(future.result(), item=item)
            except CancelledError:
                raise InputError(LOST) from None
            except pool.crashes:
                note = f"{item.brief_inputs}: its worker stopped, perhaps for lack of memory."
                outcome = order.failure(item, note)
            except Exception as error:  # noqa: BLE001 (whatever it is, the rest go on)
                outcome = order.failure(item, explain(error))
            yield number, outcome


def _write_summary(order: WorkOrder, plan: Plan, outcomes: Sequence[Outcome]) -> None:
    destination, job = order.destination, order.recipe.job
    sources = [source for each in outcomes for source in each.sources]
    settings = order.recipe.provenance(order.task(Item("", ())))["settings"]
    provenance = provenance_of(f"batch {job}", {**settings, **plan.settings}, sources)
    earlier, basis = destination.receipt("summary"), [job, settings, _folders(outcomes)]
    complete = all(each.status != "waiting" for each in outcomes)
    same_work = complete and earlier.get("from") == basis and destination.intact(earlier)
    with destination.workspace() as folder:
        save_table(summary_table(outcomes), folder / SUMMARY, None)
        destination.deliver("summary", folder / SUMMARY, {"from": basis}, keep=not same_work)
    write_beside(destination.folder / SUMMARY, provenance)


def _folders(outcomes: Sequence[Outcome]) -> list[str]:
    return sorted({str(path.absolute().parent) for each in outcomes for path in each.item.paths})
