"""Linear filters."""

import numpy as np
from scipy import ndimage as ndi

from oracles.common import Oracle, cropped, draw_per_axis, padded, per_axis, real, with_ndim


def derivative_weights(sigma, order, truncate):
    radius = max(int(truncate * sigma + 0.5), 1)
    x = np.arange(-radius, radius + 1.0)
    g = np.exp(-0.5 * x**2 / sigma**2)
    g /= g.sum()
    weights = x * g if order == 1 else (x**2 - (x**2 * g).sum()) * g
    return weights / (weights * (x if order == 1 else x**2 / 2)).sum()


def gaussian(a, sigma, truncate=4, order=0, border="nearest", fill=0):
    sigmas, orders = per_axis(sigma, a.ndim), per_axis(order, a.ndim)
    widths = [int(truncate * s + 0.5) + 1 for s in sigmas]
    result = padded(a.astype(float), widths, border, fill)
    for axis, (s, o) in enumerate(zip(sigmas, orders, strict=True)):
        if o > 0:
            result = ndi.correlate1d(result, derivative_weights(s, o, truncate), axis)
        elif s > 0:
            result = ndi.gaussian_filter1d(result, s, axis, truncate=truncate)
    return real(cropped(result, widths), a)


def linear(function):
    def expect(a, kernel, border="nearest", fill=0):
        kernel = with_ndim(kernel, a.ndim).astype(float)
        wide = padded(a.astype(float), kernel.shape, border, fill)
        return real(cropped(function(wide, kernel), kernel.shape), a)

    return expect


def draw_gaussian(rng, ndim, dtype):
    if rng.random() < 0.3:
        return {"sigma": 0.9, "truncate": 3, "order": draw_per_axis(rng, ndim, [0, 1, 2])}
    return {"sigma": draw_per_axis(rng, ndim, [0, 0.3, 0.7, 1.1])}


def draw_kernel(rng, ndim, dtype):
    return {"kernel": rng.normal(size=rng.integers(1, 5, rng.integers(1, ndim + 1)))}


ORACLES = {
    "gaussian": Oracle(gaussian, draw_gaussian, 1e-5),
    "correlate": Oracle(linear(ndi.correlate), draw_kernel, 1e-5),
    "convolve": Oracle(linear(ndi.convolve), draw_kernel, 1e-5),
}
