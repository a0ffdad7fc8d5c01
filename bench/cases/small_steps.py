"""Statistics of windows and of lines, eigenvalues, and changes of shape."""

from typing import Any

import numpy as np

from bench.case import Case, both_scikits, with_target
from bench.cases.nonlinear import corner
from bench.cases.thresholds import smooth
from bench.data import make_data, shaped_noise
from bench.library import Array
from bench.peers.peer import Peer


def variance(peer: Any, a: Any) -> Any:
    """In float32, which is quicker, and right only for data as near to 0 as these."""
    mean, squares = (peer.ndi.uniform_filter(b, 5, mode="nearest") for b in (a, a * a))
    return squares - mean * mean


def hessian(peer: Peer, a: Any) -> Any:
    feature = peer.scikit("feature")
    parts = feature.hessian_matrix(a, 2, "nearest", use_gaussian_derivatives=True)
    return feature.hessian_matrix_eigvals(parts).transpose(1, 2, 3, 0)


def structure_tensor(peer: Peer, a: Any) -> Any:
    """Its Sobel filters give 32 times the slope."""
    feature = peer.scikit("feature")
    parts = feature.structure_tensor(a, 2, "nearest")
    return feature.structure_tensor_eigenvalues(parts).transpose(1, 2, 3, 0) / 32**2


def mean_gap(ours: Array, theirs: Array) -> float:
    """As a share of the mean size. scikit-image's derivatives and borders differ a little."""
    return float(np.abs(ours - theirs).mean() / np.abs(theirs).mean())


def projection(method: str, data: str) -> Case:
    return Case(
        f"project {method}, {data}",
        data,
        lambda x: x.op("project", method=method),
        {"ndimage": lambda p, a: getattr(p.xp, method)(a, 0)},
        1e-5 * (method == "std"),
    )


def reorientation(code: str, arrange: Any) -> Case:
    return Case(
        f"reorient to {code}, int16",
        "int16",
        lambda x: x.op("reorient", to=code, assume="LPS"),
        {
            "itk": lambda p, a: p.lib.DICOMOrient(a, code),
            "ndimage": lambda p, a: p.xp.ascontiguousarray(arrange(a)),
        },
    )


def commonest(peer: Peer, a: Any) -> Any:
    from scipy.stats import mode

    n = len(a) // 2
    return mode(a.reshape(n, 2, n, 2, n, 2).transpose(0, 2, 4, 1, 3, 5).reshape(n, n, n, 8), -1)[0]


def few_labels(gpu: bool) -> Array:
    return np.ascontiguousarray(make_data("labels", gpu)[(slice(512 if gpu else 64),) * 3])


def film(gpu: bool) -> Array:
    return shaped_noise("uint16", (2000 if gpu else 200, 256, 256), gpu)


CASES = with_target(
    Case(
        "percentile 5x5x5, int16",
        corner("int16", 256, 80),
        lambda x: x.op("percentile", radius=2, q=20),
        {"ndimage": lambda p, a: p.ndi.percentile_filter(a, 20, 5, mode="nearest")},
    ),
    Case(
        "variance 5x5x5",
        "volume",
        lambda x: x.op("variance", radius=2),
        {"ndimage": variance},
        1e-4,
    ),
    Case(
        "hessian, sigma 2",
        lambda gpu: smooth(gpu)[(slice(256 if gpu else 96),) * 3].copy(),
        lambda x: x.op("hessian", sigma=2),
        both_scikits(hessian),
        0.06,
        error=mean_gap,
    ),
    Case(
        "structure_tensor, window 2",
        lambda gpu: smooth(gpu)[(slice(256 if gpu else 96),) * 3].copy(),
        lambda x: x.op("structure_tensor", sigma=0.7, window=2),
        both_scikits(structure_tensor),
        0.05,
        error=mean_gap,
    ),
    projection("median", "int16"),
    projection("median", "volume"),
    projection("std", "volume"),
    projection("argmax", "volume"),
    Case(
        "gaussian time_sigma 2, uint16",
        film,
        lambda x: x.op("gaussian", time_sigma=2),
        {"ndimage": lambda p, a: p.ndi.gaussian_filter1d(a, 2, 0, output=p.out(), mode="nearest")},
        1e-5,
        axes="tyx",
    ),
    Case(
        "normalize",
        "volume",
        lambda x: x.op("normalize"),
        {"ndimage": lambda p, a: (a - a.mean()) / a.std(), "itk": lambda p, a: p.lib.Normalize(a)},
        1e-4,
    ),
    Case(
        "bin 2x2x2",
        "volume",
        lambda x: x.op("bin", factor=2),
        both_scikits(lambda p, a: p.scikit("measure").block_reduce(a, 2, getattr(p, "xp", np).mean))
        | {"itk": lambda p, a: p.lib.BinShrink(a, [2] * 3)},
        1e-5,
    ),
    Case(
        "bin 2x2x2, labels",
        few_labels,
        lambda x: x.op("bin", factor=2),
        {"scipy": commonest},
        role="labels",
    ),
    reorientation("RAS", lambda a: a[:, ::-1, ::-1]),
    reorientation("SLP", lambda a: a.transpose(1, 2, 0)),
    Case(
        "concatenate along z",
        lambda gpu: (make_data("int16", gpu),) * 2,
        lambda x, b: x.op("concatenate", b=b, axis="z"),
        {"ndimage": lambda p, a, b: p.xp.concatenate([a, b], out=p.out())},
    ),
    cpu=3,
)
