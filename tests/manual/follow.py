"""follow.py BUILD PAGE: does what a page says, in a scratch folder, and compares what it shows.

docs/contributing.md describes the kinds of block. Status 77 means that a tool was missing.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import ROOT, blocks
from printed import has_shape, same_text

# A page marks what cannot run, except for scripts/test, which would run this again.
NOT_RUN = re.compile(r"# (not tested: \S|tested by \S)|^scripts/test$")
COMPILERS = {"c": "cc -std=c11", "cpp": "c++ -std=c++17"}
STRICT = "".join(f'{it}() {{ command {it} -Wall -Wextra -Werror "$@"; }}; ' for it in ("cc", "c++"))
PYTHON = ROOT / ".venv/bin/python"
# Takes the blocks as JSON, runs them in one scope, and gives what each printed, or null without
# a package that it imports.
PYTHON_SESSION = """
import contextlib, io, json, sys
import adjoin
scope, said = {}, []
for code in json.load(sys.stdin):
    try:
        with contextlib.redirect_stdout(io.StringIO()) as out:
            exec(code, scope)
        said.append(out.getvalue())
    except ModuleNotFoundError as missing:
        if missing.name != "torch":
            raise
        said.append(None)
print(json.dumps(said))
"""


class Mismatch(Exception):
    pass


class Reader:
    """A user in the root of a built checkout, with Adjoin installed as well."""

    def __init__(self, build, folder):
        self.build, self.folder, self.prefix = build, folder / "adjoin", folder / "prefix"
        self.skipped, self.last_output = [], ""
        shutil.copytree(ROOT / "samples", self.folder / "samples")
        (self.folder / "build").symlink_to(build)
        (self.folder / "tests").symlink_to(ROOT / "tests")
        (self.folder / "scripts").mkdir()
        (self.folder / "scripts/run").symlink_to(build / "adjoin")  # which is built already
        self.environment = {
            **os.environ,
            "PATH": f"{build}:{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            **runpy.run_path(str(ROOT / "tests/mpi/local_only.py"))["LOCAL_ONLY"],
        }

    def install(self, *options):
        install = ["cmake", "--install", self.build, "--prefix", self.prefix, *options]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)

    def install_library(self):
        if "CMAKE_PREFIX_PATH" not in self.environment:
            self.install()
            libraries = next(self.prefix.rglob("libadjoin.so.0")).parent
            self.environment["CMAKE_PREFIX_PATH"] = str(self.prefix)
            self.environment["PKG_CONFIG_PATH"] = str(libraries / "pkgconfig")
            self.environment["LD_LIBRARY_PATH"] = str(libraries)

    def lacks(self, command):
        if "eigen3" in command and subprocess.run(["pkg-config", "--exists", "eigen3"]).returncode:
            return "Eigen"
        if "adjoin-mpi" in command and not (self.build / "adjoin-mpi").exists():
            return "Open MPI"
        return None

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def run(self, command, shown=""):
        """With nothing shown, the command may print anything but a warning."""
        if NOT_RUN.search(command):
            return
        if self.lacks(command):
            self.skipped.append(f"{self.lacks(command)} is missing for: {command}")
            return
        if re.fullmatch(r"cd \S+", command):
            self.folder = (self.folder / command[3:]).resolve(strict=True)
            return
        if re.search(r"\b(pkg-config|cmake)\b", command):
            self.install_library()
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", STRICT + command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.last_output = done.stdout
        status = re.search(r"# exits with (\d)", command)
        if done.returncode != (int(status[1]) if status else 0):
            raise Mismatch(f"$ {command}\nexited with {done.returncode}:\n{done.stdout}")
        if shown and not same_text(shown, done.stdout):
            raise Mismatch(f"$ {command}\nis shown to print:\n{shown}but printed:\n{done.stdout}")
        if "warning:" in done.stdout and "warning:" not in shown:
            raise Mismatch(f"$ {command}\nwarned:\n{done.stdout}")
        for name in re.findall(r"(?:--report|--samples) (\S+)", command):
            if not (self.folder / name).stat().st_size:
                raise Mismatch(f"$ {command}\nleft {name} empty")

    def run_python(self, steps):
        if not PYTHON.exists():
            self.skipped.append("scripts/test installs what the Python blocks need into .venv")
            return
        self.install("--component", "python")
        said = subprocess.check_output(
            [PYTHON, "-c", PYTHON_SESSION],
            input=json.dumps([block.text for block, _ in steps]),
            cwd=self.folder,
            env={**self.environment, "PYTHONPATH": str(self.prefix)},
            encoding="utf-8",
        )
        for (block, shown), printed in zip(steps, json.loads(said)):
            if printed is None:
                self.skipped.append(f"PyTorch is missing for line {block.line}")
            elif not same_text(shown, printed):
                raise Mismatch(f"line {block.line} is shown to print:\n{shown}not:\n{printed}")

    def step(self, block, shown):
        if block.file.startswith("samples/"):
            if block.text != (ROOT / block.file).read_text(encoding="utf-8"):
                raise Mismatch(f"this is not the text of {block.file}")
        elif block.file:
            self.write(block.file, block.text)
        elif block.language == "adj":
            self.write("example.adj", block.text)
            self.run("adjoin price example.adj --paths 20000 --backend bytecode", shown)
        elif block.language == "console":
            if not block.text.startswith("$ "):
                raise Mismatch("a console block starts with a command")
            for entry in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
                self.run(*re.split(r"(?<!\\)\n", entry, maxsplit=1))
        elif block.language == "sh":
            first, *others = re.split(r"(?<!\\)\n", block.text.strip())
            self.run(first, shown)
            for command in others:
                self.run(command)
        elif block.language == "json":
            if not has_shape(json.loads(block.text), json.loads(self.last_output)):
                raise Mismatch(f"the last command's JSON has another shape:\n{self.last_output}")
        elif block.language != "formula":
            raise Mismatch(f"nothing runs a block of the kind '{block.language}'")


def with_output(page):
    """Pairs each block with the text block that follows it, if one does."""
    steps = []
    for block in blocks(page):
        if block.language == "text" and steps and not steps[-1][1] and not steps[-1][0].file:
            steps[-1] = (steps[-1][0], block.text)
        else:
            steps.append((block, ""))
    return steps


def follow(reader, page):
    def take(language):
        taken = [it for it in steps if it[0].language == language and not it[0].file]
        steps[:] = [it for it in steps if it not in taken]
        return taken

    steps = with_output(page)
    python = take("python")
    for language, compiler in COMPILERS.items():
        if pieces := take(language):
            source = f"tutorial.{language}"
            reader.write(source, "\n".join(block.text for block, _ in pieces))
            shown = "".join(shown for _, shown in pieces)
            own = [index for index, (block, _) in enumerate(steps) if source in block.text]
            if own:
                steps[own[0]] = (steps[own[0]][0], shown)
            else:
                flags = "$(pkg-config --cflags --libs adjoin)"
                reader.run(f"{compiler} {source} {flags} -o tutorial && ./tutorial", shown)
    for index, (block, shown) in enumerate(steps):
        try:
            if block.file and not any(is_used(block, it) for it, _ in steps[index + 1 :] + python):
                raise Mismatch(f"nothing uses {block.file}")
            reader.step(block, shown)
        except Mismatch as mismatch:
            raise Mismatch(f"line {block.line}: {mismatch}") from None
    if python:
        reader.run_python(python)


def is_used(file, later):
    return "cmake " in later.text if file.language == "cmake" else file.file in later.text


def main(build, page):
    with tempfile.TemporaryDirectory() as folder:
        reader = Reader(Path(build).resolve(), Path(folder))
        try:
            follow(reader, Path(page))
        except Mismatch as mismatch:
            print(f"{page}: {mismatch}")
            return 1
    for reason in reader.skipped:
        print(f"skipped: {reason}")
    return 77 if reader.skipped else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
