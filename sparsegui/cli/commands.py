"""Declaring a command: its arguments, what it is called with, and what it gives back."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sparsegui.arrays import Box
from sparsegui.errors import InputError, require_some
from sparsegui.files.access import check_suffix
from sparsegui.files.images.grouping import PLURALS, Picks, picked
from sparsegui.files.images.reader import ImageRef
from sparsegui.files.outputs import Guard
from sparsegui.progress import Progress
from sparsegui.saved.kinds import MODEL_SUFFIX
from sparsegui.settings import Settings
from sparsegui.workflows.inputs import distinctly_named, list_readable

Chosen = TypeVar("Chosen", bound=Settings)
Argument = Callable[[argparse.ArgumentParser], object]


@dataclass(frozen=True)
class Output:
    """A command's result for standard output, as text and for `--json`, and notes for the user.

    `failures` name the items of a batch that could not be done.
    """

    text: object
    record: Any
    notes: Sequence[str] = ()
    failures: Sequence[str] = ()


class Call:
    """One use of a command. Its attributes are the arguments' values."""

    def __init__(self, options: argparse.Namespace, progress: Progress) -> None:
        self._options, self.progress = options, progress
        self.model_images: list[Path] = []  # sources too, once the model is open

    def __getattr__(self, name: str) -> Any:
        return getattr(self._options, name)

    def settings(self, kind: type[Chosen], **instead: Any) -> Chosen:
        return kind(**{name: getattr(self, name) for name in kind.declarations()} | instead)

    def box(self, name: str) -> Box | None:
        if (box := getattr(self, name)) and min(box) < 0:
            raise InputError(f"--{name} takes no negative numbers.")
        return tuple(box) if box else None

    @property
    def picks(self) -> Picks:
        return {axis: numbers for axis in PLURALS if (numbers := getattr(self, axis, None))}

    def frames(
        self, lister: Callable[..., Any] = list_readable
    ) -> tuple[list[ImageRef], list[str]]:
        """Of the `images`. Also returns a sentence for each file that could not be opened."""
        frames, problems = lister(self.images, self.progress)
        require_some(frames, problems)
        return distinctly_named(picked(frames, self.picks)), problems

    def guard(self, sources: Iterable[Path]) -> Guard:
        return Guard(sources, self.overwrite, "add --overwrite to replace it")

    def check(self, *outputs: Path | None, sources: Iterable[Path | ImageRef] = ()) -> None:
        """Before the work, so that it is not done in vain. Any other file named is a source too."""
        paths = [path for path in outputs if path]
        named = [at for at in vars(self._options).values() if isinstance(at, Path)]
        inputs = [at for at in named if not any(at is path for path in paths)]
        for path in (path for path in paths if not path.parent.is_dir()):
            raise InputError(f"{path}: there is no folder {path.parent}.")
        inputs += [at if isinstance(at, Path) else at.path for at in sources]
        self.guard(inputs + self.model_images).check(*paths)

    def check_model_output(self) -> None:
        check_suffix(self.output, MODEL_SUFFIX)
        self.check(self.output)

    def saved(self, notes: Sequence[str], failures: Sequence[str] = (), /, **record: Any) -> Output:
        """The output of a command that has made one file."""
        return Output(self.output, {"output": str(self.output), **record}, notes, failures)


@dataclass(frozen=True)
class Command:
    """The docstring of `run` is its summary in the help."""

    name: str
    arguments: Sequence[Argument]
    run: Callable[[Call], Output]


def command(name: str, *arguments: Argument) -> Callable[[Callable[[Call], Output]], Command]:
    return partial(Command, name, arguments)


def argument(names: str, metavar: Any, help: str | None = None, **how: Any) -> Argument:
    """A path, unless `how` gives another type."""
    details = {"type": Path, "metavar": metavar, "help": help} | how
    return lambda parser: parser.add_argument(*names.split(), **details)


def switch(name: str, help: str) -> Argument:
    return lambda parser: parser.add_argument(name, action="store_true", help=help)


def together(*arguments: Argument) -> Argument:
    return lambda parser: [add(parser) for add in arguments]


def paths(help: str) -> Argument:
    return argument("images", "IMAGE", help, nargs="+")


def images(help: str = "files or folders") -> Argument:
    return together(paths(help), picks)


def picks(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("where a file has several (as in 2, or 1,3, or 5-9)")
    for axis, plural in PLURALS.items():
        group.add_argument(
            f"--{axis}", type=_numbers, metavar="N", help=f"take only these {plural}"
        )


def _numbers(text: str) -> set[int]:
    if not re.fullmatch(r"([1-9]\d{0,5}(-[1-9]\d{0,5})?(,|$))+", text):
        raise argparse.ArgumentTypeError(f"“{text}” is not like 2, or 1,3, or 5-9")
    ends = [sorted(map(int, part.split("-"))) for part in text.split(",") if part]
    return {number for each in ends for number in range(each[0], each[-1] + 1)}


def box(name: str, help: str) -> Argument:
    return argument(name, ("LEFT", "TOP", "WIDTH", "HEIGHT"), help, nargs=4, type=int)


def output(help: str) -> Argument:
    path = argument("-o --output", "OUT", help, required=True)
    return together(path, switch("--overwrite", "replace OUT if it exists"))


def exports(**helps: str) -> Argument:
    helps |= {"csv": f"{helps['csv']}: CSV, or xlsx by its name"} if "csv" in helps else {}
    files = (argument(f"--{name}", "FILE", help) for name, help in helps.items())
    return together(*files, switch("--overwrite", "replace files that exist"))


def flags(kind: type[Settings], title: str = "expert settings", **aliases: str) -> Argument:
    def add(parser: argparse.ArgumentParser) -> None:
        expert = parser.add_argument_group(title)
        for name, setting in kind.declarations().items():
            group = expert if setting.expert else parser
            flag, text = name.replace("_", "-"), setting.help.replace("%", "%%")
            if setting.default is True:
                both = argparse.BooleanOptionalAction
                group.add_argument(
                    f"--{flag}", action=both, default=True, help=f"{text} Default: on."
                )
            elif setting.default is False:
                group.add_argument(f"--{flag}", action="store_true", help=text)
            else:
                default = f"{setting.unset or setting.default} {setting.unit}".strip()
                titles = (setting.choices or {}).items()
                named = [f"{key} is {title}" for key, title in titles if key != title.lower()]
                text += f" In the window, {'; '.join(named)}." if named else ""
                group.add_argument(
                    *filter(None, [aliases.get(name), f"--{flag}"]),
                    type=float if setting.default is None else type(setting.default),
                    default=setting.default,
                    metavar="|".join(setting.choices or ["N"]),
                    help=f"{text} Default: {default}.",
                )

    return add
