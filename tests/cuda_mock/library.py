"""A small array library over the mock of CUDA, with DLPack as a producer and as a consumer.

It reads and writes DLPack's structs by itself, through ctypes.
"""

import ctypes as c
import os
import weakref
from contextlib import contextmanager

import numpy as np

cuda = c.CDLL(os.environ["OPENCL_LAYERS"])
SHARED, OTHER = 1, 0  # the device that is OpenCL's too, and another
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
READ_ONLY, IS_COPIED = 1, 2


def counter(name):
    return c.c_long.in_dll(cuda, f"mock_{name}")


@contextmanager
def on(device):
    context = c.c_void_p()
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(c.byref(context), device)
    cuda.cuCtxPushCurrent_v2(context)
    yield
    cuda.cuCtxPopCurrent_v2(c.byref(context))


def copy_later(to, source, size, stream):
    with on(SHARED):
        assert cuda.cuMemcpyAsync(*map(c.c_uint64, (to, source, size, stream))) == 0


def synchronize(stream):
    with on(SHARED):
        cuda.cuStreamSynchronize(c.c_void_p(stream))


def _free(address):
    with on(SHARED):
        cuda.cuMemFree_v2(c.c_uint64(address))


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_uint64),
        ("device_type", c.c_int32),
        ("device", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Unversioned(c.Structure):
    NAME, USED = b"dltensor", b"used_dltensor"
    _fields_ = (("tensor", Tensor), ("manager", c.c_void_p), ("deleter", Deleter))


class Versioned(c.Structure):
    NAME, USED = b"dltensor_versioned", b"used_dltensor_versioned"
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("manager", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


def _api(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((name, c.pythonapi))


new_capsule = _api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
open_capsule = _api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename_capsule = _api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)


class Memory:
    """What NumPy takes to look at device memory, which here is the host's."""

    def __init__(self, address, shape, dtype, strides=None):
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": tuple(shape),
            "typestr": np.dtype(dtype).str,
            "strides": strides,
        }


class Array:
    """`view` is a NumPy array over its memory, and work on it goes to `stream`."""

    def __init__(self, view, device=SHARED, stream=1, flags=0):
        self.view, self.device, self.stream, self.flags = view, device, stream, flags
        self.address = view.ctypes.data
        self.shape, self.ndim, self.dtype = view.shape, view.ndim, view.dtype

    def reshape(self, shape):
        return self.arranged(lambda view: view.reshape(shape, copy=False))

    def arranged(self, change):
        return Array(change(self.view), self.device, self.stream)

    def in_samples(self, stride):
        return stride // self.view.itemsize

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        assert stream != 0, "DLPack forbids it"
        if stream != self.stream:
            synchronize(self.stream)
        view, integers = self.view, c.c_int64 * self.view.ndim
        strides = integers(*(self.in_samples(stride) for stride in view.strides))
        kind = (CODES[view.dtype.kind], 8 * view.itemsize, 1)
        tensor = Tensor(self.address - 64, 2, self.device, view.ndim, *kind, byte_offset=64)
        tensor.shape, tensor.strides = integers(*view.shape), None
        if not view.flags.c_contiguous:
            tensor.strides = strides
        self.managed = Versioned((1, 0), tensor=tensor) if max_version else Unversioned(tensor)
        return new_capsule(c.addressof(self.managed), self.managed.NAME, None)


class OldArray(Array):
    """Has DLPack as it was before version 1."""

    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


class UnsignedArray(Array):
    """Divides its strides as CuPy 14 does, so that a negative one becomes huge."""

    def in_samples(self, stride):
        return stride % 2**64 // self.view.itemsize


class Interface:
    """Has only the CUDA Array Interface."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = (
            array.view.__array_interface__ | {"stream": array.stream} | changes
        )


def to_device(host, device=SHARED, stream=1):
    address = c.c_uint64()
    with on(device):
        assert cuda.cuMemAlloc_v2(c.byref(address), c.c_size_t(max(host.nbytes, 1))) == 0
    memory = Memory(address.value, host.shape, host.dtype)
    weakref.finalize(memory, _free, address.value)
    array = Array(np.asarray(memory), device, stream)
    array.view[...] = host
    return array


def from_dlpack(producer, versioned=True, **options):
    """Without `versioned`, it asks as JAX does."""
    kind = Versioned if versioned else Unversioned
    capsule = producer.__dlpack__(
        stream=1, **options, **({"max_version": (1, 0)} if versioned else {})
    )
    address = open_capsule(capsule, kind.NAME)
    rename_capsule(capsule, kind.USED)
    managed = kind.from_address(address)
    t = managed.tensor
    assert (t.device_type, t.lanes) == (2, 1)
    dtype = np.dtype(f"{next(k for k in CODES if CODES[k] == t.code)}{t.bits // 8}")
    strides = tuple(stride * dtype.itemsize for stride in t.strides[: t.ndim])
    memory = Memory(t.data + t.byte_offset, t.shape[: t.ndim], dtype, strides)
    weakref.finalize(memory, managed.deleter, address)
    return Array(np.asarray(memory), t.device, flags=managed.flags if versioned else 0)


def from_interface(producer):
    interface = producer.__cuda_array_interface__
    shape, strides = interface["shape"], interface["strides"]
    memory = Memory(interface["data"][0], shape, interface["typestr"], strides)
    memory.owner = producer
    return Array(np.asarray(memory))
