"""An SVG with a bar for each case: how many times faster voxcl is than the fastest peer."""

import math
from xml.etree import ElementTree

from bench.results import Row
from bench.tables import times

WIDTH, LEFT, RIGHT, TOP, PITCH, BAR = 860, 270, 170, 62, 22, 13
MARKS = [step * 10.0**power for power in range(-2, 5) for step in (1, 2, 5)]

# It has its own background, so it is readable whichever theme the page around it has.
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 }
.title { font-size: 14px; font-weight: bold }
.paper { fill: #ffffff } .grid { fill: #d8dee4 } .target { fill: #1f2328 }
.met { fill: #2f7ed8 } .missed { fill: #e8871e } .plain { fill: #8c959f }
@media (prefers-color-scheme: dark) {
  text, .target { fill: #e6edf3 } .paper { fill: #0d1117 } .grid { fill: #30363d }
}
"""


class Canvas:
    def __init__(self, height: int, title: str) -> None:
        size = {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        self.root = ElementTree.Element("svg", size, xmlns="http://www.w3.org/2000/svg")
        ElementTree.SubElement(self.root, "title").text = title
        ElementTree.SubElement(self.root, "style").text = STYLE
        self.box("paper", 0, 0, WIDTH, height)
        self.text(title, 12, 22, kind="title")

    def box(self, kind: str, x: float, y: float, width: float, height: float) -> None:
        place = {"x": x, "y": y, "width": width, "height": height}
        written = {name: f"{value:.1f}" for name, value in place.items()}
        ElementTree.SubElement(self.root, "rect", {"class": kind, **written})

    def text(self, text: str, x: float, y: float, anchor: str = "start", kind: str = "") -> None:
        place = {"x": f"{x:.1f}", "y": f"{y:.1f}", "text-anchor": anchor}
        ElementTree.SubElement(
            self.root, "text", place | ({"class": kind} if kind else {})
        ).text = text


def legend(canvas: Canvas) -> None:
    entries = {"met": "target met", "missed": "missed, or behind", "plain": "no target"}
    for index, (kind, words) in enumerate((entries | {"target": "the target"}).items()):
        x = LEFT + 140 * index
        canvas.box(kind, x + (8 if kind == "target" else 0), 36, 2 if kind == "target" else 12, 12)
        canvas.text(words, x + 17, 46)


def chart(rows: list[Row], device: str) -> str:
    bars = [(row, row.ahead) for row in rows if row.ahead]
    values = [1.0, 2.0, *(ahead for _, ahead in bars), *(row.target or 1 for row, _ in bars)]
    low, high = min(values), max(values)

    def place(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * math.log(ratio / low) / math.log(high / low)

    bottom = TOP + PITCH * len(bars)
    canvas = Canvas(bottom + 28, f"Times faster than the fastest peer, on {device}")
    legend(canvas)
    for mark in (mark for mark in MARKS if low <= mark <= high):
        canvas.box("grid", place(mark) - 0.5, TOP - 4, 1, bottom - TOP + 4)
        canvas.text(f"{mark:g}×", place(mark), bottom + 16, "middle")
    for index, (row, ahead) in enumerate(bars):
        y, (start, end) = TOP + PITCH * index, sorted([place(1), place(ahead)])
        kind = "missed" if row.met is False or ahead < 1 else "met" if row.met else "plain"
        canvas.text(row.title, LEFT - 10, y + 11, "end")
        canvas.box(kind, start, y, end - start, BAR)
        if row.target:
            canvas.box("target", place(row.target) - 1, y - 3, 2, BAR + 6)
        canvas.text(times(ahead), WIDTH - RIGHT + 52, y + 11, "end")
        canvas.text(row.ranking[0], WIDTH - RIGHT + 60, y + 11)
    ElementTree.indent(canvas.root)
    return ElementTree.tostring(canvas.root, "unicode") + "\n"
