"""Just enough of the C library, through ctypes, for the benchmark and the tests to call it."""

from __future__ import annotations

import ctypes as c
import itertools
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BUILD = Path(os.environ.get("VOXCL_BUILD", Path(__file__).resolve().parents[1] / "build"))
TYPES = [
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("u", "")),
    *(f"float{bits}" for bits in (16, 32, 64)),
]
ROLES = ["intensity", "mask", "labels", "colour", "vector"]
AXES = "xyztc"


class Error(Exception):
    pass


class Info(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("type", c.c_int),
        ("role", c.c_int),
        ("axes", c.c_char * 8),
        ("shape", c.c_int64 * 5),
        ("has_spacing", c.c_bool),
        ("has_origin", c.c_bool),
        ("has_direction", c.c_bool),
        ("spacing", c.c_double * 3),
        ("origin", c.c_double * 3),
        ("direction", c.c_double * 9),
        ("unit", c.c_char * 32),
        ("time_step", c.c_double),
    )


class Column(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("name", c.c_char_p),
        ("type", c.c_int),
        ("rows", c.c_size_t),
        ("values", c.c_void_p),
    )


class EngineOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("device", c.c_char_p),
        ("force", c.c_char_p),
        ("no_fuse", c.c_bool),
        ("profile", c.c_bool),
        ("memory", c.c_uint64),
        ("host_memory", c.c_uint64),
    )


class Report(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("device", c.c_char_p),
        ("seconds", c.c_double),
        ("launches", c.c_uint64),
        ("tiles", c.c_uint64),
        ("compiled", c.c_uint64),
        ("peak_device_bytes", c.c_uint64),
        ("uploaded_bytes", c.c_uint64),
        ("downloaded_bytes", c.c_uint64),
    )


class KernelTime(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("stage", c.c_char_p),
        ("kernel", c.c_char_p),
        ("launches", c.c_uint64),
        ("seconds", c.c_double),
        ("bytes", c.c_uint64),
    )


RELEASE = c.CFUNCTYPE(None, c.c_void_p)
_borrowed: dict[int, Array] = {}
_keys = itertools.count(1)
_give_back = RELEASE(_borrowed.__delitem__)


@cache
def library() -> c.CDLL:
    return c.CDLL(str(BUILD / "libvoxcl.so"))


@cache
def function(name: str, result: Any) -> Any:
    found = library()[f"voxcl_{name}"]
    found.restype = result
    return found


def call(name: str, result: Any, *args: Any) -> Any:
    """Calls voxcl_NAME. Text is encoded; any other argument must be a ctypes value."""
    return function(name, result)(*(a.encode() if isinstance(a, str) else a for a in args))


def failure() -> Error:
    return Error(call("last_error", c.c_char_p).decode())


def check(name: str, *args: Any) -> None:
    if call(name, c.c_int, *args) != 0:
        raise failure()


class Handle:
    """Owns the reference that voxcl_MAKER(*args) gives."""

    def __init__(self, kind: str, maker: str, *args: Any) -> None:
        self._release = function(f"{kind}_release", None)
        self._as_parameter_ = c.c_void_p(call(maker, c.c_void_p, *args))
        if not self._as_parameter_:
            raise failure()

    def __del__(self) -> None:
        self._release(self._as_parameter_)


def _by_axis(axes: str, values: Sequence[int]) -> c.Array[c.c_int64]:
    return (c.c_int64 * 5)(*(values[axes.index(a)] if a in axes else 0 for a in AXES))


def _corner_and_extent(info: Info, box: Sequence[slice]) -> list[c.Array[c.c_int64]]:
    start, size = [0] * 5, list(info.shape)
    for axis, part in zip(info.axes.decode(), box, strict=False):
        start[AXES.index(axis)], size[AXES.index(axis)] = part.start, part.stop - part.start
    return [(c.c_int64 * 5)(*start), (c.c_int64 * 5)(*size)]


class Table(Handle):
    pass


class Image(Handle):
    @property
    def info(self) -> Info:
        info: Info = Info.from_buffer_copy(call("image_info", c.POINTER(Info), self).contents)
        return info

    @property
    def values(self) -> Table:
        return Table("table", "table_retain", c.c_void_p(call("image_values", c.c_void_p, self)))

    def _call(self, name: str, params: dict[str, Any]) -> Handle:
        step = Handle("call", "call_create", name, self)
        for key, value in params.items():
            if isinstance(value, np.ndarray):
                value = image(value)
            if isinstance(value, Image):
                check("call_set_image", step, key, value)
            else:
                check("call_set_text", step, key, str(value))
        return step

    def op(self, name: str, **params: Any) -> Image:
        return Image("image", "call_image", self._call(name, params))

    def needs(self, source: Image, box: Sequence[slice]) -> tuple[slice, ...]:
        """The box of `source` that a box of this image is computed from, both in array order."""
        start, size = (c.c_int64 * 4)(), (c.c_int64 * 4)()
        check("image_needs", self, source, *_corner_and_extent(self.info, box), start, size)
        places = [AXES.index(axis) for axis in source.info.axes.decode().rstrip("c")]
        return tuple(slice(start[i], start[i] + size[i]) for i in places)

    def table(self, name: str, **params: Any) -> Table:
        return Table("table", "call_table", self._call(name, params))


def image(
    array: Array,
    axes: str = "",
    role: str = "intensity",
    spacing: Sequence[float] = (),
    origin: Sequence[float] = (),
    direction: Sequence[float] = (),
    unit: str = "",
) -> Image:
    """Borrows `array`. The geometry is x first."""
    axes = axes or "tzyx"[-array.ndim :]
    info = Info(c.sizeof(Info), TYPES.index(array.dtype.name) + 1, ROLES.index(role))
    info.axes, info.unit, info.shape = axes.encode(), unit.encode(), _by_axis(axes, array.shape)
    for name, values in (("spacing", spacing), ("origin", origin), ("direction", direction)):
        setattr(info, f"has_{name}", len(values) > 0)
        getattr(info, name)[: len(values)] = values
    key = next(_keys)
    _borrowed[key] = array
    pixels, strides = c.c_void_p(array.ctypes.data), _by_axis(axes, array.strides)
    return Image(
        "image", "image_borrow", c.byref(info), pixels, strides, _give_back, c.c_void_p(key)
    )


class Request(Handle):
    def __init__(self, engine: Engine, results: Sequence[Image | Table]) -> None:
        super().__init__("request", "request_create", engine)
        for result in results:
            check(f"request_add_{'image' if isinstance(result, Image) else 'table'}", self, result)

    def explain(self) -> str:
        text = call("request_explain", c.c_char_p, self)
        if text is None:
            raise failure()
        return str(text.decode())

    def run(self) -> Report:
        check("request_run", self)
        found = call("request_report", c.POINTER(Report), self).contents
        report: Report = Report.from_buffer_copy(found)
        return report

    def kernel_times(self) -> list[tuple[str, float]]:
        times: list[tuple[str, float]] = []
        kind = c.POINTER(KernelTime)
        while time := call("request_kernel_time", kind, self, c.c_size_t(len(times))):
            times.append((time.contents.kernel.decode(), time.contents.seconds))
        return times


class Engine(Handle):
    def __init__(
        self,
        force: str = "",
        fuse: bool = True,
        profile: bool = False,
        memory: int = 0,
        host_memory: int = 0,
    ) -> None:
        options = EngineOptions(
            c.sizeof(EngineOptions), None, force.encode(), not fuse, profile, memory, host_memory
        )
        super().__init__("engine", "engine_create", c.byref(options))

    def set_memory(self, memory: int = 0, host_memory: int = 0) -> None:
        check("engine_set_memory", self, c.c_uint64(memory), c.c_uint64(host_memory))

    def device(self) -> str:
        name = call("engine_device", c.c_char_p, self)
        if name is None:
            raise failure()
        return str(name.decode())

    def run(self, *results: Image | Table) -> Report:
        return Request(self, results).run()

    def get(self, source: Image, box: Sequence[slice] = (), out: Array | None = None) -> Array:
        """The pixels, or those of a box given in array order, without the channels."""
        info = source.info
        axes = info.axes.decode()
        corner, extent = _corner_and_extent(info, box)
        if out is None:
            out = np.empty([extent[AXES.index(a)] for a in axes], TYPES[info.type - 1])
        pixels, strides = c.c_void_p(out.ctypes.data), _by_axis(axes, out.strides)
        check("image_get_box", self, source, corner, extent, pixels, strides)
        return out

    def columns(self, table: Table) -> dict[str, Array]:
        self.run(table)
        found: dict[str, Array] = {}
        while at := call("table_column", c.POINTER(Column), self, table, c.c_size_t(len(found))):
            column = at.contents
            if column.type == 0:
                texts = c.cast(column.values, c.POINTER(c.c_char_p))[: column.rows]
                values = np.array([text.decode() for text in texts])
            else:
                data = c.string_at(column.values, 8 * column.rows)
                values = np.frombuffer(data, TYPES[column.type - 1])
            found[column.name.decode()] = values
        return found
