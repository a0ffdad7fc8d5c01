"""Linear filters."""

import numpy as np

from bench.case import Case

KERNEL = np.random.default_rng(1).random((9, 9), np.float32)


def gaussian(data: str, sigma: float, border: str = "nearest", **targets: float) -> Case:
    """SimpleITK's fastest Gaussian is recursive, and so a little off."""
    title = f"gaussian {'3D' if data == 'volume' else '2D'}, sigma {sigma}"
    case = Case(
        title if border == "nearest" else f"{title}, {border}",
        data,
        lambda x: x.op("gaussian", sigma=sigma, border=border),
        {"ndimage": lambda p, a: p.ndi.gaussian_filter(a, sigma, mode=border, output=np.float32)},
        1e-5,
        {"SimpleITK": 0.05},
        targets=targets,
    )
    if border == "nearest":
        case.theirs["itk"] = lambda p, a: p.lib.SmoothingRecursiveGaussian(a, sigma)
    if data == "picture":
        size = (2 * int(4 * sigma + 0.5) + 1,) * 2
        case.theirs["cv"] = lambda p, a: p.lib.GaussianBlur(
            a, size, sigma, borderType=p.lib.BORDER_REPLICATE
        )
    return case


CASES = [
    gaussian("volume", 1, gpu=12),
    gaussian("volume", 2, gpu=15, cpu=25),
    gaussian("volume", 2, "reflect", gpu=15),  # the default border of SciPy and CuPy
    gaussian("volume", 8, gpu=15),
    gaussian("picture", 2, gpu=12, cpu=3),
    Case(
        "correlate 9x9",
        "picture",
        lambda x: x.op("correlate", kernel=KERNEL),
        {
            "ndimage": lambda p, a: p.ndi.correlate(a, p.xp.asarray(KERNEL), mode="nearest"),
            "cv": lambda p, a: p.lib.filter2D(a, -1, KERNEL, borderType=p.lib.BORDER_REPLICATE),
        },
        1e-5,
        targets={"gpu": 3, "cpu": 2},
    ),
]
