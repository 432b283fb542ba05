"""Compiles the manual's C and C++ blocks that are not whole programs, against the imaginary game of host.h."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import headers
from pages import Block

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {"c": ["gcc", "-std=c11", *WARNINGS], "cpp": ["g++", "-std=c++17", *WARNINGS]}
HOSTS = {"c": "host.h", "cpp": "host.hpp"}
# A fragment shows how to get something, and often stops there.
UNUSED = [f"-Wno-unused-{what}" for what in ("variable", "but-set-variable", "parameter", "function")]
OUTSIDE_FUNCTIONS = re.compile(r"#|(static|typedef|template|class) |struct \w+ \{|RM_DECLARE_")


def lines_by_scope(block: Block) -> tuple[list[str], list[str]]:
    """A block's definitions, and its statements. Each line says where in the manual it is."""
    definitions: list[str] = []
    statements: list[str] = []
    open_definition = ""
    for number, line in enumerate(block.code.splitlines(), block.line):
        marked = f'#line {number} "{block.page}"\n{line}'
        if not open_definition and not OUTSIDE_FUNCTIONS.match(line):
            statements.append(marked)
            continue
        definitions.append(marked)
        open_definition += line + "\n"
        code = headers.COMMENT.sub("", open_definition).strip()
        if code[0] == "#" or (code.count("{") == code.count("}") and code[-1] in ";}"):
            open_definition = ""
    return definitions, statements


def source_of(block: Block, number: int) -> tuple[list[str], list[str]]:
    """Its definitions, and a function of its statements. All blocks share a file, so their statics are renamed."""
    definitions, statements = lines_by_scope(block)
    defined = re.findall(r"^static [^(]*?(\w+)\(", block.code, re.MULTILINE)
    rename = [f"#define {name} {name}_{number}" for name in defined]
    restore = [f"#undef {name}" for name in defined]
    function = [f"rm_result block_{number}(void)", "{", *statements, "return RM_OK;", "}"]
    return rename + definitions + restore, rename + function + restore


def faults(blocks: list[Block], language: str, scratch: Path) -> Iterator[str]:
    parts = [source_of(block, number) for number, block in enumerate(blocks)]
    lines = [f'#include "{HOSTS[language]}"']
    lines += [line for definitions, _ in parts for line in definitions]
    lines += [line for _, function in parts for line in function]
    source = scratch / f"fragments.{language}"
    source.write_text("\n".join(lines) + "\n")
    lua = subprocess.check_output(["pkg-config", "--cflags", "lua5.4"], text=True).split()
    command = [*COMPILERS[language], *UNUSED, *lua, "-Iinclude", "-Itests/tools/docs", "-fsyntax-only", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        yield result.stderr
