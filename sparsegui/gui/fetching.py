"""Getting the pretrained descriptor, when the user asks."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from sparsegui import engine
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.gui.jobs import JobRunner
from sparsegui.gui.widgets.controls import button, folder_button, label
from sparsegui.gui.widgets.layout import column, row
from sparsegui.gui.widgets.status import StatusLine

ABOUT = (
    "The pretrained descriptor, DINOv2-small, makes classifying, searching, clustering and "
    "metallography see much better, and refuse what they have not seen. It is a download of 88 MB "
    "from huggingface.co, under the Apache 2.0 licence. None of your pictures is sent.\n\n"
    "Without a connection, choose a folder that holds its file, model.safetensors."
)
READY = "The pretrained descriptor is ready. Train or paint again to use it in a model."


class FetchDialog(QDialog):
    fetched = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Get the pretrained descriptor")
        self.runner, self.status = JobRunner(self), StatusLine()
        self.status.watch(self.runner)
        self.download_button = button("Download", "From huggingface.co.", lambda: self._fetch(None))
        self.folder_button = folder_button(
            "From a folder…", "A folder that holds the weights.", lambda at: self._fetch(at[0])
        )
        sources = row(self.download_button, self.folder_button)
        close = button("Close", "Close this window, and stop any download.", self.reject)
        column(label(ABOUT, wrap=True), self.status, row(sources, None, close), on=self, margin=12)
        self.resize(560, 220)
        self.runner.busy_changed.connect(sources.setDisabled)
        self.finished.connect(self.runner.cancel)

    def open(self) -> None:
        self.status.show_note("It is on this computer already." if has_weights() else "")
        super().open()

    def _fetch(self, folder: Path | None) -> None:
        def done(_: Path) -> None:
            self.status.show_note(READY)
            self.fetched.emit()

        self.status.show_note("")
        self.runner.run(lambda progress: engine.fetch_weights(folder, progress), done)
