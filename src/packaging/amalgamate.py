#!/usr/bin/env python3
"""Writes libresmgr as two files, FOLDER/resmgr/resmgr.c and resmgr.h, for a build with no CMake.

xxHash and stb are copied in, with their licences. They are fetched with git if they aren't installed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from source_lists import ROOT, Condition, commands, modules, sources

# The modules that only the CMake build has. Their static names need not be unique.
LEFT_OUT = ("DOWNLOADS", "LUA")
# The headers of others that are copied in, and the library of each.
COPIED = {"xxhash.h": "xxhash", "stb_image.h": "stb", "stb_dxt.h": "stb"}
INSTALLED = [Path(prefix, "include") for prefix in (sys.prefix, "/usr/local", "/opt/homebrew", "/usr")]

USAGE = """\
 * Keep resmgr.c and resmgr.h together in a folder called resmgr, and compile resmgr.c as C11:
 *
 *     cc -O2 -DNDEBUG -I. game.c resmgr/resmgr.c -lpthread -lm
 *
 * To switch a module on, define its option and link its libraries, as in -DRESMGR_PACK -llz4 -lzstd."""

PROLOGUE = """\
#if defined(__GNUC__)
/* A desc names only the fields that it changes, and not every build uses each function of the headers below. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#if defined(__GNUC__) && !defined(__clang__)
/* Inlining across what were separate files makes gcc see paths that can't be taken. */
#pragma GCC diagnostic ignored "-Wformat-truncation"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif"""

# What a compiler would do for a system header.
SILENCE = """\
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
#elif defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wundef"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#elif defined(_MSC_VER)
#pragma warning(push, 0)
#endif"""
END_SILENCE = """\
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#elif defined(_MSC_VER)
#pragma warning(pop)
#endif"""


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def fetch(header: str) -> str:
    pins = (text.split() for name, text in commands(ROOT / "src/cmake/Pins.cmake") if name == "resmgr_pin")
    url, commit = next(words[2:4] for words in pins if words[0] == COPIED[header])
    print(f"Fetching {header} from {url} at {commit}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        try:
            for command in (["init"], ["fetch", "--depth=1", url, commit], ["checkout", "FETCH_HEAD"]):
                subprocess.run(["git", "-C", folder, *command, "--quiet"], check=True)
        except (OSError, subprocess.CalledProcessError):
            raise SystemExit(
                f"error: {header} is not installed, and git couldn't fetch it. On Debian, install "
                f"lib{COPIED[header]}-dev; or name its folder with -I."
            ) from None
        return read(Path(folder, header))


def copied_header(header: str, folders: list[Path]) -> str:
    places = (folder / below / header for folder in folders for below in ("", COPIED[header]))
    found = next((place for place in places if place.is_file()), None)
    return read(found) if found else fetch(header)


class Inliner:
    """Puts each of our headers in the place of its #include, unless it is sure to have been seen by then."""

    def __init__(self, copied: dict[str, str]) -> None:
        self.copied = copied
        self.seen: dict[Path, list[set[str]]] = {}  # the conditions under which each file stands so far

    def lines(self, path: Path, condition: Condition = ()) -> Iterator[str]:
        if any(earlier <= set(condition) for earlier in self.seen.setdefault(path, [])):
            return
        self.seen[path].append(set(condition))
        name = path.relative_to(ROOT).as_posix()
        yield f"\n/* ======== {name} ======== */"
        branches: list[str] = []  # one for each open #if; that of an include guard is empty
        for number, line in enumerate(read(path).splitlines()):
            if re.match(r"#\s*(endif|else|elif)", line):
                branches.pop()
            if re.match(r"#\s*(if|else|elif)", line):
                branches.append("" if re.match(r"#ifndef \w+_H$", line) else f"{name}:{number}")
            included = re.match(r'#\s*include [<"](.+?)[>"]', line)
            if included:
                yield from self.included(included[1], line, (*condition, *filter(None, branches)))
            else:
                yield line

    def included(self, name: str, line: str, condition: Condition) -> Iterator[str]:
        if name in self.copied:
            yield from (SILENCE, self.copied[name], END_SILENCE)
        elif name.startswith("resmgr/"):
            yield from self.lines(ROOT / "include" / name, condition)
        elif f'"{name}"' in line:
            yield from self.lines(ROOT / "src" / name, condition)
        else:
            yield line


def banner(contents: str) -> str:
    version = re.findall(r'define RM_VERSION_STRING "(.+)"', read(ROOT / "include/resmgr/version.h"))[0]
    licence = "\n".join(f" * {line}".rstrip() for line in read(ROOT / "LICENSE").splitlines())
    title = f"libresmgr {version}: {contents}. Generated by src/packaging/amalgamate.py, so don't edit it."
    return f"/* {title}\n *\n{USAGE}\n *\n{licence}\n */"


def switches() -> Iterator[str]:
    """Turns the host's RESMGR_ZIP and its like into the RMI_HAS_ZIP that the code tests."""
    for module in modules():
        yield f"#if defined(RESMGR_{module}) && RESMGR_{module}"
        if module in LEFT_OUT:
            yield f'#error "RESMGR_{module} needs the CMake build of libresmgr"'
        yield from (f"#define RMI_HAS_{module} 1", "#else", f"#define RMI_HAS_{module} 0", "#endif")


def source_lines(inliner: Inliner) -> Iterator[str]:
    yield from (banner("the library"), PROLOGUE, *switches())
    yield from inliner.lines(ROOT / "src/base/os/posix/posix.h")  # it must come before every system header
    yield '#include "resmgr.h"'
    yield from inliner.lines(ROOT / "src/base/os/inlining.h")
    yield "/* Flattening stops at the end of a file. Here gcc would take minutes to inline the whole library. */"
    yield from ("#undef RMI_FLATTENED", "#define RMI_FLATTENED")

    files = [file for file in sources() if not any(f"RMI_HAS_{module}" in file[1] for module in LEFT_OUT)]
    # What every build has comes first, so that its headers stand once. windows.h comes last, with all its macros.
    files.sort(key=lambda file: ("defined(_WIN32)" in file[1], file[1]))
    for condition, group in groupby(files, key=lambda file: file[1]):
        yield f"\n#if {' && '.join(condition)}" if condition else ""
        for path, _ in group:
            yield from inliner.lines(path, condition)
            macros = re.findall(r"^#\s*define (\w+)", read(path), re.MULTILINE)
            yield from (f"#undef {macro}" for macro in dict.fromkeys(macros))
        yield "#endif" if condition else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="the folder to put on the include path")
    purpose = f"a folder to look in first for {', '.join(COPIED)}"
    parser.add_argument("-I", dest="headers", type=Path, action="append", default=[], help=purpose)
    arguments = parser.parse_args()
    for folder in arguments.headers:
        if not folder.is_dir():
            parser.error(f"-I {folder}: there is no such folder")
    output = arguments.folder / "resmgr"
    if output.resolve() == ROOT / "include/resmgr":
        parser.error(f"that would replace the library's own {output / 'resmgr.h'}")

    inliner = Inliner({header: copied_header(header, arguments.headers + INSTALLED) for header in COPIED})
    header = [banner("the public API"), *inliner.lines(ROOT / "include/resmgr/resmgr.h")]
    source = list(source_lines(inliner))
    try:
        output.mkdir(parents=True, exist_ok=True)
        for name, lines in (("resmgr.h", header), ("resmgr.c", source)):
            (output / name).write_bytes("\n".join([*lines, ""]).encode())
    except OSError as error:
        raise SystemExit(f"error: {error}") from None
    print(f"Wrote {output / 'resmgr.c'} and {output / 'resmgr.h'}")


if __name__ == "__main__":
    main()
