"""Time series, large filters and very many objects, at sizes that users have."""

from typing import Any

import numpy as np

from bench.case import Case, Ways
from bench.cases.linear import cv_blur, cv_border
from bench.data import SHRINK, shaped_noise
from bench.errors import foreground_error, typical_error
from bench.library import Array, Image
from bench.peers.halide import AUTOSCHEDULERS


def noise(type: str, *shape: int) -> Any:
    return lambda gpu: shaped_noise(type, tuple(max(n // SHRINK, 8) for n in shape), gpu)


def film(gpu: bool) -> Array:
    shape = (2000, 256, 256) if gpu else (3000, 48, 64)
    return np.asarray(noise("uint16", *shape)(gpu))


def volumes(gpu: bool) -> Array:
    return np.asarray(noise("uint16", 600 if gpu else 30, 60, 72, 72)(gpu))


def large_volume(gpu: bool) -> Array:
    shape = (301, 603, 717) if gpu else (201, 250, 267)
    return np.asarray(noise("float32", *shape)(gpu))


def specks(gpu: bool) -> Array:
    """Four million, of which every tenth has two pixels or more."""
    mask = np.zeros((4000 // SHRINK, 4200 // SHRINK), np.uint8)
    mask[::2, ::2] = mask[::2, 1::20] = 1
    return mask


def segment(x: Image) -> Image:
    return x.op("gaussian", sigma=2).op("otsu").op("label")


def keep_pairs(x: Image) -> Image:
    return x.op("label").op("keep_labels", min_size=2)


def blur_frames(p: Any, a: Any, sigma: float) -> Any:
    sigmas = (0, *[sigma] * (a.ndim - 1))
    return p.ndi.gaussian_filter(a, sigmas, output=p.out(np.float32), mode="nearest")


def segment_frames(p: Any, a: Any) -> Any:
    """One call labels all time points, so its numbers go on from one to the next."""
    otsu, smooth = p.scikit("filters").threshold_otsu, blur_frames(p, a, 2)
    levels = p.xp.stack([otsu(frame) for frame in smooth])
    within_frames = np.zeros((3, 3, 3), bool)
    within_frames[1, 1] = within_frames[1, :, 1] = True
    p.ndi.label(smooth > levels[:, None, None], within_frames, p.out(np.int32))
    return p.out(np.int32)


def ndimage_keep_pairs(p: Any, a: Any) -> Any:
    labels, _ = p.ndi.label(a)
    labels *= (p.xp.bincount(labels.ravel()) >= 2)[labels]
    return labels


def gaussian(title: str, data: Any, ndim: int, sigma: int, **targets: float) -> Case:
    """bioimage-cpp has no border but `mirror`. DIPlib's recursive filter is a little off."""
    bell = np.exp(-((np.r_[-4 * sigma : 4 * sigma + 1] / sigma) ** 2) / 2)
    taps = (bell / bell.sum()).astype(np.float32)
    theirs: Ways = {
        "dip": lambda p, a: p.lib.Gauss(a, [sigma], [0], "best", ["zero order"], 4),
        "bioimage": lambda p, a: p.lib.filters.gaussian_smoothing(a, sigma, window_size=4),
        "ndimage": lambda p, a: p.ndi.gaussian_filter(a, sigma, output=p.out(), mode="nearest"),
    }
    if sigma <= 2:  # Halide's autoschedulers would take minutes over more taps
        for name in AUTOSCHEDULERS:
            theirs[f"halide {name}"] = lambda p, a, name=name: p.gaussian(a, taps, name)
    else:
        theirs["cucim"] = lambda p, a: p.scikit("filters").gaussian(
            a, sigma, mode="nearest", out=p.out()
        )
        del theirs["bioimage"]
    if ndim == 2:
        theirs["cv"] = lambda p, a: cv_blur(p, a, sigma)
        theirs["cv separable"] = lambda p, a: p.lib.sepFilter2D(
            a, -1, taps, taps, p.out(), **cv_border(p)
        )
    return Case(
        title,
        data,
        lambda x: x.op("gaussian", sigma=sigma),
        theirs,
        1e-5,
        {"DIPlib": 0.05, "bioimage-cpp": (typical_error, 0.05)},
        multiply_adds=ndim * len(taps),
        targets=targets,
    )


CASES = [
    Case(
        "film, gaussian sigma 2",
        film,
        lambda x: x.op("gaussian", sigma=2),
        {"ndimage": lambda p, a: blur_frames(p, a, 2)},
        1e-5,
        axes="tyx",
        multiply_adds=2 * 17,
        targets={"gpu": 5},
    ),
    Case(
        "film of volumes, gaussian sigma 1.2",
        volumes,
        lambda x: x.op("gaussian", sigma=1.2),
        {"ndimage": lambda p, a: blur_frames(p, a, 1.2)},
        1e-5,
        multiply_adds=3 * 11,
        targets={"gpu": 5},
    ),
    # Blurs that differ in their last bit can move a threshold by a bin.
    Case(
        "film, gaussian otsu label",
        film,
        segment,
        {"scipy": segment_frames, "cucim": segment_frames},
        1e-3,
        error=foreground_error,
        axes="tyx",
        multiply_adds=2 * 17,
        most_gpu_seconds=0.015,
    ),
    gaussian("odd volume, gaussian sigma 20", large_volume, 3, 20, gpu=8),
    gaussian("odd volume, gaussian sigma 2", large_volume, 3, 2, cpu=3),
    gaussian("odd picture, gaussian sigma 2", noise("float32", 3900, 4111), 2, 2, cpu=1.5),
    gaussian("video frame, gaussian sigma 2", noise("float32", 1080, 1920), 2, 2, cpu=1),
    Case(
        "video frame, dilate 7x7, uint8",
        noise("uint8", 1080, 1920),
        lambda x: x.op("dilate", radius=3, shape="box"),
        {
            "cv": lambda p, a: p.lib.dilate(a, np.ones((7, 7), np.uint8), p.out()),
            "dip": lambda p, a: p.lib.Dilation(a, p.lib.SE(7, "rectangular")),
            "ndimage": lambda p, a: p.ndi.maximum_filter(a, 7, output=p.out()),
        },
        targets={"cpu": 1},
    ),
    # DIPlib renumbers what it keeps.
    Case(
        "label keep_labels, four million objects",
        specks,
        keep_pairs,
        {"ndimage": ndimage_keep_pairs, "dip": lambda p, a: p.lib.Label(a > 0, 1, minSize=2)},
        looser={"DIPlib": (foreground_error, 0)},
        targets={"cpu": 1},
    ),
]
