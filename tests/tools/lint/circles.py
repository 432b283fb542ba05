"""Finds circles in src: among the files and subfolders of each folder, by what they include and what they call."""

import re
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'', re.DOTALL)
DEFINITION = re.compile(r"^(?!static)\w[\w *]*[ *](rmi?_\w+)\([^;{]*\)\n\{", re.MULTILINE)


def included_files(file: Path) -> Iterator[Path]:
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE):
        for start in (file.parent, Path("src")):
            if (start / name).is_file():
                yield (start / name).resolve().relative_to(Path.cwd())
                break


def uses(files: list[Path]) -> Iterator[tuple[Path, Path, str]]:
    """Each file, a file that it needs, and why. A header only declares, so its calls don't count."""
    code = {file: COMMENT_OR_STRING.sub("", file.read_text()) for file in files if file.suffix == ".c"}
    definers = defaultdict(list)  # a function has one definition for each platform, and one where its module is off
    for file, text in code.items():
        for name in DEFINITION.findall(text):
            definers[name].append(file)
    for file in files:
        for header in included_files(file):
            yield file, header, f"{file.name} includes {header.name}"
        for name in sorted(set(re.findall(r"\brmi?_\w+", code.get(file, "")))):
            if file not in definers[name]:
                beside = [definer for definer in definers[name] if definer.parent == file.parent]
                for definer in beside or definers[name]:  # one platform's files call each other, not another's
                    yield file, definer, f"{file.name} calls {name}"


def faults(files: list[Path]) -> Iterator[str]:
    sources = [file for file in files if file.parts[0] == "src" and file.suffix in (".c", ".h")]
    graphs: dict[Path, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for user, used, reason in uses(sources):
        depth = next((i for i, (a, b) in enumerate(zip(user.parts, used.parts, strict=False)) if a != b), None)
        if depth is not None:
            graphs[Path(*user.parts[:depth])][user.parts[depth]].setdefault(used.parts[depth], reason)
    for folder, graph in sorted(graphs.items()):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            reasons = "; ".join(graph[a][b] for a, b in zip(circle, circle[1:], strict=False))
            yield f"{folder}: {' > '.join(circle)} is a circle: {reasons}"
