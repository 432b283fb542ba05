"""Checks the shape of the project, whose files are named on standard input. Run it from the root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TOP_LEVEL = {"CMakeLists.txt", "include", "src", "tests", "examples", "docs", "LICENSE", "README.md"}
# Each of these may include those before it.
CORE = ["base", "memory", "handle", "name", "vfs", "store", "bank", "load", "manager"]
# These are written against the public API, and may include only themselves and what is listed.
OUTER = {
    "common": ["base"],
    "sources": ["base", "common"],
    "loaders": ["base", "common"],
    "bindings": [],
    "cli": ["base", "common"],
}
SYSTEM_MACROS = r"\b(_WIN32|_WIN64|__linux__|__APPLE__|__unix__|__EMSCRIPTEN__|__ANDROID__|__\w+BSD__)\b"
C_SUFFIXES = {".c", ".h", ".cpp", ".hpp"}
FIRST_PROGRAM = Path("examples/01_first_program.c")


def folder_of(file: Path) -> str | None:
    return file.parts[1] if file.parts[0] == "src" and len(file.parts) > 2 else None


def top_level_is_fixed(files: list[Path]) -> Iterator[str]:
    for name in sorted({file.parts[0] for file in files} - TOP_LEVEL):
        if not name.startswith("."):
            yield f"{name}: the top level holds only {', '.join(sorted(TOP_LEVEL))} and dotfiles"
    for folder in sorted({folder_of(file) or "cmake" for file in files} - {*CORE, *OUTER, "cmake"}):
        yield f"src/{folder}: give this folder its place in the order, in {Path(__file__).name}"


def included_folder(file: Path, name: str) -> str | None:
    for start in (file.parent, Path("src")):
        if (start / name).is_file():
            return folder_of((start / name).resolve().relative_to(Path.cwd()))
    return None


def folders_include_only_those_before_them(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix not in C_SUFFIXES or file.parts[0] == "tests":
            continue
        own = folder_of(file) or ""
        allowed = CORE[: CORE.index(own)] if own in CORE else OUTER.get(own, [])
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE):
            if included_folder(file, name) not in (None, own, *allowed):
                yield f"{file}: may not include {name}"


def only_base_asks_for_the_system(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix in C_SUFFIXES and folder_of(file) not in (None, "base"):
            for macro in re.findall(r"^\s*#\s*(?:el)?if.*?" + SYSTEM_MACROS, file.read_text(), re.MULTILINE):
                yield f"{file}: only src/base may test {macro}"


def nothing_is_left_out_of_the_build(files: list[Path]) -> Iterator[str]:
    lists = "".join(file.read_text() for file in files if file.name == "CMakeLists.txt" or file.suffix == ".cmake")
    listed = set(re.findall(r"[\w.-]+\.c(?:pp)?\b", lists))
    for file in files:
        is_program = file.parts[0] == "tests" and file.name.startswith(("test_", "fuzz_"))
        if file.suffix in (".c", ".cpp") and (folder_of(file) or is_program) and file.name not in listed:
            yield f"{file}: no CMakeLists.txt names it"


def the_umbrella_has_every_header(files: list[Path]) -> Iterator[str]:
    umbrella = Path("include/resmgr/resmgr.h")
    for file in files:
        if file.match("include/resmgr/*.h") and file != umbrella and f"<resmgr/{file.name}>" not in umbrella.read_text():
            yield f"{umbrella}: does not name <resmgr/{file.name}>"


def the_readme_shows_the_first_program(files: list[Path]) -> Iterator[str]:
    if Path("README.md") not in files:
        return
    block = re.search(r"^```c\n(.*?)^```", Path("README.md").read_text(), re.MULTILINE | re.DOTALL)
    program = FIRST_PROGRAM.read_text()
    if not block or block[1] not in (program, program[program.index("#include") :]):
        yield f"README.md: its first C block must be the code of {FIRST_PROGRAM}"


def main() -> int:
    files = [Path(line) for line in sys.stdin.read().splitlines()]
    rules = [
        top_level_is_fixed,
        folders_include_only_those_before_them,
        only_base_asks_for_the_system,
        nothing_is_left_out_of_the_build,
        the_umbrella_has_every_header,
        the_readme_shows_the_first_program,
    ]
    faults = [fault for rule in rules for fault in rule(files)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
