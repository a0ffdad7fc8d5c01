"""How fast the device copies and multiplies, from plain kernels run through the runtime layer.

The Python package does not offer that layer, so this calls it with ctypes.
"""

import ctypes as c
from pathlib import Path
from typing import Any

import numpy as np

from bench import BUILD
from bench.library import Array

BYTES_FOR_EACH_ITEM = {True: 16, False: 64 * 4096}
CHAINS, STEPS = 12, 4096
LIBRARY = c.CDLL(str(BUILD / "libvoxcl.so"))


def call(name: str, result: Any, *args: Any) -> Any:
    function = LIBRARY[f"voxcl_{name}"]
    function.restype = result
    return function(*(a.encode() if isinstance(a, str) else a for a in args))


def failure() -> RuntimeError:
    return RuntimeError(call("last_error", c.c_char_p).decode())


def check(name: str, *args: Any) -> None:
    if call(name, c.c_int, *args) != 0:
        raise failure()


class Handle:
    """Owns the reference that voxcl_MAKER(*args) gives."""

    def __init__(self, kind: str, maker: str, *args: Any) -> None:
        self._release = LIBRARY[f"voxcl_{kind}_release"]
        self._as_parameter_ = c.c_void_p(call(maker, c.c_void_p, *args))
        if not self._as_parameter_:
            raise failure()

    def __del__(self) -> None:
        self._release(self._as_parameter_)


class ContextOptions(c.Structure):
    _fields_ = (("size", c.c_size_t), ("profile", c.c_bool))


class Arg(c.Structure):
    _fields_ = (
        ("kind", c.c_int),
        ("access", c.c_int),
        ("data", c.c_void_p),
        ("bytes", c.c_size_t),
        ("type", c.c_int),
        ("value", c.c_uint64),
    )


class Range(c.Structure):
    _fields_ = (
        ("whole", c.c_size_t * 3),
        ("local", c.c_size_t * 3),
        ("offset", c.c_size_t * 3),
        ("exact", c.c_bool),
    )


class Yardstick:
    """A kernel of ceilings.cl, with its input and an output as large."""

    def __init__(self, program: Handle, context: Handle, name: str, data: Array) -> None:
        self.kernel, self.size = Handle("kernel", "kernel_create", program, name), data.nbytes
        size = c.c_size_t(data.nbytes)
        self.buffers = [Handle("buffer", "buffer_create", context, size) for _ in range(2)]
        check("buffer_write", self.buffers[0], c.c_size_t(0), size, c.c_void_p(data.ctypes.data))

    def seconds(self, items: int, group: int) -> float:
        """Of one launch, on the device's clock."""
        args = (Arg * 2)(*(call("arg_buffer", Arg, buffer) for buffer in self.buffers))
        range, event, seconds = Range((items, 0, 0), (group, 0, 0)), c.c_void_p(), c.c_double()
        check("kernel_run", self.kernel, args, c.c_size_t(2), c.byref(range), c.byref(event))
        check("event_seconds", event, c.byref(seconds))
        call("event_release", None, event)
        return seconds.value

    def output(self, like: Array) -> Array:
        found = np.empty_like(like)
        size = c.c_size_t(found.nbytes)
        check("buffer_read", self.buffers[1], c.c_size_t(0), size, c.c_void_p(found.ctypes.data))
        return found


class Ceilings:
    def __init__(self, data: Array, gpu: bool, compute_units: int, repeats: int) -> None:
        """`data` is what to copy."""
        options = ContextOptions(c.sizeof(ContextOptions), True)
        self.context = Handle("context", "context_open", None, c.byref(options))
        self.group, self.copy_bytes = 256 if gpu else 1, BYTES_FOR_EACH_ITEM[gpu]
        # A CPU's registers hold 8 floats or 16, and its driver need not say which.
        programs = {lanes: self.build(lanes) for lanes in ((1,) if gpu else (8, 16))}
        items = 64 * compute_units * self.group
        self.multiply_adds = max(self.rate(*each, items, repeats) for each in programs.items())

        data = np.resize(data, self.copy_bytes) if data.nbytes < self.copy_bytes else data
        name = "copy_gpu" if gpu else "copy_cpu"
        self.copy = Yardstick(programs[min(programs)], self.context, name, data)
        self.bandwidth()
        whole = data.ravel()[: data.nbytes // self.copy_bytes * self.copy_bytes // data.itemsize]
        if not np.array_equal(self.copy.output(whole), whole):
            raise RuntimeError("the copy kernel did not copy")

    def build(self, lanes: int) -> Handle:
        numbers = {"VECTOR": f"float{lanes if lanes > 1 else ''}", "CHAINS": CHAINS, "STEPS": STEPS}
        source = "".join(f"#define {name} {value}\n" for name, value in numbers.items())
        source += Path(__file__).with_name("ceilings.cl").read_text()
        return Handle("program", "program_create", self.context, source, None)

    def rate(self, lanes: int, program: Handle, items: int, repeats: int) -> float:
        """Multiply-adds for each second, at best."""
        ones = np.ones((items + CHAINS, lanes), np.float32)
        kernel = Yardstick(program, self.context, "multiply_add", ones)
        seconds = min(kernel.seconds(items, self.group) for _ in range(repeats + 1))
        if (kernel.output(ones[:items]) != CHAINS * (1 + STEPS)).any():
            raise RuntimeError("the arithmetic kernel did not do all its steps")
        return items * lanes * CHAINS * STEPS / seconds

    def bandwidth(self) -> float:
        """Of one copy: bytes read plus bytes written, for each second."""
        items = self.copy.size // self.copy_bytes
        return 2 * items * self.copy_bytes / self.copy.seconds(items, self.group)
