"""Marking the fields of a form once, so that every page of its kind is read into one row."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker
from PySide6.QtGui import QKeySequence, QPolygonF, QShortcut
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from sparsegui import engine
from sparsegui.analysis.digits.form.template import MOST_LINES, SMALLEST_SIDE, FormField, Template
from sparsegui.analysis.digits.settings import FORMATS
from sparsegui.arrays import Array, Box
from sparsegui.files.provenance import Provenance
from sparsegui.gui import dialogs
from sparsegui.gui.picture import levels_picture
from sparsegui.gui.tabs.digits.page_view import BOX_PEN, SURE, BoxView
from sparsegui.gui.tabs.digits.pages_step import PagesStep
from sparsegui.gui.tabs.steps import Step, SteppedTab
from sparsegui.gui.widgets.controls import (
    NameList,
    button,
    drop_down,
    hint,
    label,
    main_button,
    named,
    toggle,
)
from sparsegui.gui.widgets.layout import column, small_buttons, splitter
from sparsegui.gui.widgets.region import resizable_box
from sparsegui.gui.widgets.welcome import Welcome
from sparsegui.progress import Progress
from sparsegui.saved import kinds

NO_TEMPLATE = (
    "Mark the fields once, on a clear copy that is blank or filled in. Every copy is then read "
    "into one row of a table."
)
MARKING = "Drag a box round each field, or round a table's numbers without its headings."
ADJUSTING = "Click a field to choose it. Drag it, or its corners, to adjust it."


class FormStep(Step):
    title = "Form"

    def __init__(self, tab: SteppedTab, pages: PagesStep) -> None:
        super().__init__(tab)
        self._pages, self.name, self.unsaved = pages, "", False
        self.template: Template | None = None
        self._past: list[Template] = []
        self._build()
        self._connect()

    @property
    def in_use(self) -> Template | None:
        return self.template if self.template and self.template.fields else None

    @property
    def field(self) -> FormField | None:
        row = self.fields.currentRow()
        return self.template.fields[row] if self.template and row >= 0 else None

    def named(self) -> tuple[str, Template] | None:
        return (self.name, self.template) if self.template else None

    def restore(self, named: tuple[str, Template] | None) -> None:
        if named:
            self.use(*named, unsaved=True)

    def use(self, name: str, template: Template | None, unsaved: bool = False) -> None:
        self.name, self._past = name, []
        plain = replace(levels_picture(template.picture), measured=None) if template else None
        self.view.show_whole(plain)
        self.mark_button.setChecked(not (template and template.fields))
        self._take(template, 0, unsaved)

    def open(self, path: Path) -> None:
        if self._may_replace():
            self.runner.run(lambda _: kinds.TEMPLATE.load(path), lambda it: self.use(path.stem, it))

    def refresh(self) -> None:
        state = f"Template: {self.name}, not saved" if self.unsaved else f"Template: {self.name}"
        self.state.setText(state if self.template else "Template: none")
        self.state.setVisible(self.active or (self._pages.active and bool(self.in_use)))
        marking = self.mark_button.isChecked()
        self.hint.setText(MARKING if marking else ADJUSTING)
        self.view.set_pen(BOX_PEN if marking else None)
        self.close_button.setEnabled(bool(self.template))
        self.read_button.setEnabled(bool(self.in_use and self._pages.frame))
        self.save_button.setEnabled(bool(self.in_use))
        self._show_field()

    def save(self) -> None:
        def saved(path: Path) -> None:
            if self.template is template:
                self.name, self.unsaved = path.stem, False
                self.refresh()

        if template := self.in_use:
            self.tab.keep(kinds.TEMPLATE, self.name, lambda: template, saved)

    def provenance(self) -> Callable[[], Provenance]:
        return self._pages.provenance_of([])

    def undo(self) -> None:
        if self._past:
            self._take(self._past.pop(), self.fields.currentRow())

    def _build(self) -> None:
        self.state, self.hint, self.view = label(wrap=True), hint(), BoxView("Form")
        self.box, self.fields = resizable_box(self.view), NameList("Fields")
        self.mark_button = toggle("Mark fields", MARKING, self.refresh, "square-dashed")
        self.remove_button = button("Remove", "Take this field off the template.", self._remove)
        self.field_name = named(QLineEdit(), "Name", "The heading of this field's column.")
        self.rows, self.columns = (
            named(
                QSpinBox(minimum=1, maximum=MOST_LINES),
                name,
                "More than one make it a table.",
            )
            for name in ("Rows", "Columns")
        )
        for counter in (self.rows, self.columns):
            counter.setKeyboardTracking(False)
        self.format = drop_down("Format", "What its numbers look like.", FORMATS)
        self.details = QWidget()
        form = QFormLayout(self.details)
        form.setContentsMargins(0, 0, 0, 0)
        for each in (self.field_name, self.rows, self.columns, self.format):
            form.addRow(each.accessibleName(), each)
        tools = small_buttons(self.mark_button, self.remove_button)
        fields = column(tools, (self.fields, 100), self.details, None)
        column(self.hint, (splitter((self.view, 3), (fields, 1)), 1), on=self)
        about = "Start on the page that is chosen under Pages, or else choose a file."
        self.new_button = button("New from page", about, self._new)
        starts = button("Start from a page", about, self._new), self.open_button("template")
        self.welcome = Welcome("Read many copies of one form", NO_TEMPLATE, *starts)
        self.close_button = button("Close", "Read pages without a template again.", self._close)
        openers = self.new_button, self.open_button("template"), self.close_button
        self.choices = column(small_buttons(*openers), None)
        self.read_button = main_button(
            "Read all", "Read every listed page as this form.", self._read
        )
        self.save_button = button(
            "Save template…", "Save it, without the writing in its fields (Ctrl+S).", self.save
        )
        self.buttons = column(self.read_button, self.save_button)

    def _connect(self) -> None:
        QShortcut(QKeySequence.StandardKey.Undo, self, self.undo)
        self.view.boxed.connect(self._add)
        self.view.clicked.connect(self._pick)
        self.fields.currentRowChanged.connect(lambda: self._show_field())
        self.box.sigRegionChangeFinished.connect(self._adjust)
        self.field_name.editingFinished.connect(self._rename)
        self.rows.valueChanged.connect(lambda rows: self._change(rows=rows))
        self.columns.valueChanged.connect(lambda columns: self._change(columns=columns))
        self.format.activated.connect(lambda: self._change(format=self.format.currentData()))

    def _may_replace(self) -> bool:
        question = f"The template “{self.name}” is not saved. Go on, and lose it?"
        return not (self.unsaved and self.in_use) or dialogs.confirm(self, question)

    def _new(self) -> None:
        if not (frame := self._pages.frame):
            self._pages.images.add(dialogs.ask_images(self), then=self._new)
        elif self._may_replace():

            def job(progress: Progress) -> Template:
                return engine.new_template(frame, progress)

            self.runner.run(job, lambda template: self.use(frame.path.stem, template, True))

    def _close(self) -> None:
        if self._may_replace():
            self.use("", None)

    def _read(self) -> None:
        self.tab.go_to(self._pages)
        self._pages.read_all()

    def _within(self, box: QRectF) -> Box | None:
        part = box.toRect() & self.view.item.boundingRect().toRect()
        small = min(part.width(), part.height()) < SMALLEST_SIDE
        return None if small else (part.left(), part.top(), part.width(), part.height())

    def _add(self, corners: Array) -> None:
        box = self._within(QRectF(QPointF(*corners[:2]), QPointF(*corners[2:])))
        if box and (template := self.template):
            field = engine.ruled(template, FormField("", box))
            names = (f"{'Table' if field.is_table else 'Field'} {number}" for number in count(1))
            name = next(at for at in names if at not in [each.name for each in template.fields])
            self._set_fields(*template.fields, replace(field, name=name), row=len(template.fields))
            self.field_name.setFocus()
            self.field_name.selectAll()

    def _pick(self, x: float, y: float) -> None:
        for row, each in enumerate(self.template.fields if self.template else ()):
            if QRectF(*each.box).contains(x, y):
                self.fields.setCurrentRow(row)

    def _adjust(self) -> None:
        if self.template and (box := self._within(self.box.parentBounds())):
            self._change(box=box, rules=engine.with_rules(self.template, FormField("", box)).rules)
        self._show_field()

    def _rename(self) -> None:
        name, fields = self.field_name.text().strip(), self.template.fields if self.template else ()
        if any(each.name == name and each is not self.field for each in fields):
            self.tab.status.show_error(f"Another field is named “{name}” already.")
        elif name:
            self._change(name=name)
        self._show_field()

    def _change(self, **changes: object) -> None:
        if self.template and (old := self.field) and (new := replace(old, **changes)) != old:  # type: ignore[arg-type]
            fields = (new if each is old else each for each in self.template.fields)
            self._set_fields(*fields, row=self.fields.currentRow())

    def _remove(self) -> None:
        if self.template:
            others = (each for each in self.template.fields if each is not self.field)
            self._set_fields(*others, row=self.fields.currentRow())

    def _set_fields(self, *fields: FormField, row: int) -> None:
        if self.template:
            self._past.append(self.template)
            self._take(replace(self.template, fields=fields), row)

    def _take(self, template: Template | None, row: int, unsaved: bool = True) -> None:
        self.template, self.unsaved, lines = template, unsaved, []
        fields = template.fields if template else ()
        with QSignalBlocker(self.fields):
            self.fields.clear()
            self.fields.addItems([each.name for each in fields])
            self.fields.setCurrentRow(min(max(row, 0), len(fields) - 1))
        self.fields.fit()
        for each in fields:
            ys, xs = each.edges
            lines += [QLineF(xs[0], y, xs[-1], y) for y in ys] + [
                QLineF(x, ys[0], x, ys[-1]) for x in xs
            ]
        self.view.outlines.show_shapes([(QPolygonF([at.p1(), at.p2()]), SURE, 2) for at in lines])
        self.tab.refresh()

    def _show_field(self) -> None:
        field = self.field
        for each in (self.details, self.remove_button):
            each.setEnabled(field is not None)
        self.box.setVisible(field is not None)
        self.field_name.setText(field.name if field else "")
        if field:
            self.box.setPos(field.box[:2], finish=False)
            self.box.setSize(field.box[2:], finish=False)
            self.format.setCurrentIndex([*FORMATS].index(field.format))
            for editor, value in ((self.rows, field.rows), (self.columns, field.columns)):
                with QSignalBlocker(editor):
                    editor.setValue(value)
