"""Turns what `llvm-cov export` prints into tables. The argument is the folder of the sources."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KINDS = ("lines", "branches", "functions")
LEAST_COVERED = 15


@dataclass
class Share:
    covered: int = 0
    count: int = 0

    def fraction(self) -> float:
        return self.covered / self.count if self.count else 1.0

    def __str__(self) -> str:
        return f"{self.fraction():.1%} of {self.count:,}"


def total(files: list[dict[str, Any]], kind: str) -> Share:
    return Share(*(sum(file["summary"][kind][field] for file in files) for field in ("covered", "count")))


def print_table(title: str, rows: dict[str, list[dict[str, Any]]]) -> None:
    print(f"\n{title:<32}" + "".join(f"{kind.capitalize():>18}" for kind in KINDS))
    for name, files in rows.items():
        print(f"{name:<32}" + "".join(f"{total(files, kind)!s:>18}" for kind in KINDS))


def never_called(functions: list[dict[str, Any]], sources: Path) -> list[str]:
    """A header's function is listed for each file that includes it, and counts if any of them called it."""
    calls: dict[str, int] = defaultdict(int)
    for function in functions:
        file = Path(function["filenames"][0])
        if sources in file.parents:
            calls[f"{file.relative_to(sources)}: {function['name'].split(':')[-1]}"] += function["count"]
    return sorted(name for name, count in calls.items() if count == 0)


def main() -> None:
    sources = Path(sys.argv[1])
    data = json.load(sys.stdin)["data"][0]
    files = {Path(file["filename"]).relative_to(sources): file for file in data["files"]}

    folders = defaultdict(list)
    for path in sorted(files):
        folders[path.parts[0]].append(files[path])
    print_table("Folder", {**folders, "All": list(files.values())})

    least = sorted(files, key=lambda path: total([files[path]], "lines").fraction())[:LEAST_COVERED]
    print_table("The least covered", {str(path): [files[path]] for path in least})
    print("\nNever called:", *never_called(data["functions"], sources) or ["none"], sep="\n    ")


if __name__ == "__main__":
    main()
