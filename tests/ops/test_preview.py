"""What a preview shows. Its layout and window for plain images are in the registry's tests."""

import numpy as np
import pytest
from engines import assert_same_bits, engine
from PIL import Image

import voxcl
from bench.library import Error, image


def preview(source, **params):
    return engine().get(source.op("preview", **params))


def is_grey(picture):
    return np.ptp(picture, axis=-1) == 0


@pytest.mark.parametrize(
    ("shape", "spacing", "size"),
    [
        ((2, 3), (), (172, 258)),
        ((3000, 7001), (), (439, 1024)),
        ((100, 300), (1, 3), (300, 300)),
        ((1, 100_000), (), (1, 1024)),
        ((10, 64, 128), (0.5, 0.5, 4), (160, 256 + 8 + 256 + 8 + 128)),
    ],
)
def test_size_is_true_to_the_spacing(shape, spacing, size):
    spacing = (*spacing, 1)[:3] if spacing else ()
    assert preview(image(np.zeros(shape, np.uint8), spacing=spacing)).shape == (*size, 3)


def test_a_photo_keeps_its_colours(voxcl, samples, tmp_path):
    voxcl("run", samples / "png/chelsea.png", "preview", "-o", "a.png")
    found, photo = (Image.open(path) for path in (tmp_path / "a.png", samples / "png/chelsea.png"))
    assert_same_bits(np.asarray(found), np.asarray(photo))


def test_objects_are_outlined_or_filled_in_their_own_colours():
    labels = np.zeros((200, 300), np.uint32)
    labels[20:60, 30:90], labels[20:60, 90:120] = 2**24, 2**24 + 1
    scan, objects = image(np.float32(labels > 0)), image(labels, role="labels")
    outlined, filled = preview(scan, labels=objects), preview(objects)
    edges = labels > 0
    edges[21:59, 31:89] = edges[21:59, 91:119] = False
    assert_same_bits(~is_grey(outlined), edges)
    assert_same_bits(~is_grey(filled), labels > 0)
    assert_same_bits(outlined[edges], filled[edges])
    assert np.abs(filled[40, 50].astype(int) - filled[40, 100]).max() > 100


def test_the_way_a_volume_is_stored_does_not_show():
    a = np.random.default_rng(0).random((9, 15, 33), np.float32)
    a[-1] = 2  # the top of the head
    expected = preview(image(a, spacing=(1, 2, 3), direction=np.eye(3).ravel()))
    stored = a.transpose(2, 0, 1)[:, ::-1]
    found = preview(image(stored, spacing=(2, 3, 1), direction=[0, 0, 1, 1, 0, 0, 0, -1, 0]))
    assert_same_bits(found, expected)
    assert (expected[14, 300] == 255).all()


@pytest.mark.parametrize("order", ["rising", "falling", "shuffled"])
def test_the_window_leaves_out_half_a_percent_at_each_end(order):
    tail = 1.05 ** np.arange(500)  # so that a neighbouring rank would show
    values = np.sort(np.float32([*-tail, *np.linspace(-1, 1, 59_000) * tail[199], *tail]))
    low, high = values[300], values[-301]
    step = -1 if order == "falling" else 1
    a = np.random.default_rng(0).permutation(values) if order == "shuffled" else values[::step]
    a = a.reshape(200, 300)
    expected = np.clip((a - low) / (high - low), 0, 1) * 255
    assert np.abs(preview(image(a))[..., 0] - expected).max() < 0.51


def test_a_few_bright_pixels_neither_vanish_nor_darken_the_rest():
    a = np.zeros((200, 300), np.float32)
    a[5, 5], a[6, 6] = 1000, np.nan
    assert preview(image(a))[[0, 5, 6], [0, 5, 6], 0].tolist() == [0, 255, 32]
    a[100:] = 10
    assert preview(image(a))[150, 0, 0] > 250


def test_labels_must_share_the_grid():
    with pytest.raises(Error, match=r"labels: .* resample size="):
        image(np.zeros((4, 9))).op("preview", labels=np.zeros((4, 8)))


def test_a_window_sets_black_and_white():
    ct = image(np.tile(np.int16([-1000, -160, 40, 240, 900]).repeat(60), (20, 1)))
    assert preview(ct, window="abdomen")[0, ::60, 0].tolist() == [0, 0, 128, 255, 255]
    assert preview(ct, window="-1000,1550")[0, ::60, 0].tolist() == [0, 84, 104, 124, 190]
    for wrong, words in [("lungs", "window: .*'lung'"), ("400,40", "window: .*lower first")]:
        with pytest.raises(Error, match=words):
            ct.op("preview", window=wrong)


def test_a_second_image_is_placed_by_world_coordinates():
    a = np.zeros((200, 300), np.float32)
    a[40:100, 60:140] = 5
    fixed = image(a, spacing=(1, 1, 1), origin=(0, 0, 0))
    moved = image(80 * a[::2, ::2], spacing=(2, 2, 1), origin=(20.5, 0.5, 0))
    row = preview(fixed, over=moved)[70, [30, 70, 110, 150]]
    assert row.tolist() == [[0, 0, 0], [0, 255, 0], [255, 255, 255], [255, 0, 255]]
    squares = preview(fixed, over=moved, checkers=True)
    assert is_grey(squares).all()
    assert squares[[70, 50], 70, 0].tolist() == [255, 0]


def marks_on(shape, **geometry):
    """Where they are white."""
    return preview(image(np.zeros(shape, np.uint8), **geometry))[..., 0] == 255


def test_the_side_that_is_marked_l_is_the_patients_left():
    for x_points in (1, -1):
        a = np.zeros((256, 256), np.float32)
        a[:60, 128:][...] = 1
        direction = np.diag([x_points, 1, 1]).ravel()
        scan = image(a[:, ::x_points], spacing=(2, 2, 2), unit="mm", direction=direction)
        white = preview(scan)[..., 0] == 255
        assert white[40, 200] and not white[40, 50]
        letter = white[121:135:2, 242:252:2]
        assert letter.sum() == 11 and letter[:, 0].all() and letter[-1].all()


def test_the_scale_bar_has_a_round_length():
    assert marks_on((256, 400), spacing=(0.25, 0.25, 1), unit="um")[250].sum() == 20 / 0.25
    assert not marks_on((256, 400), spacing=(0.25, 0.25, 1)).any()
    scan = image(np.zeros((256, 400), np.uint8), spacing=(1, 1, 1), unit="mm")
    assert np.ptp(preview(scan, marks=False)) == 0


@pytest.mark.parametrize("name", ["a.nii", "a.mha"])
def test_a_file_that_makes_up_its_geometry_gets_no_marks(tmp_path, name):
    voxcl.write(np.zeros((256, 256), np.uint8), tmp_path / name)
    assert np.asarray(voxcl.preview(voxcl.read(tmp_path / name))).max() < 255
