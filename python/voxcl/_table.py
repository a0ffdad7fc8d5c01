"""Tables: rows that are still to be computed, and columns that are."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxcl import _core
from voxcl._engine import get_engine
from voxcl._errors import ArgumentError
from voxcl._info import DTYPES


class LazyTable:
    """A table that can be asked for together with other results. `voxcl.lazy_table` makes one."""

    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def compute(self) -> Table:
        """Does the work, unless it is done, and gives the columns."""
        _core.run(get_engine()._handle, ((self._handle, None),), None)
        return Table(self._handle)


def _column(code: int, cells: bytes | list[str]) -> NDArray[Any]:
    if isinstance(cells, bytes):
        return np.frombuffer(cells, DTYPES[code])
    texts = np.array(cells, str)
    texts.flags.writeable = False
    return texts


class Table(dict[str, NDArray[Any]]):
    """A dict of read-only columns, which `pandas.DataFrame` and `voxcl.write` take."""

    def __init__(self, handle: _core.Handle) -> None:
        found = _core.columns(get_engine()._handle, handle)
        super().__init__({name: _column(code, cells) for name, code, cells in found})
        self._rows, self._columns = handle, dict(self)

    @property
    def _handle(self) -> _core.Handle:
        same = self._columns
        if list(self) != list(same) or any(self[name] is not same[name] for name in same):
            raise ArgumentError("this table has been changed; save it with pandas.DataFrame(table)")
        return self._rows

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
