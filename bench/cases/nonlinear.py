"""Non-linear filters."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.case import Case, Data, make_data
from bench.library import Array


def corner(kind: str, on_gpu: int, on_cpu: int, type: str = "") -> Callable[[bool], Array]:
    """A cube or square of the usual data, for peers that would take minutes over all of it."""

    def make(gpu: bool) -> Array:
        whole = make_data(kind, gpu)
        part = whole[(slice(on_gpu if gpu else on_cpu),) * whole.ndim]
        return (part * 256).astype(type) if type else np.ascontiguousarray(part)

    return make


def median(title: str, data: Data, radius: int, peers: str, **targets: float) -> Case:
    size = 2 * radius + 1
    theirs: dict[str, Callable[..., Any]] = {
        "ndimage": lambda p, a: p.ndi.median_filter(a, size, mode="nearest"),
        "itk": lambda p, a: p.lib.Median(a, [radius] * 3),
        "cv": lambda p, a: p.lib.medianBlur(a, size),
    }
    return Case(
        f"median {title}",
        data,
        lambda x: x.op("median", radius=radius),
        {dialect: theirs[dialect] for dialect in peers.split()},
        targets=targets,
    )


CASES = [
    median("3x3x3", corner("volume", 512, 128), 1, "ndimage itk", gpu=6),
    median("3x3x3, int16", "int16", 1, "itk", cpu=50),
    median("5x5x5, int16", corner("int16", 512, 96), 2, "ndimage itk", gpu=10),
    median("9x9x9, int16", corner("int16", 96, 64), 4, "ndimage itk"),
    median("5x5", "picture", 2, "cv", gpu=1.5, cpu=1.2),
    median("31x31, uint8", corner("picture", 2048, 2048, "uint8"), 15, "cv"),
]
