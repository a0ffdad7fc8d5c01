"""stabilize: known shifts and turns of noisy films, each kind of reference, and what it refuses."""

import numpy as np
import pytest
from engines import within
from results import table
from scipy import ndimage as ndi

import voxcl


def texture(shape, sigma=1.5):
    a = ndi.gaussian_filter(np.random.default_rng(0).normal(size=shape), sigma, mode="wrap")
    return 1000 + 100 * a / a.std()


def film(scene, shifts, noise=10):
    """Each shift is in the array's order. What leaves one edge is not seen again."""
    spectrum = np.fft.fftn(scene)
    frames = np.stack([np.fft.ifftn(ndi.fourier_shift(spectrum, by)).real for by in shifts])
    frames = frames[(slice(None), *(slice(n // 8, -n // 8) for n in scene.shape))]
    return np.float32(frames + np.random.default_rng(1).normal(0, noise, frames.shape))


def shifts_of(result):
    return np.stack([result.values[f"shift_{axis}"] for axis in result.axes.strip("tc")], -1)


SHIFTS = np.vstack([[0, 0], np.random.default_rng(3).uniform(-24, 24, (7, 2))])
FILM = film(texture((128, 160)), SHIFTS)


@pytest.mark.parametrize("metric", ["correlation", "mi", "ncc", "mse"])
def test_known_shifts_are_found_to_a_twentieth_of_a_pixel(metric):
    still = voxcl.stabilize(voxcl.image(FILM, "tyx"), metric=metric)
    assert np.abs(shifts_of(still) - SHIFTS).max() < 0.05
    assert np.asarray(still)[:, 26:-26, 26:-26].std(0).mean() < 12
    np.testing.assert_array_equal(still[0], FILM[0])


@pytest.mark.parametrize(
    ("reference", "zero"),
    [(3, SHIFTS[3] / 3), (-1, SHIFTS[-1] / 3), ("mean", SHIFTS.mean(0) / 3), ("previous", 0)],
)
def test_shifts_count_from_the_reference(reference, zero):
    frames = voxcl.image(film(texture((128, 160)), SHIFTS / 3), "tyx")
    assert (
        np.abs(shifts_of(voxcl.stabilize(frames, reference=reference)) - SHIFTS / 3 + zero).max()
        < 0.05
    )


def test_shifts_are_in_the_unit_and_along_the_images_own_axes():
    shifts = np.array([[0, 0, 0], [1.3, -4.2, 2.6], [-0.6, 3.5, -5.1]])
    geometry = {"spacing": (2, 0.5, 0.25), "unit": "um", "direction": np.diag([-1, -1, 1])}
    frames = voxcl.image(film(texture((24, 64, 64)), shifts), "tzyx", **geometry)
    assert np.abs(shifts_of(voxcl.stabilize(frames)) / geometry["spacing"] - shifts).max() < 0.05


def test_a_rigid_motion_is_reported_about_the_middle():
    scene, angles = texture((128, 160), 2.5), np.array([0, 4, -7])
    turned = [ndi.shift(ndi.rotate(scene, -a, reshape=False), (a / 2, a / 3)) for a in angles]
    still = voxcl.stabilize(voxcl.image(np.stack(turned)[:, 20:-20, 20:-20], "tyx"), model="rigid")
    np.testing.assert_allclose(still.values["angle_z"], angles, atol=0.03)
    np.testing.assert_allclose(shifts_of(still), np.outer(angles, [1 / 2, 1 / 3]), atol=0.05)


def test_bleaching_and_light_that_stays_put_are_not_followed():
    y, x = np.indices(FILM.shape[1:])
    lamp = 2000 * np.exp(-((y - 40) ** 2 + (x - 70) ** 2) / 80**2)
    frames = FILM * np.linspace(1, 0.4, len(FILM))[:, None, None] + lamp
    assert np.abs(shifts_of(voxcl.stabilize(voxcl.image(frames, "tyx"))) - SHIFTS).max() < 0.2


def test_a_slow_drift_is_followed_far_and_through_several_batches():
    shifts = np.outer(np.arange(300), [0.02, -0.07])
    frames = film(texture((64, 64)), shifts, noise=3)
    assert np.abs(shifts_of(voxcl.stabilize(voxcl.image(frames, "tyx"))) - shifts).max() < 0.05


def test_all_channels_follow_the_one_that_is_chosen():
    both = voxcl.image(np.stack([FILM[:1].repeat(8, 0) * 5, FILM], -1), "tyxc")
    assert np.abs(shifts_of(voxcl.stabilize(both, channel=0))).max() < 0.02
    still = voxcl.stabilize(both, channel=1)
    assert np.abs(shifts_of(still) - SHIFTS).max() < 0.05
    expected = ndi.shift(FILM[0] * 5, -shifts_of(still)[2], order=1)
    np.testing.assert_allclose(still[2, 26:-26, 26:-26, 0], expected[26:-26, 26:-26], rtol=1e-5)


def test_a_mask_chooses_what_is_followed():
    frames = film(texture((128, 160)), SHIFTS / 8)
    frames[..., 50:] = frames[0, :, 50:]
    mask = np.broadcast_to(np.arange(frames.shape[2]) < 40, frames.shape[1:])
    still = voxcl.stabilize(voxcl.image(frames, "tyx"), mask=mask)
    assert np.abs(shifts_of(still) - SHIFTS / 8).max() < 0.05


def test_a_blank_time_point_is_not_moved():
    frames = FILM.copy()
    frames[4] = 0
    expected = np.where(np.arange(8)[:, None] == 4, 0, SHIFTS)
    assert np.abs(shifts_of(voxcl.stabilize(voxcl.image(frames, "tyx"))) - expected).max() < 0.05


def test_the_command_saves_the_table_and_keeps_the_type_that_is_asked_for(voxcl, tmp_path):
    np.save(tmp_path / "film.npy", FILM)
    chain = (
        "run film.npy --axes tyx --spacing 0.5um stabilize type=uint16 -o still.npy -o drift.csv"
    )
    voxcl(*chain.split())
    rows = table(tmp_path / "drift.csv")
    np.testing.assert_array_equal(rows["t"], range(8))
    np.testing.assert_allclose(rows["shift_x"], SHIFTS[:, 1] / 2, atol=0.025)
    assert np.all(rows["metric_after"] >= rows["metric_before"])
    assert np.load(tmp_path / "still.npy").dtype == np.uint16


@pytest.mark.extra
def test_a_film_may_be_larger_than_the_devices_memory():
    shifts = np.outer(np.arange(36) % 4, [1, -2])
    scene = np.float32(texture((1024, 1024), 3))
    frames = voxcl.image(np.stack([np.roll(scene, by, (0, 1)) for by in shifts]), "tyx")
    with within(128 << 20) as on, on:
        still = voxcl.stabilize(frames)
        assert voxcl.Request(still).run().peak_device_bytes <= 128 << 20
        assert np.abs(shifts_of(still) - shifts).max() < 0.05


@pytest.mark.parametrize(
    ("frames", "axes", "params", "words"),
    [
        (FILM, "zyx", {}, "no time; .* --?axes|no time; .*axes="),
        (FILM * 0, "tyx", {}, "the image is constant"),
        (FILM * np.arange(8)[:, None, None], "tyx", {}, "the reference is constant"),
        (FILM, "tyx", {"reference": 8}, "reference: '8' is not .* 0 to 7"),
        (FILM, "tyx", {"reference": "first"}, "reference: 'first' is not mean, previous"),
        (FILM, "tyx", {"channel": 1}, "channel: 1 is outside"),
        (FILM, "tyx", {"mask": FILM[0] * 0}, "mask: it is empty"),
    ],
)
def test_refusals(frames, axes, params, words):
    with pytest.raises(voxcl.ArgumentError, match=f"^stabilize: .*({words})"):
        voxcl.stabilize(voxcl.image(frames, axes), **params).compute()


def test_a_smooth_scene_with_noise_is_followed_as_well():
    frames = film(texture((256, 256), 8), SHIFTS, noise=3)
    assert np.abs(shifts_of(voxcl.stabilize(voxcl.image(frames, "tyx"))) - SHIFTS).max() < 0.05
