"""The other libraries. Those of one dialect run the same code for a case.

`put` places data where the library wants it, `wait` ends the timing, and `get` brings a result back
for checking.
"""

from importlib import import_module
from typing import Any

import numpy as np

from bench.library import Array


class Peer:
    name = module = dialect = ""
    on_gpu = False

    def __init__(self) -> None:
        self.lib: Any = import_module(self.module)

    def version(self) -> str:
        return str(getattr(self.lib, "__version__", ""))

    def put(self, array: Array) -> Any:
        return array

    def wait(self) -> None:
        pass

    def get(self, result: Any) -> Array:
        return np.asarray(result)


class SciPy(Peer):
    """With NumPy."""

    name, module, dialect, arrays, filters = "SciPy", "scipy", "ndimage", "numpy", "scipy.ndimage"

    def __init__(self) -> None:
        super().__init__()
        self.xp: Any = import_module(self.arrays)
        self.ndi: Any = import_module(self.filters)


class CuPy(SciPy):
    name, module, arrays, filters, on_gpu = "CuPy", "cupy", "cupy", "cupyx.scipy.ndimage", True

    def put(self, array: Array) -> Any:
        return self.lib.asarray(array)

    def wait(self) -> None:
        self.lib.cuda.Device().synchronize()

    def get(self, result: Any) -> Array:
        return np.asarray(result.get())


class ScikitImage(Peer):
    name, module, dialect = "scikit-image", "skimage", "skimage"


class SimpleITK(Peer):
    name, module, dialect = "SimpleITK", "SimpleITK", "itk"

    def put(self, array: Array) -> Any:
        return self.lib.GetImageFromArray(array)

    def get(self, result: Any) -> Array:
        is_image = isinstance(result, self.lib.Image)
        return np.asarray(self.lib.GetArrayFromImage(result) if is_image else result)


class OpenCV(Peer):
    name, module, dialect = "OpenCV", "cv2", "cv"


class OpenCVUMat(OpenCV):
    name, on_gpu = "OpenCV UMat", True

    def __init__(self) -> None:
        super().__init__()
        if not self.lib.ocl.useOpenCL() or not self.lib.ocl.Device.getDefault().type() & 4:
            raise ImportError("OpenCV has no OpenCL GPU")

    def put(self, array: Array) -> Any:
        return self.lib.UMat(array)

    def wait(self) -> None:
        self.lib.ocl.finish()

    def get(self, result: Any) -> Array:
        return np.asarray(result.get())


class CC3D(Peer):
    name = module = dialect = "cc3d"


class EDT(Peer):
    name = module = dialect = "edt"


def installed(gpu: bool) -> list[Peer]:
    peers: list[Peer] = []
    for kind in (SciPy, CuPy, ScikitImage, SimpleITK, OpenCV, OpenCVUMat, CC3D, EDT):
        if kind.on_gpu == gpu:
            try:
                peers.append(kind())
            except ImportError as error:
                print(f"left out {kind.name}: {error}")
    return peers
