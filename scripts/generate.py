"""Writes the files that come from the registry of operations."""

import argparse
import json
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from scripts import python_api
from scripts.registry import NOTICE, WIDTH, Operation, Param, read_registry, sentence

# docs/operations.md

FAMILIES = {
    "point": "Point operations",
    "linear": "Linear filters",
    "nonlinear": "Nonlinear filters",
    "morphology": "Morphology",
    "segmentation": "Segmentation",
    "objects": "Objects",
    "geometry": "Geometry",
    "registration": "Registration",
    "restoration": "Restoration",
    "tables": "Tables",
}

HUGE_LIMIT = 1e30  # a limit from here on only keeps a number finite
MANUAL_START = f"""\
<!-- {NOTICE} -->

# Operations

Each operation is a step of [`voxcl run`](command.md) and a function in [C](c.md) and
[Python](python.md), with the same names and defaults. [Values](command.md#values) says how each
kind of parameter is written.

## Roles

An image's role says what its values mean. Files [keep it](formats.md#roles-and-metadata), and
`--role` sets it.

| Role | What operations do with it |
| --- | --- |
| `intensity` | The default. Each channel is worked on alone |
| `mask` | Any value but 0 is true. Morphology, `median`, `invert` and whatever only moves voxels give a mask |
| `labels` | Values are identities. Morphology, `fill_holes`, `median`, `label` and `distance` treat each object alone, and take no voxel from another. Whatever only moves voxels gives labels, and no type may merge two. A filter that mixes values, such as `gaussian`, gives intensity |
| `colour` | The channels are one quantity: `rescale` gives them one range, `gray` takes them, and `preview` shows them as they are |
| `vector` | The channels are a displacement in the world's LPS axes and the image's unit |

With no role stated, an image with one value besides 0 is a mask to `keep_labels` and as markers.
Whole numbers are *plainly labels* if they lie in flat areas with sharp edges; `resample`, `warp` and
`remap` then take the nearest value, with a note. To tell, they read the image when they are called:
the start of a grey one, and most of any other.

An image that a parameter gives must lie on the same grid. One with a single channel, time point or
slice serves them all.

## Families
"""


def markdown(text: str) -> str:
    """Escapes what Markdown would act on, but leaves `code` as it is."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"([\\*<\[])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def allowed_values(param: Param) -> str:
    if param.kind == "choice":
        return ", ".join(f"`{choice}`" for choice in param.choices or [])
    words = [param.kind]
    if param.minimum is not None and param.minimum > -HUGE_LIMIT:
        words.append("above 0" if 0 < param.minimum < 1 / HUGE_LIMIT else f"from {param.minimum}")
    if param.maximum is not None and param.maximum < HUGE_LIMIT:
        words.append(f"up to {param.maximum}")
    return " ".join(words)


def manual_entry(op: Operation) -> Iterator[str]:
    yield f"\n### {op.name}\n"
    second = f" Also gives `@{op.second}`." if op.second else ""
    yield markdown(sentence(op.summary)) + (" Gives a table." if op.gives_table else second)
    if op.details:
        yield "\n" + markdown(op.details)
    if op.params:
        yield "\n| Parameter | Value | Default | Meaning |\n| --- | --- | --- | --- |"
    for p in op.params:
        default = f"`{p.default}`" if p.default else "required" if p.required else ""
        meaning = markdown(p.help).replace("|", "\\|")
        yield f"| `{p.name}` | {allowed_values(p)} | {default} | {meaning} |"


def manual(ops: list[Operation]) -> Iterator[str]:
    yield MANUAL_START
    yield "| Family | Operations |\n| --- | --- |"
    families = {family: [op for op in ops if op.family == family] for family in FAMILIES}
    if strays := {op.family for op in ops} - set(FAMILIES):
        raise SystemExit(f"FAMILIES lacks a heading for {', '.join(strays)}")
    for family, members in families.items():
        links = (f"[{op.name}](#{op.name})" for op in members)
        yield f"| {FAMILIES[family]} | {', '.join(links)} |"
    for family, members in families.items():
        yield f"\n## {FAMILIES[family]}"
        for op in members:
            yield from manual_entry(op)


# include/voxcl/operations.h

HEADER_START = f"""\
/* A typed function for each operation.
 *
 * Required parameters are arguments. The others are in `options`, which may be NULL, and in which
 * zero means "not given"; values.h has the helpers that make values. Each function is thread-safe,
 * does no work, and gives a new reference to a lazy result, or NULL with the failure recorded.
 *
 * {NOTICE} */
#ifndef VOXCL_OPERATIONS_H
#define VOXCL_OPERATIONS_H

#include <voxcl/values.h>

/* clang-format off */"""

# For each kind: its C type, and the function that passes it on.
OPTIONAL_FORMS = {
    "bool": ("bool ", "voxcl_give_bool"),
    "integer": ("voxcl_number ", "voxcl_give_number"),
    "number": ("voxcl_number ", "voxcl_give_number"),
    "type": ("voxcl_type ", "voxcl_give_type"),
    "lengths": ("voxcl_tuple ", "voxcl_give_tuple"),
    "integers": ("voxcl_tuple ", "voxcl_give_tuple"),
    "range": ("voxcl_tuple ", "voxcl_give_tuple"),
    "size": ("voxcl_tuple ", "voxcl_give_tuple"),
    "image": ("voxcl_operand ", "voxcl_give_operand"),
    "matrix": ("voxcl_operand ", "voxcl_give_operand"),
    "text": ("const char *", "voxcl_give_text"),
}
REQUIRED_FORMS = OPTIONAL_FORMS | {
    "bool": ("bool ", "voxcl_call_set_bool"),
    "integer": ("int64_t ", "voxcl_call_set_int"),
    "number": ("double ", "voxcl_call_set_double"),
    "image": ("voxcl_image *", "voxcl_call_set_image"),
    "table": ("voxcl_table *", "voxcl_call_set_table"),
}


def c_form(param: Param) -> tuple[str, str]:
    if param.kind == "choice":
        return f"voxcl_{param.name}_choice ", f"voxcl_give_{param.name}_choice"
    if param.kind == "bool" and param.default == "true":
        return "voxcl_flag ", "voxcl_give_flag"
    return (REQUIRED_FORMS if param.required else OPTIONAL_FORMS)[param.kind]


def c_comment(paragraphs: list[str], indent: str = "") -> str:
    safe = (text.replace("*/", "* /").replace("/*", "/ *") for text in paragraphs)
    lines = [line for text in safe for line in textwrap.wrap(text, WIDTH - len(indent) - 6)]
    return f"{indent}/* " + f"\n{indent} * ".join(lines) + " */"


def c_list(start: str, items: list[str], end: str) -> str:
    """Fills lines with `items`, aligned after `start`."""
    lines = [start + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + len(end) + 2 <= WIDTH:
            lines[-1] += ", " + item
        else:
            lines[-1] += ","
            lines.append(" " * len(start) + item)
    return "\n".join(lines) + end


def choices_by_param(ops: list[Operation]) -> dict[str, list[str]]:
    """Parameters of one name share an enum. The library refuses what an operation lacks."""
    merged: dict[str, list[str]] = {}
    for param in (p for op in ops for p in op.params if p.kind == "choice"):
        known = merged.setdefault(param.name, [])
        known += [choice for choice in param.choices or [] if choice not in known]
    return dict(sorted(merged.items()))


def c_choice(param: str, choices: list[str]) -> Iterator[str]:
    enum = f"voxcl_{param}_choice"
    yield f"\ntypedef enum {enum} {{"
    yield from (f"    VOXCL_{param.upper()}_{word.upper()}," for word in ["default", *choices])
    yield f"}} {enum};\n"
    arguments = ["voxcl_call *call", "const char *param", f"{enum} choice"]
    yield c_list(f"static inline void voxcl_give_{param}_choice(", arguments, ")\n{")
    names = ["NULL", *map(json.dumps, choices)]
    yield c_list("    static const char *const names[] = {", names, "};")
    yield "    const size_t index = (size_t)choice;"
    yield f'    voxcl_give_text(call, param, index < {len(names)} ? names[index] : "?");'
    yield "}"


def c_options(op: Operation, params: list[Param]) -> Iterator[str]:
    yield f"\ntypedef struct voxcl_{op.name}_options {{"
    for p in params:
        default = f" Default: {p.default}." if p.default else ""
        yield c_comment([sentence(p.help) + default], "    ")
        yield f"    {c_form(p)[0]}{p.name};"
    if not params:
        yield "    char unused; /* the struct is here so that options can be added */"
    yield f"}} voxcl_{op.name}_options;\n"


def c_function(op: Operation) -> Iterator[str]:
    required = [p for p in op.params if p.required]
    optional = [p for p in op.params if not p.required]
    result = "table" if op.gives_table else "image"
    arguments = [
        "voxcl_image *input",
        *(c_form(p)[0] + p.name for p in required),
        *([f"voxcl_image **{op.second}"] if op.second else []),
        f"const voxcl_{op.name}_options *options",
    ]
    yield from c_options(op, optional)
    notes = [f"`{p.name}`: {p.help}" for p in required]
    notes += [f"`{op.second}`: Gets the second result, unless it is NULL."] if op.second else []
    yield c_comment([sentence(op.summary), *notes])
    yield c_list(f"static inline voxcl_{result} *voxcl_{op.name}(", arguments, ")\n{")
    yield f'    voxcl_call *call = voxcl_call_create("{op.name}", input);'
    yield from (f'    {c_form(p)[1]}(call, "{p.name}", {p.name});' for p in required)
    if optional:
        yield "    if (options) {"
        yield from (
            f'        {c_form(p)[1]}(call, "{p.name}", options->{p.name});' for p in optional
        )
        yield "    }"
    else:
        yield "    (void)options;"
    finish = f"pair(call, {op.second})" if op.second else f"{result}(call)"
    yield f"    return voxcl_finish_{finish};\n}}"


def header(ops: list[Operation]) -> Iterator[str]:
    yield HEADER_START
    for param, choices in choices_by_param(ops).items():
        yield from c_choice(param, choices)
    for op in ops:
        yield from c_function(op)
    yield "\n/* clang-format on */\n\n#endif"


FILES = {
    "docs/operations.md": manual,
    "include/voxcl/operations.h": header,
    "python/voxcl/operations.py": python_api.module,
    "python/voxcl/operations.pyi": python_api.stubs,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the voxcl command")
    parser.add_argument("--check", action="store_true", help="fail if a file is out of date")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    args = parser.parse_args()

    ops = read_registry(args.command)
    for name, write in FILES.items():
        path = args.root / name
        text = "".join(line + "\n" for line in write(ops))
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if args.check:
            sys.exit(f"{name} differs from the registry: run make generate")
        path.write_text(text, encoding="utf-8")
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
