"""Reads the manual's pages, and parts their prose from their blocks of code."""

import re
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int  # of its first line of code
    language: str
    code: str
    file: str | None  # what the reader is to save it as: the sentence before it ends in "as `NAME`:"

    @property
    def where(self) -> str:
        return f"{self.page}:{self.line}"


@dataclass
class Page:
    path: Path
    prose: str  # with blank lines in place of the blocks
    blocks: list[Block]


def read(path: Path) -> Page:
    text = path.read_text()
    blocks = []
    for fence in FENCE.finditer(text):
        before = text[: fence.start()]
        file = re.search(r"\bas\s`([\w./]+)`:\n\n\Z", before)
        blocks.append(Block(path, before.count("\n") + 2, fence[1], fence[2], file[1] if file else None))
    return Page(path, FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), text), blocks)


def read_all() -> list[Page]:
    return [read(path) for path in [Path("README.md"), *sorted(Path("docs").rglob("*.md"))]]


def anchor(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
