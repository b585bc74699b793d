"""The micrographs that the steps share, the one on show, and each one's crop and scale."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from sparsegui import engine
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.files.outputs import is_unchanged
from sparsegui.gui import dialogs
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.tabs.metal.field_view import FieldView, ShownField, show_field
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.image_view import ViewLink
from sparsegui.gui.widgets.status import GIVE_UP
from sparsegui.imaging.identity import FrameKey
from sparsegui.workflows.metal.fields import Field, list_micrographs

PATIENCE = 50  # ms


class Stage(QObject):
    """`shown` is None until the picture of `field` has loaded."""

    changed = Signal()  # the list, the choice or an adjustment
    loaded = Signal()
    adjusted = Signal(list)  # the keys of the fields that the user has just cropped or scaled

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.images, self.loader = ImageList(list_micrographs), JobRunner(self)
        self.link, self.scaler = ViewLink(), JobRunner(self)
        self.adjustments: Mapping[FrameKey, Adjustment] = {}
        self.fields: list[Field] = []
        self.field: Field | None = None
        self.shown: ShownField | None = None
        self.views: list[FieldView] = []
        self.images.changed.connect(self._list_changed)
        self.images.list.currentRowChanged.connect(self._row_chosen)

    def new_view(self, name: str) -> FieldView:
        self.views.append(FieldView(self.link, name))
        return self.views[-1]

    @property
    def adjustment(self) -> Adjustment:
        """That of the field on show, unless it was set on another picture."""
        own = self.field.adjustment if self.field else Adjustment()
        now = self.shown.picture.identity if self.shown else None
        outdated = own.picture and now and not own.picture.matches(now)
        return Adjustment() if outdated else own

    def reload_if_changed(self) -> None:
        field, known = self.field, self.shown and self.shown.picture.identity.sha256
        if field and known and field.key[0].exists() and not is_unchanged(field.key[0], known):
            self.loader.run(lambda _: show_field(field), self._show)

    def adjust(self, fields: list[Field], **changes: Any) -> None:
        in_force = {field.key: field.in_force() for field in fields}
        if (waiting := [at.name for at in fields if in_force[at.key] != at.adjustment]) and (
            not dialogs.confirm(self.images, GIVE_UP.format(waiting[0], "crop and pixel size"))
        ):
            self.loaded.emit()  # which shows what is in force again
            return
        new = {key: replace(each, **changes) for key, each in in_force.items()}
        if self.field and self.shown and self.field.key in new:
            picture = self.shown.picture.identity
            new[self.field.key] = replace(self.adjustment, **changes, picture=picture)
        self.set_adjustments({**self.adjustments, **new})
        self.adjusted.emit(list(new))

    def set_scale(self, size: float | None, then: Callable[[list[Field]], object]) -> None:
        """Of the field on show, and `then` of the others that are like it and have none."""

        def spread(like: list[Field]) -> None:
            still = field and self.adjustments.get(field.key, Adjustment()).pixel_size == size
            if still and (like := [each for each in like if each in self.fields]):
                self.adjust(like, pixel_size=size)
                then(like)

        if field := self.field:
            others = self.fields
            self.adjust([field], pixel_size=size)
            if size:
                self.scaler.run(
                    lambda progress: engine.unscaled_like(field, others, progress), spread
                )

    def when_scaled(self, action: Callable[[], object]) -> None:
        """So that a report that is asked for at once has every field's pixel size."""
        if self.scaler.busy:
            QTimer.singleShot(PATIENCE, self, lambda: self.when_scaled(action))
        else:
            action()

    def set_adjustments(self, adjustments: Mapping[FrameKey, Adjustment]) -> None:
        if adjustments != self.adjustments:
            self.adjustments = adjustments
            self._list_changed()

    def turn_to(self, key: FrameKey) -> None:
        keys = [field.key for field in self.fields]
        if key in keys:
            self.images.list.setCurrentRow(keys.index(key))

    def _list_changed(self) -> None:
        """Turn to the first new image; without one, stay with the image on show."""
        known, fields = {field.key for field in self.fields}, map(Field, self.images.frames)
        self.fields = [
            replace(each, adjustment=self.adjustments.get(each.key, Adjustment()))
            for each in fields
        ]
        keys = [field.key for field in self.fields]
        wanted = next((key for key in keys if key not in known), self.field and self.field.key)
        row = keys.index(wanted) if wanted in keys else 0
        if self.images.list.currentRow() != row and keys:
            self.images.list.setCurrentRow(row)
        else:
            self._set_field(self.fields[row] if keys else None)

    def _row_chosen(self, row: int) -> None:
        # While the list is being refilled, its rows are not yet those of `fields`.
        if row >= 0 and [field.frame for field in self.fields] == self.images.frames:
            self._set_field(self.fields[row])

    def _set_field(self, field: Field | None) -> None:
        if field != self.field:
            same_picture = field and self.field and field.frame == self.field.frame
            self.field = field
            self.loader.cancel()
            if not same_picture:
                self._show(None)
            if field:
                self.loader.run(lambda _: show_field(field), self._show)
        self.changed.emit()

    def _show(self, shown: ShownField | None) -> None:
        self.shown = shown
        for view in self.views:
            view.show_field(shown)
        if shown:
            self.link.set_scene(shown.shape)
        self.loaded.emit()
