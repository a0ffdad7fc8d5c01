"""Non-linear filters."""

import numpy as np
from scipy import ndimage as ndi

from oracles.common import Oracle, cropped, draw_per_axis, padded, per_axis
from oracles.morphology import structure


def median(a, radius, shape="box", border="nearest", fill=0):
    """SciPy rounds 64-bit integers and lacks float16, so it is given the values' ranks."""
    footprint = structure(a.ndim, radius, shape)
    widths = [n // 2 for n in footprint.shape]
    wide = padded(a, widths, border, fill)
    values, ranks = np.unique(wide, return_inverse=True)
    found = values[ndi.median_filter(ranks.reshape(wide.shape), footprint=footprint)]
    if (wide != wide).any():
        found[ndi.maximum_filter(wide != wide, footprint=footprint)] = np.nan
    return cropped(found, widths)


def draw_median(rng, ndim, dtype):
    large = {1: [70], 2: [6, 7.5], 3: [2, 3, 4]}[ndim]
    radius = draw_per_axis(rng, ndim, large if rng.random() < 0.3 else [0, 1, 1.5, 2])
    return {"radius": radius, "shape": rng.choice(["ball", "box"])}


def custom(a, code, radius, border="nearest", fill=0):
    widths = [int(r) for r in per_axis(radius, a.ndim)]
    wide = padded(a.astype(np.float32), widths, border, fill)

    def at(*offsets):
        shifts = [
            -np.clip(d, -w, w) for d, w in zip(offsets[a.ndim - 1 :: -1], widths, strict=True)
        ]
        return cropped(np.roll(wide, shifts, range(a.ndim)), widths)

    return eval(code, {"at": at})


def draw_custom(rng, ndim, dtype):
    return {"code": "at(2, -1, 1) - at(-9, 2, -2)", "radius": draw_per_axis(rng, ndim, [0, 1, 2])}


ORACLES = {
    "median": Oracle(median, draw_median),
    "custom": Oracle(custom, draw_custom),
}
