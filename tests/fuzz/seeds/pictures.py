import io
import struct
import zlib

import imagecodecs
from parts import FOLDER, LARGE, part, ramp
from PIL import Image

PHOTO = ramp((19, 9, 3))


def saved(mode, kind, pixels=PHOTO, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind, **options)
    return file.getvalue()


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def interlaced():
    """Stored, not compressed, so that the fuzzer can reach the rows' filters."""
    packed = zlib.compress(bytes(2 * 3 * 2 + 4), 0)
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            chunk(b"IHDR", struct.pack(">IIB3xB", 3, 2, 16, 1)),
            chunk(b"sCAL", b"\x010.5\x002"),
            chunk(b"tEXt", b"Unit\0mm"),
            *(chunk(b"IDAT", packed[i : i + 9]) for i in range(0, len(packed), 9)),
            chunk(b"IEND", b""),
        ]
    )


def seeds():
    small = PHOTO[:3, :4]
    for mode in ("1", "L", "LA", "RGB", "RGBA"):
        yield saved(mode, "png", small, compress_level=0)
    yield saved("P", "png", small, bits=2, transparency=1)
    yield imagecodecs.png_encode(ramp((3, 4), "uint16"))
    yield from (interlaced(), interlaced() + LARGE)
    for mode in ("L", "RGB", "CMYK"):
        yield saved(mode, "jpeg", quality=30, optimize=True)
        yield saved(mode, "jpeg", quality=30, progressive=True)
    yield saved("RGB", "jpeg", progressive=True, subsampling=0, restart_marker_blocks=2)
    yield saved("L", "jpeg", ramp((90, 2, 3)), quality=10, progressive=True)
    yield FOLDER + b"".join(part(name, saved("L", "png", small)) for name in ("z10", "Z02", "z2"))
