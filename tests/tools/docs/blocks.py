"""Tries every block of code in the manual. `tests/run docs` installs the library for it, and names a scratch folder.

A block's language says how it is tried, and one that has no way here is a fault. So is a block that is only indented.
"""

import ast
import configparser
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import fragments
import headers
import pages
import sessions
from pages import Block, Page

PARSERS: dict[str, Callable[[str], object]] = {
    "python": ast.parse,
    "json": json.loads,
    "ini": lambda code: configparser.RawConfigParser(strict=False).read_string(code),
    "xml": ElementTree.fromstring,
    "lua": lambda code: run(["luac5.4", "-p", "-"], Path.cwd(), code),
    "sh": lambda code: run(["bash", "-n"], Path.cwd(), code),
}
# What shows that a block is a whole program.
PROGRAMS = {"c": "int main(", "cpp": "int main(", "lua": 'require "resmgr"', "python": "import resmgr"}
INTERPRETERS = {"lua": "lua5.4", "python": sys.executable}


def run(command: list[str], folder: Path, given: str = "") -> str:
    """Its output. A warning counts as a failure."""
    result = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True, timeout=300)
    if result.returncode != 0 or result.stderr:
        raise ValueError(f"{command[0]} ended with {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


def readers_folder(scratch: Path) -> Path:
    """A new folder with the sample assets, both where the guide puts them and where the checkout has them."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for place in ("assets", "examples/assets"):
        shutil.copytree("examples/assets", folder / place)
    return folder


def run_program(block: Block, folder: Path) -> None:
    source = f"program.{block.language}"
    (folder / source).write_text(block.code)
    if block.language in INTERPRETERS:
        run([INTERPRETERS[block.language], source], folder)
    else:
        flags = run(["pkg-config", "--cflags", "--libs", "resmgr"], folder).split()
        run([*fragments.COMPILERS[block.language], source, "-o", "program", *flags], folder)
        run(["./program"], folder)


def way_to_try(block: Block) -> str | None:
    if block.file or block.language == "console":
        return "followed in a shell"
    if block.language in PROGRAMS and PROGRAMS[block.language] in block.code:
        return "run"
    if block.language in fragments.COMPILERS:
        return "compiled"
    if block.language in PARSERS:
        return "parsed"
    return "plain text" if block.language == "text" else None


def faults_of(block: Block, scratch: Path) -> Iterator[str]:
    way = way_to_try(block)
    try:
        if way == "run":
            run_program(block, readers_folder(scratch))
        elif way == "parsed":
            PARSERS[block.language](block.code)
        elif way is None:
            yield f'{block.where}: "{block.language}" is no language that can be tried; output and diagrams are "text"'
    except (ValueError, SyntaxError, configparser.Error) as error:
        yield f"{block.where}: {error}"


def faults_of_page(page: Page, scratch: Path) -> Iterator[str]:
    for hidden in re.finditer(r"(?<=\n\n)(    |\t)|^\s*(```|~~~)", page.prose, re.MULTILINE):
        line = page.prose.count("\n", 0, hidden.end()) + 1
        yield f"{page.path}:{line}: put code between lines of ``` at the margin, with its language"
    for block in page.blocks:
        yield from faults_of(block, scratch)

    session = [block for block in page.blocks if way_to_try(block) == "followed in a shell"]
    for block in session:
        if block.file and not any(block.file in other.code for other in session if other is not block):
            yield f"{block.where}: no command or other file uses {block.file}"
    if session:
        yield from sessions.faults(session, readers_folder(scratch))


def main() -> int:
    scratch = Path(sys.argv[1])
    manual = pages.read_all()
    blocks = [block for page in manual for block in page.blocks] + list(headers.examples())
    faults = [fault for page in manual for fault in faults_of_page(page, scratch)]
    for language in fragments.COMPILERS:
        chosen = [block for block in blocks if block.language == language and way_to_try(block) == "compiled"]
        faults += fragments.faults(chosen, language, scratch)
    for fault in faults:
        print(fault)
    ways = Counter(way_to_try(block) or "not tried" for block in blocks)
    print(f"{len(blocks)} blocks:", ", ".join(f"{count} {way}" for way, count in sorted(ways.items())))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
