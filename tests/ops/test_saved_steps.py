"""Saving after any step, and going on from the file, gives what the unbroken chain gives."""

import os
import shlex
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
from cases import REGISTRY
from engines import assert_close
from oracles import ORACLES

import voxcl
from scripts.pictures import recipes
from scripts.scenes import SCENES

ENDINGS = ["nii.gz", "nrrd", "mha", "tif", "ome.tif"]
IMAGE_STEPS = [name for name, op in REGISTRY.items() if not op["gives_table"]]


def shift(image):
    parts = len(image.axes.strip("tc"))
    field = np.full((*image.shape[:parts], parts), 0.4 * (image.spacing or [1])[-1], np.float32)
    geometry = {key: getattr(image, key) for key in ("spacing", "unit", "origin", "direction")}
    return voxcl.image(field, image.axes.strip("c") + "c", role="vector", **geometry)


def positions(image):
    parts = len(image.axes.strip("tc"))
    indices = np.moveaxis(np.indices(image.shape[:parts], np.float32)[::-1], 0, -1)
    return voxcl.image(indices + 0.4, image.axes.strip("c") + "c")


def bright(image):
    return voxcl.otsu(image[..., 0] if "c" in image.axes else image)


# The usual value of each required parameter; a function is given the input.
VALUES = {
    "sigma": 1,
    "sigma1": 1,
    "sigma2": 2,
    "sigma_range": 30,
    "spot_sigma": 2,
    "outline_sigma": 1,
    "scales": 1,
    "radius": 1,
    "lower": 20,
    "upper": 60,
    "index": 0,
    "axis": "y",
    "type": "float32",
    "expr": "a*2",
    "kernel": "1,2,1",
    "column": "count",
    "table": np.arange(200, dtype=np.uint8)[::-1],
    "b": lambda image: image,
    "fixed": lambda image: voxcl.gaussian(image, 1),
    "mask": bright,
    "markers": lambda image: voxcl.label(bright(image)),
    "field": shift,
    "map": positions,
}

INPUTS = {
    "ct": ("labels/abdomen_ct.nii.gz", None, np.s_[8:20, 40:72, 30:70]),
    "organs": ("labels/Segmentation.seg.nrrd", None, np.s_[10:22, 40:72, 30:70]),
    "channels": ("cells/nuclei_golgi.tif", None, np.s_[100:160, 100:180]),
    "mask": ("labels/vesicles_binary.tif", "mask", np.s_[100:160, 100:180]),
}


def through(image, path):
    voxcl.write(image, path)
    return voxcl.read(path)


def in_mm(image, lengths):
    return np.multiply(np.asarray(lengths), {"um": 1e-3, "nm": 1e-6}.get(image.unit, 1))


def assert_same_meaning(found, expected, tolerance=0):
    assert found.axes.strip("yc") == expected.axes.strip("yc")  # a TIFF has y, if only one row
    assert (found.dtype, found.role) == (expected.dtype, expected.role)
    assert (found.label_names, found.channel_names) == (
        expected.label_names,
        expected.channel_names,
    )
    for name in ("spacing", "origin"):
        if "y" in expected.axes and getattr(expected, name) and expected.unit:
            lengths = [in_mm(image, getattr(image, name)) for image in (found, expected)]
            np.testing.assert_allclose(*lengths, 1e-5, 1e-9)
    if expected.role == "vector":
        assert_close(in_mm(found, found), in_mm(expected, expected), max(tolerance, 1e-6))
    else:
        assert_close(np.squeeze(found), np.squeeze(expected), tolerance)


def call(name, image):
    example, known = ORACLES[name].example, {p["name"]: p for p in REGISTRY[name]["params"]}
    needed = [
        k for k, p in known.items() if p["required"] or (k == "radius" and "footprint" in known)
    ]
    params = {key: VALUES[key] for key in needed if key not in example} | example
    return voxcl.apply(
        name, image, **{k: v(image) if callable(v) else v for k, v in params.items()}
    )


@pytest.mark.parametrize("name", IMAGE_STEPS)
@pytest.mark.sampled(40)
def test_after_each_operation(data, tmp_path, name):
    done = 0
    for path, role, part in INPUTS.values():
        try:
            result = call(name, voxcl.read(data / path, role=role)[part].compute()).compute()
        except voxcl.ArgumentError:
            continue  # not every operation takes every role, or channels
        done += 1
        for ending in ENDINGS:
            saved = through(result, tmp_path / f"{done}.{ending}")
            assert_same_meaning(saved, result)
            goes_on = ending == ENDINGS[IMAGE_STEPS.index(name) % len(ENDINGS)]
            if goes_on and "y" in result.axes and result.role != "vector":
                assert_same_meaning(
                    voxcl.resample(saved, size=7), voxcl.resample(result, size=7), 1e-5
                )
    assert done or name in ("frame", "gray", "invert_field", "jacobian", "stabilize")


def follow(command, ending=None):
    """The images and tables of a recipe. With `ending`, each step goes on from a file."""
    _, _, source, *words = shlex.split(command.replace("\\\n", " "))
    image, results = voxcl.read(source), []
    named = {"input": image}
    while words:
        word = words.pop(0)
        if word in ("-o", "as", "from"):
            name = words.pop(0)
            if word == "from" and name not in named:
                named[name] = voxcl.read(name)
            image = named[name] if word == "from" else named.setdefault(name, image)
            continue
        pairs = [words.pop(0).split("=", 1) for _ in list(takewhile(lambda w: "=" in w, words))]
        params = {key: named[value[1:]] if value[0] == "@" else value for key, value in pairs}
        if REGISTRY[word]["gives_table"]:
            named["table"] = voxcl.lazy_table(word, image, **params).compute()
            results.append(named["table"])
            continue
        image = voxcl.apply(word, image, **params).compute()
        image = through(image, f"{len(results)}.{ending}") if ending else image
        results.append(image)
    return results


REAL = {
    "nuclei": "cells/dapi_widefield.tif",
    "cells": "cells/human/AS_09125_050116030001_D03f00d0.tif",
    "chest": "labels/abdomen_ct.nii.gz",
    "spots": "cells/golgi_film.tif",
    "angio": "registration/hippocampus/images/hippocampus_001.nii.gz",
    "photo": "registration/kidney/Rat-Kidney_HE.jpg",
}


# A recipe of several commands goes on from its files already.
CHAINS = [(name, None) for name, (_, command) in recipes().items() if "\nvoxcl" not in command]


@pytest.mark.parametrize(("name", "real"), CHAINS + list(REAL.items()))
def test_after_each_step_of_a_recipe(build, tmp_path, monkeypatch, request, name, real):
    monkeypatch.setenv("PATH", f"{build}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    source, command = recipes()[name]
    if not real:
        SCENES[name](tmp_path)
    elif name == "nuclei":  # which needs a spacing
        stack = voxcl.read(
            request.getfixturevalue("data") / real, spacing=(0.3, 0.13, 0.13), unit="um"
        )
        voxcl.write(stack, source)
    else:
        Path(source).symlink_to(request.getfixturevalue("data") / real)
    command = command.replace("axis=z", "axis=t") if real and name == "spots" else command
    unbroken = follow(command)
    # These two formats turn a spacing in micrometres into millimetres, and a thickness follows it.
    in_mm_only = ("nii.gz", "mha") if " thickness " in command else ()
    for ending in (each for each in ENDINGS if each not in in_mm_only):
        for found, expected in zip(follow(command, ending), unbroken, strict=True):
            if isinstance(expected, dict):
                name = next(key for key in ("count", "face_count", "dice") if key in expected)
                np.testing.assert_array_equal(found[name], expected[name])
            elif expected.role == "colour":  # a preview, whose rounding may tip
                assert np.abs(np.asarray(found, float) - np.asarray(expected)).max() <= 1
            else:
                assert_same_meaning(found, expected, 1e-4 * (expected.dtype.kind == "f"))
