"""Non-linear filters."""

import numpy as np

from oracles.common import Oracle, cropped, draw_per_axis, padded, per_axis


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
    "custom": Oracle(custom, draw_custom),
}
