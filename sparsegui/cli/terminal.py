"""Printing for people and for pipes."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn, TextIO

from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`.")

    def print_help(self, file: object = None) -> None:
        say(self.format_help().rstrip(), sys.stdout)


def say(text: str, stream: TextIO) -> None:
    """A reader that has left, as `head` does, is no reason to stop or to complain."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A progress line that rewrites itself, shown only to a person."""
    if not sys.stderr.isatty():
        yield silent
        return

    def show(text: str) -> None:
        print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)

    show("Starting (slow the first time)")
    try:
        yield lambda fraction, message: show(f"{fraction:4.0%} {message}")
    finally:
        show("")
