"""Undo and redo, for work in which each edit gives a new value."""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class UndoStack(Generic[Value]):
    def __init__(self) -> None:
        self.past: list[Value] = []
        self.future: list[Value] = []

    def record(self, before: Value) -> None:
        self.past.append(before)
        self.future.clear()

    def step(self, now: Value, forward: bool) -> Value:
        """The value before or after `now`; or `now`, if there is none."""
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        if source:
            target.append(now)
        return source.pop() if source else now
