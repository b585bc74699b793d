"""What every sub-command needs: flags from settings, checks on the output, and progress."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from sparsegui.arrays import Box
from sparsegui.errors import InputError
from sparsegui.files import MODEL_SUFFIX
from sparsegui.files.access import check_suffix
from sparsegui.progress import Progress, silent
from sparsegui.settings import Settings
from sparsegui.workflows.batches import require_some

if TYPE_CHECKING:
    from sparsegui.files.dictionaries import Dictionary
    from sparsegui.files.images.reader import ImageRef

Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True)
class Report:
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


def check_output(options: argparse.Namespace) -> None:
    """Before the work, so that it is not done in vain."""
    check_paths([options.output], options.overwrite)


def check_paths(outputs: Iterable[Path], overwrite: bool) -> None:
    for path in outputs:
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
        if path.exists() and not overwrite:
            raise InputError(f"{path}: already exists; add --overwrite to replace it.")


def dictionary_from(options: argparse.Namespace) -> "Dictionary | None":
    if not options.dictionary:
        return None
    from sparsegui.workflows.dictionaries import open_dictionary

    return open_dictionary(options.dictionary)


def add_exports(parser: argparse.ArgumentParser, **helps: str) -> None:
    for name, help in helps.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def check_exports(
    options: argparse.Namespace, outputs: Sequence[Path | None], sources: Sequence[Path]
) -> None:
    from sparsegui.workflows.inputs import protect_sources

    paths = [path for path in outputs if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two of the outputs have the same name.")
    for path in paths:
        protect_sources(path, sources)
        if (model := vars(options).get("model")) and path.resolve() == model.resolve():
            raise InputError(f"{path}: this is the model; choose another name.")
    check_paths(paths, options.overwrite)


def check_model_output(options: argparse.Namespace) -> None:
    check_suffix(options.output, MODEL_SUFFIX)
    check_output(options)


def frames_from(
    options: argparse.Namespace, progress: Progress
) -> "tuple[list[ImageRef], list[str]]":
    """Of the `images`. Also returns a sentence for each file that could not be opened."""
    from sparsegui.workflows.inputs import distinctly_named, list_readable

    frames, problems = list_readable(options.images, progress)
    require_some(frames, problems)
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
