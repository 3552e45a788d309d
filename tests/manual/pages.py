"""Reading a page of the manual as prose and fenced blocks."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    line: int
    file: str  # the name that the prose gives it by ending in "`NAME`:", or else empty


def all_pages():
    return [ROOT / "README.md", ROOT / "samples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        before = text[: found.start()]
        named = re.search(r"`([\w/]+\.\w+)`:\s*\Z", before[-200:])
        is_file = named and found[1] not in ("sh", "console", "text")
        yield Block(found[1], found[2], before.count("\n") + 1, named[1] if is_file else "")


def prose(page):
    return FENCE.sub("(block)", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    names = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        name = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        names.append(name)
        yield f"{name}-{names.count(name) - 1}" if names.count(name) > 1 else name


def links(page):
    """The file and the anchor of each link that stays within the project."""
    without_code = re.sub(r"`[^`\n]*`", "code", prose(page))
    for target in re.findall(r"\]\(([^)\s]+)\)", without_code):
        if not re.match(r"https?:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor
