"""Files of one large picture in one piece or four, as other programs write them: the hardest to
read in little memory."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from bench.library import Array

codecs: Any = imagecodecs
Writer = Callable[[Path, Array], None]
YCBCR = {"photometric": "ycbcr", "subsampling": (1, 1)}
QUICK_WEBP = {"lossless": True, "level": 0, "method": 0}


def one_strip(path: Path, array: Array, **options: Any) -> None:
    if array.ndim == 3:
        options = {"photometric": "rgb", **options}
    if options.get("planarconfig") == "separate":
        array = np.moveaxis(array, 2, 0)
    tifffile.imwrite(path, array, rowsperstrip=1 << 30, metadata=None, **options)


def run_lengths(array: Array) -> bytes:
    """PS3.5 annex G."""
    planes = array.astype(array.dtype.newbyteorder(">")).reshape(*array.shape[:2], -1).view("u1")
    segments = [codecs.packbits_encode(plane.copy()) for plane in np.moveaxis(planes, 2, 0)]
    starts = np.cumsum([64, *map(len, segments[:-1])])
    header = np.array([len(segments), *starts], "<u4").tobytes().ljust(64, b"\0")
    return header + b"".join(segments)


def one_frame(
    path: Path,
    array: Array,
    syntax: uid.UID,
    encode: Callable[[Array], bytes] | None = None,
    colours: str = "RGB",
) -> None:
    found = Dataset()
    found.SOPClassUID = uid.SecondaryCaptureImageStorage
    found.set_pixel_data(array, colours if array.ndim == 3 else "MONOCHROME2", 8 * array.itemsize)
    if encode:
        found.PixelData = encapsulate([bytes(encode(array))], 1 if encode is run_lengths else 3)
    found.file_meta.TransferSyntaxUID = syntax
    found.save_as(path, enforce_file_format=True)


def progressive(path: Path, array: Array, **options: Any) -> None:
    Image.fromarray(array).save(path, "JPEG", progressive=True, **options)


def interlaced(path: Path, array: Array) -> None:
    """No library at hand writes one. Each pass is x, y and their steps."""
    passes = ["0088", "4088", "0448", "2044", "0224", "1022", "0112"]
    big_endian = array.astype(array.dtype.newbyteorder(">"))
    parts = [big_endian[y::dy, x::dx] for x, y, dx, dy in (map(int, p) for p in passes)]
    rows = b"".join(b"\0" + row.tobytes() for part in parts for row in part)
    form = (8 * array.itemsize, 2 if array.ndim == 3 else 0, 0, 0, 1)
    header = struct.pack(">2I5B", *array.shape[1::-1], *form)
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND"):
            file.writelines([(len(chunk) - 4).to_bytes(4), chunk, zlib.crc32(chunk).to_bytes(4)])


def in_strip(compression: str, **options: Any) -> Writer:
    return partial(one_strip, compression=compression, **options)


def in_frame(syntax: uid.UID, encode: Callable[..., bytes], **options: Any) -> Writer:
    return partial(
        one_frame, syntax=syntax, encode=partial(encode, **options) if options else encode
    )


# By ending and form: the kind of pixels that each is benchmarked on, and how it is written.
VARIANTS: dict[tuple[str, str], tuple[str, Writer]] = {
    (".tif", "Deflate strip"): ("plate", in_strip("zlib")),
    (".tif", "Deflate predictor strip"): ("plate", in_strip("zlib", predictor=True)),
    (".tif", "LZW strip"): ("plate", in_strip("lzw")),
    (".tif", "PackBits strip"): ("plate", in_strip("packbits")),
    (".tif", "Zstandard strip"): ("plate", in_strip("zstd")),
    (".tif", "JPEG strip"): ("colour", in_strip("jpeg")),
    (".tif", "YCbCr LZW strip"): ("colour", in_strip("lzw", **YCBCR)),
    (".tif", "LERC strip"): ("plate", in_strip("lerc")),
    (".tif", "lossless WebP strip"): ("colour", in_strip("webp", compressionargs=QUICK_WEBP)),
    (".tif", "LZW tiles"): ("colour", in_strip("lzw", tile=(2048, 2048))),
    (".tif", "LERC tiles"): ("plate", in_strip("lerc", tile=(2048, 2048))),
    (".png", "interlaced"): ("plate", interlaced),
    (".dcm", "RLE frame"): ("plate", in_frame(uid.RLELossless, run_lengths)),
    (".dcm", "JPEG frame"): ("grey", in_frame(uid.JPEGBaseline8Bit, codecs.jpeg8_encode)),
    (".dcm", "lossless JPEG frame"): (
        "plate",
        in_frame(uid.JPEGLosslessSV1, codecs.jpeg8_encode, lossless=True, bitspersample=16),
    ),
    (".dcm", "JPEG-LS frame"): ("plate", in_frame(uid.JPEGLSLossless, codecs.jpegls_encode)),
    (".dcm", "JPEG2000 frame"): (
        "plate",
        in_frame(uid.JPEG2000Lossless, codecs.jpeg2k_encode, codecformat="j2k"),
    ),
}
