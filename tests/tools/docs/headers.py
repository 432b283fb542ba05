"""Reads the public headers: what each declares, and the comments on it. It relies on their being clang-formatted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path("include/resmgr")
PUBLIC_NAME = r"\b(?:rm|RM)_\w+"
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
SECTION = re.compile(r"/\* ---- (.*?) ---- \*/")


@dataclass
class Section:
    """A heading, and any sentences that follow it in the same comment."""

    text: str


@dataclass
class Entry:
    """A comment and the declarations that share it: those that follow with no blank line between."""

    line: int
    comment: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)


def paths() -> list[Path]:
    return sorted(FOLDER.glob("*.h")) + sorted(FOLDER.glob("*.hpp")) + sorted(FOLDER.glob("cpp/*.hpp"))


def comment_lines(comment: str) -> list[str]:
    lines = comment.removesuffix("*/").rstrip().splitlines()
    return [re.sub(r"^(/\*| \*) ?", "", line) for line in lines]


def split_introduction(path: Path) -> tuple[list[str], str]:
    """The header's first comment, and the rest, with blank lines in the comment's place."""
    comment, end, rest = path.read_text().partition("*/")
    return comment_lines(comment + end), "\n" * comment.count("\n") + rest


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each comment, directive, declaration and blank line at the top level of a C header, with its line number."""
    pending: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        pending.append(line)
        piece = "\n".join(pending)
        code = COMMENT.sub("", piece).strip()
        if "/*" in code or code.endswith("\\"):
            continue
        balanced = code.count("{") == code.count("}")
        if not code or code[0] == "#" or code in ('extern "C" {', "}") or (balanced and code[-1] in ";}"):
            yield number - len(pending) + 1, piece
            pending = []


def declare(entry: Entry, piece: str) -> None:
    """Adds a piece to an entry if it declares something public. Bodies are left out."""
    code = COMMENT.sub("", piece).strip()
    if macro := re.match(r"#define (RM_\w+)(\(.*?\))?", code):
        name, shown = macro[1], macro[0] if macro[2] else piece
    elif named := re.match(rf"typedef .*?\(\*(rm_\w+)\)\([^{{]*$|typedef .*({PUBLIC_NAME});$", code, re.DOTALL):
        name, shown = named[1] or named[2], piece
    elif function := re.match(r"\w[\w *]*[ *](rm_\w+)\(", code):
        name, shown = function[1], re.sub(r"\n\{.*", ";", piece, flags=re.DOTALL)
        entry.functions.append(name)
    else:
        return
    if name not in entry.names:  # a macro may have a definition for each compiler
        entry.names.append(name)
        entry.code.append(shown)


def contents(path: Path) -> Iterator[Section | Entry]:
    """What a C header declares, in order."""
    entry = Entry(0)
    for line, piece in [*pieces(split_introduction(path)[1]), (0, "")]:
        if piece and not piece.startswith("/*"):
            declare(entry, piece)
            continue
        if entry.names:
            yield entry
        entry = Entry(line + 1)
        if section := SECTION.fullmatch(piece):
            yield Section(section[1])
        elif piece:
            entry = Entry(line, comment_lines(piece))


def outline(path: Path) -> str:
    """A C++ header without its directives, its function bodies and what is private."""
    text = split_introduction(path)[1]
    for hidden, shown in [
        (r"^namespace detail\n.*?^\} // namespace detail\n", ""),
        (r"^(private|protected):\n.*?^(?=public:|\};)", ""),
        (r"^(#define RM_\w+\(.*?\))(?:[^\n]*\\\n)*[^\n]*", r"\1"),
        (r"^#(?!define RM_\w+\()[^\n]*\n", ""),
        (r"(\)(?: const| &&| ?noexcept)*)(?:\s+: [^{;]*?)?\n( *)\{\n.*?^\2\}", r"\1;"),
        (r"\n+(?=\n\n|\n\};)", ""),
    ]:
        text = re.sub(hidden, shown, text, flags=re.MULTILINE | re.DOTALL)
    return text.strip()
