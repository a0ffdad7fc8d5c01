"""What each operation should give, by NumPy and SciPy, and the parameters to try it with.

test_operations.py requires an entry in ORACLES for every operation in the registry. An oracle takes
one channel of one time point, unless it is marked `whole`.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import ndimage as ndi

PAD_MODES = {
    "nearest": "edge",
    "constant": "constant",
    "reflect": "symmetric",
    "mirror": "reflect",
    "wrap": "wrap",
}


@dataclass
class Oracle:
    expect: Any  # (array, **params) -> array, or dict of columns
    draw: Any  # (rng, ndim, dtype) -> params
    tolerance: float = 0
    one_channel: bool = False
    whole: bool = False
    data: str = "noise"
    needs: str = ""  # an axis, t or c, that the input must have


def per_axis(value, ndim):
    """A parameter's text, x first, as a list in array order."""
    values = [float(v) for v in str(value).split(",")]
    return values * ndim if len(values) == 1 else values[:ndim][::-1]


def draw_per_axis(rng, ndim, choices):
    return ",".join(str(rng.choice(choices)) for _ in range(ndim))


def padded(a, widths, border, fill):
    """SciPy's own borders go wrong at radii several times the image's size."""
    extra = {"constant_values": np.array(fill).astype(a.dtype)} if border == "constant" else {}
    return np.pad(a, [(w, w) for w in widths], PAD_MODES[border], **extra)


def cropped(a, widths):
    return a[tuple(slice(w, n - w) for w, n in zip(widths, a.shape, strict=True))]


def real(a, like):
    return a.astype(np.float64 if like.dtype == np.float64 else np.float32)


def cast(a, type):
    if np.dtype(type).kind == "f":
        with np.errstate(over="ignore"):
            return a.astype(type)
    limits = np.iinfo(type)
    whole = np.rint(np.nan_to_num(a.astype(float), posinf=1e30, neginf=-1e30))
    values = (whole if a.dtype.kind == "f" else a).ravel().tolist()
    clipped = [min(max(int(v), limits.min), limits.max) for v in values]
    return np.array(clipped, type).reshape(a.shape)


def invert(a):
    if a.dtype.kind == "f":
        return 1 - a
    return np.iinfo(a.dtype).max - a if a.dtype.kind == "u" else -1 - a


def threshold(a, lower=None, upper=None, above=None, below=None, inside=1, outside=0, type="uint8"):
    def holds(v):  # Python compares integers with floats exactly
        return (
            (lower is None or v >= lower)
            and (upper is None or v <= upper)
            and (above is None or v > above)
            and (below is None or v < below)
        )

    marked = np.array([holds(v) for v in a.ravel().tolist()]).reshape(a.shape)
    return np.where(marked, inside, outside).astype(type)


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


def with_ndim(kernel, ndim):
    return kernel.reshape((1,) * (ndim - kernel.ndim) + kernel.shape)


def linear(function):
    def expect(a, kernel, border="nearest", fill=0):
        kernel = with_ndim(kernel, a.ndim).astype(float)
        wide = padded(a.astype(float), kernel.shape, border, fill)
        return real(cropped(function(wide, kernel), kernel.shape), a)

    return expect


def structure(ndim, radius, shape):
    radii = per_axis(radius, ndim)
    offsets = np.meshgrid(*(np.arange(-int(r), int(r) + 1) for r in radii), indexing="ij")
    distance = sum((d / max(r, 1e-9)) ** 2 for d, r in zip(offsets, radii, strict=True))
    return distance <= (np.inf if shape == "box" else 1 + 1e-6)


def extreme(function, side):
    """SciPy rounds 64-bit integers and lacks float16, so it is given the values' ranks."""

    def expect(a, radius=None, shape="ball", footprint=None, border=None, fill=0):
        if footprint is None:
            footprint = structure(a.ndim, radius, shape)
        footprint = with_ndim(footprint, a.ndim) != 0
        if border is None:
            ends = (-np.inf, np.inf) if a.dtype.kind == "f" else limits_of(a.dtype)
            border, fill = "constant", ends[side]
        wide = padded(a, footprint.shape, border, fill)
        values, ranks = np.unique(wide, return_inverse=True)
        ranks = np.where(wide != wide, -1 if side else len(values), ranks.reshape(wide.shape))
        found = cropped(function(ranks, footprint=footprint), footprint.shape)
        return values[np.where(found == len(values), -1, found)]  # NaN sorts last

    return expect


def limits_of(dtype):
    return np.iinfo(dtype).min, np.iinfo(dtype).max


erode = extreme(ndi.grey_erosion, 1)
dilate = extreme(ndi.grey_dilation, 0)


def difference(a, b):
    return a - b if a.dtype.kind == "f" else cast(a.astype(object) - b.astype(object), a.dtype)


def opening(a, **params):
    return dilate(erode(a, **params), **params)


def closing(a, **params):
    return erode(dilate(a, **params), **params)


def otsu_level(a):
    values = a[np.isfinite(a)]
    if values.min() == values.max():
        return values.max().item()
    if a.dtype.kind != "f" and a.itemsize <= 2:
        counts = np.bincount(values.astype(int) - int(values.min()))
        centres = np.arange(len(counts)) + float(values.min())
    else:
        counts, edges = np.histogram(values.astype(float), 256)
        centres = (edges[:-1] + edges[1:]) / 2
    counts = counts.astype(float)
    below, above = np.cumsum(counts), np.cumsum(counts[::-1])[::-1]
    mean_below = np.cumsum(counts * centres) / below
    mean_above = np.cumsum((counts * centres)[::-1])[::-1] / above
    variance = below[:-1] * above[1:] * (mean_below[:-1] - mean_above[1:]) ** 2
    return float(centres[np.argmax(variance)])


def label(a, connectivity="face"):
    reach = min(["face", "edge", "full"].index(connectivity) + 1, a.ndim)
    return ndi.label(a != 0, ndi.generate_binary_structure(a.ndim, reach))[0].astype(np.uint32)


def describe(values):
    """min, max, mean, std and sum, in exact arithmetic."""
    exact = [Fraction(v) for v in values.tolist()]
    mean = sum(exact) / len(exact)
    variance = sum((v - mean) ** 2 for v in exact) / len(exact)
    return {
        "min": values.min(),
        "max": values.max(),
        "mean": float(mean),
        "std": float(variance) ** 0.5,
        "sum": float(sum(exact)),
    }


def stats(a):
    values = a[a == a]
    row = {"count": values.size, "nan_count": a.size - values.size, **describe(values)}
    return {name: [value] for name, value in row.items()}


def histogram(a, bins=256, range=None):
    limits = range and [float(v) for v in range.split(",")]
    counts, edges = np.histogram(a[np.isfinite(a)].astype(float), bins, limits)
    return {"lower": edges[:-1], "upper": edges[1:], "count": counts}


def measure(a):
    columns = {"label": np.unique(a[a != 0])}
    places = [np.nonzero(a == value) for value in columns["label"]]
    columns["count"] = columns["volume"] = [len(place[0]) for place in places]
    for axis, name in zip(range(a.ndim - 1, -1, -1), "xyz", strict=False):
        columns[f"centroid_{name}"] = columns[f"world_{name}"] = [p[axis].mean() for p in places]
        columns[f"start_{name}"] = [p[axis].min() for p in places]
        columns[f"stop_{name}"] = [p[axis].max() + 1 for p in places]
    return columns


def draw_threshold(rng, ndim, dtype):
    limits = [{"lower": 2.5}, {"above": 3, "upper": 90.5}, {"below": 40}, {"lower": 7, "below": 99}]
    results = [{}, {"inside": 300, "outside": -2, "type": "int16"}]
    return {**rng.choice(limits), **rng.choice(results)}


def draw_gaussian(rng, ndim, dtype):
    if rng.random() < 0.3:
        return {"sigma": 0.9, "truncate": 3, "order": draw_per_axis(rng, ndim, [0, 1, 2])}
    return {"sigma": draw_per_axis(rng, ndim, [0, 0.3, 0.7, 1.1])}


def draw_kernel(rng, ndim, dtype):
    return {"kernel": rng.normal(size=rng.integers(1, 5, rng.integers(1, ndim + 1)))}


def draw_shape(rng, ndim, dtype):
    if rng.random() < 0.3:
        footprint = (rng.random(rng.integers(1, 5, ndim)) < 0.6).astype(np.uint8)
        footprint.flat[0] = 1
        return {"footprint": footprint}
    radius = draw_per_axis(rng, ndim, [0, 1, 1.5, 2])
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


def no_params(rng, ndim, dtype):
    return {}


def draw_index(rng, ndim, dtype):
    return {"index": rng.integers(2)}


def draw_type(rng, ndim, dtype):
    return {"type": rng.choice(["uint8", "int16", "uint32", "int64", "float16", "float32"])}


ORACLES = {
    "cast": Oracle(cast, draw_type),
    "invert": Oracle(invert, no_params),
    "threshold": Oracle(threshold, draw_threshold, data="small"),
    "gaussian": Oracle(gaussian, draw_gaussian, 1e-5),
    "correlate": Oracle(linear(ndi.correlate), draw_kernel, 1e-5),
    "convolve": Oracle(linear(ndi.convolve), draw_kernel, 1e-5),
    "custom": Oracle(custom, draw_custom),
    "erode": Oracle(erode, draw_shape),
    "dilate": Oracle(dilate, draw_shape),
    "opening": Oracle(opening, draw_shape),
    "closing": Oracle(closing, draw_shape),
    "top_hat": Oracle(lambda a, **p: difference(a, opening(a, **p)), draw_shape),
    "black_hat": Oracle(lambda a, **p: difference(closing(a, **p), a), draw_shape),
    "channel": Oracle(lambda a, index: a[..., index], draw_index, whole=True, needs="c"),
    "frame": Oracle(lambda a, index: a[index], draw_index, whole=True, needs="t"),
    "gray": Oracle(
        lambda a: real(a[..., :3] @ [0.299, 0.587, 0.114], a),
        no_params,
        1e-6,
        whole=True,
        needs="c",
    ),
    "otsu": Oracle(lambda a: threshold(a, above=otsu_level(a)), no_params, one_channel=True),
    "label": Oracle(
        label,
        lambda rng, ndim, dtype: {"connectivity": rng.choice(["face", "edge", "full"])},
        one_channel=True,
        data="sparse",
    ),
    "stats": Oracle(stats, no_params, 1e-6),
    "histogram": Oracle(
        histogram,
        lambda rng, ndim, dtype: rng.choice([{}, {"bins": 7}, {"bins": 40, "range": "10,90"}]),
        whole=True,
        data="small",
    ),
    "measure": Oracle(measure, no_params, 1e-12, one_channel=True, data="sparse"),
}
