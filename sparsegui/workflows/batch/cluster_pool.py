"""The workers of a Dask cluster, which must see the files under the same paths."""

from concurrent.futures import Future
from importlib import import_module

from sparsegui.errors import InputError
from sparsegui.workflows.batch.items import Item, Outcome
from sparsegui.workflows.batch.order import WorkOrder, carry_out

LOST = "The cluster's scheduler was lost; run the batch again to go on."
PATIENCE = 10  # seconds, to connect


class ClusterPool:
    """The scheduler gives a lost worker's items to another."""

    def __init__(self, order: WorkOrder, address: str) -> None:
        try:
            distributed = import_module("distributed")
        except ImportError:
            raise InputError(
                "A cluster needs the dask extra, which is not installed; see the manual."
            ) from None
        try:
            self._client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there.") from error
        self.crashes: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        self._executor = self._client.get_executor(pure=False)
        # As a task's result, the order can be had again if the workers that hold it are lost.
        self._order = self._client.submit(_same, order, pure=False)

    @property
    def width(self) -> int:
        """Enough to keep every worker busy, also those that join later."""
        if self._client.status != "running":
            raise InputError(LOST)
        return 2 * int(self._client.scheduler_info()["total_threads"]) + 2

    def submit(self, item: Item) -> Future[Outcome]:
        return self._executor.submit(carry_out, self._order, item)

    def close(self) -> None:
        self._client.close()


def _same(order: WorkOrder) -> WorkOrder:
    return order
