"""Results as Markdown."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from bench.results import LIMITS, Cost, Overhead, Results, Row

HEADER = ["Case", "voxcl, ms", "Floor, ms", "× floor", "Ahead", "Target", "Peers, ms"]
VERDICTS = {True: "met", False: "**missed**", None: "not judged"}


def number(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1 if ratio < 100 else 0}f}×"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(map(line, [header, ["---"] * len(header), *rows]))


def goal(row: Row) -> str:
    if row.limit:
        return f"{number(row.limit * 1e3)} ms: {VERDICTS[row.met]}"
    if row.target:
        return f"{'ahead' if row.target == 1 else f'{row.target:.2g}×'}: {VERDICTS[row.met]}"
    return "**behind**" if row.ahead and row.ahead < 1 else ""


def cells(row: Row) -> list[str]:
    peers = [f"{name} {number(row.peers[name] * 1e3)}" for name in row.ranking]
    return [
        row.title,
        number(row.seconds * 1e3),
        number(row.floor * 1e3, 2) + (" (FMA)" if row.bound == "arithmetic" else ""),
        f"{row.seconds / row.floor:.1f}",
        times(row.ahead) if row.ahead else "",
        goal(row),
        ", ".join([*peers, *(f"{name} failed" for name in row.failures)]),
    ]


def rows_table(rows: Iterable[Row]) -> str:
    return table(HEADER, map(cells, rows))


def overheads_table(overheads: Iterable[Overhead]) -> str:
    def cells(each: Overhead) -> list[str]:
        limit = each.limit and f"{each.limit:g} {each.unit}: {VERDICTS[each.value <= each.limit]}"
        return [each.title, f"{number(each.value)} {each.unit}", limit or ""]

    return table(["Overhead", "voxcl", "At most"], map(cells, overheads))


def sweep_table(costs: Sequence[Cost]) -> str:
    """The costliest variant of each group."""
    groups = list(dict.fromkeys(cost.group for cost in costs))

    def cell(found: list[Cost]) -> str:
        if not found:
            return ""
        worst = max(found, key=lambda cost: cost.ratio)
        text = times(worst.ratio) + (f" at {worst.variant}" if worst.group == "radius" else "")
        return f"**{text}**" if worst.met is False else text

    rows = []
    for operation, group in groupby(costs, lambda cost: cost.operation):
        own = list(group)
        rows.append([operation, *(cell([c for c in own if c.group == name]) for name in groups)])
    header = [f"{name}, to {LIMITS[name]}×" if name in LIMITS else name for name in groups]
    return table(["Operation", *header], rows)


def caption(results: Results) -> str:
    """Where and how the figures were taken."""
    machine, (volume, picture) = results.machine, results.sides
    host = f"{machine['cores']} cores of {machine['processor']}"
    where = f"{machine['name']} beside {host}" if results.kind == "gpu" else host
    text = " and ".join(f"`{command}`" for command in results.commands)
    text += f" on {where}, under {machine['platform']} {machine['driver_version']}."
    text += f" Volumes are {volume}³ and pictures {picture}²."
    if results.bandwidth and results.multiply_adds:
        text += f" A copy moves {number(results.bandwidth / 1e9)} GB/s, and FMA reaches"
        text += f" {number(2 * results.multiply_adds / 1e9)} GFLOP/s."
    if results.versions:
        text += f" Peers: {', '.join(map(' '.join, results.versions.items()))}."
    return text


def everything(results: Results) -> str:
    parts = [
        caption(results),
        results.rows and rows_table(results.rows),
        results.overheads and overheads_table(results.overheads),
        results.sweep and sweep_table(results.sweep),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"
