"""A segmentation from intensities to labels."""

from typing import Any

import numpy as np

from bench.case import Case, foreground_error
from bench.library import Image
from bench.peers import Peer, SciPy


def chain(x: Image) -> Image:
    mask = x.op("gaussian", sigma=2).op("threshold", above=1005)
    return mask.op("opening", radius=1, shape="box").op("label")


def ndimage_chain(peer: SciPy, a: Any) -> Any:
    mask = peer.ndi.gaussian_filter(a, 2, mode="nearest", output=np.float32) > 1005
    eroded = peer.ndi.minimum_filter(mask.view(np.uint8), 3, mode="nearest")
    return peer.ndi.label(peer.ndi.maximum_filter(eroded, 3, mode="nearest"))[0]


def itk_chain(peer: Peer, a: Any) -> Any:
    itk = peer.lib
    mask = itk.SmoothingRecursiveGaussian(a, 2) > 1005
    return itk.ConnectedComponent(itk.GrayscaleMorphologicalOpening(mask, [1] * 3, itk.sitkBox))


CASES = [
    # Blurs that differ in their last bit flip a few voxels, and that renumbers the objects.
    Case(
        "chain",
        "int16",
        chain,
        {"ndimage": ndimage_chain, "itk": itk_chain},
        1e-4,
        {"SimpleITK": 0.05},
        foreground_error,
        targets={"gpu": 8, "cpu": 10},
    ),
]
