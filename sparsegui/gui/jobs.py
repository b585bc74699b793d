"""The one way that the window runs long work."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from sparsegui.errors import Cancelled
from sparsegui.log import explain
from sparsegui.progress import Progress

Result = TypeVar("Result")

REPORT_INTERVAL = 0.05  # seconds


class JobRunner(QObject):
    """Runs one job at a time off the GUI thread. A new run cancels and silences the old.

    Runs share a thread, so a job never overlaps the one it replaced.
    """

    progressed = Signal(float, str)
    failed = Signal(str)
    busy_changed = Signal(bool)
    _posted = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "sparsegui-job")
        self._current: threading.Event | None = None
        self._running: threading.Event | None = None  # the job thread's own view
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def run(self, job: Callable[[Progress], Result], on_done: Callable[[Result], object]) -> None:
        if self._closed:  # a timer can still fire in a tab that has been closed
            return
        if self._current:
            self._current.set()
        self._current = threading.Event()
        self._thread.submit(self._work, job, on_done, self._current)
        self.busy_changed.emit(True)

    def stream(
        self,
        job: Callable[[Progress], Iterable[Result]],
        on_item: Callable[[Result], object],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Run a job whose results arrive one by one. Cancelling keeps those that have."""

        def pass_on(progress: Progress) -> None:
            for item in job(progress):
                self._posted.emit(self._running, partial(on_item, item))

        self.run(pass_on, lambda _: then())

    def cancel(self) -> None:
        if self._current:
            self._current.set()
            self._end(lambda: None)

    def shut_down(self) -> None:
        """Wait for the thread to end. Cancel first, unless its job must finish.

        Nothing is delivered or started afterwards.
        """
        self._current, self._closed = None, True
        self._thread.shutdown()

    def _work(
        self,
        job: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        cancelled: threading.Event,
    ) -> None:
        self._running, last_report = cancelled, 0.0

        def progress(fraction: float, message: str) -> None:
            nonlocal last_report
            if cancelled.is_set():
                raise Cancelled
            if time.monotonic() - last_report > REPORT_INTERVAL:
                last_report = time.monotonic()
                self._posted.emit(cancelled, partial(self.progressed.emit, fraction, message))

        if cancelled.is_set():
            return
        outcome: Callable[[], object]
        try:
            outcome = partial(on_done, job(progress))
        except Cancelled:
            return
        except Exception as error:  # noqa: BLE001 (whatever it is, the tab must say so)
            outcome = partial(self.failed.emit, explain(error))
        self._posted.emit(cancelled, partial(self._end, outcome))

    def _deliver(self, run: threading.Event, action: Callable[[], object]) -> None:
        if run is self._current:
            action()

    def _end(self, outcome: Callable[[], object]) -> None:
        self._current = None
        self.busy_changed.emit(False)
        outcome()
