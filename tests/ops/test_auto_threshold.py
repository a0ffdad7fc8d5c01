"""The thresholds that auto_threshold and multi_otsu choose, beside other libraries'."""

from itertools import combinations

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from oracles.thresholds import METHODS
from skimage import filters

import voxcl

rng = np.random.default_rng(0)


def level(a, method, **params):
    return voxcl.auto_threshold(a, method=method, **params).values["threshold"]


def two_classes(dtype, scale):
    values = np.r_[rng.gamma(4, 6, 9000), rng.normal(130, 25, 3000)].clip(0, 255)
    return (rng.permutation(values) * scale).reshape(100, 120).astype(dtype)


def huang(a):
    """ITK rounds each class's mean to a whole number, so it is given values from 0 to 255."""
    low, width = float(a.min()), float(np.ptp(a)) / 256
    if a.dtype.kind != "f":  # the bins share the range's values, and none is left without one
        width = max((float(np.ptp(a)) + 1) / 256, 1)
    bins = np.minimum((a - low) / width, 255).astype(np.uint8)
    rule = sitk.HuangThresholdImageFilter()
    rule.SetNumberOfHistogramBins(256)
    rule.Execute(sitk.GetImageFromArray(bins))
    return low + (rule.GetThreshold() + 0.5) * width


def robust(a):
    low, high = np.percentile(a, [5, 95])
    middle = a[(a >= low) & (a <= high)].astype(float)
    return middle.mean() + 2 * middle.std()


def check(a, method):
    rule = {"huang": huang, "robust": robust}.get(method) or getattr(filters, f"threshold_{method}")
    one_bin = float(np.ptp(a)) / 256 if a.dtype.kind == "f" or method == "huang" else 1
    assert level(a, method) == pytest.approx(
        float(rule(a)), abs=max(one_bin, int(a.dtype.kind != "f"))
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("dtype", "scale"), [("uint16", 1), ("uint16", 16), ("float32", 0.003)])
def test_each_method_is_within_a_bin_of_its_library(method, dtype, scale):
    check(two_classes(dtype, scale), method)


@pytest.mark.parametrize("method", METHODS)
def test_on_cells(data, method):
    a = tifffile.imread(data / "cells/human/AS_09125_050116030001_D03f00d1.tif").astype(np.uint16)
    check(a, method)
    check(filters.gaussian(a, 1, preserve_range=True).astype(np.float32), method)


@pytest.mark.parametrize("method", METHODS)
def test_only_finite_values_under_the_mask_count(method):
    a, mask = two_classes("float32", 1), (rng.random((100, 120)) < 0.5).astype(np.uint8)
    mask[0, :3] = 0
    expected = level(a[mask != 0], method)
    a[mask == 0], a[0, :3], mask[0, :3] = 1e6, (np.nan, np.inf, -np.inf), 1
    found = voxcl.auto_threshold(a, method=method, mask=mask)
    assert found.values["threshold"] == pytest.approx(expected, 1e-12)
    np.testing.assert_array_equal(found, (a > np.float64(expected)) & (mask != 0))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_flat_and_two_valued_images(method, dtype):
    a = np.full((20, 30), 7, dtype)
    assert not np.any(voxcl.auto_threshold(a, method=method))
    a[3:5, 4:9] = 900
    np.testing.assert_array_equal(voxcl.auto_threshold(a, method=method), a > 7)
    assert not np.any(voxcl.auto_threshold(a, method=method, mask=np.zeros(a.shape, np.uint8)))


@pytest.mark.parametrize("method", ["li", "robust"])
def test_a_hot_pixel_does_not_coarsen_the_rules_that_need_no_bins(method):
    a = two_classes("float32", 1)
    a[5, 5] = 65535
    expected = robust(a) if method == "robust" else filters.threshold_li(a)
    assert level(a, method) == pytest.approx(expected, abs=2)


def test_slices_and_time_points_report_their_own_thresholds():
    a = np.stack([two_classes("uint16", scale) for scale in range(1, 7)]).reshape(2, 3, 100, 120)
    found = level(voxcl.image(a, "tzyx"), "yen", slices=True)
    assert found.tolist() == [level(plane, "yen") for plane in a.reshape(6, 100, 120)]


def spread_within(a, thresholds):
    classes = np.searchsorted(thresholds, a)
    return sum(a[classes == k].var() * (classes == k).sum() for k in np.unique(classes))


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_multi_otsu_is_the_best_of_all_partitions(classes):
    a = rng.choice(rng.integers(0, 60000, 13), 300).astype(np.uint16)
    best = min(combinations(np.unique(a)[:-1], classes - 1), key=lambda t: spread_within(a, t))
    found = voxcl.multi_otsu(a, classes=classes)
    assert np.atleast_1d(found.values["threshold"]).tolist() == list(best)
    assert found.role == "labels"


@pytest.mark.parametrize(("dtype", "scale"), [("uint16", 1), ("float32", 0.003)])
def test_multi_otsu_is_within_a_bin_of_scikit_image(dtype, scale):
    a = two_classes(dtype, scale)
    found = voxcl.multi_otsu(a, classes=4).values["threshold"]
    np.testing.assert_allclose(found, filters.threshold_multiotsu(a, 4), atol=scale)


def test_multi_otsu_gives_each_of_a_few_values_its_own_class():
    a = np.float32([0, 0.503, 1, 0.503])
    for classes in (3, 5):
        assert np.asarray(voxcl.multi_otsu(a, classes=classes)).tolist() == [0, 1, 2, 1]
