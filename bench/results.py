"""What a run found, and its JSON. Times are in seconds."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

LIMITS = {"odd": 1.3, "border": 1.3}  # of a sample's cost, by the sweep's group


@dataclass
class Row:
    title: str
    seconds: float
    floor: float
    bound: str  # what sets the floor: "bytes" or "arithmetic"
    peers: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # why a peer has no time
    kernels: dict[str, float] = field(default_factory=dict)  # each on the device's clock
    launches: int | None = None
    target: float | None = None  # times the fastest peer
    limit: float | None = None  # a target that is a time

    @property
    def ranking(self) -> list[str]:
        """The peers, fastest first."""
        return sorted(self.peers, key=self.peers.__getitem__)

    @property
    def ahead(self) -> float | None:
        return min(self.peers.values()) / self.seconds if self.peers else None

    @property
    def has_target(self) -> bool:
        return bool(self.target or self.limit)

    @property
    def met(self) -> bool | None:
        """None if there is no target, or no telling: the peer that failed may be the fastest."""
        if self.limit:
            return self.seconds <= self.limit
        if self.target and self.ahead:
            return self.ahead >= self.target and (None if self.failures else True)
        return None


@dataclass
class Overhead:
    title: str
    value: float
    unit: str
    limit: float | None = None


@dataclass
class Cost:
    """Of one variant in the sweep."""

    operation: str
    group: str
    variant: str
    seconds: float
    kernels: dict[str, float]
    ratio: float  # of the kernels' time for each sample, to that of the plain case

    @property
    def met(self) -> bool | None:
        return self.ratio <= LIMITS[self.group] if self.group in LIMITS else None


@dataclass
class Results:
    commands: list[str]
    kind: str  # "gpu" or "cpu"
    machine: dict[str, str | int]
    sides: list[int]  # of a volume and of a picture
    versions: dict[str, str] = field(default_factory=dict)  # of the peers
    bandwidth: float | None = None  # bytes for each second
    multiply_adds: float | None = None  # for each second
    rows: list[Row] = field(default_factory=list)
    overheads: list[Overhead] = field(default_factory=list)
    sweep: list[Cost] = field(default_factory=list)

    def updated(self, later: Results) -> Results:
        """With what a later run on the same machine has measured, anew or as well."""
        if (self.machine, self.sides) != (later.machine, later.sides):
            raise ValueError(f"`{later.commands[0]}` ran on another machine, or at other sizes")
        costs = {
            (cost.operation, cost.group, cost.variant): cost for cost in self.sweep + later.sweep
        }
        return replace(
            self,
            commands=self.commands + later.commands,
            versions=self.versions | later.versions,
            bandwidth=self.bandwidth or later.bandwidth,
            multiply_adds=self.multiply_adds or later.multiply_adds,
            rows=list({row.title: row for row in self.rows + later.rows}.values()),
            overheads=later.overheads or self.overheads,
            sweep=list(costs.values()),
        )

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Results:
        found = json.loads(path.read_text())
        for key, part in (("rows", Row), ("overheads", Overhead), ("sweep", Cost)):
            found[key] = [part(**each) for each in found[key]]
        return Results(**found)
