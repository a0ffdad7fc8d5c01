"""The cases. Each module here lists its family in CASES."""

from importlib import import_module
from pkgutil import iter_modules

from bench.case import Case

CASES: list[Case] = [
    case
    for module in iter_modules(__path__)
    for case in import_module(f"{__name__}.{module.name}").CASES
]
