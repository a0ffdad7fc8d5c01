"""Tables whose parts are merged on the host."""

import re

import numpy as np
import pytest
from engines import SHAPES, assert_close, engine
from oracles.tables import describe

from bench.library import Request, image

rng = np.random.default_rng(0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(3, 50, 203), (30011,)])
def test_measure_keeps_to_its_plan_with_many_sparse_labels(shape, size):
    labels = rng.integers(-6000, 6000, size) * 2**40
    labels[..., ::7] = 5  # one object in every piece, with a scale that differs among them
    scales = np.logspace(-9, 9, labels.size).reshape(size)
    intensity = (rng.normal(size=size) * scales).astype(np.float32)
    table = image(labels).table("measure", intensity=intensity)
    request = Request(engine(shape), [table])
    planned = int(re.search(r"\((\d+) bytes\)", request.explain())[1])
    assert request.run().peak_device_bytes <= planned

    found = engine(shape).columns(table)
    values, counts = np.unique(labels[labels != 0], return_counts=True)
    assert_close(found["label"], values)
    assert_close(found["count"], counts)
    for value in [5, *values[::500]]:
        row, x = np.searchsorted(values, value), np.nonzero(labels == value)[-1]
        expected = describe(intensity[labels == value])
        expected |= {"centroid_x": x.mean(), "start_x": x.min(), "stop_x": x.max() + 1}
        for name, number in expected.items():
            assert_close(found[name][row], number, 1e-12, name=name)
