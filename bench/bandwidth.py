"""The bandwidth of a plain OpenCL copy kernel, through the runtime layer.

The Python package does not offer that layer, so this calls it with ctypes.
"""

import ctypes as c
from pathlib import Path
from typing import Any

import numpy as np

from bench import BUILD

BYTES_FOR_EACH_ITEM = {True: 16, False: 64 * 4096}
READ, WRITE = 1, 2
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


class Copier:
    """Copies `size` bytes of noise."""

    def __init__(self, size: int, gpu: bool) -> None:
        options = ContextOptions(c.sizeof(ContextOptions), True)
        context = Handle("context", "context_open", None, c.byref(options))
        source = Path(__file__).with_name("copy.cl").read_text()
        program = Handle("program", "program_create", context, source, None)
        self.kernel = Handle("kernel", "kernel_create", program, "copy_gpu" if gpu else "copy_cpu")
        self.buffers = [
            Handle("buffer", "buffer_create", context, c.c_size_t(size)) for _ in range(2)
        ]
        self.range = Range((size // BYTES_FOR_EACH_ITEM[gpu], 0, 0), (256 if gpu else 1, 0, 0))
        self.size = size

        noise = np.random.default_rng(0).bytes(size)
        c.memmove(call("buffer_host", c.c_void_p, self.buffers[0], WRITE), noise, size)
        self.bandwidth()
        if c.string_at(call("buffer_host", c.c_void_p, self.buffers[1], READ), size) != noise:
            raise RuntimeError("the copy kernel did not copy")

    def bandwidth(self) -> float:
        """Of one copy: bytes read plus bytes written, for each second on the device's clock."""
        args = (Arg * 2)(*(call("arg_buffer", Arg, buffer) for buffer in self.buffers))
        event, seconds = c.c_void_p(), c.c_double()
        check("kernel_run", self.kernel, args, c.c_size_t(2), c.byref(self.range), c.byref(event))
        check("event_seconds", event, c.byref(seconds))
        call("event_release", None, event)
        return 2 * self.size / seconds.value
