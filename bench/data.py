"""The images that everything is measured on."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from bench.library import Array, Engine, Image, image

THREADS = len(os.sched_getaffinity(0))
SHRINK = int(os.environ.get("VOXCL_BENCH_SHRINK", 1))  # divides every side, for a trial run
PARTS = 64


def sizes(gpu: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Of a volume and of a picture."""
    side = (512 if gpu else 256) // SHRINK
    return (side,) * 3, (16 * side,) * 2


@cache
def noise(type: str, count: int) -> Array:
    """Uniform: floats up to 1, int16 as in a CT scan, and other integers over all their range."""
    samples = np.empty(count, type)

    def fill(seed: int, part: Array) -> None:
        random = np.random.default_rng(seed)
        if part.dtype.kind == "f":
            part[:] = random.random(part.size, np.float32)
        else:
            low, high = (-1000, 3000) if type == "int16" else (0, np.iinfo(type).max + 1)
            part[:] = random.integers(low, high, part.size, part.dtype)

    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(fill, range(PARTS), np.array_split(samples, PARTS)))
    return samples


def shaped_noise(type: str, shape: tuple[int, ...], gpu: bool) -> Array:
    """All shapes share one array of each type, unless they are too large for it."""
    count, usual = int(np.prod(shape)), max(int(np.prod(each)) for each in sizes(gpu))
    return noise(type, max(count, usual))[:count].reshape(shape)


def blobs(uniform: Image, type: str = "uint8") -> Image:
    return uniform.op("gaussian", sigma=3).op("threshold", above=0.505, type=type)


@cache
def shared_engine() -> Engine:
    """Opening a GPU takes half a second."""
    return Engine()


@cache
def make_data(kind: str, gpu: bool) -> Array:
    volume, picture = sizes(gpu)
    if kind == "int16":
        return shaped_noise("int16", volume, gpu)
    if kind == "mask":
        return shared_engine().get(blobs(image(make_data("volume", gpu))))
    if kind == "labels":
        return shared_engine().get(image(make_data("mask", gpu)).op("label"))
    return shaped_noise("float32", {"picture": picture, "volume": volume}[kind], gpu)
