"""What every sub-command needs: flags from settings, checks on the output, and progress."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TextIO, TypeVar

from sparsegui import engine
from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.files.access import check_suffix
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.outputs import Guard
from sparsegui.progress import Progress, silent
from sparsegui.saved.kinds import MODEL_SUFFIX
from sparsegui.settings import Settings
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.workflows.inputs import distinctly_named, list_readable

Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True)
class Output:
    """A command's result for standard output, as text and for `--json`, and notes for the user.

    `failures` name the items of a batch that could not be done.
    """

    text: str
    record: Any
    notes: Sequence[str] = ()
    failures: Sequence[str] = ()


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


def add_settings(
    parser: argparse.ArgumentParser,
    kind: type[Settings],
    title: str = "expert settings",
    aliases: Mapping[str, str] | None = None,
) -> None:
    expert = parser.add_argument_group(title)
    for name, setting in kind.declarations().items():
        group = expert if setting.expert else parser
        flag, text = name.replace("_", "-"), setting.help.replace("%", "%%")
        if setting.default is True:
            text = f"Do not {text[0].lower()}{text[1:]}"
            group.add_argument(f"--no-{flag}", dest=name, action="store_false", help=text)
        elif setting.default is False:
            group.add_argument(f"--{flag}", action="store_true", help=text)
        else:
            group.add_argument(
                *filter(None, [(aliases or {}).get(name), f"--{flag}"]),
                type=float if setting.default is None else type(setting.default),
                default=setting.default,
                metavar="|".join(setting.choices or ["N"]),
                help=f"{text} Default: {setting.unset or setting.default} {setting.unit}".strip()
                + ".",
            )


def settings_from(options: argparse.Namespace, kind: type[Chosen]) -> Chosen:
    return kind(**{name: getattr(options, name) for name in kind.declarations()})


def add_output(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")


def dictionary_from(options: argparse.Namespace) -> Dictionary | None:
    return engine.open_dictionary(options.dictionary) if options.dictionary else None


def add_exports(parser: argparse.ArgumentParser, **helps: str) -> None:
    for name, help in helps.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def guard_for(options: argparse.Namespace, sources: Iterable[Path]) -> Guard:
    return Guard(sources, options.overwrite, "add --overwrite to replace it")


def check_exports(
    options: argparse.Namespace, outputs: Sequence[Path | None], sources: Iterable[Path] = ()
) -> None:
    """Before the work, so that it is not done in vain. Any other file that a flag names is read."""
    paths = [path for path in outputs if path]
    named = [at for at in vars(options).values() if isinstance(at, Path)]
    inputs = [at for at in named if not any(at is path for path in paths)]
    for path in paths:
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
    guard_for(options, [*sources, *inputs]).check(*paths)


def check_model_output(options: argparse.Namespace) -> None:
    check_suffix(options.output, MODEL_SUFFIX)
    check_exports(options, [options.output])


def frames_from(
    options: argparse.Namespace, progress: Progress
) -> tuple[list[ImageRef], list[str]]:
    """Of the `images`. Also returns a sentence for each file that could not be opened."""
    frames, problems = list_readable(options.images, progress)
    engine.require_some(frames, problems)
    return distinctly_named(frames), problems


def add_box(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    parser.add_argument(
        f"--{name}", nargs=4, type=int, metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"), help=help
    )


def box_from(options: argparse.Namespace, name: str) -> Box | None:
    if (box := getattr(options, name)) and min(box) < 0:
        raise InputError(f"--{name} takes no negative numbers.")
    return tuple(box) if box else None


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """One line that rewrites itself, shown only to a person."""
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
