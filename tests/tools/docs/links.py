"""Checks that all that the manual refers to exists. The project's files are named on standard input."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import headers
import pages
from pages import Page

README = Path("README.md")
CONTRIBUTING = Path("docs/contributing.md")
CHANGELOG = Path("docs/changelog.md")
SCRIPTS = Path("tests/tools/scripts")
LINK = r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)"
FILE = r"`((?:src|tests|examples|include|docs)/[\w./-]+|[\w/-]+\.(?:c|h|hpp|py|cmake))`"


def with_folders(files: list[Path]) -> set[Path]:
    return {*files, *(folder for file in files for folder in file.parents)}


def matches(page: Page, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each match in a page's prose, with its place."""
    for match in re.finditer(pattern, page.prose, re.MULTILINE):
        line = page.prose.count("\n", 0, match.start()) + 1
        yield f"{page.path}:{line}", match


def target_of(page: Page, link: str) -> Path:
    return (page.path.parent / link).resolve().relative_to(Path.cwd()) if link else page.path


def links_lead_somewhere(manual: list[Page], files: list[Path]) -> Iterator[str]:
    known = with_folders(files)
    anchors_of = {page.path: {pages.anchor(title[1]) for _, title in matches(page, r"^#+ (.*)")} for page in manual}
    for page in manual:
        for where, link in matches(page, LINK):
            target = target_of(page, link[1])
            if target not in known:
                yield f"{where}: there is no {target}"
            elif link[2] and link[2] not in anchors_of.get(target, ()):
                yield f"{where}: {target} has no heading #{link[2]}"


def every_page_is_in_a_table(manual: list[Page], files: list[Path]) -> Iterator[str]:
    """The README's table names each page of docs, or the README.md of its folder, whose own table then does."""
    listed = {
        (page.path, target_of(page, link[0]))
        for page in manual
        for row in re.findall(r"^\|.*", page.prose, re.MULTILINE)
        for link in re.findall(LINK, row)
    }
    for page in manual:
        at_the_top = page.path.parent == Path("docs") or page.path.name == README.name
        index = README if at_the_top else page.path.parent / README
        if page.path != README and (index, page.path) not in listed:
            yield f"{index}: its table lacks {page.path}"


def every_check_is_in_a_table(manual: list[Page], files: list[Path]) -> Iterator[str]:
    commands = "".join(re.findall(r"^\| `tests/run [^|]*", CONTRIBUTING.read_text(), re.MULTILINE))
    for file in files:
        if file.parent == SCRIPTS and file.name != "suite" and file.name not in re.findall(r"[\w-]+", commands):
            yield f"{CONTRIBUTING}: its table lacks tests/run {file.name}"


def api_names_exist(manual: list[Page], files: list[Path]) -> Iterator[str]:
    """A name that ends in _ is a prefix, and rm_config.log is a field."""
    code = headers.COMMENT.sub("", "".join(path.read_text() for path in headers.paths()))
    names = set(re.findall(headers.PUBLIC_NAME, code))
    structs = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.DOTALL))
    for page in manual:
        if page.path == CHANGELOG:  # it also names what is gone
            continue
        for where, use in matches(page, rf"(?<![#-])({headers.PUBLIC_NAME})(?:\.(\w+))?"):
            name, member = use.groups()
            if name not in names and not (name.endswith("_") and any(each.startswith(name) for each in names)):
                yield f"{where}: no header declares {name}"
            elif member and not re.search(rf"\b{member}\b", structs.get(name, "")):
                yield f"{where}: {name} has no field {member}"


def options_exist(manual: list[Page], files: list[Path]) -> Iterator[str]:
    """CMake puts the names of modules and libraries together, so those are known by their parts."""
    sources = [file for file in files if file.parts[0] != "docs" and file != README]
    text = "".join(file.read_text(errors="ignore") for file in sources)
    names = set(re.findall(r"RESMGR_\w+", text))
    names |= {f"RESMGR_{module}" for module in re.findall(r"resmgr_module\((\w+)", text)}
    for library in re.findall(r"resmgr_(?:library|header_library)\((\w+)", text):
        names |= {f"RESMGR_{library.upper()}_{part}" for part in ("INCLUDE_DIR", "LIBRARY", "DIR", "URL", "TAG")}
    for page in manual:
        for where, use in matches(page, r"RESMGR_\w+"):
            if use[0] not in names:
                yield f"{where}: nothing reads {use[0]}"


def files_and_checks_exist(manual: list[Page], files: list[Path]) -> Iterator[str]:
    """A source file may be named by the end of its path. NAME and the like stand for any."""
    ends = {"/".join(path.parts[i:]) for path in with_folders(files) for i in range(len(path.parts))}
    theirs = {"stb_image.h", "xxhash.h", "threads.h"}
    for page in manual:
        saved = {block.file for block in page.blocks}
        for where, use in matches(page, FILE):
            if use[1].rstrip("/") not in ends | saved | theirs and "NAME" not in use[1]:
                yield f"{where}: there is no {use[1]}"
        for where, use in matches(page, r"`tests/run ([a-z][\w-]*)"):
            if SCRIPTS / use[1] not in files:
                yield f"{where}: there is no check called {use[1]}"


def main() -> int:
    files = [Path(line) for line in sys.stdin.read().splitlines()]
    manual = pages.read_all()
    rules = [
        links_lead_somewhere,
        every_page_is_in_a_table,
        every_check_is_in_a_table,
        api_names_exist,
        options_exist,
        files_and_checks_exist,
    ]
    faults = [fault for rule in rules for fault in rule(manual, files)]
    faults += headers.functions_say_how_they_fail_and_on_which_thread()
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
