"""What the benchmark needs of another library."""

import ctypes
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from bench.library import Array

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4


@contextmanager
def reused_memory() -> Iterator[None]:
    """Fresh pages can cost more than a filter does, and not every call takes an output. So glibc
    keeps what a peer frees, as voxcl's pool does. Afterwards it has the limits that it reaches by
    itself once large arrays have been freed."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda option, value: 0)
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        mallopt(M_MMAP_MAX, 1 << 16)
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 64 << 20)


class Peer:
    """`put` places data where the library wants it, `wait` ends the timing, and `get` brings a
    result back for checking. A case takes its outputs and weights from `out` and `constant`, so
    they cost nothing after the first run."""

    name = module = ""
    dialects: tuple[str, ...] = ()  # of the cases' code that it runs
    skimage = "skimage"  # the package that has scikit-image's functions for its arrays
    kinds: tuple[str, ...] = ("cpu",)  # of device
    compiles = False  # so that its first run is never timed
    rehearses = False  # its compiles are cached on disk, and take longer than opening the device

    def __init__(self, device: str) -> None:
        """Raises ImportError if the library is absent, or cannot use `device`."""
        self.lib: Any = import_module(self.module)
        self.kept: dict[Hashable, Any] = {}
        self.wanted: Array = np.empty(0)

    def version(self) -> str:
        return str(self.lib.__version__)

    def scikit(self, part: str) -> Any:
        """A module of scikit-image, or this peer's copy of it."""
        return import_module(f"{self.skimage}.{part}")

    def put(self, array: Array) -> Any:
        return array

    def empty(self, shape: tuple[int, ...], type: DTypeLike) -> Any:
        return self.put(np.empty(shape, type))

    def wait(self) -> None:
        pass

    def get(self, result: Any) -> Array:
        return np.asarray(result)

    @contextmanager
    def turn(self, wanted: Array) -> Iterator[None]:
        """At one case, whose result is like `wanted`."""
        self.wanted = wanted
        try:
            with reused_memory():
                yield
        finally:
            self.kept.clear()

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    def out(self, type: DTypeLike | None = None, slot: int = 0) -> Any:
        """An array of the result's shape, and by default of its type."""
        dtype = np.dtype(type or self.wanted.dtype)
        return self.once((dtype, slot), lambda: self.empty(self.wanted.shape, dtype))

    def constant(self, array: Array) -> Any:
        return self.once((array.shape, array.tobytes()), lambda: self.put(array.copy()))
