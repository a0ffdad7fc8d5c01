"""Morphology."""

import numpy as np

from bench.case import Case
from bench.library import Array


def ball(radius: int) -> Array:
    z, y, x = np.ogrid[(slice(-radius, radius + 1),) * 3]
    return np.asarray(x * x + y * y + z * z <= radius * radius)


CASES = [
    Case(
        "dilate box 5x5x5, int16",
        "int16",
        lambda x: x.op("dilate", radius=2, shape="box"),
        {
            "ndimage": lambda p, a: p.ndi.maximum_filter(a, 5, mode="nearest"),
            "itk": lambda p, a: p.lib.GrayscaleDilate(a, [2] * 3, p.lib.sitkBox),
        },
        targets={"gpu": 8},
    ),
    Case(
        "dilate ball radius 3, mask",
        "mask",
        lambda x: x.op("dilate", radius=3),
        {"ndimage": lambda p, a: p.ndi.binary_dilation(a, p.xp.asarray(ball(3)))},
        targets={"gpu": 20, "cpu": 30},
    ),
]
