#!/usr/bin/env python3
"""Print the type stubs of the standard ops. After adding an op, run scripts/test, and then:

PYTHONPATH=build/python .venv/bin/python scripts/make_python_stubs.py \\
    > frontends/python/adjoin/standard.pyi
"""

from adjoin import standard

HEAD = """\
# Made by scripts/make_python_stubs.py from the library's registry.
# ruff: noqa: E501
# fmt: off
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ._values import Value

_Operand: TypeAlias = Value | ArrayLike | list[Any] | tuple[Any, ...]
"""


def stubs() -> str:
    lines = [HEAD, f"__all__ = {standard.__all__}  # noqa: RUF022, RUF100\n".replace("'", '"')]
    for name in standard.__all__:
        parameters = getattr(standard, name).__signature__.parameters
        lines.append(f"def {name}({', '.join(f'{p}: _Operand' for p in parameters)}) -> Any: ...")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(stubs(), end="")
