"""The errors that a user can cause."""

from collections.abc import Iterable
from numbers import Real


class FocustrackError(Exception):
    """The base of them all. The message is one line that names the cause."""

    exit_status = 1


class RefusedError(FocustrackError, ValueError):
    """An option, input or output that cannot be used. Nothing has been written."""

    exit_status = 2


class DamagedInputError(FocustrackError):
    """Raised after the last readable frame of a damaged or cut-short input."""

    exit_status = 3


class StoppedError(FocustrackError):
    """The user ended the work before it was done."""

    exit_status = 130


def reason(error: BaseException) -> str:
    """The cause of an error as one line, without the error number and file name."""
    return " ".join((getattr(error, "strerror", None) or str(error) or type(error).__name__).split())


def check_range(name: str, value: object, least: float, most: float) -> None:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise RefusedError(f"{name} must be a number from {least} to {most}, not {value!r}")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise RefusedError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
