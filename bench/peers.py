"""The other libraries. Each has a method for each case that it can do.

A method takes data that `put` has already placed where the library wants it. `wait` ends the
timing, and `get` brings the result back for checking.
"""

from importlib import import_module
from typing import Any

import numpy as np

from bench.library import Array


def ball(radius: int) -> Array:
    z, y, x = np.ogrid[(slice(-radius, radius + 1),) * 3]
    return np.asarray(x * x + y * y + z * z <= radius * radius)


class Peer:
    name = ""
    module = ""
    on_gpu = False
    any_border = False  # else it only replicates the edge
    # Methods that only approach the exact result, with the tolerance that they are checked to.
    approximate: dict[str, float] = {}  # noqa: RUF012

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

    def can(self, method: str, array: Array, args: tuple[object, ...]) -> bool:
        return hasattr(self, method) and (self.any_border or "reflect" not in map(str, args))


class SciPy(Peer):
    name, module, arrays, filters = "SciPy", "scipy", "numpy", "scipy.ndimage"
    any_border = True

    def __init__(self) -> None:
        super().__init__()
        self.xp: Any = import_module(self.arrays)
        self.ndi: Any = import_module(self.filters)

    def threshold(self, a: Any, lower: int, upper: int) -> Any:
        return (a >= lower) & (a <= upper)

    def gaussian(self, a: Any, sigma: float, border: str = "nearest") -> Any:
        return self.ndi.gaussian_filter(a, sigma, mode=border, output=np.float32)

    def correlate(self, a: Any, kernel: Array) -> Any:
        return self.ndi.correlate(a, self.xp.asarray(kernel), mode="nearest")

    def dilate_box(self, a: Any, radius: int) -> Any:
        return self.ndi.maximum_filter(a, 2 * radius + 1, mode="nearest")

    def dilate_ball(self, a: Any, radius: int) -> Any:
        return self.ndi.binary_dilation(a, self.xp.asarray(ball(radius)))

    def label(self, a: Any) -> Any:
        return self.ndi.label(a)[0]

    def histogram(self, a: Any) -> Any:
        return self.xp.histogram(a, 256, (0, 1))[0]

    def std(self, a: Any) -> Any:
        return self.xp.stack([a.min(), a.max(), a.mean(), a.std()])[3:]

    def chain(self, a: Any) -> Any:
        mask = (self.gaussian(a, 2) > 1005).view(np.uint8)
        return self.label(self.dilate_box(self.ndi.minimum_filter(mask, 3, mode="nearest"), 1))


class CuPy(SciPy):
    name, module, arrays, filters, on_gpu = "CuPy", "cupy", "cupy", "cupyx.scipy.ndimage", True
    approximate = {"std": 1e-3}  # noqa: RUF012

    def put(self, array: Array) -> Any:
        return self.lib.asarray(array)

    def wait(self) -> None:
        self.lib.cuda.Device().synchronize()

    def get(self, result: Any) -> Array:
        return np.asarray(result.get())


class SimpleITK(Peer):
    """Its fastest Gaussian is recursive, and so a little off."""

    name = module = "SimpleITK"
    approximate = {"gaussian": 0.05, "chain": 0.05}  # noqa: RUF012

    def put(self, array: Array) -> Any:
        return self.lib.GetImageFromArray(array)

    def get(self, result: Any) -> Array:
        is_image = isinstance(result, self.lib.Image)
        return np.asarray(self.lib.GetArrayFromImage(result) if is_image else result)

    def threshold(self, a: Any, lower: int, upper: int) -> Any:
        return self.lib.BinaryThreshold(a, lower, upper)

    def gaussian(self, a: Any, sigma: float, border: str = "nearest") -> Any:
        return self.lib.SmoothingRecursiveGaussian(a, sigma)

    def dilate_box(self, a: Any, radius: int) -> Any:
        return self.lib.GrayscaleDilate(a, [radius] * 3, self.lib.sitkBox)

    def label(self, a: Any) -> Any:
        return self.lib.ConnectedComponent(a)

    def sizes(self, a: Any) -> Any:
        shapes = self.lib.LabelShapeStatisticsImageFilter()
        shapes.ComputePerimeterOff()
        shapes.Execute(a)
        return [shapes.GetNumberOfPixels(label) for label in shapes.GetLabels()]

    def chain(self, a: Any) -> Any:
        mask = self.gaussian(a, 2) > 1005
        return self.label(self.lib.GrayscaleMorphologicalOpening(mask, [1] * 3, self.lib.sitkBox))


class OpenCV(Peer):
    name, module = "OpenCV", "cv2"

    def can(self, method: str, array: Array, args: tuple[object, ...]) -> bool:
        return array.ndim == 2 and super().can(method, array, args)

    def gaussian(self, a: Any, sigma: float, border: str = "nearest") -> Any:
        size = 2 * int(4 * sigma + 0.5) + 1
        return self.lib.GaussianBlur(a, (size, size), sigma, borderType=self.lib.BORDER_REPLICATE)

    def correlate(self, a: Any, kernel: Array) -> Any:
        return self.lib.filter2D(a, -1, kernel, borderType=self.lib.BORDER_REPLICATE)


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
    name = module = "cc3d"

    def label(self, a: Any) -> Any:
        return self.lib.connected_components(a, connectivity=6, binary_image=True)

    def sizes(self, a: Any) -> Any:
        return self.lib.statistics(a, no_slice_conversion=True)["voxel_counts"][1:]


def installed(gpu: bool) -> list[Peer]:
    peers: list[Peer] = []
    for kind in (SciPy, CuPy, SimpleITK, OpenCV, OpenCVUMat, CC3D):
        if kind.on_gpu == gpu:
            try:
                peers.append(kind())
            except ImportError as error:
                print(f"left out {kind.name}: {error}")
    return peers
