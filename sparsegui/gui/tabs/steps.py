"""Tabs that are made of several steps, chosen from a bar above the work."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPushButton, QTabBar, QWidget

from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.base import Tab
from sparsegui.gui.widgets.controls import button, with_role
from sparsegui.gui.widgets.layout import column


class Step(QWidget):
    """The step is its work area. `choices` and `buttons` go on the left."""

    title: str
    choices: QWidget
    buttons: QWidget

    def __init__(self, tab: SteppedTab) -> None:
        super().__init__()
        self.tab, self.active = tab, False
        self.runner, self._basis = self.watched_runner(), object()

    def watched_runner(self) -> JobRunner:
        """One whose progress and errors show in the tab."""
        runner = JobRunner(self)
        self.tab.status.watch(runner)
        return runner

    def is_outdated(self, basis: object) -> bool:
        """Whether what the step's result depends on has changed since it was last asked."""
        changed, self._basis = basis != self._basis, basis
        return changed

    def set_active(self, active: bool) -> None:
        self.active = active
        for part in (self, self.choices, self.buttons):
            part.setVisible(active)

    def refresh(self) -> None:
        """Drop what is out of date and, if the step is `active`, work it out anew."""
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def provenance(self) -> Callable[[], Provenance]:
        raise NotImplementedError

    def open_button(self, kind: str) -> QPushButton:
        return button(
            "Open…", f"Open a saved {kind}.", lambda: self.tab.open_files(dialogs.ask_models(self))
        )


class SteppedTab(Tab):
    def set_steps(self, steps: Sequence[Step]) -> None:
        self.steps = list(steps)
        self.bar = with_role(QTabBar(documentMode=True, expanding=False), "steps")
        self.bar.setAccessibleName("Steps")
        for step in steps:
            self.bar.addTab(step.title)
            step.set_active(False)
        self.bar.currentChanged.connect(lambda: self.refresh())

    def arrange_steps(
        self, choices: QWidget, welcome: QWidget, work: QWidget | None = None
    ) -> None:
        """`work` is for a tab that shows more than its steps."""
        buttons = [step.buttons for step in self.steps]
        self.arrange(choices, buttons, welcome, work or self.stacked(), [self.bar])

    def stacked(self, *above: QWidget) -> QWidget:
        return column(*above, *((step, 1) for step in self.steps))

    @property
    def step(self) -> Step:
        return self.steps[self.bar.currentIndex()]

    def go_to(self, step: Step) -> None:
        self.bar.setCurrentIndex(self.steps.index(step))

    def save(self) -> None:
        self.step.save()

    def provenance(self) -> Callable[[], Provenance]:
        return self.step.provenance()

    def refresh(self) -> None:
        """Hides before it shows, or the window would grow to hold two steps."""
        self.status.show_note("")
        for step in sorted(self.steps, key=lambda each: each is self.step):
            step.set_active(step is self.step)
            step.refresh()
