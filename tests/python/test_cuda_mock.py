"""Runs tests/cuda_mock/cases.py, which needs its OpenCL layer from the start of a process."""

import os
import subprocess
import sys

import numpy as np
import pytest

import voxcl


def test_the_cases_against_a_mock_of_cuda(root, build, only_pocl):
    mock = build / "tests/cuda_mock/libcuda.so.1"
    assert mock.is_file(), f"there is no {mock}: configure with -DVOXCL_TESTS=ON"
    words = ["-qx", "--noconftest", "-p", "no:cacheprovider", "tests/cuda_mock/cases.py"]
    # The real libcuda.so.1 must not load first, by way of NVIDIA's OpenCL or a plug-in of pytest.
    variables = only_pocl | {
        "OPENCL_LAYERS": str(mock),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "VOXCL_DEVICE": "cpu",
        "VOXCL_FORCE": "",
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *words],
        cwd=root,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_without_cuda_the_error_names_its_library():
    class Claimed:
        __cuda_array_interface__ = np.zeros(3).__array_interface__

    with pytest.raises(voxcl.Error, match=r"driver library does not load|start CUDA|knows of no"):
        voxcl.image(Claimed())
