"""The operations behind voxcl.ndimage, beside the functions of SciPy's that they stand for."""

from typing import Any

import numpy as np

from bench.case import Case, with_target
from bench.cases.geometry import smaller
from bench.data import make_data
from bench.library import Array

HEIGHTS = -np.hypot(*np.mgrid[-2:3, -2:3])
SHEAR = np.array([[1, 0.25, 0], [-0.25, 1, 0]])


def text(matrix: Array) -> str:
    return ";".join(",".join(map(str, row)) for row in matrix.tolist())


def dilate_by_heights(p: Any, a: Any) -> Any:
    everywhere = p.once("footprint", lambda: p.xp.ones(HEIGHTS.shape, bool))  # CuPy needs it
    return p.ndi.grey_dilation(a, footprint=everywhere, structure=p.constant(HEIGHTS))


def nearest_indices(p: Any, a: Any) -> Any:
    found = p.ndi.distance_transform_edt(a, return_distances=False, return_indices=True)
    return p.xp.moveaxis(found[::-1], 0, -1)


def quintic(p: Any, a: Any) -> Any:
    matrix = p.constant(SHEAR[::-1, 1::-1])
    return p.ndi.affine_transform(a, matrix, order=5, mode="nearest", prefilter=False)


CASES = with_target(
    Case(
        "separable, Sobel's weights",
        "volume",
        lambda x: x.op("separable", x="-1,0,1", y="1,2,1", z="1,2,1"),
        {"ndimage": lambda p, a: p.ndi.sobel(a, mode="nearest")},
        1e-5,
    ),
    Case(
        "rank, the median of 4x4",
        "picture",
        lambda x: x.op("rank", footprint=text(np.ones((4, 4)))),
        {"ndimage": lambda p, a: p.ndi.median_filter(a, 4, mode="nearest")},
    ),
    Case(
        "dilate, heights of 5x5",
        "picture",
        lambda x: x.op("dilate", heights=text(HEIGHTS), border="reflect"),
        {"ndimage": dilate_by_heights},
        1e-5,
    ),
    Case(
        "sample_spline, order 5",
        "picture",
        lambda x: x.op("sample_spline", order=5, matrix=text(SHEAR)),
        {"ndimage": quintic},
        1e-5,
    ),
    Case(
        "nearest_background",
        lambda gpu: smaller(make_data("mask", gpu), gpu),
        lambda x: x.op("nearest_background"),
        {"scipy": nearest_indices},  # CuPy chooses otherwise among voxels that are as near
    ),
    cpu=3,
)
