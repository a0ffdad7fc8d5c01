"""CuPy's, PyTorch's and JAX's arrays on a real GPU. Without one, or a library, its tests skip."""

import gc
import itertools
import os
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage as ndi

import voxcl
import voxcl.ndimage
from voxcl import _device

pytestmark = pytest.mark.filterwarnings("error::voxcl.ResultWarning")

RNG = np.random.default_rng(7)
VOLUME = RNG.random((9, 37, 53), np.float32)
FILM = RNG.integers(30000, size=(3, 4, 6, 150), dtype=np.int16)

# Keeps a stream busy for a fraction of a second, with one thread.
SPIN = """extern "C" __global__ void spin() {
    for (long long start = clock64(); clock64() - start < 200000000;) {}
}"""


@pytest.fixture(scope="module", autouse=True)
def gpu():
    if "NVIDIA" not in voxcl.get_engine().device:
        pytest.skip("the device is not one of NVIDIA's")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    library = pytest.importorskip("torch")
    if not library.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return library


@pytest.fixture
def jax():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    library = pytest.importorskip("jax")
    if library.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    return library


def address_of(image):
    return image.__cuda_array_interface__["data"][0]


def blurred(volume):
    return ndi.gaussian_filter(volume, 1, mode="nearest")


class OnlyInterface:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


def test_cupy_in_and_out(cupy):
    source = cupy.asarray(VOLUME)
    image = voxcl.gaussian(source, 1)
    source.fill(0)
    report = voxcl.Request(image).run()
    assert report.uploaded_bytes + report.downloaded_bytes < 1024
    for result in (cupy.from_dlpack(image), cupy.asarray(image), _device.array_like(image, source)):
        assert result.data.ptr == address_of(image)
        assert_allclose(result.get(), blurred(VOLUME), atol=1e-6)
    assert_array_equal(cupy.from_dlpack(-image).get(), -result.get())
    assert_array_equal(np.asarray(image), result.get())


LAYOUTS = {
    "whole": lambda a: a,
    "aligned rows": lambda a: a.reshape(-1)[:640].reshape(4, 5, 32),
    "cropped": lambda a: a[1:, 1:, 2:, 3:-9],
    "rows that do not divide a plane": lambda a: a[:, ::2, :5:4],
    "far apart": lambda a: a[::2, ::3, ::5, ::149],
    "reversed": lambda a: a[::-1, :, ::-2, ::-1],
    "transposed crop": lambda a: a[:, 1:, ::-2, 5:9].T,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cupy_in_any_layout(layout, cupy):
    array, expected = LAYOUTS[layout](cupy.asarray(FILM)), LAYOUTS[layout](FILM)
    for given in (array, OnlyInterface(array)):
        image = voxcl.image(given)
        assert_array_equal(image, expected)
        assert_array_equal(cupy.from_dlpack(image.to_cuda(copy=True)).get(), expected)


def test_cupy_in_every_type(cupy):
    for dtype in "?bBhHiIqQefd":
        host = (VOLUME * 100 * (VOLUME > 0.5)).astype(dtype)
        back = cupy.from_dlpack(voxcl.image(cupy.asarray(host).T))
        assert_array_equal(back.get(), host.T, strict=True)


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyInterface])
def test_cupy_stream_is_waited_for(wrap, cupy):
    array, later = cupy.zeros(VOLUME.shape, VOLUME.dtype), cupy.asarray(VOLUME)
    voxcl.image(later)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        cupy.RawKernel(SPIN, "spin")((1,), (1,), ())
        array[...] = later
        assert_array_equal(voxcl.image(wrap(array)), VOLUME)


def test_cupy_work_in_flight_keeps_its_memory(cupy):
    source, other = cupy.asarray(VOLUME), cupy.asarray(VOLUME + 1)
    result, kept = cupy.from_dlpack(voxcl.image(source)), cupy.zeros_like(source)
    kept[...] = result[::-1]  # which compiles its kernel
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.RawKernel(SPIN, "spin")((1,), (1,), ())
        kept[...] = result
    address = result.data.ptr
    del result
    assert address in [address_of(image) for image in [voxcl.image(other) for _ in range(3)]]
    stream.synchronize()
    assert_array_equal(kept.get(), VOLUME)


def test_cupy_in_any_order_of_deletion(cupy):
    for order in itertools.permutations(["image", "engine"]):
        held = {"engine": voxcl.Engine()}
        with held["engine"]:
            held["image"] = voxcl.image(cupy.asarray(VOLUME))
            result = cupy.from_dlpack(held["image"])
        for name in order:
            del held[name]
            voxcl.image(cupy.asarray(VOLUME + 1))
            assert_array_equal(result.get(), VOLUME)


def test_cupy_arrays_outlive_their_engines(cupy):
    for _ in range(4):
        with voxcl.Engine():
            result = cupy.from_dlpack(voxcl.gaussian(cupy.asarray(VOLUME), 1))
        gc.collect()
        assert_allclose(result.get(), blurred(VOLUME), atol=1e-6)


def test_cupy_memory_and_descriptors_come_back(cupy):
    def in_use():
        gc.collect()
        voxcl.get_engine().trim()
        return -cupy.cuda.runtime.memGetInfo()[0], len(os.listdir("/proc/self/fd"))

    source = cupy.zeros((16, 1024, 1024), np.float32)
    cupy.from_dlpack(voxcl.gaussian(source, 1))
    memory, files = in_use()
    results = [cupy.from_dlpack(voxcl.gaussian(source, 1)) for _ in range(20)]
    assert in_use()[0] >= memory + 19 * source.nbytes
    results.clear()
    assert in_use()[1] <= files
    assert in_use()[0] < memory + 2 * source.nbytes


def test_cupy_by_the_host_past_the_budget(cupy):
    with voxcl.Engine(memory=4096), pytest.warns(voxcl.ResultWarning, match="through the host"):
        for change in LAYOUTS.values():
            result = cupy.from_dlpack(voxcl.image(change(cupy.asarray(FILM))))
            assert_array_equal(result.get(), change(FILM))


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_ndimage_gives_arrays_of_the_same_library(library, request):
    module = request.getfixturevalue(library)
    source = module.asarray(VOLUME, **({"device": "cuda"} if library == "torch" else {}))
    for name, args in [("gaussian_filter", (1,)), ("median_filter", (3,)), ("zoom", (1.5,))]:
        found = getattr(voxcl.ndimage, name)(source, *args)
        assert type(found) is type(source) and found.device == source.device
        assert_allclose(found.tolist(), getattr(ndi, name)(VOLUME, *args), atol=1e-4)
    labels, count = voxcl.ndimage.label(source > 0.8)
    expected, expected_count = ndi.label(VOLUME > 0.8)
    assert labels.device == source.device and count == expected_count
    assert_array_equal(labels.tolist(), expected)


def test_torch_in_and_out(torch):
    source = torch.from_numpy(VOLUME).cuda()
    image = voxcl.gaussian(source, 1)
    ways = torch.from_dlpack, lambda i: torch.as_tensor(i, device="cuda")
    for result in [way(image) for way in ways] + [_device.array_like(image, source)]:
        assert result.is_cuda and result.data_ptr() == address_of(image)
        assert_allclose(result.cpu(), blurred(VOLUME), atol=1e-6)
    assert_array_equal(voxcl.image(source, "cyx"), VOLUME.transpose(1, 2, 0))
    assert torch.equal(torch.from_dlpack(voxcl.image(source) > 0.5), source > 0.5)


def test_torch_and_images_from_the_host(torch):
    image = voxcl.gaussian(VOLUME, 1)
    assert not torch.from_dlpack(image).is_cuda
    assert_array_equal(torch.from_dlpack(image.to_cuda()).cpu(), image)


def test_torch_stream_is_waited_for(torch):
    array, later = torch.zeros(VOLUME.shape, device="cuda"), torch.from_numpy(VOLUME).cuda()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        array.copy_(later)
        assert_array_equal(voxcl.image(array), VOLUME)


def test_torch_refusals_name_their_cause(torch):
    with pytest.raises(voxcl.ArgumentError, match="detach"):
        voxcl.image(torch.zeros(3, device="cuda", requires_grad=True))
    with pytest.raises(voxcl.ArgumentError, match="bfloat16"):
        voxcl.image(torch.zeros(3, device="cuda", dtype=torch.bfloat16))


def test_torch_and_cupy_in_the_manual(torch, cupy, root, tmp_path, monkeypatch):
    page = (root / "docs/gpu-arrays.md").read_text("utf-8")
    voxcl.write(voxcl.image(VOLUME, spacing=1, unit="mm"), tmp_path / "scan.nii.gz")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert names["labels"].is_cuda and names["tensor"].is_contiguous()
    assert_allclose(names["tensor"].cpu(), blurred(VOLUME), atol=1e-6)


@pytest.mark.parametrize("width", [48, 53])
def test_jax_in_and_out(width, jax):
    source = jax.device_put(VOLUME[..., :width])
    image = voxcl.gaussian(source, 1)
    for result in (jax.dlpack.from_dlpack(image), _device.array_like(image, source)):
        assert result.device == source.device
        assert (result.unsafe_buffer_pointer() == address_of(image)) == (width % 16 == 0)
        assert_allclose(result, blurred(VOLUME[..., :width]), atol=1e-6)
