"""Reads the comments of the public headers. It relies on their being clang-formatted."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from pages import Block

FOLDER = Path("include/resmgr")
PUBLIC_NAME = r"\b(?:rm|RM)_\w+"
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def paths() -> list[Path]:
    return sorted(FOLDER.glob("*.h")) + sorted(FOLDER.glob("*.hpp")) + sorted(FOLDER.glob("cpp/*.hpp"))


def examples() -> Iterator[Block]:
    """The indented code in each header's first comment. A table has no semicolon, and XML is left out."""
    for path in paths():
        introduction = re.sub(r"^ \* ?", "", path.read_text().partition("*/")[0], flags=re.MULTILINE)
        for found in re.finditer(r"^(?:    (?! *<).*\n+)+", introduction, re.MULTILINE):
            if re.search(r";( *//.*)?$", found[0], re.MULTILINE):
                line = introduction.count("\n", 0, found.start()) + 1
                yield Block(path, line, "c" if path.suffix == ".h" else "cpp", textwrap.dedent(found[0]), None)


def functions_say_how_they_fail_and_on_which_thread() -> Iterator[str]:
    """One comment serves the declarations that follow it with no blank line between."""
    for path in FOLDER.glob("*.h"):
        for paragraph in re.split(r"\n\n", path.read_text()):
            comment = ""
            for piece in re.finditer(r"^/\*.*?\*/|^RM_API [^(]*?(rm_\w+)\(", paragraph, re.MULTILINE | re.DOTALL):
                if not piece[1]:
                    comment = piece[0]
                elif "Fails:" not in comment or "Thread:" not in comment:
                    yield f"{path}: the comment of {piece[1]} needs a Fails: and a Thread: line"
