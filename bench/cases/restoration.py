"""Deskewing, denoising and evening out brightness."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from bench.case import Case, Ways, both_scikits
from bench.data import SHRINK, shaped_noise, shared_engine
from bench.errors import mean_error, typical_error
from bench.library import Array, Image, image

VOLUME = (301, 603, 717)
ANGLE, STEP = 30, 3


def scaled(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(max(n // SHRINK, 16) for n in shape)


@cache
def blobs(on_gpu: tuple[int, ...], on_cpu: tuple[int, ...], type: str, gpu: bool) -> Array:
    """Bright, noisy objects on a rising background. Integers reach about 200."""
    noise = image(shaped_noise("float32", scaled(on_gpu if gpu else on_cpu), gpu))
    objects = noise.op("gaussian", sigma=3)
    level = 0.505 if len(on_cpu) == 3 else 0.52
    expr = f"20 + 100 * (a > {level}) + 40 * b + 40 * x / {noise.info.shape[-1]}"
    return shared_engine().get(objects.op("calc", expr=expr, b=noise, type=type))


def stack(gpu: bool) -> Array:
    return shaped_noise("uint16", scaled((400, 512, 512) if gpu else (100, 256, 256)), gpu)


def shear(peer: Any, a: Any) -> Any:
    slide = STEP * np.cos(np.radians(ANGLE))
    matrix = peer.constant(np.array([[1, 0, 0], [-slide, 1, 0], [0, 0, 1]]))
    return peer.ndi.affine_transform(a, matrix, 0, peer.wanted.shape, peer.out(), order=1)


def head(on_cpu: tuple[int, ...], gpu: bool) -> tuple[Array, Array]:
    """Two shaded tissues in an ellipsoid, and that ellipsoid."""
    tissues = blobs((256, 176, 256), on_cpu, "float32", gpu)
    z, y, x = np.ix_(*(np.linspace(-1, 1, n, dtype=np.float32) for n in tissues.shape))
    inside = z**2 + y**2 + x**2 < 0.9
    return (tissues + 200) * inside * np.exp(0.2 * y - 0.2 * z * z), inside.astype(np.uint8)


def n4(shrink: int, peer: Any, scan: Any, mask: Any) -> Any:
    itk, fit = peer.lib, peer.lib.N4BiasFieldCorrectionImageFilter()
    if shrink == 1:
        return fit.Execute(scan, mask)
    fit.Execute(*(itk.Shrink(each, [shrink] * 3) for each in (scan, mask)))
    return scan / itk.Exp(fit.GetLogBiasFieldAsImage(scan))


def error_but_for_scale(ours: Array, theirs: Array) -> float:
    ratios = ours[ours > 0] / theirs[ours > 0]
    return float(np.ptp(ratios) / ratios.mean())


def bias_correct(shrink: int, on_cpu: tuple[int, ...], target: float) -> Case:
    return Case(
        f"bias_correct, shrink {shrink}",
        partial(head, on_cpu),
        lambda x, mask: x.op("bias_correct", mask=mask, shrink=shrink),
        {"itk": partial(n4, shrink)},
        0.01,
        error=error_but_for_scale,
        targets={"cpu": target},
        most_gpu_seconds=0.05 if shrink == 1 else None,
    )


def nl_means(title: str, data: Callable[[bool], Array], patch: int, search: int) -> Case:
    """scikit-image's fast mode and OpenCV both only approach these weights."""

    def skimage(peer: Any, a: Array) -> Any:
        denoise = peer.scikit("restoration").denoise_nl_means
        return denoise(a.astype(np.float32), 2 * patch + 1, search, 15, preserve_range=True)

    theirs: Ways = {"skimage": skimage}
    if "uint8" in title:
        theirs["cv"] = lambda p, a: p.lib.fastNlMeansDenoising(
            a, None, 15, 2 * patch + 1, 2 * search + 1
        )
    return Case(
        f"nl_means {title}",
        data,
        lambda x: x.op("nl_means", patch=patch, search=search, strength=15, border="mirror"),
        theirs,
        0.05,
        error=mean_error,
        targets={"cpu": 3} if len(theirs) == 1 else {},
    )


def clahe_to_bytes(x: Image) -> Image:
    return x.op("clahe").op("calc", expr="255 * a", type="uint8")


CASES = [
    Case(
        "deskew, uint16",
        stack,
        lambda x: x.op("deskew", angle=ANGLE, step=STEP, rotate=False),
        {"ndimage": shear},
        0.1,  # of values up to 65535
        {"CuPy": 3},  # whose positions are float32
        error=typical_error,
        targets={"cpu": 3},
    ),
    Case("deskew and rotate, uint16", stack, lambda x: x.op("deskew", angle=ANGLE, step=STEP)),
    bias_correct(1, (64, 44, 64), 20),
    bias_correct(4, (256, 176, 256), 5),
    nl_means("2D, uint8", partial(blobs, (4096, 4096), (1024, 1024), "uint8"), 2, 6),
    nl_means("3D", partial(blobs, VOLUME, (64, 96, 96), "float32"), 1, 3),
    Case(
        "tv_denoise, 20 iterations",
        partial(blobs, VOLUME, (128, 192, 192), "float32"),
        lambda x: x.op("tv_denoise", weight=10, iterations=20),
        both_scikits(lambda p, a: p.scikit("restoration").denoise_tv_chambolle(a, 10, 0, 20)),
        1e-4,
        targets={"gpu": 10, "cpu": 20},
    ),
    Case(
        "clahe 3D, uint16",
        partial(blobs, VOLUME, (256, 256, 256), "uint16"),
        lambda x: x.op("clahe"),
        both_scikits(lambda p, a: p.scikit("exposure").equalize_adapthist(a)),
        0.01,
        targets={"gpu": 50, "cpu": 20},
    ),
    Case(
        "clahe 2D, uint8",
        partial(blobs, (8192, 8192), (4096, 4096), "uint8"),
        clahe_to_bytes,
        {"cv": lambda p, a: p.lib.createCLAHE(2.56, (8, 8)).apply(a, p.out())},
        0.15,  # OpenCV does not stretch the values first
        error=mean_error,
    ),
    Case(
        "subtract_background 2D, radius 50",
        partial(blobs, (8192, 8192), (512, 512), "float32"),
        lambda x: x.op("subtract_background", radius=50),
        {"skimage": lambda p, a: a - p.scikit("restoration").rolling_ball(a, radius=50)},
        0.15,  # a ball is not a paraboloid, and scikit-image only erodes
        error=mean_error,
        targets={"cpu": 3},
    ),
    Case(
        "subtract_background 3D, radius 50",
        partial(blobs, VOLUME, (256, 256, 256), "float32"),
        lambda x: x.op("subtract_background", radius=50),
    ),
]
