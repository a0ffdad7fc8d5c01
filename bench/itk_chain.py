"""The chain in SimpleITK. As a program it takes one file to another, and imports nothing else."""

import sys
from typing import Any


def chain(itk: Any, a: Any) -> Any:
    mask = itk.SmoothingRecursiveGaussian(a, 2) > 1005
    return itk.ConnectedComponent(itk.GrayscaleMorphologicalOpening(mask, [1] * 3, itk.sitkBox))


if __name__ == "__main__":
    library = __import__("SimpleITK")
    library.WriteImage(chain(library, library.ReadImage(sys.argv[1])), sys.argv[2])
