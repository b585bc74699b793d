"""Importing on first use, so that the window and `--help` wait for no numerical library."""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any


def deferred(name: str, *first: Any) -> Callable[..., Any]:
    """The function `module:function`, imported when it is called, with its `first` arguments."""
    return partial(_call, name, *first)


def exports(module: str) -> Callable[[str], Any]:
    """A `__getattr__` that gives the names which the module imports under `if TYPE_CHECKING`."""
    homes = {
        alias.name: node.module
        for node in ast.walk(ast.parse(inspect.getsource(sys.modules[module])))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return resolve_name(f"{homes[name]}:{name}")

    return find


def _call(name: str, /, *arguments: Any, **named: Any) -> Any:
    return resolve_name(name)(*arguments, **named)
