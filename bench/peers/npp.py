"""NVIDIA's NPP, called with ctypes on CuPy's arrays."""

import ctypes as c
from typing import Any

import numpy as np

from bench.library import Array
from bench.peers.libraries import CuPy

REPLICATE = 2


class Pair(c.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", c.c_int), ("y", c.c_int))


class StreamContext(c.Structure):
    _fields_ = (
        ("stream", c.c_void_p),
        ("device", c.c_int),
        ("multiprocessors", c.c_int),
        ("threads_in_multiprocessor", c.c_int),
        ("threads_in_block", c.c_int),
        ("shared_memory", c.c_size_t),
        ("major", c.c_int),
        ("minor", c.c_int),
        ("stream_flags", c.c_uint),
        ("reserved", c.c_int),
    )


class NPP(CuPy):
    name, dialects, rehearses = "NPP", ("npp",), False

    def __init__(self, device: str) -> None:
        super().__init__(device)
        major = self.xp.cuda.runtime.runtimeGetVersion() // 1000
        try:
            self.parts = [c.CDLL(f"libnpp{part}.so.{major}") for part in ("c", "if", "ist")]
        except OSError as error:
            raise ImportError(error) from None
        index = self.xp.cuda.runtime.getDevice()
        found = self.xp.cuda.runtime.getDeviceProperties(index)
        keys = ["multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"]
        keys += ["sharedMemPerBlock", "major", "minor"]
        self.context = StreamContext(None, index, *(found[key] for key in keys))

    def version(self) -> str:
        function = self.parts[0].nppGetLibVersion
        function.restype = c.POINTER(c.c_int * 3)
        return ".".join(map(str, function().contents))

    def call(self, name: str, *args: Any) -> None:
        name = f"nppi{name}_Ctx"
        function = next(getattr(part, name) for part in self.parts if hasattr(part, name))
        words = (c.c_void_p(a.data.ptr) if isinstance(a, self.xp.ndarray) else a for a in args)
        if status := function(*words, self.context):
            raise RuntimeError(f"{name} gave {status}")

    def filter(self, name: str, source: Any, out: Any, *window: Any) -> Any:
        """The filters with a border differ only in the arguments of their window."""
        size, step = Pair(*source.shape[1::-1]), source.strides[0]
        self.call(name, source, step, size, Pair(), out, step, size, *window, REPLICATE)
        return out

    def scratch(self, name: str, before: tuple[Any, ...], after: tuple[Any, ...] = ()) -> Any:
        def make() -> Any:
            size = c.c_size_t()  # some give only its low 32 bits
            self.call(name, *before, c.byref(size), *after)
            return self.empty((max(size.value, 1),), np.uint8)

        return self.once(name, make)

    def correlate(self, name: str, a: Any, kernel: Array) -> Any:
        height, width = kernel.shape
        window = Pair(width, height), Pair(width // 2, height // 2)
        return self.filter(name, a, self.out(), self.constant(kernel[::-1, ::-1]), *window)

    def separable(self, a: Any, taps: Array) -> Any:
        window = self.constant(taps[::-1]), len(taps), len(taps) // 2
        rows = self.filter("FilterRowBorder_32f_C1R", a, self.out(slot=1), *window)
        return self.filter("FilterColumnBorder_32f_C1R", rows, self.out(), *window)

    def gaussian(self, a: Any, taps: Array) -> Any:
        name = "FilterGaussAdvancedBorder_32f_C1R"
        return self.filter(name, a, self.out(), len(taps), self.constant(taps))

    def median(self, a: Any, side: int) -> Any:
        size, window, anchor = Pair(*a.shape[::-1]), Pair(side, side), Pair(side // 2, side // 2)
        room = self.scratch("FilterMedianBorderGetBufferSize_32f_C1R", (size, window), (REPLICATE,))
        return self.filter("FilterMedianBorder_32f_C1R", a, self.out(), window, anchor, room)

    def histogram(self, a: Any, edges: Array) -> Any:
        rows = a.reshape(len(a) * 16, -1)
        size, counts = Pair(*rows.shape[::-1]), self.out(np.int32)
        room = self.scratch("HistogramRangeGetBufferSize_32f_C1R", (size, len(edges)))
        levels = self.constant(edges), len(edges)
        self.call("HistogramRange_32f_C1R", rows, rows.strides[0], size, counts, *levels, room)
        return counts
