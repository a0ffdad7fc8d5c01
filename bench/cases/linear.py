"""Linear filters."""

from typing import Any

import numpy as np

from bench.case import Case

KERNEL = np.random.default_rng(1).random((9, 9), np.float32)
CUBE = np.random.default_rng(1).random((3, 3, 3), np.float32)
CROSS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)


def blur(p: Any, a: Any, sigma: float) -> Any:
    return p.ndi.gaussian_filter(a, sigma, mode="nearest")


def cv_blur(p: Any, a: Any, sigma: int) -> Any:
    return p.lib.GaussianBlur(a, (8 * sigma + 1,) * 2, sigma, borderType=p.lib.BORDER_REPLICATE)


def gaussian(data: str, sigma: int, border: str = "nearest", **targets: float) -> Case:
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
        case.theirs["cv"] = lambda p, a: cv_blur(p, a, sigma)
    return case


def mean(data: str, radius: int, **targets: float) -> Case:
    size, ndim = 2 * radius + 1, 3 if data == "volume" else 2
    case = Case(
        f"mean {ndim}D, radius {radius}",
        data,
        lambda x: x.op("mean", radius=radius),
        {"ndimage": lambda p, a: p.ndi.uniform_filter(a, size, mode="nearest")},
        1e-5,
        targets=targets,
    )
    if data == "picture":
        case.theirs["cv"] = lambda p, a: p.lib.blur(
            a, (size, size), borderType=p.lib.BORDER_REPLICATE
        )
    return case


def central_gradient(p: Any, a: Any) -> Any:
    weights = p.xp.asarray([-0.5, 0, 0.5], np.float32)
    return p.ndi.generic_gradient_magnitude(
        a,
        lambda a, axis, output, mode, cval: p.ndi.correlate1d(a, weights, axis, output, mode),
        mode="nearest",
    )


def cv_sobel(p: Any, a: Any) -> Any:
    options = {"scale": 1 / 8, "borderType": p.lib.BORDER_REPLICATE}
    return p.lib.magnitude(p.lib.Sobel(a, -1, 1, 0, **options), p.lib.Sobel(a, -1, 0, 1, **options))


def sobel(data: str) -> Case:
    scale = 32 if data == "volume" else 8
    case = Case(
        f"sobel {'3D' if data == 'volume' else '2D'}",
        data,
        lambda x: x.op("sobel"),
        {
            "ndimage": lambda p, a: (
                p.ndi.generic_gradient_magnitude(a, p.ndi.sobel, mode="nearest") / scale
            )
        },
        1e-5,
    )
    if data == "picture":
        case.theirs["cv"] = cv_sobel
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
    Case(
        "convolve 3x3x3",
        "volume",
        lambda x: x.op("convolve", kernel=CUBE),
        {"ndimage": lambda p, a: p.ndi.convolve(a, p.xp.asarray(CUBE), mode="nearest")},
        1e-5,
    ),
    mean("volume", 2, gpu=8),
    mean("volume", 25),
    mean("picture", 50),
    Case(
        "gradient_magnitude",
        "volume",
        lambda x: x.op("gradient_magnitude"),
        {"ndimage": central_gradient, "itk": lambda p, a: p.lib.GradientMagnitude(a)},
        1e-5,
    ),
    Case(
        "laplacian",
        "volume",
        lambda x: x.op("laplacian"),
        {
            "ndimage": lambda p, a: p.ndi.laplace(a, mode="nearest"),
            "itk": lambda p, a: p.lib.Laplacian(a),
        },
        1e-5,
    ),
    sobel("volume"),
    sobel("picture"),
    Case(
        "dog 3D, sigmas 1 and 2",
        "volume",
        lambda x: x.op("dog", sigma1=1, sigma2=2),
        {"ndimage": lambda p, a: blur(p, a, 1) - blur(p, a, 2)},
        1e-5,
    ),
    Case(
        "unsharp 2D, sigma 2",
        "picture",
        lambda x: x.op("unsharp", sigma=2),
        {
            "ndimage": lambda p, a: 2 * a - blur(p, a, 2),
            "cv": lambda p, a: p.lib.addWeighted(a, 2, cv_blur(p, a, 2), -1, 0),
        },
        1e-5,
    ),
    Case(
        "custom, 4 taps",
        "picture",
        lambda x: x.op(
            "custom", code="at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0)", radius=1
        ),
        {
            "ndimage": lambda p, a: p.ndi.correlate(a, p.xp.asarray(CROSS), mode="nearest"),
            "cv": lambda p, a: p.lib.filter2D(a, -1, CROSS, borderType=p.lib.BORDER_REPLICATE),
        },
        1e-5,
    ),
]
