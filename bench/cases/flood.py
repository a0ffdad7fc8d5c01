"""Distances, and what floods an image from its markers or its peaks."""

import os

import numpy as np

from bench.case import Case, Data, sizes
from bench.library import Array

THREADS = len(os.sched_getaffinity(0))


def one_ball(gpu: bool) -> Array:
    """Long distances, and a different one at each voxel, which is the hard case."""
    n = sizes(gpu)[0][0]
    z, y, x = np.ogrid[:n, :n, :n]
    inside = (x - n // 2) ** 2 + (y - n // 2) ** 2 < (n // 2 - 2) ** 2 - (z - n // 2) ** 2
    return np.asarray(inside, np.uint8)


def distance_case(title: str, data: Data, **targets: float) -> Case:
    return Case(
        title,
        data,
        lambda x: x.op("distance"),
        {
            "ndimage": lambda p, a: p.ndi.distance_transform_edt(
                a, **({"float64_distances": False} if p.on_gpu else {})
            ),
            # It measures from the objects, so it is given the background.
            "itk": lambda p, a: p.lib.Clamp(
                p.lib.SignedMaurerDistanceMap(a == 0, squaredDistance=False), lowerBound=0
            ),
            "edt": lambda p, a: p.lib.edt(a, parallel=THREADS),
        },
        1e-6,
        targets=targets,
    )


CASES = [
    distance_case("distance, mask", "mask", gpu=1.5, cpu=5),
    distance_case("distance, one large ball", one_ball),
]
