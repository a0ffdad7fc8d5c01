"""Python's values as the library reads them: text, written as on the command line."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from voxcl._errors import ArgumentError


def wrong(wanted: str, value: object) -> ArgumentError:
    return ArgumentError(f"it takes {wanted}, not {type(value).__name__}")


def text(value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str):
        raise wrong("text", value)
    if b"\0" in value.encode():
        raise ArgumentError("text cannot hold a NUL character")
    return value


def path(value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise ArgumentError(f"path: {wrong('text or a Path', value)}")
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError("path: it cannot hold a NUL character")
    return encoded


def choice(value: object, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ArgumentError(f"{value!r} is not one of {', '.join(choices)}")
    return choices.index(value)


def is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list | range) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def scalar(value: Any) -> str:
    """Every digit is kept: repr gives the shortest text that reads back as the same float."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, str | os.PathLike):
        return text(value)
    if isinstance(value, Integral | np.bool_):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value))
    raise wrong("a number or text", value)


def listed(value: Any) -> str:
    return ",".join(map(scalar, value)) if is_sequence(value) else scalar(value)


def by_name(value: Any, axes: str) -> dict[str, Any]:
    """From a dict, or from a sequence in array order: for the spatial axes, or, as in SciPy, for
    all of them, with 0 for time and channels."""
    spatial = axes.strip("tc")
    if isinstance(value, Mapping):
        named = dict(value)
    elif len(value) in (len(spatial), len(axes)):
        named = dict(zip(spatial if len(value) == len(spatial) else axes, value, strict=True))
    else:
        raise ArgumentError(f"give one value for each of the axes {spatial}, not {len(value)}")
    for axis in list(named):
        if axis not in ("x", "y", "z") and (axis not in ("t", "c") or named.pop(axis) != 0):
            raise ArgumentError(f"only x, y and z take a value, not {axis!r}")
    return named


def per_axis(value: Any, axes: str) -> str:
    if not (is_sequence(value) or isinstance(value, Mapping)):
        return scalar(value)
    texts = {axis: scalar(length) for axis, length in by_name(value, axes).items()}
    # To the library, one unit covers every value.
    bare = [length for length in texts.values() if not length.rstrip()[-1:].isalpha()]
    if len(bare) < len(texts) and any(float(length) for length in bare):
        raise ArgumentError("give every length a unit, or none")
    return ",".join(f"{axis}:{length}" for axis, length in texts.items())
