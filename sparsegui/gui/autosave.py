"""A copy of unsaved work, for after a crash. A copy whose lock is free has lost its window."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QLockFile, QObject

from sparsegui.errors import InputError
from sparsegui.gui.jobs import JobRunner, Result
from sparsegui.progress import Progress
from sparsegui.saved import kinds


def recovery_folder() -> Path:
    return user_data_path("sparsegui", appauthor=False) / "recovery"


class Autosave(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = JobRunner(self)
        self._use(recovery_folder() / f"{secrets.token_hex(6)}{kinds.PROJECT.suffix}")

    def write(
        self, save: Callable[[Path, Progress], Result], then: Callable[[Result], object]
    ) -> None:
        path, lock = self.path, self._lock

        def job(progress: Progress) -> Result:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
            if not (lock.isLocked() or lock.tryLock(0)):
                raise InputError(f"{path.parent}: cannot be written.")
            return save(path, progress)

        self.runner.run(job, then)

    def discard(self) -> None:
        """On the runner, so that it comes after a copy that is still being written."""
        path = self.path
        self.runner.run(lambda _: path.unlink(missing_ok=True), lambda _: None)

    def orphans(self) -> list[Path]:
        """The newest first."""
        copies = recovery_folder().glob(f"*{kinds.PROJECT.suffix}")
        return sorted(filter(_abandoned, copies), key=lambda path: -path.stat().st_mtime)

    def adopt(self, orphan: Path) -> None:
        """It stays until its work is saved or given up."""
        self.discard()
        self._use(orphan)
        self._lock.tryLock(0)

    def shut_down(self) -> None:
        self.runner.cancel()
        self.runner.shut_down()
        with suppress(OSError):
            self.path.unlink()
        self._lock.unlock()

    def _use(self, path: Path) -> None:
        self.path, self._lock = path, _lock_of(path)


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(f"{copy}.lock")
    lock.setStaleLockTime(0)  # stale only when its process has gone, however old it is
    return lock


def _abandoned(copy: Path) -> bool:
    lock = _lock_of(copy)
    free = lock.tryLock(0)
    lock.unlock()
    return free
