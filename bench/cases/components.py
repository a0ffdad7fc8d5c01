"""Operations on connected components."""

from typing import Any

import numpy as np

from bench.case import Case
from bench.data import make_data, shared_engine
from bench.errors import foreground_error, objects_error
from bench.library import Array, image
from bench.peers import Peer, SciPy


def blurred_volume(gpu: bool) -> Array:
    return shared_engine().get(image(make_data("volume", gpu)).op("gaussian", sigma=3))


def blurred_picture(gpu: bool) -> Array:
    """One pixel in nine is an edge."""
    blurred = shared_engine().get(image(make_data("picture", gpu)).op("gaussian", sigma=3))
    return np.clip((blurred - 0.5) * 1000 + 128, 0, 255).astype(np.uint8)


def ndimage_label(peer: SciPy, a: Any) -> Any:
    peer.ndi.label(a, output=peer.out(np.int32))
    return peer.out(np.int32)


def ndimage_hysteresis(peer: SciPy, a: Any) -> Any:
    """As scikit-image does it."""
    labels, count = peer.ndi.label(a > 0.505)
    seeded = peer.xp.zeros(count + 1, np.uint8)
    seeded[labels[a > 0.52]] = 1
    return seeded[labels]


def ndimage_keep(peer: SciPy, a: Any) -> Any:
    keep = peer.xp.bincount(a.ravel()) >= 100
    keep[0] = False
    return (peer.xp.cumsum(keep) * keep).astype(np.uint32)[a]


def skimage_hysteresis(peer: Peer, a: Any) -> Any:
    return peer.scikit("filters").apply_hysteresis_threshold(a, 0.505, 0.52)


CASES = [
    Case(
        "label, mask",
        "mask",
        lambda x: x.op("label"),
        {
            "ndimage": ndimage_label,
            "itk": lambda p, a: p.lib.ConnectedComponent(a),
            "cc3d": lambda p, a: p.lib.connected_components(a, connectivity=6, binary_image=True),
            "cle": lambda p, a: p.lib.connected_component_labeling(a, p.out(), "sphere"),
        },
        looser={"pyclesperanto": (objects_error, 0)},
    ),
    Case(
        "fill_holes, mask",
        "mask",
        lambda x: x.op("fill_holes"),
        {
            "ndimage": lambda p, a: p.ndi.binary_fill_holes(a),
            "itk": lambda p, a: p.lib.BinaryFillhole(a),
        },
        error=foreground_error,
    ),
    # 0.505 and 0.52 round down in float32, so every peer's > means the same.
    Case(
        "hysteresis",
        blurred_volume,
        lambda x: x.op("hysteresis", lower=0.505, upper=0.52),
        {"ndimage": ndimage_hysteresis, "skimage": skimage_hysteresis},
        error=foreground_error,
    ),
    Case(
        "canny, uint8",
        blurred_picture,
        lambda x: x.op("canny", lower=40, upper=100),
        {"cv": lambda p, a: p.lib.Canny(a, 40, 100, p.out(), L2gradient=True)},
        1e-3,
        error=foreground_error,
    ),
    # SimpleITK numbers by size, so only what is kept is compared.
    Case(
        "keep_labels",
        "labels",
        lambda x: x.op("keep_labels", min_size=100),
        {"ndimage": ndimage_keep, "itk": lambda p, a: p.lib.RelabelComponent(a, 100)},
        error=foreground_error,
    ),
]
