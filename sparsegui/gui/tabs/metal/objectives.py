"""The menu of pixel sizes that were saved by name."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from sparsegui.gui import dialogs
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.widgets.controls import with_role
from sparsegui.gui.widgets.status import StatusLine
from sparsegui.names import checked_name
from sparsegui.workflows.metal.objectives import Objective, load_objectives, save_objective


class ObjectivesButton(QPushButton):
    def __init__(self, stage: Stage, status: StatusLine, use: Callable[[float], object]) -> None:
        super().__init__("Objective")
        self._stage, self._status, self._use = stage, status, use
        self.setToolTip(dialogs.tip("Save this pixel size by name, or use one that you saved."))
        with_role(self, "menu").setMenu(QMenu(self))
        self._forgetting = QMenu("Forget", self)
        self.menu().aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        """Afresh, since another window may have saved one."""
        menu, shown = self.menu(), self._stage.shown
        menu.clear()
        self._forgetting.clear()
        with self._status.reporting():
            for name, each in load_objectives().items():
                title = f"{name.replace('&', '&&')}: {each.pixel_size:.4g} µm"
                menu.addAction(title, partial(self._choose, name, each))
                self._forgetting.addAction(title, partial(self._forget, name))
        menu.addSeparator()
        saving = menu.addAction("Save this pixel size…", self._save)
        saving.setEnabled(bool(shown and shown.picture.pixel_size))
        menu.addMenu(self._forgetting).setEnabled(not self._forgetting.isEmpty())

    def _choose(self, name: str, objective: Objective) -> None:
        if (shown := self._stage.shown) and (field := self._stage.field):
            misfit = objective.misfit(name, field.name, shown.shape[1])
            if not misfit or dialogs.confirm(self, f"{misfit} Use it?"):
                self._use(objective.pixel_size)

    def _save(self) -> None:
        shown, question = self._stage.shown, "A name for this pixel size, such as: Leica 50×"
        if (
            shown
            and (size := shown.picture.pixel_size)
            and (typed := dialogs.ask_text(self, question))
        ):
            with self._status.reporting():
                name = checked_name(typed, (), "pixel size")
                if name not in load_objectives() or dialogs.confirm(self, f"Replace “{name}”?"):
                    save_objective(name, Objective(size[0], shown.shape[1]))
                    self._status.show_note(f"“{name}” is now under Objective.")

    def _forget(self, name: str) -> None:
        if dialogs.confirm(self, f"Forget “{name}”?"):
            with self._status.reporting():
                save_objective(name, None)
