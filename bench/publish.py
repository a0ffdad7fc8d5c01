"""Results as files: those of one run, and the tables and charts of the manual."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from bench import processes, sweep, tables
from bench.cases import CASES
from bench.chart import chart
from bench.results import Results, Row


def draw(results: Results, rows: list[Row], path: Path) -> None:
    machine = results.machine
    cores = f"{machine['cores']} cores of {machine['processor']}"
    path.write_text(chart(rows, str(machine["name"]) if results.kind == "gpu" else cores))


def save(results: Results, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / f"{results.kind}-{name}"
    results.save(stem.with_suffix(".json"))
    stem.with_suffix(".md").write_text(tables.everything(results))
    if any(row.peers for row in results.rows):
        draw(results, results.rows, stem.with_suffix(".svg"))


def blocks(results: Results, page: Path) -> Iterator[tuple[str, list[str]]]:
    """Only those that the run has whole, since a part of a table could hide a missed target."""
    kind, measured = results.kind, {row.title for row in results.rows}
    targets = {case.title for case in CASES if case.has_target(kind)}
    targets |= {job.case.title for job in processes.JOBS if job.case.has_target(kind)}
    if targets <= measured and results.overheads and results.versions:
        rows, picture = (
            [row for row in results.rows if row.has_target],
            f"pictures/speed-{kind}.svg",
        )
        (page.parent / picture).parent.mkdir(exist_ok=True)
        draw(results, rows, page.parent / picture)
        shown = f"![The column Ahead of the table below, as bars]({picture})"
        yield "targets", [shown, tables.rows_table(rows), tables.overheads_table(results.overheads)]
    if {case.title for case in CASES} - targets <= measured:
        yield "others", [tables.rows_table(row for row in results.rows if not row.has_target)]
    if len(results.sweep) == len(sweep.chosen([], kind == "gpu")):
        yield "sweep", [tables.sweep_table(results.sweep)]


def publish(results: Results, page: Path) -> list[str]:
    """Replaces what stands between <!-- gpu targets --> and <!-- end -->, and so on. Gives the
    names of those blocks."""
    text, names = page.read_text(), []
    for name, parts in blocks(results, page):
        names.append(f"{results.kind} {name}")
        found = re.search(f"<!-- {names[-1]} -->(.*?)<!-- end -->", text, re.DOTALL)
        if not found:
            raise ValueError(f"{page} has no block <!-- {names[-1]} -->")
        caption = textwrap.fill(tables.caption(results), 100, break_on_hyphens=False)
        block = "\n\n".join([caption, *parts])
        text = f"{text[: found.start(1)]}\n{block}\n\n{text[found.end(1) :]}"
    if not names:
        raise ValueError("these results are only a part of a table")
    page.write_text(text)
    return names
