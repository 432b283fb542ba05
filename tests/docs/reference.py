"""Writes docs/api from the public headers. With --check it only says what is stale. Run it from the root.

Either way it fails if a function's comment doesn't say what it does, how it fails and which thread may call it.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import headers
from headers import Entry, Section
from pages import anchor

FOLDER = Path("docs/api")
COMMAND = "python3 tests/docs/reference.py"
NOTICE = f"<!-- Made from the headers by `{COMMAND}`: edit those, not this. -->"
LABELS = ("Fails:", "Thread:")
INDENT = "    "


def included_as(header: Path) -> str:
    return f"<{header.relative_to('include').as_posix()}>"


def page_name(header: Path) -> str:
    return f"cpp-{header.stem}.md" if header.suffix == ".hpp" else f"{header.stem}.md"


def markdown(prose: str) -> str:
    """Sets names as code, and escapes what Markdown would take for markup."""
    parts = re.split(r"(`[^`]+`|(?<![\w/])(?:rm_|RM_|RESMGR_|resmgr::)\w+(?:\.\w+|\(\))?)", prose)
    parts[0::2] = [re.sub(r"([\\*<]|\b_)", r"\\\1", part) for part in parts[0::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


def wrapped(text: str) -> str:
    indent = "  " if text.startswith("- ") else ""
    return textwrap.fill(text, 120, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def fenced(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def prose(lines: list[str]) -> Iterator[str]:
    """Paragraphs and lists. A labelled line becomes an item of a list."""
    text = re.sub(rf"^({'|'.join(LABELS)})", r"- **\1**", markdown("\n".join(lines)), flags=re.MULTILINE)
    for paragraph in text.strip().split("\n\n"):
        parts = [wrapped(" ".join(part.split())) for part in re.split(r"\n(?=- )", paragraph)]
        if not parts[0].startswith("- "):
            yield parts.pop(0)
        yield "\n".join(parts)


def comment(lines: list[str], language: str) -> Iterator[str]:
    """A comment as Markdown. What is indented is an example after a blank line, and a table straight after prose."""
    text = "\n".join(lines) + "\n"
    parts = re.split(rf"(^{INDENT}.*\n(?:\n?{INDENT}.*\n)*)", text, flags=re.MULTILINE)
    for before, indented in zip(parts[0::2], [*parts[1::2], ""]):
        yield from prose(before.splitlines())
        if xml := re.match(rf"{INDENT}<.*?\n\n", indented, re.DOTALL):
            yield fenced("xml", textwrap.dedent(xml[0]).strip())
            indented = indented[xml.end() :]
        if indented:
            yield fenced(language if before.endswith("\n\n") else "text", textwrap.dedent(indented).strip())


def heading(entry: Entry) -> str:
    return ", ".join(entry.names) if len(entry.names) <= 3 else f"{entry.names[0]} to {entry.names[-1]}"


def c_declarations(header: Path) -> Iterator[str]:
    level = "##"
    for item in headers.contents(header):
        if isinstance(item, Section):
            title, _, rest = item.text.partition(". ")
            level = "###"
            yield from (f"## {title}", *prose([rest]))
        else:
            yield f"{level} {heading(item)}"
            yield fenced("c declaration", "\n".join(item.code))
            yield from comment(item.comment, "c")


def page(header: Path) -> Iterator[str]:
    language = "cpp" if header.suffix == ".hpp" else "c"
    yield from (NOTICE, f"# `{included_as(header)}`", f"[Index](README.md) · [Source](../../{header.as_posix()})")
    yield from comment(headers.split_introduction(header)[0], language)
    if language == "c":
        yield from c_declarations(header)
    elif outline := headers.outline(header):
        yield fenced("cpp declaration", outline)


def entries() -> Iterator[tuple[Path, Entry]]:
    for header in headers.paths():
        if header.suffix == ".h":
            yield from ((header, item) for item in headers.contents(header) if isinstance(item, Entry))


def topic(header: Path) -> str:
    return markdown(re.split(r"\.\s", " ".join(headers.split_introduction(header)[0]) + " ")[0])


def index() -> Iterator[str]:
    yield from (NOTICE, "# API reference")
    yield "A page for each header. The conventions that all calls share are at the top of [basics.h](basics.md)."
    rows = [f"| [`{included_as(header)}`]({page_name(header)}) | {topic(header)} |" for header in headers.paths()]
    yield "\n".join(["| Header | Topic |", "|---|---|", *rows])

    # A type that one header only announces is listed under the header that defines it.
    places: dict[str, str] = {}
    for header, entry in sorted(entries(), key=lambda each: "{" in "".join(each[1].code)):
        places.update(dict.fromkeys(entry.names, f"{page_name(header)}#{anchor(heading(entry))}"))
    yield "## Functions, types and macros"
    names = sorted(places, key=str.lower)
    for letter in sorted({name[3].upper() for name in names}):
        yield f"### {letter}"
        yield ",\n".join(f"[`{name}`]({places[name]})" for name in names if name[3].upper() == letter)


def all_pages() -> dict[Path, str]:
    parts = {FOLDER / page_name(header): page(header) for header in headers.paths()} | {FOLDER / "README.md": index()}
    return {path: "\n\n".join(filter(None, each)) + "\n" for path, each in parts.items()}


def faults_of_comments() -> Iterator[str]:
    for header, entry in entries():
        if not entry.functions:
            continue
        where = f"{header}:{entry.line}: {entry.functions[0]}"
        if not entry.comment or entry.comment[0].startswith(LABELS):
            yield f"{where} has no comment that says what it does"
        for label in LABELS:
            if not any(re.match(rf"{label} \S", line) for line in entry.comment):
                yield f'{where} has no line that starts with "{label}"'

    # So that a function which this script fails to read is not let off.
    read = {name for _, entry in entries() for name in entry.names}
    for header in headers.FOLDER.glob("*.h"):
        code = headers.COMMENT.sub("", header.read_text())
        for name in sorted(set(re.findall(r"\b(rm_\w+)\(", code)) - read):
            yield f"{header}: {Path(headers.__file__).name} can't read the declaration of {name}"


def main() -> int:
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit(__doc__)
    wanted = all_pages()
    present = {path: path.read_text() for path in FOLDER.glob("*")}
    stale = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
    faults = list(faults_of_comments())
    if sys.argv[1:]:
        faults += [f"{path}: is stale; run {COMMAND}" for path in stale]
    else:
        FOLDER.mkdir(exist_ok=True)
        for path in stale:
            if path in wanted:
                path.write_text(wanted[path])
            else:
                path.unlink()
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
