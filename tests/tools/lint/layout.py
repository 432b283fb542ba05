"""Checks the shape of the project, whose files are named on standard input. Run it from the root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import circles
import public_api

TOP_LEVEL = {"CMakeLists.txt", "include", "src", "tests", "examples", "docs", "LICENSE", "README.md"}
# A folder of src uses only those before it. The order is the one in which CMakeLists.txt adds them.
FOLDERS = [*re.findall(r"foreach\(folder (.*?)\)", Path("CMakeLists.txt").read_text(), re.DOTALL)[0].split(), "cli"]
# The folders after the manager use the core only through the public API.
PRIVATE_TO_THE_CORE = set(FOLDERS[: FOLDERS.index("manager") + 1]) - {"base", "disk"}
SYSTEM_MACROS = r"\b(_WIN32|_WIN64|__linux__|__APPLE__|__unix__|__EMSCRIPTEN__|__ANDROID__|__\w+BSD__)\b"
C_SUFFIXES = {".c", ".h", ".cpp", ".hpp"}
FIRST_PROGRAM = Path("examples/01_first_program.c")


def folder_of(file: Path) -> str | None:
    return file.parts[1] if file.parts[0] == "src" and len(file.parts) > 2 else None


def top_level_is_fixed(files: list[Path]) -> Iterator[str]:
    for name in sorted({file.parts[0] for file in files} - TOP_LEVEL):
        if not name.startswith("."):
            yield f"{name}: the top level holds only {', '.join(sorted(TOP_LEVEL))} and dotfiles"
    for folder in sorted({folder_of(file) or "cmake" for file in files} - {*FOLDERS, "cmake", "packaging"}):
        yield f"src/{folder}: give this folder its place in the order, in CMakeLists.txt"


def folders_include_only_those_before_them(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix not in C_SUFFIXES or file.parts[0] == "tests":
            continue
        own = folder_of(file)
        allowed = set(FOLDERS[: FOLDERS.index(own) + 1]) if own in FOLDERS else set()
        if own not in PRIVATE_TO_THE_CORE:
            allowed -= PRIVATE_TO_THE_CORE
        for header in circles.included_files(file):
            if folder_of(header) not in (None, *allowed):
                yield f"{file}: may not include {header}"


def only_base_os_asks_for_the_system(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix in C_SUFFIXES and folder_of(file) and not file.is_relative_to("src/base/os"):
            for macro in re.findall(r"^\s*#\s*(?:el)?if.*?" + SYSTEM_MACROS, file.read_text(), re.MULTILINE):
                yield f"{file}: only src/base/os may test {macro}"


def nothing_is_left_out_of_the_build(files: list[Path]) -> Iterator[str]:
    lists = [file for file in files if file.name == "CMakeLists.txt" or file.suffix == ".cmake"]
    listed = {
        (start / name).resolve()
        for file in lists
        for name in re.findall(r"[\w.][\w./-]*\.c(?:pp)?\b", file.read_text())
        for start in (file.parent, file.parent.parent, Path())  # an included list names files from its includer's folder
    }
    for file in files:
        is_program = file.parts[0] == "tests" and file.name.startswith(("test_", "fuzz_"))
        if file.suffix in (".c", ".cpp") and (folder_of(file) or is_program) and file.resolve() not in listed:
            yield f"{file}: no CMakeLists.txt names it"


def a_test_calls_every_public_function(files: list[Path]) -> Iterator[str]:
    tests = [file for file in files if file.parts[0] == "tests" and file.parts[1] != "tools" and file.suffix in C_SUFFIXES]
    used = set(re.findall(r"\brm_\w+", "".join(circles.COMMENT_OR_STRING.sub("", file.read_text()) for file in tests)))
    for name in public_api.FUNCTIONS:
        if name not in used:
            yield f"no test calls {name}"


def the_umbrella_has_every_header(files: list[Path]) -> Iterator[str]:
    umbrella = Path("include/resmgr/resmgr.h")
    apart = (umbrella.name, "sdl.h")  # which must come after SDL's own header
    for file in files:
        if file.match("include/resmgr/*.h") and file.name not in apart and f"/{file.name}>" not in umbrella.read_text():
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
        circles.faults,
        only_base_os_asks_for_the_system,
        nothing_is_left_out_of_the_build,
        a_test_calls_every_public_function,
        the_umbrella_has_every_header,
        the_readme_shows_the_first_program,
    ]
    faults = [fault for rule in rules for fault in rule(files)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
