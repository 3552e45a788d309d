"""What NVIDIA's compiler makes of a kernel, read from its machine code. It needs no GPU."""

from __future__ import annotations

import functools
import math
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import contenders as run

LINE = re.compile(r"/\*([0-9a-f]{4,})\*/ +(@!?U?P\d )?([\w.]+)([^;]*);")
ROUNDS_OF_PHILOX = 10


class Instruction(NamedTuple):
    name: str
    target: int | None  # of a branch or a call, by its place
    may_go_on: bool


class Figures(NamedTuple):
    registers: int
    spills_in_loops: int
    instructions: float  # on one trip of the longest loop


def dump(cubin: Path, function: str, what: str) -> str:
    tool = next(Path(sys.prefix).glob("lib/*/site-packages/nvidia/*/bin/cuobjdump"))
    return run.output_of([tool, what, "-fun", function, cubin], PATH=str(tool.parent))


def instructions_of(listing: str) -> list[Instruction]:
    """Each takes 16 bytes."""
    found = []
    for _, guard, name, operands in LINE.findall(listing):
        is_branch = name.split(".")[0] == "BRA"
        jumps = is_branch or name.startswith("CALL.REL")
        target = int(operands.rsplit("0x", 1)[1], 16) // 16 if jumps else None
        found.append(Instruction(name, target, not is_branch or bool(guard) or "," in operands))
    return found


def branch_target(instruction: Instruction) -> int | None:
    return instruction.target if instruction.name.startswith("BRA") else None


def innermost_loops(code: list[Instruction]) -> Iterator[range]:
    ends = {to: at for at, it in enumerate(code) if (to := branch_target(it)) and to < at}
    for start, end in ends.items():
        if not any(start < other and ends[other] <= end for other in ends):
            yield range(start, end + 1)


def with_callees(code: list[Instruction], start: int, end: int) -> list[Instruction]:
    found = code[start:end]
    for call in [it.target for it in found if it.name.startswith("CALL") and it.target]:
        last = next(at for at in range(call, len(code)) if code[at].name.startswith("RET"))
        found += code[call : last + 1]
    return found


def is_philox(block: list[Instruction]) -> bool:
    return sum(it.name.startswith(("IMAD.WIDE", "IMAD.HI")) for it in block) >= ROUNDS_OF_PHILOX


def usual_trip(code: list[Instruction], loop: range, draws: int) -> float:
    """The shortest way round, which leaves out the tails, and the slow paths of exp and division.

    Philox gives four draws at once. Where a trip branches round it, it counts by that share.
    """
    skipped = [with_callees(code, at + 1, to) for at in loop if (to := branch_target(code[at]))]
    left = {loop[-1]: 1.0}
    for at in reversed(loop[:-1]):
        ways = [branch_target(code[at]), at + 1 if code[at].may_go_on else None]
        left[at] = 1 + min(left.get(way, math.inf) for way in ways if way is not None)
    return left[loop[0]] + draws / 4 * max(map(len, filter(is_philox, skipped)), default=0)


def figures_of(source: Path, flags: list[str], function: str, draws: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "kernel.cubin")
        run.output_of(["nvcc", "-arch=sm_90", "-cubin", *flags, source, "-o", cubin])
        read = functools.partial(dump, cubin, function)
        registers = int(re.findall(r"REG:(\d+)", read("-res-usage"))[0])
        code = instructions_of(read("-sass"))
    loops = list(innermost_loops(code))
    in_doubles = [loop for loop in loops if any(code[at].name == "DFMA" for at in loop)]
    spills = sum(code[at].name.startswith(("LDL", "STL")) for loop in in_doubles for at in loop)
    return Figures(registers, spills, usual_trip(code, max(in_doubles, key=len), draws))


def of_adjoin(name: str, draws: int) -> Figures:
    """With so many draws to a step."""
    text = run.output_of([run.PROGRAM, "emit", run.script(name), "--backend", "cuda"])
    entry = "adjoin_run_stored_paths" if "NEEDS_DRAWS 1" in text else "adjoin_run_paths"
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        Path(source.name).write_text(text, encoding="utf-8")
        return figures_of(Path(source.name), ["-fmad=false"], entry, draws)


def by_hand(name: str, draws: int) -> Figures:
    """Its loop makes four draws."""
    kernel = f"{name.capitalize()}Tangent"
    function = f"_Z8simulateI{len(kernel)}{kernel}Ev6MarketmPd"
    found = figures_of(run.ROOT / "bench/baselines/handwritten.cu", ["-O3"], function, 0)
    return found._replace(instructions=found.instructions * draws / 4)
