"""Reads the library's source files out of its CMakeLists.txt files, each with the condition under which it is built."""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Preprocessor expressions that must all be true.
Condition = tuple[str, ...]

COMMAND = re.compile(r'^\s*(\w+)\(((?:"[^"]*"|\([^()]*\)|[^()"])*)\)', re.MULTILINE)
TERMS = {
    'CMAKE_SYSTEM_NAME MATCHES "Linux|Android"': "defined(__linux__)",
    "WIN32": "defined(_WIN32)",
    "APPLE": "defined(__APPLE__)",
    "ANDROID": "defined(__ANDROID__)",
    "EMSCRIPTEN": "defined(__EMSCRIPTEN__)",
    "AND": "&&",
    "OR": "||",
    "NOT": "!",
}


def commands(path: Path) -> list[tuple[str, str]]:
    """Each command of a CMake file: its name, and the text of its arguments."""
    return COMMAND.findall(re.sub(r"(^|\s)#.*", "", path.read_text(encoding="utf-8")))


def modules() -> list[str]:
    """The names of the optional modules, such as ZIP."""
    return [text.split()[0] for name, text in commands(ROOT / "src/cmake/Modules.cmake") if name == "resmgr_module"]


def translate(test: str) -> str:
    """The preprocessor's form of the test of a CMake if()."""
    words = []
    for word in re.findall(r'\w+ MATCHES "[^"]*"|\S+', test):
        if word.startswith("RESMGR_") and word.removeprefix("RESMGR_") in modules():
            words.append(word.replace("RESMGR_", "RMI_HAS_"))
        elif word in TERMS:
            words.append(TERMS[word])
        else:
            raise SystemExit(f"error: source files depend on `{word}`, which TERMS in {__file__} doesn't translate")
    return words[0] if len(words) == 1 else f"({' '.join(words)})"


def sources_in(folder: Path, outer: Condition) -> Iterator[tuple[Path, Condition]]:
    branches: list[list[str]] = []  # for each open if(), its tests so far; that of else() is empty

    def condition() -> Condition:
        terms = list(outer)
        for *failed, passed in branches:
            terms += [f"!{translate(test)}" for test in failed] + ([translate(passed)] if passed else [])
        return tuple(terms)

    for name, text in commands(folder / "CMakeLists.txt"):
        if name == "if":
            branches.append([text])
        elif name in ("elseif", "else"):
            branches[-1].append(text)
        elif name == "endif":
            branches.pop()
        elif name == "add_subdirectory":
            yield from sources_in(folder / text, condition())
        elif name == "resmgr_sources":
            yield from ((folder / file, condition()) for file in text.split())
        elif name == "resmgr_module_sources":
            module, *words = text.split()
            for word in words:
                if word in ("ON", "OFF"):
                    term = f"RMI_HAS_{module}" if word == "ON" else f"!RMI_HAS_{module}"
                else:
                    yield folder / word, (*condition(), term)


def sources() -> list[tuple[Path, Condition]]:
    """The files of the library for every platform and module, in the order of the build."""
    loops = [text.split() for name, text in commands(ROOT / "CMakeLists.txt") if name == "foreach"]
    folders = next(words[1:] for words in loops if words[0] == "folder")
    return [source for folder in folders for source in sources_in(ROOT / "src" / folder, ())]
