"""Fourier transforms, and the filters that are built on them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from bench.case import Case, Ways, both_scikits
from bench.data import SHRINK, THREADS, shaped_noise
from bench.errors import largest_error
from bench.library import Array

STACK = (128, 512, 512)
REACH = max(16 // SHRINK, 1)
PSF = np.exp(-((np.indices((2 * REACH + 1,) * 3) / REACH - 1) ** 2).sum(0) * 32).astype(np.float32)
PSF /= PSF.sum()


def stack(on_cpu: tuple[int, ...] = STACK) -> Callable[[bool], Array]:
    def make(gpu: bool) -> Array:
        return shaped_noise("float32", tuple(n // SHRINK for n in (STACK if gpu else on_cpu)), gpu)

    return make


def both_scipys(module: str, work: Callable[[Any, Any, Any], Any]) -> Ways:
    """SciPy's transforms take all the cores."""

    def on_cpu(peer: Any, a: Array) -> Any:
        with import_module("scipy.fft").set_workers(THREADS):
            return work(import_module(f"scipy.{module}"), peer, a)

    return {
        "scipy": on_cpu,
        "cupy": lambda p, a: work(import_module(f"cupyx.scipy.{module}"), p, a),
    }


def richardson_lucy(peer: Any, a: Any) -> Any:
    return peer.scikit("restoration").richardson_lucy(a, peer.constant(PSF), 20, clip=False)


def error_in_the_middle(ours: Array, theirs: Array) -> float:
    """The peers take what lies outside the image to be dark, and ring at its edges."""
    middle = tuple(slice(3 * n // 8, 5 * n // 8) for n in ours.shape)
    return largest_error(ours[middle], theirs[middle])


CASES = [
    Case(
        "fft and ifft, real",
        stack(),
        lambda x: x.op("fft").op("ifft", real=True),
        both_scipys("fft", lambda fft, p, a: fft.irfftn(fft.rfftn(a), a.shape, overwrite_x=True)),
        1e-5,
        targets={"gpu": 1 / 1.3, "cpu": 1.5},
    ),
    Case(
        "convolve method=fft, 33x33x33",
        stack(),
        lambda x: x.op("convolve", kernel=PSF, border="constant", method="fft"),
        both_scipys("signal", lambda signal, p, a: signal.fftconvolve(a, p.constant(PSF), "same")),
        1e-5,
        targets={"cpu": 3},
    ),
    Case(
        "deconvolve, 33x33x33, 20 plain iterations",
        stack((96, 128, 128)),
        lambda x: x.op("deconvolve", psf=PSF, method="plain"),
        both_scikits(richardson_lucy),
        1e-3,
        error=error_in_the_middle,
        targets={"gpu": 3, "cpu": 5},
    ),
]
