"""The ways a job ends early."""

from collections.abc import Sequence, Sized


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence for the user, naming the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""


def require(holds: object, problem: str) -> None:
    """For what a file says, which its reader then reports as damage."""
    if not holds:
        raise ValueError(problem)


def require_some(done: Sized, problems: Sequence[str]) -> None:
    """Where nothing could be done, the first problem is the error."""
    if not done:
        raise InputError(problems[0])
