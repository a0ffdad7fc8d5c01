"""The cases: what voxcl does in each, on which data, and how far ahead it is meant to be."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from bench.library import Array, Engine, Image, Table, image

KERNEL = np.random.default_rng(1).random((9, 9), np.float32)


@cache
def make_data(kind: str, gpu: bool) -> Array:
    """Volumes are 512³ and pictures 8192² on a GPU, and half that each way on a CPU."""
    rng = np.random.default_rng(0)
    volume, picture = ((512,) * 3, (8192,) * 2) if gpu else ((256,) * 3, (4096,) * 2)
    if kind == "int16":
        return rng.integers(-1000, 3000, volume, np.int16)
    if kind == "mask":
        blurred = image(make_data("volume", gpu)).op("gaussian", sigma=3)
        return Engine().get(blurred.op("threshold", above=0.505))
    if kind == "labels":
        return Engine().get(image(make_data("mask", gpu)).op("label"))
    return rng.random(picture if kind == "picture" else volume, np.float32)


@dataclass
class Case:
    title: str
    data: str
    ours: Callable[[Image], Image | Table]
    peer: str = ""  # the method of a peer that does the same
    args: tuple[object, ...] = ()
    tolerance: float = 0  # of the largest value
    column: str = ""  # to compare, of a table
    targets: dict[str, float] = field(default_factory=dict)  # times the fastest peer
    copy_share: dict[str, float] = field(default_factory=dict)  # of the copy's bandwidth


def ten_points(x: Image) -> Image:
    for _ in range(4):
        x = x.op("invert").op("cast", type="float32")
    return x.op("invert").op("threshold", above=0.5, type="float32")


def chain(x: Image) -> Image:
    mask = x.op("gaussian", sigma=2).op("threshold", above=1005)
    return mask.op("opening", radius=1, shape="box").op("label")


def gaussian(data: str, sigma: float, border: str = "nearest", **targets: float) -> Case:
    title = f"gaussian {'3D' if data == 'volume' else '2D'}, sigma {sigma}"
    return Case(
        title if border == "nearest" else f"{title}, {border}",
        data,
        lambda x: x.op("gaussian", sigma=sigma, border=border),
        "gaussian",
        (sigma, border),
        1e-5,
        targets=targets,
    )


CASES = [
    Case(
        "threshold, int16",
        "int16",
        lambda x: x.op("threshold", lower=200, upper=1500),
        "threshold",
        (200, 1500),
        copy_share={"gpu": 0.85, "cpu": 0.8},
    ),
    Case("ten point operations", "volume", ten_points, copy_share={"gpu": 0.85}),
    gaussian("volume", 1, gpu=12),
    gaussian("volume", 2, gpu=15, cpu=25),
    gaussian("volume", 2, "reflect", gpu=15),  # the default border of SciPy and CuPy
    gaussian("volume", 8, gpu=15),
    gaussian("picture", 2, gpu=12, cpu=3),
    Case(
        "correlate 9x9",
        "picture",
        lambda x: x.op("correlate", kernel=KERNEL),
        "correlate",
        (KERNEL,),
        1e-5,
        targets={"gpu": 3, "cpu": 2},
    ),
    Case(
        "dilate box 5x5x5, int16",
        "int16",
        lambda x: x.op("dilate", radius=2, shape="box"),
        "dilate_box",
        (2,),
        targets={"gpu": 8},
    ),
    Case(
        "dilate ball radius 3, mask",
        "mask",
        lambda x: x.op("dilate", radius=3),
        "dilate_ball",
        (3,),
        targets={"gpu": 20, "cpu": 30},
    ),
    Case("label, mask", "mask", lambda x: x.op("label"), "label", targets={"gpu": 3, "cpu": 3}),
    Case(
        "histogram, 256 bins",
        "volume",
        lambda x: x.table("histogram", range="0,1"),
        "histogram",
        column="count",
        targets={"gpu": 6},
    ),
    Case("stats", "volume", lambda x: x.table("stats"), "std", (), 1e-5, "std"),
    Case("measure, labels", "labels", lambda x: x.table("measure"), "sizes", column="count"),
    Case("chain", "int16", chain, "chain", targets={"gpu": 8, "cpu": 10}),
]
