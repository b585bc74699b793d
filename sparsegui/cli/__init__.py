"""The `sparsegui` command: a sub-command runs a job, and files or nothing open the window."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from sparsegui.cli.process import run_and_leave, tune
from sparsegui.cli.terminal import Parser, say, terminal_progress
from sparsegui.errors import InputError
from sparsegui.lazy import deferred
from sparsegui.log import explain, log_path, start_log
from sparsegui.version import __version__

if TYPE_CHECKING:
    from sparsegui.cli.commands import Command

# Each is a module here, which is imported only when it is asked for.
FIRST_WORDS = "fuse denoise dictionary metal digits classify select search cluster change batch"
FIRST_WORDS += " info models self-test"
SOME_FAILED = 1
BAD_INPUT = 2
OUR_FAULT = 3
INTERRUPTED = 130


def run() -> int:
    """The program, as a process of its own."""
    return run_and_leave(main)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        tune()
    start_log()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        for command in commands_for(words[:1]):
            if words[: len(name := command.name.split())] == name:
                return _run_command(command, words[len(name) :])
        if words and not words[0].startswith("-") and not {"-h", "--help"} & set(words):
            _check_first_word(words[0])
        return deferred("sparsegui.gui.app:run")(_window_parser(words).parse_args(words).files)
    except (InputError, MemoryError) as error:
        say(f"sparsegui: {explain(error)}", sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:  # noqa: BLE001 (the traceback goes to the log)
        say(f"sparsegui: {explain(error)} Details are in {log_path()}.", sys.stderr)
        return OUR_FAULT


def commands_for(first_words: Sequence[str]) -> list["Command"]:
    known = [word.replace("-", "_") for word in first_words if word in FIRST_WORDS.split()]
    found = [at for word in known for at in vars(import_module(f"{__name__}.{word}")).values()]
    return [at for at in found if isinstance(at, resolve_name(f"{__name__}.commands:Command"))]


def _check_first_word(word: str) -> None:
    """A script that mistypes a command must not wait for a window."""
    if begun := [each.name for each in commands_for([word])]:
        raise InputError(f"the command is `sparsegui {'` or `sparsegui '.join(begun)}`.")
    if not Path(word).exists():
        near = get_close_matches(word.lower(), FIRST_WORDS.split(), 1)
        advice = f"did you mean `{near[0]}`?" if near else "see `sparsegui --help`."
        raise InputError(f"“{word}” is no command and no file; {advice}")


def _window_parser(words: list[str]) -> Parser:
    listed = commands_for(FIRST_WORDS.split()) if any(at.startswith("-") for at in words) else []
    commands = "\n".join(f"  {each.name:<19}{each.run.__doc__}" for each in listed)
    parser = Parser(
        prog="sparsegui",
        usage="%(prog)s [FILE ...]\n       %(prog)s COMMAND ...",
        description="Open the window, or run one job without it.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="images or saved files to open"
    )
    parser.add_argument("--version", action="version", version=f"sparsegui {__version__}")
    return parser


def _run_command(command: "Command", words: list[str]) -> int:
    parser = Parser(prog=f"sparsegui {command.name}", description=command.run.__doc__)
    for add in command.arguments:
        add(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_intermixed_args(words)
    with terminal_progress() as progress:
        output = command.run(deferred("sparsegui.cli.commands:Call")(options, progress))
    for note in [*output.notes, *(f"sparsegui: {each}" for each in output.failures)]:
        say(note, sys.stderr)
    say(json.dumps(output.record) if options.json else str(output.text), sys.stdout)
    return SOME_FAILED if output.failures else 0
