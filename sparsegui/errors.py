"""The ways a job ends early."""


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence for the user, naming the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""


def require(holds: object, problem: str) -> None:
    """For what a file says, which its reader then reports as damage."""
    if not holds:
        raise ValueError(problem)
