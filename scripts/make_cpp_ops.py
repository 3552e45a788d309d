#!/usr/bin/env python3
"""Write include/adjoin/standard.hpp, or with --check, fail if it is out of date.

The signatures are those that the registry wrote into docs/ops.md, so regenerate that first. The C
headers say which ops give one number.
"""

import math
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
HEADER = ROOT / "include" / "adjoin" / "standard.hpp"

HEAD = """\
/* The standard ops, as docs/ops.md describes them, on reals and on doubles. Plain numbers outside
 * an op's domain give NaN, or throw if its result is an array.
 *
 * Made by scripts/make_cpp_ops.py. */
#ifndef ADJOIN_STANDARD_HPP
#define ADJOIN_STANDARD_HPP

#include <adjoin/apply.hpp>

#include <cmath>

namespace adjoin {
"""
TAIL = "} // namespace adjoin\n\n#endif\n"


def signatures() -> list[tuple[str, dict[str, bool]]]:
    """Each op's name, and whether each of its parameters is an array."""
    page = (ROOT / "docs" / "ops.md").read_text()
    tables = page[page.index("<!-- Begin") : page.index("<!-- End")]
    return [
        (name, {it.removesuffix("[]"): it.endswith("[]") for it in parameters.split(", ")})
        for name, parameters in re.findall(r"^\| `(\w+)\((.*?)\)`", tables, re.MULTILINE)
    ]


def listed(parameters: dict[str, bool], number: str, array: str) -> str:
    return ", ".join((array if many else number).format(it) for it, many in parameters.items())


def on_reals(name: str, parameters: dict[str, bool], gives_number: bool) -> str:
    result, method = ("real", "number") if gives_number else ("reals", "numbers")
    return f"""inline {result} {name}({listed(parameters, "real {}", "const array &{}")}) {{
        static const detail::standard_op standard("{name}");
        return standard.{method}({", ".join(parameters)});
    }}"""


def on_doubles(name: str, parameters: dict[str, bool], gives_number: bool) -> str:
    if hasattr(math, name):  # <cmath> has it, and a second one would make calls ambiguous
        return f"using std::{name};"
    result = "double" if gives_number else "std::vector<double>"
    declared = listed(parameters, "double {}", "const std::vector<double> &{}")
    return f"""inline {result} {name}({declared}) {{
        return detail::to_plain({name}({listed(parameters, "real({})", "array({})")}));
    }}"""


def header() -> str:
    c_api = "".join(path.read_text() for path in HEADER.parent.glob("*.h"))
    parts = [HEAD]
    for name, parameters in signatures():
        gives_number = f"AJ_API aj_value aj_{name}(" in c_api
        parts += [on(name, parameters, gives_number) + "\n" for on in (on_reals, on_doubles)]
    return "\n".join([*parts, TAIL])


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        HEADER.write_text(header())
        subprocess.run(["clang-format", "-i", HEADER], check=True)
    elif "".join(HEADER.read_text().split()) != "".join(header().split()):
        sys.exit(f"{HEADER.name} is out of date: run scripts/make_cpp_ops.py")
