"""Small arrays, and inputs of several parts as files.h describes them."""

import numpy as np


def ramp(shape, dtype="uint8"):
    return (np.arange(np.prod(shape)) // 2 * 37 % 101).astype(dtype).reshape(shape)


def part(name, content=b""):
    return f"\n==== {name}\n".encode() + (content.encode() if isinstance(content, str) else content)


FOLDER = part(".")
LARGE = part("--large")
