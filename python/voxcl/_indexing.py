"""NumPy's basic indexing, as the operation `slice`."""

from __future__ import annotations

import operator
from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

import voxcl
from voxcl._errors import IndexingError

_Part: TypeAlias = SupportsIndex | slice | EllipsisType
Key: TypeAlias = _Part | tuple[_Part, ...]


def _resolve(part: Any, axis: str, length: int) -> int | range:
    try:
        if isinstance(part, bool | np.bool_):
            raise TypeError
        picked = range(length)[part if isinstance(part, slice) else operator.index(part)]
    except IndexError:
        raise IndexingError(f"{axis} = {part} is outside the image's {length}") from None
    except (TypeError, ValueError):
        shown = part if isinstance(part, slice) else type(part).__name__
        raise IndexingError(
            f"an image takes integers, slices and ..., not {shown}; index np.asarray(image)"
        ) from None
    if isinstance(picked, range) and not picked:
        raise IndexingError(f"{part} leaves nothing of {axis}, and an image cannot be empty")
    return picked


def resolve(image: voxcl.Image, key: Key) -> list[int | range]:
    """What `key` picks of each axis."""
    parts = list(key) if isinstance(key, tuple) else [key]
    gap = next((i for i, part in enumerate(parts) if part is ...), len(parts))
    parts[gap : gap + 1] = []
    if len(parts) > image.ndim:
        raise IndexingError(f"{len(parts)} indices are too many for the axes {image.axes}")
    parts[gap:gap] = [slice(None)] * (image.ndim - len(parts))
    return list(map(_resolve, parts, image.axes, image.shape))


def _text(part: int | range) -> str:
    if isinstance(part, int):
        return str(part)
    step = part.step if len(part) > 1 else 1
    stop = part[-1] + (1 if step > 0 else -1)
    return f"{part.start}:{stop if stop >= 0 else ''}:{step}"


def pick(image: voxcl.Image, key: Key) -> Any:
    parts = resolve(image, key)
    texts = {axis: _text(part) for axis, part in zip(image.axes, parts, strict=True)}
    picked = voxcl.apply("slice", image, **texts)
    kept = {a: len(p) for a, p in zip(image.axes, parts, strict=True) if isinstance(p, range)}
    if kept.keys() & set("xyz"):
        return picked
    return np.asarray(picked).reshape(tuple(kept.values()))[()]  # an image would need an x axis
