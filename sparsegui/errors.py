"""The two ways a job ends early."""


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence for the user, naming the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""
