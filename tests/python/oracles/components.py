"""Operations on connected components."""

import numpy as np
from scipy import ndimage as ndi

from oracles.common import Oracle


def label(a, connectivity="face"):
    reach = min(["face", "edge", "full"].index(connectivity) + 1, a.ndim)
    return ndi.label(a != 0, ndi.generate_binary_structure(a.ndim, reach))[0].astype(np.uint32)


ORACLES = {
    "label": Oracle(
        label,
        lambda rng, ndim, dtype: {"connectivity": rng.choice(["face", "edge", "full"])},
        one_channel=True,
        data="sparse",
    ),
}
