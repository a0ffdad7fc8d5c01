"""Looks for cliffs: changes one thing at a time about each main operation, and compares the cost of
a sample with that in the plain case."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod

import numpy as np

from bench import warm
from bench.cases.geometry import TILTED, about_centre
from bench.cases.whole_chain import chain
from bench.data import blobs, shaped_noise, shared_engine, sizes
from bench.library import Engine, Image, Table, image
from bench.results import LIMITS, Cost

GROUPS = ("odd", "border", "thin", "small", "type", "channels", "radius")
RADII = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
LONGEST = 0.3  # seconds to spend on repeating one variant


@dataclass(frozen=True)
class Variant:
    shape: tuple[int, ...]  # without channels
    type: str
    radius: int
    channels: int = 1
    border: str = "nearest"
    group: str = ""
    title: str = "plain"

    @property
    def samples(self) -> int:
        return prod(self.shape) * self.channels


@dataclass(frozen=True)
class Subject:
    """An operation, and its plain case."""

    title: str
    work: Callable[[Image, Variant], Image | Table]
    ndim: int = 3
    type: str = "float32"
    radius: int = 0
    lacks: str = ""  # the groups that mean nothing for it
    mask: bool = False
    steep: bool = False  # its cost grows so fast that large radii get a smaller image
    largest_radius: int = RADII[-1]

    def plain(self, gpu: bool) -> Variant:
        return Variant(sizes(gpu)[self.ndim == 2], self.type, self.radius)


def gaussian(x: Image, v: Variant) -> Image:
    return x.op("gaussian", sigma=v.radius / 4, border=v.border)


def correlate(x: Image, v: Variant) -> Image:
    kernel = np.random.default_rng(1).random((2 * v.radius + 1,) * 2, np.float32)
    return x.op("correlate", kernel=kernel, border=v.border)


def window(name: str) -> Callable[[Image, Variant], Image]:
    return lambda x, v: x.op(name, radius=v.radius, border=v.border)


def dilate(shape: str) -> Callable[[Image, Variant], Image]:
    return lambda x, v: x.op("dilate", radius=v.radius, shape=shape)


def histogram(x: Image, v: Variant) -> Table:
    return x.table("histogram", range=f"0,{1 if v.type == 'float32' else np.iinfo(v.type).max}")


def rotate(x: Image, v: Variant) -> Image:
    return x.op("resample", transform=about_centre(TILTED, v.shape))


SUBJECTS = [
    Subject("threshold", lambda x, v: x.op("threshold", lower=200), type="int16", lacks="border"),
    Subject("gaussian 3D", gaussian, radius=8),
    Subject("gaussian 2D", gaussian, ndim=2, radius=8),
    Subject("correlate", correlate, ndim=2, radius=4, steep=True),
    Subject("mean 3D", window("mean"), radius=2),
    Subject("median 3D", window("median"), radius=1, steep=True, largest_radius=8),
    Subject("median 2D", window("median"), ndim=2, radius=2, steep=True),
    Subject("dilate box", dilate("box"), type="int16", radius=2, lacks="border"),
    Subject(
        "dilate ball", dilate("ball"), type="uint8", radius=3, lacks="border", mask=True, steep=True
    ),
    Subject("label", lambda x, v: x.op("label"), type="uint8", lacks="border channels", mask=True),
    Subject(
        "distance", lambda x, v: x.op("distance"), type="uint8", lacks="border channels", mask=True
    ),
    Subject("resample", rotate, lacks="border"),
    Subject("histogram", histogram, lacks="border"),
    Subject("diffusion", lambda x, v: x.op("diffusion", iterations=1), lacks="border"),
    Subject("chain", lambda x, v: chain(x), type="int16", lacks="border type channels"),
]


def other_shapes(shape: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    n = shape[0]
    odd = (n - 3, n - 1, n + 1) if len(shape) == 3 else (n - 3, n + 1)
    yield from (("odd", odd), ("odd", odd[::-1]))
    if len(shape) == 3:
        for thin in range(3):
            yield "thin", tuple(max(n // 64, 2) if axis == thin else 8 * n for axis in range(3))
    yield "small", (64,) * 3 if len(shape) == 3 else (256,) * 2


def variants(subject: Subject, gpu: bool) -> Iterator[Variant]:
    """Some are of groups that the subject lacks."""
    plain = subject.plain(gpu)
    for group, shape in other_shapes(plain.shape):
        yield replace(plain, group=group, title="x".join(map(str, shape[::-1])), shape=shape)
    for border in ("constant", "reflect", "mirror", "wrap"):
        yield replace(plain, group="border", title=border, border=border)
    for type in ("uint8", "uint16"):
        if type != plain.type:
            yield replace(plain, group="type", title=type, type=type)
    for count in (3, 4):
        shape = (plain.shape[0] // 4, *plain.shape[1:])
        yield replace(plain, group="channels", title=str(count), channels=count, shape=shape)
    for radius in RADII:
        if plain.radius not in (0, radius) and radius <= subject.largest_radius:
            smaller = subject.steep and radius > 2 * plain.radius
            shape = tuple(n // (2 if gpu else 4) for n in plain.shape) if smaller else plain.shape
            yield replace(plain, group="radius", title=str(radius), radius=radius, shape=shape)


def chosen(words: list[str], gpu: bool) -> list[tuple[Subject, Variant]]:
    groups = [word for word in words if word in GROUPS] or GROUPS
    titles = [word for word in words if word not in GROUPS] or [""]
    return [
        (subject, variant)
        for subject in SUBJECTS
        if any(word in subject.title for word in titles)
        for variant in variants(subject, gpu)
        if variant.group in groups and variant.group not in subject.lacks
    ]


class Trial:
    """The runs of one variant, whose input stays on the device."""

    def __init__(self, engine: Engine, subject: Subject, variant: Variant, gpu: bool) -> None:
        self.engine, self.subject, self.variant = engine, subject, variant
        axes, shape = "zyx"[-subject.ndim :], variant.shape
        if variant.channels > 1:
            axes, shape = axes + "c", (*shape, variant.channels)
        self.source = image(
            shaped_noise("float32" if subject.mask else variant.type, shape, gpu), axes
        )
        if subject.mask:
            self.source = blobs(self.source, variant.type)
            engine.run(self.source)
        elif gpu:  # work that reads only part of its input would not leave that on the device
            engine.run(self.source.op("invert"))
        self.run()

    def run(self) -> tuple[float, dict[str, float]]:
        report = self.engine.run(self.subject.work(self.source, self.variant))
        kernels = {f"{i}:{k.kernel}": k.seconds for i, k in enumerate(report.kernels, 1)}
        return report.seconds, kernels


def compare(plain: Trial, other: Trial, repeats: int) -> Cost:
    """They take turns, since a shared machine's speed drifts."""
    ratios: list[float] = []
    runs: list[tuple[float, dict[str, float]]] = []
    while len(runs) < repeats and (len(runs) < 3 or sum(run[0] for run in runs) < LONGEST):
        usual = sum(plain.run()[1].values()) / plain.variant.samples
        runs.append(other.run())
        ratios.append(sum(runs[-1][1].values()) / other.variant.samples / usual)
    return Cost(
        other.subject.title,
        other.variant.group,
        other.variant.title,
        statistics.median(seconds for seconds, _ in runs),
        {name: statistics.median(kernels[name] for _, kernels in runs) for name in runs[0][1]},
        statistics.median(ratios),
    )


def show(cost: Cost, kernels: bool) -> None:
    each = ", ".join(f"{name} {seconds * 1e3:.3f}" for name, seconds in cost.kernels.items())
    verdict = "" if cost.met is None else f"{LIMITS[cost.group]}x {'met' if cost.met else 'missed'}"
    print(
        f"{cost.operation:12} {f'{cost.group} {cost.variant}'.strip():20} {cost.seconds * 1e3:9.3f}"
        f" {sum(cost.kernels.values()) * 1e3:10.3f} {cost.ratio:8.2f}x  {verdict:11}"
        f" {each if kernels else ''}".rstrip(),
        flush=True,
    )


def sweep(words: list[str], gpu: bool, repeats: int, kernels: bool) -> list[Cost]:
    work = chosen(words, gpu)
    if warm.SHARE:
        for subject, variant in warm.share(work):
            Trial(shared_engine(), subject, variant, gpu)
        return []
    with warm.rehearsals(len(work)):
        engine = Engine(profile=True)
    print(f"{'operation':12} {'variant':20} {'wall ms':>9} {'kernels ms':>10} {'a sample':>9}")
    costs = []
    for subject, pairs in groupby(work, lambda pair: pair[0]):
        plain = Trial(engine, subject, subject.plain(gpu), gpu)
        show(compare(plain, plain, repeats), kernels)  # how far from 1 this is shows the noise
        for _, variant in pairs:
            costs.append(compare(plain, Trial(engine, subject, variant, gpu), repeats))
            show(costs[-1], kernels)
    return costs
