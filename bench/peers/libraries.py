"""The peers that have Python packages."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, metadata
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import DTypeLike

from bench.library import Array
from bench.peers.peer import Peer


class SciPy(Peer):
    """With NumPy."""

    name, module, arrays, filters = "SciPy", "scipy", "numpy", "scipy.ndimage"
    dialects: tuple[str, ...] = ("ndimage", "scipy")

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.xp: Any = import_module(self.arrays)
        self.ndi: Any = import_module(self.filters)

    def empty(self, shape: tuple[int, ...], type: DTypeLike) -> Any:
        return self.xp.empty(shape, type)


class CuPy(SciPy):
    name, module, arrays, filters = "CuPy", "cupy", "cupy", "cupyx.scipy.ndimage"
    dialects: tuple[str, ...] = ("ndimage", "cupy")
    kinds = ("gpu",)
    compiles = rehearses = True

    def put(self, array: Array) -> Any:
        return self.xp.asarray(array)

    def wait(self) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def get(self, result: Any) -> Array:
        return np.asarray(self.xp.asnumpy(result))


class CuCIM(CuPy):
    name, module, dialects = "cuCIM", "cucim", ("cucim",)
    skimage = "cucim.skimage"


class PyTorch(Peer):
    name, module, dialects, kinds, compiles = "PyTorch", "torch", ("torch",), ("gpu",), True

    def __init__(self, device: str) -> None:
        super().__init__(device)
        if not self.lib.cuda.is_available():
            raise ImportError("it has no CUDA device")
        self.nn: Any = self.lib.nn.functional
        self.lib.backends.cudnn.benchmark = True
        self.lib.backends.cudnn.allow_tf32 = False  # which keeps 10 of float32's 23 bits

    def put(self, array: Array) -> Any:
        return self.lib.from_numpy(array).cuda()

    def wait(self) -> None:
        self.lib.cuda.synchronize()

    def get(self, result: Any) -> Array:
        found = np.empty(result.shape, result.new_empty(0).cpu().numpy().dtype)
        self.lib.from_numpy(found).copy_(result)
        return found


class ScikitImage(Peer):
    name, module, dialects = "scikit-image", "skimage", ("skimage",)


class SimpleITK(Peer):
    name, module, dialects = "SimpleITK", "SimpleITK", ("itk",)

    def put(self, array: Array) -> Any:
        return self.lib.GetImageFromArray(array)

    def get(self, result: Any) -> Array:
        is_image = isinstance(result, self.lib.Image)
        return np.asarray(self.lib.GetArrayFromImage(result) if is_image else result)


class OpenCV(Peer):
    name, module = "OpenCV", "cv2"
    dialects: tuple[str, ...] = ("cv", "mat")


class OpenCVUMat(OpenCV):
    name, dialects, kinds = "OpenCV UMat", ("cv",), ("gpu",)
    compiles = True

    def __init__(self, device: str) -> None:
        # By itself it opens libOpenCL.so, which may be another loader with other drivers.
        os.environ.setdefault("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1")
        os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":GPU:{device}")
        super().__init__(device)
        if not self.lib.ocl.useOpenCL() or self.lib.ocl.Device.getDefault().name() != device:
            raise ImportError(f"it does not find {device}")

    def put(self, array: Array) -> Any:
        return self.lib.UMat(array)

    def wait(self) -> None:
        self.lib.ocl.finish()

    def get(self, result: Any) -> Array:
        return np.asarray(result.get())


class CC3D(Peer):
    name, module, dialects = "cc3d", "cc3d", ("cc3d",)

    def version(self) -> str:
        return metadata.version("connected-components-3d")


class DIPlib(Peer):
    name, module, dialects = "DIPlib", "diplib", ("dip",)

    def put(self, array: Array) -> Any:
        return self.lib.Image(array, None)  # which takes no axis for channels


class BioimageCpp(Peer):
    name, module, dialects = "bioimage-cpp", "bioimage_cpp", ("bioimage",)


class EDT(Peer):
    name, module, dialects = "edt", "edt", ("edt",)

    def version(self) -> str:
        return metadata.version("edt")


class Clesperanto(Peer):
    name, module, dialects, kinds = "pyclesperanto", "pyclesperanto", ("cle",), ("cpu", "gpu")
    compiles = True

    def __init__(self, device: str) -> None:
        super().__init__(device)
        if device not in self.lib.list_available_devices():
            raise ImportError(f"it does not find {device}")
        self.lib.select_device(device)
        self.lib.wait_for_kernel_to_finish()

    def put(self, array: Array) -> Any:
        return self.lib.push(array)

    def empty(self, shape: tuple[int, ...], type: DTypeLike) -> Any:
        return self.lib.create(shape, np.dtype(type).type)

    @contextmanager
    def turn(self, wanted: Array) -> Iterator[None]:
        """PoCL vectorises across work-items only with this, which `import voxcl` turns off."""
        with super().turn(wanted), patch.dict(os.environ, POCL_WORK_GROUP_SPECIALIZATION="1"):
            yield
