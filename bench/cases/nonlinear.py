"""Non-linear filters."""

from collections.abc import Callable

import numpy as np

from bench.case import Case, Data, Ways
from bench.cases.morphology import ball
from bench.data import make_data
from bench.errors import mean_error
from bench.library import Array

BALL = ball(4)


def corner(kind: str, on_gpu: int, on_cpu: int, type: str = "") -> Callable[[bool], Array]:
    """A cube or square of the usual data, for peers that would take minutes over all of it."""

    def make(gpu: bool) -> Array:
        whole = make_data(kind, gpu)
        part = whole[(slice(on_gpu if gpu else on_cpu),) * whole.ndim]
        return (part * 256).astype(type) if type else np.ascontiguousarray(part)

    return make


def median(title: str, data: Data, radius: int, peers: str) -> Case:
    """SciPy takes over five seconds on a whole volume or picture, so it gets only corners."""
    size = 2 * radius + 1
    theirs: Ways = {
        "scipy": lambda p, a: p.ndi.median_filter(a, size, output=p.out(), mode="nearest"),
        "itk": lambda p, a: p.lib.Median(a, [radius] * 3),
        "cv": lambda p, a: p.lib.medianBlur(a, size, p.out()),
        "cle": lambda p, a: p.lib.median(a, p.out(), radius, radius, radius * (a.ndim == 3)),
        "npp": lambda p, a: p.median(a, size),
    }
    theirs["cupy"] = theirs["scipy"]
    return Case(
        f"median {title}",
        data,
        lambda x: x.op("median", radius=radius),
        {dialect: theirs[dialect] for dialect in peers.split()},
    )


def vessels(gpu: bool) -> Array:
    """scikit-image's derivatives and borders are a little different, so it gets smooth tubes."""
    z, y, x = np.ogrid[(slice(512 if gpu else 64),) * 3]
    centre = 32 + 6 * np.sin(x / 9) * np.sin(x * np.pi / 64) ** 2
    return np.asarray(np.exp(-((y % 64 - centre) ** 2 + (z % 64 - 32) ** 2) / 18), np.float32)


CASES = [
    median("3x3x3", corner("volume", 512, 128), 1, "scipy cupy itk cle"),
    median("3x3x3, int16", "int16", 1, "cupy itk cle"),
    median("5x5x5, int16", corner("int16", 512, 96), 2, "scipy cupy itk cle"),
    median("9x9x9, int16", corner("int16", 96, 64), 4, "scipy cupy itk"),
    median("5x5", "picture", 2, "cv cupy npp cle"),
    median("31x31, uint8", corner("picture", 2048, 2048, "uint8"), 15, "cv"),
    # NPP faults on this window, and CUDA then fails every later case.
    median("13x13", corner("picture", 2048, 256), 6, "scipy cupy"),
    median("7x7x7, float64", corner("volume", 128, 48, "float64"), 3, "scipy cupy itk"),
    Case(
        "median ball radius 4, int16",
        corner("int16", 192, 64),
        lambda x: x.op("median", radius=4, shape="ball"),
        {
            "ndimage": lambda p, a: p.ndi.median_filter(
                a, footprint=p.constant(BALL), output=p.out(), mode="nearest"
            )
        },
    ),
    Case(
        "bilateral 2D, sigma 2",
        corner("picture", 8192, 512),
        lambda x: x.op("bilateral", sigma=2, sigma_range=0.1),
        {"itk": lambda p, a: p.lib.Bilateral(a, 2, 0.1, 10**4)},
        1e-3,
    ),
    Case(
        "diffusion, one iteration",
        "volume",
        lambda x: x.op("diffusion", iterations=1),
        {"itk": lambda p, a: p.lib.GradientAnisotropicDiffusion(a, 1 / 16, 3, 1, 1)},
        1e-5,
    ),
    Case(
        "frangi, one scale",
        vessels,
        lambda x: x.op("frangi", scales=2),
        {
            "skimage": lambda p, a: p.scikit("filters").frangi(
                a, [2], black_ridges=False, mode="nearest"
            )
        },
        0.02,
        error=mean_error,
    ),
]
