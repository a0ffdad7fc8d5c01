"""Operations on each sample alone."""

from bench.case import Case
from bench.library import Image


def ten_points(x: Image) -> Image:
    for _ in range(4):
        x = x.op("invert").op("cast", type="float32")
    return x.op("invert").op("threshold", above=0.5, type="float32")


CASES = [
    Case(
        "threshold, int16",
        "int16",
        lambda x: x.op("threshold", lower=200, upper=1500),
        {
            "ndimage": lambda p, a: (a >= 200) & (a <= 1500),
            "itk": lambda p, a: p.lib.BinaryThreshold(a, 200, 1500),
        },
        copy_share={"gpu": 0.85, "cpu": 0.8},
    ),
    Case("ten point operations", "volume", ten_points, copy_share={"gpu": 0.85}),
]
