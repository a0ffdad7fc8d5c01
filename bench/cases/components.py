"""Operations on connected components."""

from bench.case import Case

CASES = [
    Case(
        "label, mask",
        "mask",
        lambda x: x.op("label"),
        {
            "ndimage": lambda p, a: p.ndi.label(a)[0],
            "itk": lambda p, a: p.lib.ConnectedComponent(a),
            "cc3d": lambda p, a: p.lib.connected_components(a, connectivity=6, binary_image=True),
        },
        targets={"gpu": 3, "cpu": 3},
    ),
]
