"""Functions of `scipy.ndimage`, under SciPy's signatures and defaults, for arrays of 1 to 3 axes.

An argument that voxcl does not cover raises `voxcl.ArgumentError`. docs/python.md lists those, and
each difference in the results.
"""

from voxcl.ndimage._binary import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_fill_holes,
    binary_opening,
    distance_transform_edt,
    generate_binary_structure,
    label,
)
from voxcl.ndimage._grey import (
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    maximum_filter,
    median_filter,
    minimum_filter,
)
from voxcl.ndimage._interpolation import affine_transform
from voxcl.ndimage._linear import convolve, correlate, gaussian_filter, uniform_filter

__all__ = [
    "affine_transform",
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_opening",
    "convolve",
    "correlate",
    "distance_transform_edt",
    "gaussian_filter",
    "generate_binary_structure",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "label",
    "maximum_filter",
    "median_filter",
    "minimum_filter",
    "uniform_filter",
]
