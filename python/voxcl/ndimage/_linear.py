"""Weighted sums."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import HermiteE
from numpy.typing import ArrayLike

import voxcl
from voxcl.ndimage._arguments import Array, Axes, Job, Mode, Output, Sizes, border

_LEAST_SIGMA = 1e-15  # up to which SciPy leaves an axis alone


def _gaussian_weights(sigma: float, order: int, radius: int) -> Array:
    """SciPy samples the Gaussian's derivative, He(x / sigma) g(x) / sigma^order as a correlation,
    where voxcl.gaussian would rescale it to be exact on polynomials."""
    x = np.arange(-radius, radius + 1) / sigma
    bell = np.exp(-x * x / 2)
    return np.asarray(HermiteE.basis(order)(x) * bell / bell.sum() / sigma**order)


def gaussian_filter(
    input: ArrayLike,
    sigma: float | Sequence[float],
    order: Sizes = 0,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Array:
    """As `scipy.ndimage.gaussian_filter`."""
    job, outside = Job(input, output, axes), border(mode, cval)
    sigmas, orders = job.each("sigma", sigma, 0), job.whole("order", order, 0)
    image = job.real()
    blurred = voxcl.gaussian(image, sigmas, truncate=truncate, **outside)  # which checks them
    if radius is None and not any(orders):
        return job.finish(blurred)

    usual = [int(truncate * s + 0.5) for s in sigmas]
    given = job.each("radius", radius, None)
    radii = job.whole("radius", [usual[a] if given[a] is None else given[a] for a in job.axes], 0)
    if min(*radii, *orders) < 0:
        raise voxcl.ArgumentError("neither radius nor order can be negative")
    for axis in job.axes:
        if sigmas[axis] > _LEAST_SIGMA:
            weights = _gaussian_weights(sigmas[axis], orders[axis], radii[axis])
            image = voxcl.correlate(image, job.along(axis, weights), **outside)
    return job.finish(image)


def uniform_filter(
    input: ArrayLike,
    size: Sizes = 3,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Array:
    """As `scipy.ndimage.uniform_filter`."""
    job, outside = Job(input, output, axes), border(mode, cval)
    image = job.real()
    for box in job.box(size, origin):
        if isinstance(box, tuple):
            image = voxcl.mean(image, box, **outside)
        else:
            image = voxcl.correlate(image, box / box.sum(), **outside)
    return job.finish(image)


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Array:
    """As `scipy.ndimage.correlate`."""
    job = Job(input, output, axes)
    kernel = job.window("weights", weights, origin)
    return job.finish(voxcl.correlate(job.real(), kernel, **border(mode, cval)))


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Array:
    """As `scipy.ndimage.convolve`."""
    job = Job(input, output, axes)
    kernel = job.window("weights", weights, origin)
    return job.finish(voxcl.convolve(job.real(), kernel, **border(mode, cval)))
