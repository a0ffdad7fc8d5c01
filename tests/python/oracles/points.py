"""Operations on each sample alone."""

import numpy as np

from oracles.common import Oracle, cast, no_params, real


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


def draw_threshold(rng, ndim, dtype):
    limits = [{"lower": 2.5}, {"above": 3, "upper": 90.5}, {"below": 40}, {"lower": 7, "below": 99}]
    results = [{}, {"inside": 300, "outside": -2, "type": "int16"}]
    return {**rng.choice(limits), **rng.choice(results)}


def draw_index(rng, ndim, dtype):
    return {"index": rng.integers(2)}


def draw_type(rng, ndim, dtype):
    return {"type": rng.choice(["uint8", "int16", "uint32", "int64", "float16", "float32"])}


ORACLES = {
    "cast": Oracle(cast, draw_type),
    "invert": Oracle(invert, no_params),
    "threshold": Oracle(threshold, draw_threshold, data="small"),
    "channel": Oracle(lambda a, index: a[..., index], draw_index, whole=True, needs="c"),
    "frame": Oracle(lambda a, index: a[index], draw_index, whole=True, needs="t"),
    "gray": Oracle(
        lambda a: real(a[..., :3] @ [0.299, 0.587, 0.114], a),
        no_params,
        1e-6,
        whole=True,
        needs="c",
    ),
}
