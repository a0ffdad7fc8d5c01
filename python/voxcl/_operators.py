"""An image's arithmetic, comparisons and logic, as the operations `calc` and `threshold`."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

import voxcl
from voxcl import _text

_Binary = Callable[[Any, Any], "voxcl.Image"]


def _is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_) or (isinstance(value, np.ndarray) and not value.ndim)


def _calc(form: str, image: Any, other: Any, **options: Any) -> Any:
    """`form` has {0} for the image and {1} for the other operand."""
    if _is_number(other):
        return voxcl.apply(
            "calc", image, expr=form.format("a", f"({_text.scalar(other)})"), **options
        )
    if other is None or isinstance(other, str):
        return NotImplemented
    return voxcl.apply("calc", image, expr=form.format("a", "b"), b=other, **options)


def _arithmetic(form: str) -> tuple[_Binary, _Binary]:
    """An operator and its reflection."""
    reflected = form.format("{1}", "{0}")
    return (lambda a, b: _calc(form, a, b)), (lambda a, b: _calc(reflected, a, b))


def _comparison(sign: str, *limits: str, **options: int) -> _Binary:
    """`threshold` compares with a number exactly, in every type."""

    def compare(image: Any, other: Any) -> Any:
        if _is_number(other) and other == other:
            return voxcl.apply("threshold", image, **dict.fromkeys(limits, other), **options)
        return _calc(f"{{0}} {sign} {{1}}", image, other)

    return compare


class Operators:
    __slots__ = ()

    # NumPy then leaves `array + image` to the image.
    __array_priority__ = 100.0

    __add__, __radd__ = _arithmetic("{0} + {1}")
    __sub__, __rsub__ = _arithmetic("{0} - {1}")
    __mul__, __rmul__ = _arithmetic("{0} * {1}")
    __truediv__, __rtruediv__ = _arithmetic("{0} / {1}")
    __floordiv__, __rfloordiv__ = _arithmetic("floor({0} / {1})")
    __mod__, __rmod__ = _arithmetic("{0} - {1} * floor({0} / {1})")
    __pow__, __rpow__ = _arithmetic("pow({0}, {1})")
    __and__, __rand__ = _arithmetic("{0} & {1}")
    __or__, __ror__ = _arithmetic("{0} | {1}")
    __xor__, __rxor__ = _arithmetic("{0} ^ {1}")

    __lt__ = _comparison("<", "below")
    __le__ = _comparison("<=", "upper")
    __gt__ = _comparison(">", "above")
    __ge__ = _comparison(">=", "lower")
    __eq__ = _comparison("==", "lower", "upper")  # type: ignore[assignment]
    __ne__ = _comparison("!=", "lower", "upper", inside=0, outside=1)  # type: ignore[assignment]

    def __neg__(self: Any) -> voxcl.Image:
        return voxcl.apply("calc", self, expr="-a")

    def __abs__(self: Any) -> voxcl.Image:
        return voxcl.apply("calc", self, expr="abs(a)")

    def __invert__(self: Any) -> voxcl.Image:
        return voxcl.apply("invert", self)
