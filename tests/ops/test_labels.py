"""Labels are identities: no operation mixes, merges or invents them."""

import numpy as np
import pytest
from engines import SHAPES, assert_close, engine, least_memory, within
from oracles.labels import ON_LABELS, touching_objects
from scipy import ndimage as ndi
from skimage import segmentation

import voxcl
from bench.library import image

FOOTPRINT = np.array([[1, 1, 0], [0, 1, 1], [0, 1, 0]], np.uint8)
CALLS = [
    ("erode", {"radius": 1}, "uint8"),
    ("erode", {"footprint": FOOTPRINT}, "int16"),
    ("opening", {"radius": "2,1,1", "shape": "box"}, "uint32"),
    ("closing", {"radius": "2,2,1"}, "uint16"),
    ("closing", {"radius": 1, "shape": "box"}, "int64"),
    ("dilate", {"radius": 3}, "uint16"),
    ("dilate", {"radius": "2.5,1,0"}, "int32"),
    ("dilate", {"radius": 2, "shape": "box"}, "uint64"),
    ("dilate", {"footprint": FOOTPRINT}, "uint8"),
    ("fill_holes", {}, "uint16"),
    ("distance", {}, "uint32"),
    ("label", {}, "uint16"),
    ("label", {"connectivity": "full"}, "int64"),
    ("label", {"connectivity": "edge"}, "float32"),
    ("median", {"radius": 1}, "uint16"),
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "params", "dtype"), CALLS)
@pytest.mark.sampled(21)
def test_each_object_is_treated_alone(name, params, dtype, shape):
    rng = np.random.default_rng(len(name))
    for size in [(37, 70), (9, 20, 67)]:
        a = touching_objects(rng, size, dtype)
        expected = ON_LABELS[name](a, **params)
        found = engine(shape).get(image(a, role="labels").op(name, **params))
        assert found.dtype == expected.dtype
        assert_close(found, expected, 1e-6 * (name == "distance"))
    result = image(a, role="labels").op(name, **params)
    with within(3 * least_memory(shape, result) // 2, shape) as on:
        assert_close(on.get(result), found)


def labels_of(a):
    return voxcl.image(np.asarray(a), role="labels")


def test_dilate_is_expand_labels_but_for_ties():
    a = touching_objects(np.random.default_rng(1), (60, 70), count=20) * (np.arange(70) % 9 < 4)
    found, theirs = (
        np.asarray(voxcl.dilate(labels_of(a), radius=4)),
        segmentation.expand_labels(a, 4),
    )
    assert np.array_equal(found != 0, theirs != 0) and np.all(found <= theirs)


def test_nested_objects_fill_their_own_holes():
    a = np.zeros((15, 15), np.uint8)
    a[1:14, 1:14], a[2:13, 2:13], a[5:10, 5:10], a[7, 7] = 7, 0, 3, 0
    found = np.asarray(voxcl.fill_holes(labels_of(a)))
    assert (found[7, 7], found[5, 5], found[3, 3], found[0, 0]) == (3, 3, 7, 0)


def test_keep_labels_keeps_or_renumbers():
    a = np.array([[9, 9, 0, 4, 0, 70, 70, 70]], np.uint8)
    assert np.asarray(voxcl.keep_labels(a, min_size=2)).tolist() == [[9, 9, 0, 0, 0, 70, 70, 70]]
    renumbered = voxcl.keep_labels(a, min_size=2, renumber=True)
    assert np.asarray(renumbered).tolist() == [[1, 1, 0, 0, 0, 2, 2, 2]]


def test_an_unmarked_binary_file_is_many_objects(data):
    binary = voxcl.read(data / "labels/vesicles_binary.tif")
    sizes = np.bincount(ndi.label(np.asarray(binary))[0].ravel())[1:]
    assert voxcl.keep_labels(binary, min_size=10).values["count"] == np.sum(sizes >= 10) > 100


UNMARKED = {
    "registration/hippocampus/labels/hippocampus_001.nii.gz": True,
    "labels/brain1_label.nrrd": True,
    "labels/nuclei_labels.tif": True,
    "labels/vesicles_binary.tif": True,
    "registration/hippocampus/labels/hippocampus_003.nii.gz": True,
    "labels/abdomen_ct.nii.gz": False,
    "cells/glial_cell.tif": False,
    "cells/nuclei_golgi.tif": False,
    "registration/mni152_2mm.nii.gz": False,
    "registration/epi.nii.gz": False,
}


@pytest.mark.parametrize(("path", "is_labels"), UNMARKED.items())
def test_only_grey_images_are_interpolated(data, path, is_labels):
    source = voxcl.read(data / path)
    values = np.unique(voxcl.resample(source, size=53))
    assert np.isin(values, np.asarray(source)).all() == is_labels


@pytest.mark.parametrize(("values", "dtype"), [([0, 300], "uint8"), ([0, 2**24 + 1], "float32")])
def test_labels_must_fit_their_type(values, dtype):
    with pytest.raises(voxcl.Error, match=dtype):
        np.asarray(voxcl.cast(labels_of(np.array([values], np.int64)), dtype))
    assert np.asarray(voxcl.cast(labels_of([[0, 200]]), dtype)).tolist() == [[0, 200]]


def test_arithmetic_on_wide_integers_is_exact_or_refused():
    ids = np.array([[2**32 - 3, 2**32 - 2]], np.uint32)
    assert np.asarray(voxcl.image(ids) + 1).tolist() == [[2**32 - 2, 2**32 - 1]]
    with pytest.raises(voxcl.Error, match="exact"):
        np.asarray(voxcl.image(np.array([[2**60 + 1]], np.int64)) + 1)
