"""Plain Zarr arrays against zarr-python and tensorstore, and what becomes of bad stores."""

import json
import os
import shutil

import numcodecs
import numpy as np
import pytest
import tensorstore
import zarr
from file_checks import TYPES, assert_reads, assert_same, noise, refusal
from zarr import codecs

import voxcl as library

A = noise((9, 21, 35), "uint16")
CHUNKS = (4, 8, 16)


def read(path, **options):
    return np.asarray(library.read(path, **options))


def with_tensorstore(path, version=3, **spec):
    driver = "zarr3" if version == 3 else "zarr"
    return tensorstore.open({"driver": driver, "kvstore": f"file://{path}/", **spec}).result()


def edit(path, **fields):
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


@pytest.fixture
def store(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=A, chunks=CHUNKS)
    return tmp_path / "a.zarr"


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("dtype", [*TYPES, "float16"])
def test_every_type_both_ways(tmp_path, dtype, version):
    a = noise((3, 70, 131), dtype)
    zarr.create_array(tmp_path / "a.zarr", data=a, chunks=(2, 32, 50), zarr_format=version)
    image = library.read(tmp_path / "a.zarr")
    library.write(image, tmp_path / "b.zarr", zarr_format=version)
    assert_same(np.asarray(image), a)
    assert_same(zarr.open_array(tmp_path / "b.zarr", zarr_format=version)[:], a)
    assert_same(with_tensorstore(tmp_path / "b.zarr", version).read().result(), a)


FORMS = {
    "raw": {"compressors": None},
    "gzip": {"compressors": codecs.GzipCodec()},
    "blosc": {"compressors": codecs.BloscCodec(cname="lz4", shuffle="bitshuffle")},
    "checksum last": {"compressors": [codecs.ZstdCodec(checksum=True), codecs.Crc32cCodec()]},
    "checksum first": {"compressors": [codecs.Crc32cCodec(), codecs.GzipCodec()]},
    "big-endian": {"serializer": codecs.BytesCodec(endian="big")},
    "transposed": {"filters": [codecs.TransposeCodec(order=(1, 2, 0))]},
    "dotted keys": {"chunk_key_encoding": {"name": "default", "separator": "."}},
    "old keys": {"chunk_key_encoding": {"name": "v2", "separator": "/"}},
    "shards": {"shards": (8, 16, 32)},
    "index first": {"shards": {"shape": (8, 8, 48), "index_location": "start"}},
    "one chunk": {"chunks": A.shape},
    "planes": {"chunks": (1, *A.shape[1:])},
    "2 raw": {"zarr_format": 2, "compressors": None},
    "2 Fortran": {"zarr_format": 2, "order": "F"},
    "2 nested": {"zarr_format": 2, "chunk_key_encoding": {"name": "v2", "separator": "/"}},
    "2 zlib": {"zarr_format": 2, "compressors": numcodecs.Zlib()},
    "2 gzip": {"zarr_format": 2, "compressors": numcodecs.GZip()},
    "2 bz2": {"zarr_format": 2, "compressors": numcodecs.BZ2()},
    **{
        f"2 blosc {name}": {"zarr_format": 2, "compressors": numcodecs.Blosc(name)}
        for name in ["blosclz", "lz4hc", "zlib", "zstd"]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_whole_and_by_box(tmp_path, form):
    zarr.create_array(tmp_path / "a.zarr", data=A // 300, **{"chunks": CHUNKS, **FORMS[form]})
    assert_same(read(tmp_path / "a.zarr"), A // 300)
    request = library.Request()
    box = request.get(library.read(tmp_path / "a.zarr"), np.s_[3:9, 7:17, 15:34])
    request.run()
    assert_same(box, A[3:9, 7:17, 15:34] // 300)


def test_a_shard_after_a_transpose_with_a_big_endian_index(tmp_path):
    big = {"name": "bytes", "configuration": {"endian": "big"}}
    inner = [{"name": "transpose", "configuration": {"order": [0, 2, 1]}}, big]
    sharding = {"chunk_shape": [16, 2, 4], "codecs": inner, "index_codecs": [big]}
    metadata = {
        "shape": A.shape,
        "data_type": "uint16",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [6, 16, 32]}},
        "codecs": [
            {"name": "transpose", "configuration": {"order": [2, 0, 1]}},
            {"name": "sharding_indexed", "configuration": sharding},
        ],
    }
    with_tensorstore(tmp_path / "a.zarr", metadata=metadata, create=True).write(A).result()
    assert_same(read(tmp_path / "a.zarr"), A)


def test_big_endian_and_nested_chunks_that_zarr_2_does_not_declare(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=A.astype(">u2"), chunks=CHUNKS, **FORMS["2 nested"])
    document = json.loads((tmp_path / "a.zarr/.zarray").read_text())
    assert document.pop("dimension_separator") == "/" and document["dtype"] == ">u2"
    (tmp_path / "a.zarr/.zarray").write_text(json.dumps(document), encoding="utf-8-sig")
    assert_same(read(tmp_path / "a.zarr"), A)


@pytest.mark.parametrize("form", ["raw", "shards", "2 raw"])
@pytest.mark.parametrize(
    ("dtype", "fill"),
    [
        ("int16", -7),
        ("uint64", 2**64 - 2),
        ("float32", np.nan),
        ("float64", -np.inf),
        ("float16", 1.5),
        ("bool", True),
        ("complex64", 1 - 2j),
    ],
)
def test_missing_chunks_have_the_fill_value(tmp_path, dtype, fill, form):
    array = zarr.create_array(
        tmp_path / "a.zarr",
        shape=A.shape,
        dtype=dtype,
        chunks=CHUNKS,
        fill_value=fill,
        **FORMS[form],
    )
    array[1:3, 2:12, 5:9] = 0
    expected = array[:]
    if dtype == "complex64":
        expected = np.stack([expected.real, expected.imag], -1)
    assert_same(read(tmp_path / "a.zarr"), expected)


def test_axes_come_from_their_names_or_their_number(voxcl, tmp_path):
    a = noise((2, 3, 4, 5, 6))
    zarr.create_array(tmp_path / "named.zarr", data=a, dimension_names=[*"tczyx"])
    assert_reads(voxcl, "named.zarr", np.moveaxis(a, 1, -1), axes="tzyxc")
    zarr.create_array(tmp_path / "map.zarr", data=A, dimension_names=["time", "lat", "lon"])
    assert_reads(voxcl, "map.zarr", A, axes="tyx")
    zarr.create_array(
        tmp_path / "bare.zarr",
        data=a,
        chunks=(1, 2, 3, 2, 4),
        dimension_names=[f"dim_{i}" for i in range(5)],
    )
    assert "--axes" in refusal(voxcl, "bare.zarr", status=2)
    assert_reads(voxcl, "bare.zarr", np.moveaxis(a, 1, -1), "--axes", "tczyx")
    zarr.create_array(tmp_path / "rgb.zarr", data=noise((5, 6, 3), "uint8"))
    assert "--axes" in refusal(voxcl, "rgb.zarr", status=2)


@pytest.mark.parametrize("axes", ["x", "yx", "yxc", "tyx", "tzyxc"])
@pytest.mark.parametrize("ending", [".zarr", ".ome.zarr"])
@pytest.mark.parametrize("version", [2, 3])
def test_axes_survive(tmp_path, axes, ending, version):
    a = noise([{"x": 70, "c": 19}.get(letter, 3) for letter in axes])
    library.write(library.image(a, axes=axes), tmp_path / f"a{ending}", zarr_format=version)
    found = library.read(tmp_path / f"a{ending}")
    assert found.axes == ("yx" if (axes, ending) == ("x", ".ome.zarr") else axes)
    assert_same(np.asarray(found).reshape(a.shape), a)


def test_many_shards_and_none_for_zeros(tmp_path):
    a = np.zeros((8300, 8400), "uint8")
    a[8200::7, 8300] = a[8299, 5] = 9
    library.write(a, tmp_path / "a.zarr")
    assert_same(zarr.open_array(tmp_path / "a.zarr")[:], a)
    files = [str(p.relative_to(tmp_path / "a.zarr/c")) for p in tmp_path.glob("a.zarr/c/*/*")]
    assert files == ["1/0"]


@pytest.mark.parametrize("force", ["cpu-shape", "cpu-shape,copy"])
def test_tiles_follow_the_chunks_and_change_nothing(voxcl, tmp_path, force):
    a = np.random.default_rng(0).integers(0, 99, (150, 200, 260), "uint16")
    zarr.create_array(tmp_path / "a.zarr", data=a, chunks=(32, 48, 48), shards=(64, 96, 96))
    chain = [
        "run",
        "a.zarr",
        "clip",
        "lower=10",
        "upper=80",
        "-o",
        "b.ome.zarr",
        "--memory",
        "12MiB",
    ]
    env = {"VOXCL_FORCE": force}
    tile = voxcl(*chain, "--explain", env=env).stdout.split(" tiles of ")[1].split(",")[0]
    for size, length in zip(map(int, tile.split("x")), a.shape[::-1], strict=True):
        assert size % 64 == 0 or size == length
    voxcl(*chain, env=env)
    assert_same(zarr.open_array(tmp_path / "b.ome.zarr/0")[:], a.clip(10, 80))


def test_slabs_thinner_than_a_chunk_give_the_same_pyramid(voxcl, tmp_path):
    a = np.random.default_rng(0).integers(0, 99, (70, 130, 150), "uint8")
    zarr.create_array(tmp_path / "a.zarr", data=a, chunks=(64, 64, 64))
    chain = ["run", "a.zarr", "threshold", "above=45", "label", "-o"]
    voxcl(*chain, "whole.ome.zarr")
    voxcl(*chain, "tiled.ome.zarr", "--memory", "1MiB", "--host-memory", "4MiB")
    for level in "012":
        whole, tiled = (
            zarr.open_array(tmp_path / f"{n}.ome.zarr" / level) for n in ("whole", "tiled")
        )
        assert_same(tiled[:], whole[:])
        assert tiled[:].any()


@pytest.mark.extra
def test_parts_of_chunks_wait_in_a_scratch_file(voxcl, tmp_path):
    """A layer of the output's chunks has 147 MB, and comes a few planes at a time."""
    a = np.broadcast_to(noise((64, 1, 1500), "uint8"), (64, 1540, 1500)) + noise((1540, 1), "uint8")
    zarr.create_array(tmp_path / "a.zarr", data=a, chunks=(1, 1540, 1500))
    words = ["run", "a.zarr", "-o", "b.zarr", "--host-memory", "32MiB"]
    assert "scratch" in voxcl(*words, env={"VOXCL_SCRATCH_DIR": "absent"}, status=1).stderr.lower()
    voxcl(*words)
    assert np.array_equal(zarr.open_array(tmp_path / "b.zarr")[:], a)


REGULAR = {"name": "regular"}
BYTES = {"name": "bytes"}


def sharded(chunk, **more):
    settings = {"chunk_shape": chunk, "codecs": [BYTES], "index_codecs": [BYTES], **more}
    return [{"name": "sharding_indexed", "configuration": settings}]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"shape": [2] * 6}, "limit of five"),
        ({"shape": [9, 0, 35]}, "empty"),
        ({"shape": [9, -1, 35]}, "shape"),
        ({"shape": [2**40] * 3}, "2^56"),
        ({"data_type": "string"}, '"string"'),
        ({"fill_value": "none"}, "fill_value"),
        ({"chunk_grid": {"name": "rectilinear"}}, "rectilinear"),
        ({"chunk_grid": {**REGULAR, "configuration": {"chunk_shape": [0, 1, 1]}}}, "chunk_shape"),
        ({"chunk_grid": {**REGULAR, "configuration": {"chunk_shape": [2**20] * 3}}}, "1.5 GiB"),
        (
            {"chunk_key_encoding": {"name": "v2", "configuration": {"separator": "/../"}}},
            "separator",
        ),
        ({"codecs": [BYTES, {"name": "numcodecs.lzma"}]}, "numcodecs.lzma"),
        ({"codecs": [BYTES, "gzip", "zstd"]}, "twice"),
        ({"codecs": []}, "codecs"),
        ({"codecs": sharded([3, 8, 16])}, "whole number"),
        ({"codecs": sharded([4, 8, 16], codecs=sharded([1, 1, 1]))}, "within shards"),
        (
            {
                "chunk_grid": {**REGULAR, "configuration": {"chunk_shape": [2**10] * 3}},
                "codecs": sharded([1, 1, 1]),
            },
            "1048576 chunks",
        ),
        ({"future": {"name": "x"}}, "future"),
        ({"zarr_format": 4}, "zarr_format"),
        ({"attributes": json.loads("[" * 70 + "]" * 70)}, "limit of 64"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(voxcl, store, fields, message):
    edit(store / "zarr.json", **fields)
    assert message in refusal(voxcl, store)


def test_a_zipped_store_is_refused_by_name(voxcl, store):
    message = refusal(voxcl, shutil.make_archive(str(store), "zip", store))
    assert "zip archive" in message and "unpack it" in message


def test_metadata_past_the_limit_are_not_read(voxcl, store):
    os.truncate(store / "zarr.json", 65 << 20)
    assert "64 MiB" in refusal(voxcl, store)


@pytest.mark.parametrize("form", ["raw", "gzip", "blosc", "checksum last", "shards", "2 bz2"])
@pytest.mark.parametrize("length", [0, 40])
def test_a_chunk_that_is_cut_short_is_named(tmp_path, form, length):
    zarr.create_array(tmp_path / "a.zarr", data=A, chunks=CHUNKS, **FORMS[form])
    key = "0.1.0" if form == "2 bz2" else "c/0/1/0"
    os.truncate(tmp_path / "a.zarr" / key, length)
    with pytest.raises(library.Error, match=key):
        read(tmp_path / "a.zarr")


@pytest.mark.parametrize("place", [100, -10])
def test_a_changed_bit_in_what_we_wrote_is_noticed(tmp_path, place):
    library.write(A, tmp_path / "a.zarr")
    shard = bytearray((tmp_path / "a.zarr/c/0/0/0").read_bytes())
    shard[place] ^= 1
    (tmp_path / "a.zarr/c/0/0/0").write_bytes(shard)
    with pytest.raises(library.Error, match="damaged"):
        read(tmp_path / "a.zarr")


@pytest.mark.parametrize("key", ["c/0/1/0", "c/1", "zarr.json"])
def test_links_must_stay_in_the_store_and_lead_somewhere(tmp_path, store, key):
    for target in [store / "moved", tmp_path / "a.zarr-outside"]:
        (store / key).resolve().rename(target)
        (store / key).unlink(missing_ok=True)
        (store / key).symlink_to(target)
        if target.parent == store:
            assert_same(read(store), A)
    with pytest.raises(library.Error, match="leads out of the store"):
        read(store)
    target.rename(tmp_path / "gone")
    with pytest.raises(library.Error, match="link to a missing file"):
        read(store)


@pytest.mark.parametrize("replaced", [True, False])
def test_a_store_that_has_gone_since_it_was_opened_is_not_all_fill(store, replaced):
    image = library.read(store)
    if replaced:
        library.write(A + 1, store)
    else:
        shutil.rmtree(store)
    with pytest.raises(library.Error, match="changed since" if replaced else "No such file"):
        np.asarray(image)


def test_only_a_store_is_replaced(voxcl, tmp_path, store):
    np.save(tmp_path / "in.npy", A[0])
    store.chmod(0o700)
    voxcl("run", "in.npy", "-o", "a.zarr/", "--zarr-format", "2")
    assert_same(zarr.open_array(store)[:], A[0])
    assert not (store / "c").exists() and store.stat().st_mode & 0o777 == 0o700
    (tmp_path / "file.zarr").write_text("mine")
    assert "not a folder" in voxcl("run", "in.npy", "-o", "file.zarr", status=1).stderr
    for name in ["notes.txt", "zarr.json"]:
        (tmp_path / "mine.zarr").mkdir(exist_ok=True)
        (tmp_path / "mine.zarr" / name).write_text("{}")
        done = voxcl("run", "in.npy", "-o", "mine.zarr", "--overwrite", status=1)
        assert "not a Zarr store" in done.stderr
    assert sorted(os.listdir(tmp_path / "mine.zarr")) == ["notes.txt", "zarr.json"]
    assert sorted(os.listdir(tmp_path)) == ["a.zarr", "file.zarr", "in.npy", "mine.zarr"]


def test_an_output_does_not_replace_the_store_that_its_input_is_in(voxcl, tmp_path):
    library.write(A, tmp_path / "a.ome.zarr")
    for source in ["a.ome.zarr", "a.ome.zarr/0"]:
        assert "--overwrite" in voxcl("run", source, "-o", "a.ome.zarr", status=2).stderr
    voxcl("run", "a.ome.zarr/0", "-o", "a.ome.zarr", "--overwrite")
    assert_same(read(tmp_path / "a.ome.zarr"), A)


def test_a_failure_leaves_the_old_store_and_nothing_else(voxcl, tmp_path, store):
    zarr.create_array(tmp_path / "bad.zarr", data=noise((200, 64, 64)), chunks=(8, 64, 64))
    os.truncate(tmp_path / "bad.zarr/c/24/0/0", 9)
    voxcl("run", "bad.zarr", "-o", "a.zarr", "-o", "b.zarr", "--host-memory", "1MiB", status=1)
    assert sorted(os.listdir(tmp_path)) == ["a.zarr", "bad.zarr"]
    assert_same(read(store), A)


def test_a_cancelled_request_leaves_nothing(tmp_path):
    def go_on(done, step):
        return not list(tmp_path.glob(".voxcl-*/0/c"))

    with pytest.raises(library.Cancelled):
        library.write(A, tmp_path / "a.ome.zarr", progress=go_on)
    assert os.listdir(tmp_path) == []


def test_boxes_far_smaller_than_a_chunk_come_from_a_copy(store):
    image, request = library.read(store), library.Request()
    rows = [request.get(image, np.s_[z : z + 1, y : y + 1]) for z, y in np.ndindex(A.shape[:2])]
    request.run()
    assert_same(np.reshape(rows, A.shape), A)
    shutil.rmtree(store / "c")
    assert_same(np.asarray(image), A)


def test_a_batch_names_its_outputs_after_the_stores(voxcl, tmp_path):
    library.write(A, tmp_path / "a.ome.zarr")
    voxcl("batch", "a.ome.zarr", "--", "-o", "out/{stem}.zarr")
    assert_same(read(tmp_path / "out/a.zarr"), A)
