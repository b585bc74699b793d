"""What a worker is asked to do, and how it does one item."""

from dataclasses import astuple, dataclass, replace

from sparsegui.progress import Progress, silent
from sparsegui.tables import Column
from sparsegui.workflows.batch.destination import Destination
from sparsegui.workflows.batch.items import Item, Outcome, Status
from sparsegui.workflows.batch.planning import frames_of
from sparsegui.workflows.batch.recipes import Recipe, Task


@dataclass(frozen=True)
class WorkOrder:
    recipe: Recipe
    destination: Destination
    format: str

    def key(self, item: Item) -> str:
        return f"{self.recipe.job} {item.name}"

    def failure(self, item: Item, reason: str) -> Outcome:
        left = self.destination.receipt(self.key(item)).get("output")
        if left and (self.destination.folder / left).exists():
            reason += f" {left} is from an earlier run."
        return Outcome(item, "failed", note=f"{reason} {item.doubt}".strip())

    def task(self, item: Item) -> Task:
        return Task(item.name, frames_of(item), item.kind, self.destination.folder, self.format)


def carry_out(order: WorkOrder, item: Item, progress: Progress = silent) -> Outcome:
    """Safe to repeat, as a cluster does when it loses a worker."""
    destination, key, task = order.destination, order.key(item), order.task(item)
    provenance = order.recipe.provenance(task)
    wanted, receipt = provenance | {"saved_as": order.format}, destination.receipt(key)
    status: Status = "skipped"
    if receipt.get("from") != wanted or not destination.intact(receipt):
        with destination.workspace() as folder:
            cells, notes = order.recipe.make(replace(task, folder=folder), progress)
            listed = [[*astuple(column), cell] for column, cell in cells.items()]
            facts = {"from": wanted, "cells": listed, "note": " ".join(notes)}
            status, receipt = "done", destination.deliver(key, next(folder.iterdir(), None), facts)
    cells = {Column(key, title): cell for key, title, cell in receipt["cells"]}
    made = receipt["output"], cells, f"{item.doubt} {receipt['note']}".strip()
    return Outcome(item, status, *made, provenance["settings"], provenance["sources"])
