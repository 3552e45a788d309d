"""simd with a linker that writes beside its output and renames: linker.py ADJOIN LINKER."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
adjoin, linker = sys.argv[1:]
cc = shutil.which("cc")
if not cc or not shutil.which(f"ld.{linker}"):
    sys.exit(SKIPPED)

with tempfile.TemporaryDirectory() as scratch:
    script, compiler, temporary = (Path(scratch, name) for name in ("y.adj", "cc", "tmp"))
    script.write_text("input x = 3\noutput y = x * x + 0 * normal()\n")
    compiler.write_text(f'#!/bin/sh\nexec {cc} -fuse-ld={linker} "$@"\n')
    compiler.chmod(0o755)
    temporary.mkdir()
    settings = {"ADJOIN_CC": compiler, "ADJOIN_CACHE": Path(scratch, "cache"), "TMPDIR": temporary}
    report = subprocess.check_output(
        [adjoin, "price", script, "--backend", "simd", "--paths", "64", "--format", "json"],
        env={**os.environ, **settings},
    )
    y = json.loads(report)["outputs"]["y"]
    assert (y["value"], y["greeks"]["x"]["value"]) == (9, 6), y
    assert not list(temporary.iterdir())
