"""Prints the studio's size and speed. With a file name, it also saves a screenshot there."""

import json
import statistics
import subprocess
import sys

from browser import NATIVE, SITE, compressed_size, open_studio, sample

FLAGS = ["--backend=bytecode", "--threads=1", "--paths=100000", "--format=json"]
PAIRS = 21


def seconds(report):
    return json.loads(report)["run"]["run_seconds"]


def time_pair(studio):
    native = subprocess.check_output([NATIVE, "price", SITE / "samples/asian.adj", *FLAGS])
    return seconds(native), seconds(studio.adjoin("price", sample("asian"), *FLAGS)["out"])


def main():
    print(f"{compressed_size():,} bytes under gzip")
    with open_studio(SITE) as studio:
        studio.visit(height=760)
        studio.settle()
        if sys.argv[1:]:
            studio.driver.save_screenshot(sys.argv[1])
        native, here = zip(*(time_pair(studio) for _ in range(PAIRS)))
    for name, pick in ("best", min), ("median", statistics.median):
        times = f"{pick(native):.3f} s native, {pick(here):.3f} s in Chromium"
        print(f"Asian, {name} of {PAIRS}: {times}; {pick(native) / pick(here):.3f} of the speed")


if __name__ == "__main__":
    main()
