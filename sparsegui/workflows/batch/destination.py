"""The output folder, and the receipts by which a batch knows its own results in it.

A result is made in a hidden folder, its receipt is written, and only then is it moved into place.
So whenever a run is stopped, what can be seen is whole and has a receipt.
"""

import json
import os
import platform
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from sparsegui.files.access import digest_of
from sparsegui.files.outputs import Guard, is_unchanged, make_folder, replacing, writing

HIDDEN, EARLIER = ".sparsegui-batch", "earlier"
NOT_OURS = "it is not this batch's, so allow overwriting or choose another folder"

Receipt = dict[str, Any]
"""Has the `output`'s name and `sha256`, which are empty if there is no file."""


@dataclass(frozen=True)
class Destination:
    folder: Path
    guard: Guard
    run: str = field(
        default_factory=lambda: f"{platform.node()} {os.getpid()} {secrets.token_hex(3)}"
    )

    def prepare(self) -> None:
        with writing(self.folder):
            (self.folder / HIDDEN / "unfinished" / self.run).mkdir(parents=True, exist_ok=True)

    def tidy(self) -> None:
        """After this run, and after any on this computer that was killed."""
        for run in (self.folder / HIDDEN).glob("unfinished/* * *"):
            computer, process, _ = run.name.rsplit(" ", 2)
            ended = computer == platform.node() and not psutil.pid_exists(int(process))
            if ended or run.name == self.run:
                shutil.rmtree(run, ignore_errors=True)

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        # Not a system temporary folder: its private permissions would stay with the result.
        folder = self.folder / HIDDEN / "unfinished" / self.run / secrets.token_hex(6)
        with writing(self.folder):
            folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def receipt(self, key: str) -> Receipt:
        """Empty if there is none that can be read."""
        try:
            return dict(json.loads(self._receipt_path(key).read_bytes()))
        except (OSError, TypeError, ValueError):
            return {}

    def intact(self, receipt: Receipt) -> bool:
        """Whether its file is still there as it was made."""
        name = receipt.get("output")
        return name == "" or is_unchanged(self.folder / str(name), receipt.get("sha256"))

    def check_free(self, name: str, earlier: Receipt) -> None:
        self.guard.check(self.folder / name, ours=name == earlier.get("output"))

    def deliver(self, key: str, made: Path | None, receipt: Receipt, keep: bool = True) -> Receipt:
        """With `keep`, an earlier result that differs is moved aside rather than replaced."""
        name, digest = (made.name, digest_of(made)) if made else ("", None)
        receipt = receipt | {"output": name, "sha256": digest}
        if made:
            self.check_free(made.name, earlier := self.receipt(key))
            if earlier.get("output", made.name) != made.name:
                self._set_aside(self.folder / Path(earlier["output"]).name, "")
            if keep and not self.guard.overwrite:
                self._set_aside(self.folder / made.name, receipt["sha256"])
        # In a workspace, so that what a killed run leaves of it is tidied with the rest.
        with self.workspace() as folder, writing(self.folder):
            with replacing(folder / "receipt") as stream:
                stream.write(json.dumps(receipt).encode())
            (folder / "receipt").replace(self._receipt_path(key))
        if made:
            self.guard.move(made, self.folder / made.name, ours=True)
        return receipt

    def _set_aside(self, path: Path, unless_digest: str) -> None:
        if path.is_file() and path.stat().st_size and (digest := digest_of(path)) != unless_digest:
            make_folder(aside := self.folder / EARLIER)
            self.guard.move(path, aside / f"{path.stem} {digest[:8]}{path.suffix}", ours=True)

    def _receipt_path(self, key: str) -> Path:
        return self.folder / HIDDEN / f"{key}.receipt"
