"""Exceptions and warnings. The library's own failures and messages arrive at `fail` and `log`."""

import logging
import re
import sys
import warnings
from types import FrameType
from typing import NoReturn


class Error(Exception):
    """Any failure of voxcl."""


class ArgumentError(Error, ValueError, TypeError):
    """A wrong name, type, value or combination."""


class IndexingError(ArgumentError, IndexError):
    """An index that the image does not have."""


class FileError(Error, OSError):
    """The system could not open, read or write a file."""


class OutOfMemory(Error, MemoryError):
    """The host's or the device's memory ran out."""


class Cancelled(Error):
    """The progress function returned False."""


class ResultWarning(UserWarning):
    """The result may not be what is expected."""


for _public in (Error, ArgumentError, FileError, OutOfMemory, Cancelled, ResultWarning):
    _public.__module__ = "voxcl"

# By voxcl_status and voxcl_log_level.
_EXCEPTIONS = {1: ArgumentError, 2: FileError, 5: OutOfMemory, 9: Cancelled}
_WARNING, _NOTE = 0, 1

# What Python raises for a value that it cannot convert.
UNCONVERTIBLE = (TypeError, ValueError, OverflowError)


def _with_keywords(message: str) -> str:
    """The library names the command's options, each of which is a keyword here."""
    options = re.findall(
        r"(?<!\S)--(spacing|series|level|slice-step|like|role|device|memory|host-memory|overwrite|axes)\b",
        message,
    )
    keywords = ", ".join(
        f"{option.replace('-', '_')}="
        for option in dict.fromkeys(options)
        if f"{option}=" not in message
    )
    return f"{message} (in Python: {keywords})" if keywords else message


# What arrays have raised on other threads, by their names in the library's messages.
source_failures: dict[str, BaseException] = {}


def fail(status: int, message: str) -> NoReturn:
    for name in re.findall(r"array #\d+", message):
        if (error := source_failures.pop(name, None)) is not None:
            raise error
    raise _EXCEPTIONS.get(status, Error)(_with_keywords(message))


def with_context(name: str, error: Exception) -> Error:
    """The exception to raise for `error`, which arose from the argument `name`."""
    return (type(error) if isinstance(error, Error) else ArgumentError)(f"{name}: {error}")


def log(level: int, message: str) -> None:
    if level != _WARNING:
        logging.getLogger("voxcl").log(logging.INFO if level == _NOTE else logging.DEBUG, message)
    else:
        warn(message)


def warn(message: str) -> None:
    """Points at the first caller outside the package."""
    depth = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("voxcl."):
        depth, frame = depth + 1, frame.f_back
    warnings.warn(_with_keywords(message), ResultWarning, stacklevel=depth)
