"""Painting phases, and watching the map follow."""

from sparsegui import engine
from sparsegui.analysis.metallography.mapping.painting import Stroke
from sparsegui.gui import dialogs
from sparsegui.gui.dialogs import tip
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.picture import Picture
from sparsegui.gui.tabs.metal import phase_tasks as tasks
from sparsegui.gui.tabs.metal.phase_editor import Palette, PhaseEditor
from sparsegui.gui.tabs.metal.phase_tasks import PhaseOverlay
from sparsegui.gui.tabs.metal.session import PaintSession
from sparsegui.gui.tabs.metal.stage import Stage
from sparsegui.gui.tabs.metal.step import MetalStep
from sparsegui.gui.tabs.steps import SteppedTab
from sparsegui.gui.widgets.brush_tools import HistoryButtons
from sparsegui.gui.widgets.controls import (
    Legend,
    button,
    check_box,
    drop_down,
    headline,
    hint,
    main_button,
)
from sparsegui.gui.widgets.drawing_view import Points
from sparsegui.gui.widgets.layout import column, row, small_buttons
from sparsegui.gui.widgets.picture_item import PictureItem
from sparsegui.imaging.identity import FrameKey
from sparsegui.progress import Progress
from sparsegui.saved import kinds
from sparsegui.workflows.metal.fields import label_paths

HOW_TO_START = "Choose a phase on the left, and paint a few strokes on it. Then do the next."
START_AFRESH = (
    "Drop the strokes of this file's earlier picture, and start afresh? Undo brings them back."
)
LAYERS = "Map", "Doubt", "No map"


class MapStep(MetalStep):
    title = "Map phases"

    def __init__(self, tab: SteppedTab, stage: Stage, session: PaintSession) -> None:
        super().__init__(tab, stage)
        self.session = session
        self.overlay: PhaseOverlay | None = None
        self._on_show: FrameKey | None = None
        self._fresh = False  # whether the map on show is that of the strokes as they are
        self.inker, self.tools = JobRunner(self), Palette()
        self.choices = self.editor = PhaseEditor(stage, session, self.tools, tab.status)
        self._build()
        session.changed.connect(self.refresh)
        self.runner.failed.connect(lambda: self._show(None))
        tab.status.cancelled.connect(self._drop_if_stale)

    def refresh(self) -> None:
        painting, field = self.session.painting, self.stage.field
        key = field.key if field else None
        self.editor.refresh()
        self._enable(key)
        for runner in (self.runner, self.inker):
            runner.cancel()
        if key != self._on_show or not self.active:  # else the old map stays until the new is there
            self._show_strokes(None)
            self._show(None)
        self._on_show, self._fresh = key, False
        if not (self.active and field):
            return
        self.stage.reload_if_changed()
        study, layer = self.session.study(), painting.layers.get(field.key)

        self.inker.run(
            lambda _: tasks.strokes_picture(layer, field) if layer else None, self._show_strokes
        )
        if self.session.ready:
            self.runner.stream(
                lambda progress: tasks.follow_strokes(study(), field, progress), self._take
            )
        else:
            self._show(None)
            self.remark.setText(HOW_TO_START)

    def map_all(self) -> None:
        def write(progress: Progress, problems: list[str]) -> None:
            engine.export_maps(study(), paths, progress, problems)

        if folder := dialogs.ask_folder(self, "A folder for the label images"):
            study, paths = self.session.study(), label_paths(self.stage.fields, folder)
            if self.tab.may_write(folder, list(paths.values())):
                self.export(folder, write)

    def save(self) -> None:
        if not self.session.ready or self.tab.saver.busy:
            return
        if path := dialogs.ask_where_to_keep(self, kinds.PHASE_MODEL, "phases"):
            work, study = self.session.work, self.session.study()
            self.tab.write(
                path, lambda: study().save(path), lambda: setattr(self.session, "saved", work)
            )

    def _build(self) -> None:
        self.view, self.strokes = self.stage.new_view("Phases"), PictureItem()
        self.legend, self.remark = Legend(), hint()
        self.legend.setFont(headline(1.2).font())
        # Or the picture would move under the brush when they change.
        for each, lines in ((self.legend, 1), (self.remark, 2)):
            each.setFixedHeight(lines * each.fontMetrics().lineSpacing() + 2)
        self.view.add(self.strokes, 3)
        about_doubt = "Doubt marks where two phases are about equally likely."
        self.layer_box = drop_down("Overlay", about_doubt, dict(enumerate(LAYERS)))
        self.history = HistoryButtons(self.session.step, self.editor.clear)
        self.strokes_box = check_box("Strokes", "Show the strokes.", True, self.strokes.setVisible)
        tools = row(self.tools, self.history, None, self.strokes_box, self.layer_box)
        column(tools, (self.view, 1), self.legend, self.remark, on=self)
        self.all_button = main_button(
            "Map all…",
            "Save a label image of every listed image into a folder.",
            self.map_all,
            "download",
        )
        self.new_button = button("New", "Start again, without strokes.", self.editor.start_again)
        self.save_button = button(
            "Save model…", "Save the model and its strokes (Ctrl+S).", self.save
        )
        files = small_buttons(self.new_button, self.open_button("model"), self.save_button)
        self.buttons = column(self.tab.fetch_button(), self.all_button, files)
        self.tools.changed.connect(lambda: self.view.set_brush(self.tools.pen()))
        self.view.painted.connect(self._paint)
        self.layer_box.currentIndexChanged.connect(lambda: self._show(self.overlay))
        self.editor.refused.connect(self.view.wipe)

    def _enable(self, key: FrameKey | None) -> None:
        session = self.session
        self.history.offer(session.history, key in session.painting.layers)
        self.all_button.setEnabled(session.ready and key is not None)
        self.save_button.setEnabled(session.ready)

    def _paint(self, points: Points) -> None:
        field, shown = self.stage.field, self.stage.shown
        stroke = Stroke(points, self.tools.width_box.value(), self.tools.paint)
        layer = self.session.painting.layers.get(field.key) if field else None
        replaced = layer and shown and not layer.picture.matches(shown.picture.identity)
        if replaced and not dialogs.confirm(self, START_AFRESH):
            self.view.wipe()
        elif field and shown:
            self.strokes_box.setChecked(True)
            mark = field.key, shown.shape, stroke, shown.picture.identity
            self.editor.edit(lambda painting: painting.with_mark(*mark))

    def _show_strokes(self, picture: Picture | None) -> None:
        self.strokes.show_picture(picture)
        self.view.wipe()

    def _take(self, result: PhaseOverlay | str) -> None:
        """A map comes first, if there can be one, and then a remark on it."""
        if isinstance(result, str):
            self._drop_if_stale()
            self.remark.setText(result)
            self.remark.setToolTip(tip(result))
        else:
            self._fresh = True
            self._show(result)
            self.remark.setText("")

    def _drop_if_stale(self) -> None:
        if not self._fresh:
            self._show(None)

    def _show(self, overlay: PhaseOverlay | None) -> None:
        self.overlay = overlay
        layers = [overlay.phases, overlay.doubt, None] if overlay else [None] * 3
        self.view.overlay.show_picture(layers[self.layer_box.currentIndex()])
        self.legend.show_entries(overlay.legend if overlay else [])
        if overlay is None:
            self.remark.setText("")
