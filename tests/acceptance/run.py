#!/usr/bin/env python3
"""Try acceptance cases on a build of Adjoin. Needs Python 3.11; status 77 is a skip.

A topic is a .toml file beside this one, or the path of one. Keys of a case:

    script | file    the payoff, inline or by a path relative to the topic; `files` adds more files
    command, args    default `price`; `backend` pins one, else each --backend is tried
    expect           "y" is an output's value, "y/x" a Greek, "y/x/z" a gamma; nan stands for null
                     "/a/b" is the figure at that place in the JSON
    relative         tolerance, default 1e-13, plus `absolute`, plus `sigmas` reported errors
    errors           standard errors, to within 30%; `errors_below` bounds them
    scenario         which scenario `expect` refers to
    reference        a file of exact results, of which the entry named like `file` is expected
    status           the exit status, default 0
    warning          a kind of warning that must be there (`jump` never is otherwise)
    without          more kinds of warning that must not be there
    or_warning       a kind of warning that excuses wrong figures
    or_status        an exit status that does
    mentions         patterns that standard error must hold
    seconds          time limit, default 60; `gigabytes` caps the address space

expected.json holds each sample's price and Greeks as JAX computes them on the documented stream.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

Case = dict[str, Any]
Json = dict[str, Any]

DEFAULT_PATHS = 100_000
SANITIZER_SLOWDOWN = 10


def skip(reason: str) -> NoReturn:
    print(f"skipped: {reason}")
    sys.exit(77)


def read_topic(path: Path) -> list[Case]:
    try:
        import tomllib
    except ImportError:
        skip("reading the cases needs Python 3.11")
    cases = tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    return [with_reference(case, path.parent) if "reference" in case else case for case in cases]


def with_reference(case: Case, folder: Path) -> Case:
    known = json.loads((folder / case["reference"]).read_text())[Path(case["file"]).stem]
    figures = {"price": known, **{f"price/{name}": f for name, f in known["greeks"].items()}}
    changes = "".join(f" --set {name}={value}" for name, value in known["set"].items())
    return {
        **case,
        "args": f"--seed {known['seed']} --paths {known['paths']}{changes} {case.get('args', '')}",
        "expect": {key: f["value"] for key, f in figures.items()},
        "errors": {key: f["error"] for key, f in figures.items() if "[" not in key},
    }


def is_pinned(case: Case) -> bool:
    return "backend" in case or "command" in case


def paths_of(case: Case) -> float:
    given = re.search(r"--paths ([\d.e]+)", case.get("args", ""))
    return float(given[1]) if given else DEFAULT_PATHS


def shortened(case: Case, paths: int) -> Case:
    """On fewer paths a case's `sigmas` still hold, but not its bounds on errors."""
    args = case.get("args", "")
    if not 0 < paths < paths_of(case) or "--draws" in args:
        return case
    return {**case, "args": f"{args} --paths {paths}", "errors": {}, "errors_below": {}}


def figure(report: Json, key: str) -> Json:
    output, *inputs = key.split("/")
    found: Json = report["outputs"][output] if output else report
    if output and inputs:
        found = found["greeks" if len(inputs) == 1 else "gammas"]
    for name in inputs:
        found = found[name]
    return found


def is_close(case: Case, got: Json, want: float) -> bool:
    if math.isnan(want) or got["value"] is None:
        return math.isnan(want) and got["value"] is None
    allowed = case.get("relative", 1e-13) * abs(want) + case.get("absolute", 0)
    if "sigmas" in case:
        allowed += case["sigmas"] * got["error"]
    return bool(abs(got["value"] - want) <= allowed)


def wrong_figures(case: Case, report: Json) -> Iterator[str]:
    source = report["scenarios"][case["scenario"]] if "scenario" in case else report
    for key, want in case.get("expect", {}).items():
        if not is_close(case, got := figure(source, key), want):
            yield f"{key} is {got['value']!r}, not {want!r}"
    for key, want in case.get("errors", {}).items():
        if not abs((error := figure(source, key)["error"]) - want) <= 0.3 * want + 1e-15:
            yield f"the error of {key} is {error}, not {want}"
    for key, bound in case.get("errors_below", {}).items():
        if not (error := figure(source, key)["error"]) <= bound:
            yield f"the error of {key} is {error}, above {bound}"


def report_faults(case: Case, report: Json, backend: str | None) -> Iterator[str]:
    kinds = {warning["kind"] for warning in report.get("warnings", [])}
    if case.get("or_warning") in kinds:
        return
    wanted = {case["warning"]} if "warning" in case else set()
    if not case.get("status") and kinds & (wanted | {"jump", *case.get("without", [])}) != wanted:
        yield f"warnings are {sorted(kinds)}"
    if case.get("command") in ("check", "ops") and report["passed"] is not True:
        yield "passed is not true"
    if backend and "command" not in case and report["run"]["backend"] != backend:
        yield f"ran on {report['run']['backend']}"
    yield from wrong_figures(case, report)


def execute(
    case: Case, folder: Path, backend: str | None, options: argparse.Namespace
) -> subprocess.CompletedProcess[str]:
    def cap_memory() -> None:
        # AddressSanitizer reserves terabytes of address space.
        if "gigabytes" in case and not options.sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (case["gigabytes"] << 30,) * 2)

    payoff = str(folder / case["file"]) if "file" in case else "case.adj"
    command = [options.adjoin.resolve(), case.get("command", "price"), payoff, "--format", "json"]
    command += shlex.split(case.get("args", ""))
    command += ["--backend", backend] if backend else []
    command += ["--no-hoist"] if options.no_hoist else []
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in {"case.adj": case.get("script", ""), **case.get("files", {})}.items():
            Path(scratch, name).write_bytes(text.encode())
        return subprocess.run(
            command,
            cwd=scratch,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=case.get("seconds", 60) * (SANITIZER_SLOWDOWN if options.sanitized else 1),
            preexec_fn=cap_memory,
        )


def faults(
    case: Case, folder: Path, backend: str | None, options: argparse.Namespace
) -> Iterator[str]:
    try:
        done = execute(case, folder, backend, options)
    except subprocess.TimeoutExpired as late:
        yield f"no answer in {late.timeout:g} s"
        return
    said = done.stderr.strip()[:400]
    # A sanitizer's report ends the process with status 1, which some cases expect.
    is_sound = not re.search("Sanitizer|runtime error", done.stderr)
    if is_sound and done.returncode == case.get("or_status"):
        return
    if not is_sound or done.returncode != case.get("status", 0):
        yield f"exit status {done.returncode}: {said}"
        return
    for pattern in case.get("mentions", []):
        if not re.search(pattern, done.stderr, re.IGNORECASE):
            yield f"the message lacks /{pattern}/: {said}"
    if done.returncode and "expect" not in case:
        return
    try:
        yield from report_faults(case, json.loads(done.stdout), backend)
    except (ValueError, LookupError, TypeError) as error:
        yield f"the JSON is not as documented: {error!r}"


def skip_if_unavailable(options: argparse.Namespace) -> None:
    listing = subprocess.check_output([options.adjoin.resolve(), "backends", "--format", "json"])
    for backend in json.loads(listing)["backends"]:
        if backend["name"] in options.backend and not backend["available"]:
            skip(f"{backend['name']}: {backend['detail']}")


def backends_for(case: Case, options: argparse.Namespace) -> list[str | None]:
    if is_pinned(case):
        return [] if options.only == "unpinned" else [case.get("backend")]
    if options.only == "pinned":
        return []
    if (paths := paths_of(case)) > options.most_paths:
        print(f"left out, with {paths:.0f} paths: {case['name']}")
        return []
    return options.backend or [None]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("topics", nargs="+")
    parser.add_argument("--adjoin", default="build/adjoin", type=Path)
    parser.add_argument("--backend", action="append", default=[])
    parser.add_argument("--no-hoist", action="store_true")
    parser.add_argument(
        "--only",
        choices=["pinned", "unpinned"],
        help="a case is pinned if it names its command or backend",
    )
    parser.add_argument(
        "--most-paths", type=float, default=math.inf, help="leave out longer unpinned cases"
    )
    parser.add_argument(
        "--shorten",
        type=int,
        default=0,
        help="run longer cases on this many paths, for memory errors",
    )
    parser.add_argument("--sanitized", action="store_true", help="more time, and no memory caps")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    if not options.adjoin.is_file():
        sys.exit(f"{options.adjoin} is not built")
    skip_if_unavailable(options)
    passed = failed = 0
    for topic in options.topics:
        path = Path(topic) if topic.endswith(".toml") else Path(__file__).parent / f"{topic}.toml"
        for case in (shortened(case, options.shorten) for case in read_topic(path)):
            for backend in backends_for(case, options):
                found = list(faults(case, path.resolve().parent, backend, options))
                passed, failed = passed + (not found), failed + bool(found)
                for fault in found[:3]:
                    print(f"{path.stem}: {case['name']} [{backend or 'default'}]: {fault}")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
