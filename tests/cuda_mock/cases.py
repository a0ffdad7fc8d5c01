"""CUDA's arrays, against the mock. tests/python/test_cuda_mock.py runs these in a process of their
own, which has the mock as its CUDA library and as an OpenCL layer."""

import gc
import itertools
import os
import threading
import time
import warnings

import library
import numpy as np
import pytest
from library import OTHER, SHARED, counter, from_dlpack, to_device
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy import ndimage as ndi

import voxcl
import voxcl.ndimage
from voxcl import _device

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(19)
VOLUME = RNG.random((5, 7, 19), np.float32)
FILM = RNG.integers(60000, size=(3, 4, 6, 150), dtype=np.uint16)
BY_HOST = "passes through the host"


def sharing(**options):
    """Only a device with memory of its own shares with CUDA."""
    return voxcl.Engine(force="copy", **options)


def collect(engine):
    gc.collect()
    engine.trim()


def open_files():
    return len(os.listdir("/proc/self/fd"))


def assert_all_freed():
    deadline = time.monotonic() + 10  # OpenCL frees a buffer on a thread of its own
    while counter("live").value and time.monotonic() < deadline:
        time.sleep(0.001)
    assert counter("live").value == 0


@pytest.fixture(scope="module")
def engine():
    return sharing()


@pytest.fixture(autouse=True)
def clean(engine):
    for name in ("created", "device_bytes", "host_bytes", "misuses", "countdown", "is_old"):
        counter(name).value = 0
    with engine:
        yield
    collect(engine)
    assert counter("misuses").value == 0
    assert_all_freed()


def negated(array):
    return -voxcl.image(array)


def test_one_copy_in_and_none_out():
    image = negated(to_device(VOLUME))
    report = voxcl.Request(image).run()
    first, second = from_dlpack(image), from_dlpack(image)
    assert_array_equal(first.view, -VOLUME)
    assert (image.__dlpack_device__(), first.device) == ((2, SHARED), SHARED)
    assert (first.address, first.flags) == (second.address, library.READ_ONLY)
    assert (counter("device_bytes").value, counter("host_bytes").value) == (VOLUME.nbytes, 0)
    assert (report.uploaded_bytes, report.downloaded_bytes, counter("created").value) == (0, 0, 2)


LAYOUTS = {
    "whole": lambda a: a,
    "one time point": lambda a: a[1],
    "one row": lambda a: a[1, 2, 3],
    "one column": lambda a: a[1, 2, :, 3],
    "aligned rows": lambda a: a.reshape(-1)[:640].reshape(4, 5, 32),
    "cropped": lambda a: a[1:, 1:, 2:, 3:-9],
    "every other row": lambda a: a[:, :, ::4],
    "rows that do not divide a plane": lambda a: a[:, ::2, :5:4],
    "every other sample": lambda a: a[..., ::2],
    "far apart": lambda a: a[::2, ::3, ::5, ::149],
    "reversed": lambda a: a[::-1, :, ::-2, ::-1],
    "transposed": lambda a: a.transpose(3, 1, 0, 2),
    "transposed crop": lambda a: a[:, 1:, ::-2, 5:9].T,
    "broadcast": lambda a: np.broadcast_to(a[:1, :, :1], a.shape),
    "one sample repeated": lambda a: np.broadcast_to(a[1, 1, 1, 1:2], (4, 9)),
    "overlapping windows": lambda a: sliding_window_view(a[0, 0, :, :20], 4, axis=1),
}


@pytest.mark.parametrize("wrap", [lambda array: array, library.Interface])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_goes_in_as_a_snapshot(layout, wrap):
    whole = to_device(FILM)
    image = voxcl.image(wrap(whole.arranged(LAYOUTS[layout])))
    whole.view[...] = 0
    assert counter("host_bytes").value == 0
    assert 0 < counter("device_bytes").value <= FILM.nbytes
    assert_array_equal(from_dlpack(image).view, LAYOUTS[layout](FILM))
    assert_array_equal(image, LAYOUTS[layout](FILM))


@pytest.mark.parametrize("dtype", [*"BHfd"])
def test_negative_strides_as_cupy_gives_them(dtype):
    host = FILM.astype(dtype)
    view = LAYOUTS["reversed"](to_device(host).view)
    assert_array_equal(voxcl.image(library.UnsignedArray(view)), LAYOUTS["reversed"](host))


def test_managed_memory_is_cudas_too():
    array = to_device(VOLUME)
    array.__dlpack_device__ = lambda: (13, SHARED)
    assert_array_equal(from_dlpack(voxcl.image(array)).view, VOLUME)


def test_random_views_and_axes():
    host = RNG.integers(255, size=(3, 4, 5, 6, 70), dtype=np.uint8)
    whole = to_device(host)
    for _ in range(150):
        steps = RNG.choice([-40, -2, -1, 1, 1, 1, 3], 5)
        key = tuple(slice(int(RNG.integers(3)), None, int(step)) for step in steps)
        order, axes = RNG.permutation(5), "".join(RNG.permutation(list("tzyxc")))
        view = whole.arranged(lambda a: a[key].transpose(order))  # noqa: B023
        assert_array_equal(voxcl.image(view, axes), voxcl.image(host[key].transpose(order), axes))


@pytest.mark.parametrize("dtype", [*"?bBhHiIqQefd"])
def test_every_type_comes_back(dtype):
    host = (VOLUME * 100 * (VOLUME > 0.5)).astype(dtype)
    for change in (np.asarray, np.transpose):
        back = from_dlpack(voxcl.image(to_device(host).arranged(change))).view
        assert_array_equal(back, change(host), strict=True)


def test_a_mask_comes_out_as_zeros_and_ones():
    host = (VOLUME > 0.5).astype(np.uint8) * 255
    mask = voxcl.image(to_device(host), role="mask")
    assert_array_equal(from_dlpack(mask).view.view(np.uint8), host // 255)
    assert_array_equal(voxcl.image(mask, role="intensity"), host)


@pytest.mark.parametrize("stream", [1, 2, 0x7000])
@pytest.mark.parametrize("protocol", ["dlpack", "old dlpack", "interface"])
def test_the_copy_follows_the_producers_stream(protocol, stream):
    array, later = to_device(np.zeros_like(VOLUME), stream=stream), to_device(VOLUME)
    library.copy_later(array.address, later.address, VOLUME.nbytes, stream)
    assert not array.view.any()
    given = {"old dlpack": library.OldArray(array.view, stream=stream), "dlpack": array}
    assert_array_equal(voxcl.image(given.get(protocol) or library.Interface(array)), VOLUME)


@pytest.mark.parametrize("then", ["reuse", "free"])
def test_memory_waits_for_a_consumer_that_has_work_in_flight(then, engine):
    kept, result = to_device(np.zeros(19, np.float32)), from_dlpack(negated(to_device(VOLUME)))
    address = result.address
    library.copy_later(kept.address, address, kept.view.nbytes, 0x7000)
    del result
    if then == "reuse":
        others = [from_dlpack(negated(to_device(VOLUME + 1))) for _ in range(3)]
        assert address in [other.address for other in others]
    else:
        collect(engine)
    library.synchronize(0x7000)
    assert_array_equal(kept.view, -VOLUME[0, 0])


@pytest.mark.parametrize("consume", [from_dlpack, library.from_interface])
def test_any_order_of_deletion(consume):
    for order in itertools.permutations(["source", "image", "engine", "result"]):
        held = {"source": to_device(VOLUME), "engine": sharing()}
        with held["engine"]:
            held["image"] = voxcl.image(held["source"])
            held["result"] = consume(held["image"])
        for name in order:
            del held[name]
            voxcl.image(to_device(VOLUME + 1))
            if "result" in held:
                assert_array_equal(held["result"].view, VOLUME)
            elif "image" in held:
                assert_array_equal(held["image"], VOLUME)


def test_engines_in_turn_use_one_context():
    before = counter("contexts").value
    for _ in range(8):
        with sharing():
            assert_array_equal(from_dlpack(negated(to_device(VOLUME))).view, -VOLUME)
        gc.collect()
    assert counter("contexts").value - before <= 2  # the last array is let go at the next call


def test_a_consumer_may_let_go_on_any_thread_or_never_take_the_capsule():
    image = voxcl.image(to_device(VOLUME))
    image.__dlpack__(), image.__dlpack__(max_version=(1, 0))
    results = [from_dlpack(image)]
    assert_array_equal(results[0].view, VOLUME)
    thread = threading.Thread(target=results.clear)
    thread.start()
    thread.join()


def test_an_image_is_still_of_use_after_it_has_gone_out():
    image = negated(to_device(VOLUME))
    result = from_dlpack(image)
    assert_array_equal(from_dlpack(-image).view, VOLUME)
    assert_array_equal(result.view, -VOLUME)
    assert_array_equal(np.from_dlpack(image, device="cpu"), -VOLUME)


def test_blocks_are_reused():
    source = to_device(VOLUME)
    for _ in range(10):
        assert_array_equal(from_dlpack(negated(source)).view, -VOLUME)
    assert counter("created").value == 2


def test_many_arrays_do_not_use_up_the_file_descriptors():
    """The driver has one open for each shared block."""
    images = [voxcl.image(to_device(VOLUME + i)) for i in range(300)]
    results = [from_dlpack(-image) for image in images]
    assert 256 <= counter("created").value < 260 and counter("host_bytes").value == 0
    for i, (image, result) in enumerate(zip(images, results, strict=True)):
        assert_array_equal(result.view, -(VOLUME + i))
        assert_array_equal(from_dlpack(image).view, VOLUME + i)


def test_an_array_past_the_budget_goes_to_the_host():
    host = RNG.random((40, 32, 32), np.float32)
    with sharing(memory=400_000):
        source = to_device(host)
        kept = [voxcl.image(source), voxcl.image(source)]
        with pytest.warns(voxcl.ResultWarning, match="do not fit the engine's memory budget"):
            third = voxcl.image(source)
        assert counter("created").value == 2
        kept.clear()
        assert_array_equal(third, host)
        assert_array_equal(voxcl.image(source), host)
        assert counter("created").value == 2


def test_tiled_work_reads_and_gives_cuda_arrays():
    host = RNG.random((40, 32, 32), np.float32)
    image = negated(to_device(host))
    with sharing(memory=100_000):
        assert voxcl.Request(image).run().tiles > 1
        with pytest.warns(voxcl.ResultWarning, match=BY_HOST):
            assert_array_equal(from_dlpack(image).view, -host)


def test_an_old_consumer_gets_packed_rows():
    odd, even = voxcl.image(to_device(VOLUME)), voxcl.image(to_device(VOLUME[..., :16]))
    for image, is_shared in ((odd, False), (even, True), (odd.to_cuda(), False)):
        old, new = from_dlpack(image, versioned=False), from_dlpack(image)
        assert old.view.flags.c_contiguous and (old.address == new.address) == is_shared
        assert_array_equal(old.view, new.view)
    assert counter("host_bytes").value == 0


def test_a_copy_is_the_callers_to_write():
    image = voxcl.image(to_device(VOLUME))
    for own in (from_dlpack(image, copy=True), from_dlpack(image.to_cuda(), copy=True)):
        assert own.flags == library.IS_COPIED and own.view.flags.c_contiguous
        own.view[...] = 0
    from_dlpack(image.to_cuda(copy=True)).view[...] = 0
    assert_array_equal(from_dlpack(image, copy=False).view, VOLUME)
    with pytest.raises(BufferError, match="without a copy"):
        from_dlpack(image, versioned=False, copy=False)


def test_an_image_from_the_host_stays_there_unless_it_is_asked_for():
    host = RNG.random((40, 32, 32), np.float32)
    image = negated(host)
    assert image.__dlpack_device__() == (1, 0)
    assert not hasattr(image, "__cuda_array_interface__")
    for result in (from_dlpack(image.to_cuda()), from_dlpack(image, dl_device=(2, SHARED))):
        assert_array_equal(result.view, -host)
    assert (counter("created").value, counter("host_bytes").value) == (1, 0)
    assert_array_equal(np.from_dlpack(image), -host)
    assert_array_equal(from_dlpack(voxcl.image(VOLUME).to_cuda()).view, VOLUME)


def test_results_go_where_their_images_came_from():
    there = voxcl.image(to_device(VOLUME), metadata={"label_1": "cell"})
    described = voxcl.image(there, spacing=2)
    for image in (there, described, voxcl.image(VOLUME) + there, voxcl.otsu(there)):
        assert image.__dlpack_device__() == (2, SHARED)
    assert (described.spacing, described.label_names) == ((2, 2, 2), {1: "cell"})
    assert counter("host_bytes").value == 0
    assert voxcl.correlate(VOLUME, to_device(VOLUME[0, :3, :3])).__dlpack_device__() == (1, 0)


def test_ndimage_takes_and_gives_cuda_arrays():
    found = voxcl.ndimage.maximum_filter(to_device(VOLUME), 3)
    assert_array_equal(found.view, ndi.maximum_filter(VOLUME, 3))
    labels, count = voxcl.ndimage.label(to_device(VOLUME > 0.8))
    assert_array_equal(labels.view, ndi.label(VOLUME > 0.8)[0])
    assert count == labels.view.max() and counter("host_bytes").value == 0


def test_array_like():
    model = to_device(VOLUME)
    assert _device.is_on_device(model) and _device.is_on_device(library.Interface(model))
    assert not any(map(_device.is_on_device, (VOLUME, [1], None, voxcl.image(model))))
    result = _device.array_like(negated(model), model)
    assert (type(result), result.flags) == (library.Array, 0)
    assert_array_equal(result.view, -VOLUME)
    assert _device.array_like(negated(model), model, contiguous=True).view.flags.c_contiguous


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_device_that_cannot_share_goes_through_the_host_and_says_so(layout):
    host = LAYOUTS[layout](FILM)
    with voxcl.Engine():
        with pytest.warns(voxcl.ResultWarning, match=f"{BY_HOST}.*works in the host's memory"):
            image = voxcl.image(to_device(FILM).arranged(LAYOUTS[layout]))
        with pytest.warns(voxcl.ResultWarning, match=BY_HOST):
            result = from_dlpack(image)
    assert_array_equal(result.view, host)
    assert (result.device, result.flags, counter("created").value) == (SHARED, library.IS_COPIED, 0)


def test_a_driver_without_the_extension_goes_through_the_host():
    counter("is_old").value = 1
    with sharing(), pytest.warns(voxcl.ResultWarning, match="lacks cl_khr_external_memory"):
        result = from_dlpack(negated(to_device(VOLUME)))
    assert_array_equal(result.view, -VOLUME)
    assert (counter("created").value, counter("host_bytes").value) == (0, 2 * VOLUME.nbytes)


def test_an_array_of_another_gpu_goes_back_there():
    with pytest.warns(voxcl.ResultWarning, match="on CUDA device 0, and the engine on device 1"):
        result = from_dlpack(negated(to_device(VOLUME, OTHER)))
    assert result.device == OTHER
    assert_array_equal(result.view, -VOLUME)


@pytest.mark.parametrize("change", [np.asarray, np.flip])
def test_each_call_may_fail(change, engine):
    """The result is right or the failure is reported, and nothing leaks."""
    source, outcomes = to_device(VOLUME).arranged(change), set()
    from_dlpack(negated(source))
    collect(engine)
    files = open_files()
    for count in itertools.count(1):
        counter("countdown").value = count
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            try:
                assert_array_equal(from_dlpack(negated(source)).view, -change(VOLUME))
                outcomes.add("by the host" if told else "shared")
            except voxcl.Error as error:
                assert "cannot" in str(error)
                outcomes.add("error")
        has_struck = counter("countdown").value == 0
        counter("countdown").value = 0
        collect(engine)
        assert open_files() == files
        if not has_struck:
            break
    assert count > 15 and {"by the host", "shared"} <= outcomes


BAD = {
    "complex64 is not a pixel type": lambda: to_device(VOLUME.astype(np.complex64)),
    "1 to 5 axes": lambda: to_device(np.float32(1)),
    "foreign order": lambda: library.Interface(to_device(VOLUME), typestr=">f4"),
    "lose its mask": lambda: library.Interface(to_device(VOLUME), mask=object()),
    "multiples of 4 bytes": lambda: library.Interface(to_device(VOLUME), strides=(6, 6, 6)),
    "too large": lambda: library.Interface(to_device(VOLUME), strides=(2**62, 4, 4)),
    "strides cannot be": lambda: library.Interface(to_device(VOLUME), strides=(2**64, 4, 4)),
    "shape cannot be": lambda: library.Interface(to_device(VOLUME), shape=(2**63, 1)),
    "address cannot be": lambda: library.Interface(to_device(VOLUME), data=(2**64, False)),
    "stream cannot be": lambda: library.Interface(to_device(VOLUME), stream=2**64),
    "2 strides for 3 axes": lambda: library.Interface(to_device(VOLUME), strides=(4, 4)),
    "knows of no memory": lambda: library.Interface(library.Array(VOLUME)),
    "cannot have z = 0": lambda: to_device(VOLUME[:0]),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_array_is_refused_by_its_cause(cause):
    with pytest.raises(voxcl.ArgumentError, match=cause):
        voxcl.gaussian(BAD[cause](), 1)


@pytest.mark.parametrize("device", [-1, 2, "cuda"])
def test_a_bad_device_is_refused(device):
    with pytest.raises(voxcl.ArgumentError, match="CUDA device"):
        voxcl.image(VOLUME).to_cuda(device)
