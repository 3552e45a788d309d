#!/usr/bin/env python3
"""Bring the lists in docs/numpy.md up to date with the code. Run scripts/test, and then:

PYTHONPATH=build/python .venv/bin/python scripts/make_numpy_page.py
"""

import textwrap
from collections.abc import Iterable
from pathlib import Path

from adjoin._numpy import functions, refusals, ufuncs

PAGE = Path(__file__).parents[1] / "docs" / "numpy.md"
MARK = "<!-- scripts/make_numpy_page.py makes the rest of this page from the code. -->\n"


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def lists() -> str:
    every = {*functions.AS_THEY_ARE, *functions.OUR_OWN}
    of_linalg = {name for name in every if name.startswith("linalg.")}
    sections = {
        "NumPy's ufuncs": {*ufuncs.ARITHMETIC, *ufuncs.NUMPY},
        "NumPy's functions": every - of_linalg,
        "`numpy.linalg`": {name.removeprefix("linalg.") for name in of_linalg},
        "`scipy.special`": set(ufuncs.SCIPY),
    }
    lines = ["", "## What records", ""]
    for title, names in sections.items():
        lines += [f"### {title}", "", textwrap.fill(listed(names), 100), ""]
    lines += ["## What does not", "", "| function | what the error advises |", "|---|---|"]
    lines += [f"| {listed(names.split())} | {it} |" for it, names in refusals.ADVICE.items()]
    return "\n".join([*lines, f"| any other | {refusals.OTHERWISE} |", ""])


def page() -> str:
    return PAGE.read_text().split(MARK)[0] + MARK + lists()


if __name__ == "__main__":
    PAGE.write_text(page())
