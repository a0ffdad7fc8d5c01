"""The recipes that measure objects, beside the same analyses in other libraries."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from engines import assert_close
from oracles.measurements import relations, shape
from oracles.tables import otsu_level
from results import pixels, scan, table
from scipy import ndimage as ndi
from scipy import stats
from skimage import filters, measure, morphology, segmentation

pytestmark = pytest.mark.extra

HUMAN = [f"../data/cells/human/AS_09125_050116030001_D03f00d{i}.tif" for i in range(3)]

# What pyradiomics 3.0.1 gives for its own example, brain1, converted as the recipe says.
PYRADIOMICS = {
    "median": 812,
    "p10": 632,
    "p90": 1044.4,
    "std": 24527.07920837**0.5,
    "skewness": 0.27565085909,
    "kurtosis": 2.18077293939 - 3,
    "volume": 16412.65869141,
    "axis_major": 61.99722047 * 20**0.5 / 4,
    "axis_middle": 34.84970167 * 20**0.5 / 4,
    "axis_minor": 28.58442319 * 20**0.5 / 4,
}


def blur(a, sigma):
    return ndi.gaussian_filter(a.astype(float), sigma, mode="nearest")


def assert_alike(found, expected, share):
    assert found.max() == expected.max() > 4
    assert np.sum(found != expected) <= share * np.count_nonzero(expected)


def assert_columns(rows, expected, tolerance=1e-6):
    for name, values in expected.items():
        np.testing.assert_allclose(rows[name], values, tolerance, 1e-6, err_msg=name)


def itk_shapes(labels):
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.ComputeFeretDiameterOn()
    shapes.Execute(labels)
    getters = {"volume": shapes.GetPhysicalSize, "surface": shapes.GetPerimeter}
    getters |= {"roundness": shapes.GetRoundness, "feret": shapes.GetFeretDiameter}
    return {name: list(map(get, shapes.GetLabels())) for name, get in getters.items()}


@pytest.mark.parametrize("files", [["", "", ""], HUMAN], ids=["generated", "real"])
def test_nuclei_cells_and_cytoplasm(cook, files):
    cook("dna", *files, others=["marker.tif", "actin.tif"])
    stains = np.stack([tifffile.imread(f"{name}.tif") for name in ("dna", "marker", "actin")], -1)
    nuclei, cells = tifffile.imread("dna_labels.tif"), tifffile.imread("bodies.tif")
    smooth, actin = blur(stains[..., 0], 1), blur(stains[..., 2], 1)
    mask = smooth > otsu_level(smooth)
    seeds = measure.label(morphology.local_maxima(blur(stains[..., 0], 3)) & mask)
    assert_alike(nuclei, segmentation.watershed(mask, seeds, mask=mask), 0.03)
    logarithm = np.log1p(actin)
    tissue = (logarithm > filters.threshold_li(logarithm, tolerance=1e-6)) | (nuclei > 0)
    tissue, away = ndi.binary_fill_holes(tissue), ndi.distance_transform_edt(nuclei == 0)
    assert_alike(cells, segmentation.watershed(away, nuclei, mask=tissue), 0.03)

    names = {"label": "label", "solidity": "solidity", "euler": "euler_number"}
    names |= {"axis_major": "axis_major_length", "axis_minor": "axis_minor_length"}
    parts = {"nuclei": nuclei, "cells": cells, "cytoplasm": cells * (nuclei == 0)}
    for part, labels in parts.items():
        rows = table(f"{part}.csv").reshape(3, -1)
        theirs = measure.regionprops_table(labels, stains, [*names.values(), "intensity_mean"])
        assert_columns(rows[0], {ours: theirs[name] for ours, name in names.items()})
        assert_columns(rows[0], itk_shapes(sitk.GetImageFromArray(labels)))
        for c in range(3):
            assert_columns(rows[c], {"channel": c, "mean": theirs[f"intensity_mean-{c}"]})


@pytest.mark.parametrize("sample", ["", "../data/cells/nuclei_golgi.tif"])
def test_spots_for_each_cell_and_the_rim(cook, voxcl, sample):
    cook("golgi", sample)
    dna, signal = tifffile.imread("golgi.tif")
    h = voxcl.json("info", "golgi.tif")["spacing"][0]

    def disc(radius):
        return np.hypot(*np.mgrid[-9:10, -9:10]) * h <= radius

    smooth = blur(dna, 1 / h)
    mask = ndi.binary_fill_holes(smooth > otsu_level(smooth))
    sizes = np.bincount((pieces := ndi.label(mask)[0]).ravel()) * h * h
    nuclei = ndi.label(mask & (sizes[pieces] >= 30))[0]
    cells = segmentation.expand_labels(nuclei, 15, h)
    assert_alike(tifffile.imread("territories.tif"), cells, 0.005)  # ties go either way
    details = morphology.white_tophat(signal, disc(2), mode="ignore")
    fragments = ndi.label(details > filters.threshold_otsu(details))[0]
    assert_close(tifffile.imread("fragments.tif"), fragments)
    assert_columns(table("counts.csv"), relations(cells, children=fragments))
    assert_columns(table("fragments.csv"), relations(fragments, parent=cells))
    assert table("counts.csv")["children"].sum() > 20

    rim = nuclei * ~ndi.binary_erosion(nuclei, disc(1.5), border_value=1)
    ring = segmentation.expand_labels(nuclei, 2, h) * (nuclei == 0)
    for name, labels in {"rim": rim, "ring": ring}.items():
        expected = ndi.mean(signal, labels, range(1, nuclei.max() + 1))
        assert_columns(table(f"{name}.csv"), {"mean": expected})


@pytest.mark.parametrize("real", [False, True])
def test_cleaning_labels(cook, real):
    files = [f"../data/labels/abdomen_{name}.nii.gz" * real for name in ("organs", "ct")]
    cook("masks", *files, others=["stack.tif"])
    labels, values = pixels("masks.tif"), pixels("stack.tif")
    sides = np.pad(np.ones(np.subtract(labels.shape, (0, 2, 2)), bool), [(0, 0), (1, 1), (1, 1)])
    cut = set(labels[~sides])
    objects = measure.regionprops(labels, values)
    kept = [o for o in objects if o.label not in cut and o.area >= 200 and o.intensity_mean > 50]
    assert 3 < len(kept) < len(objects) - 3
    clean = labels * np.isin(labels, [o.label for o in kept])
    assert_close(tifffile.imread("clean.tif"), clean)
    assert clean[[0, -1]].any()
    painted = sum((labels == o.label) * o.intensity_mean for o in kept)
    assert_close(tifffile.imread("brightness.tif"), painted, 1e-6)


@pytest.mark.parametrize(
    "files", [["", ""], ["../data/labels/brain1_label.nrrd", "nrrd/brain1_image.nrrd"]]
)
def test_a_lesion(cook, files):
    cook("lesion", *files, others=["mri.nrrd"])
    row, mask = table("lesion.csv"), scan("lesion.nrrd")
    values = pixels("mri.nrrd")[pixels(mask) > 0].astype(float)
    percentiles = np.percentile(values, [10, 25, 50, 75, 90])
    assert_columns(row, dict(zip(["p10", "p25", "median", "p75", "p90"], percentiles, strict=True)))
    assert_columns(row, {"skewness": stats.skew(values), "kurtosis": stats.kurtosis(values)})
    assert_columns(row, {"mean": values.mean(), "std": values.std()})
    assert_columns(row, {name: itk_shapes(mask)[name] for name in ("volume", "feret")})
    assert_columns(row, shape(pixels(mask) > 0, mask.GetSpacing()[::-1]))
    if files[0]:
        assert_columns(row, PYRADIOMICS)


@pytest.mark.parametrize("real", [False, True])
def test_an_atlas_s_time_series(cook, request, tmp_path, real):
    files = ["", ""]
    if real:  # blocks of the template, in whose space the scan is
        template = nibabel.load(request.getfixturevalue("data") / "registration/mni152_2mm.nii.gz")
        x, y, z = np.indices(template.shape) // 12
        blocks = np.int16((1 + x + 10 * y + 100 * z) * (template.get_fdata() > 0))
        nibabel.save(nibabel.Nifti1Image(blocks, template.affine), tmp_path / "blocks.nii.gz")
        files = [tmp_path / "blocks.nii.gz", "nifti/functional.nii"]
    cook("atlas", *files, others=["bold.nii.gz"])
    bold, rows = scan("bold.nii.gz"), table("series.csv")
    regions = pixels(
        sitk.Resample(scan("atlas.nii.gz"), bold[..., 0], interpolator=sitk.sitkNearestNeighbor)
    )
    labels = np.unique(regions[regions > 0])
    series = np.array([ndi.mean(frame, regions, labels) for frame in pixels(bold)])
    assert min(series.shape) > 10
    t, label = np.meshgrid(range(len(series)), labels, indexing="ij")
    assert_columns(rows, {"t": t.ravel(), "label": label.ravel(), "mean": series.ravel()})
