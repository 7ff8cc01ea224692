"""The errors that a user can cause. Each message is one line: the cause, then the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class TexstatError(ValueError):
    """Base of the errors that texstat raises on purpose."""


class InputError(TexstatError):
    """One input cannot be analysed. A batch goes on with the next."""


class SettingsError(TexstatError):
    """The call is wrong, whatever the inputs."""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say what an `InputError` is about, where that is not the input itself."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject} {error}") from error
