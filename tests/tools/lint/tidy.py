"""Runs clang-tidy once on each file that any of several build trees compiles.

usage: tidy.py JOBS TREE... -- [FILE_OR_FOLDER...]
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def first_command_of_each_file(trees: list[str]) -> dict[Path, object]:
    commands: dict[Path, object] = {}
    for tree in trees:
        for command in json.loads(Path(tree, "compile_commands.json").read_text()):
            file = Path(command["file"]).resolve()
            if not file.is_relative_to(Path(tree).resolve()):  # not generated
                commands.setdefault(file, command)
    return commands


def passes(database: str, file: Path) -> bool:
    run = subprocess.run(["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    split = sys.argv.index("--")
    commands = first_command_of_each_file(sys.argv[2:split])
    wanted = [Path(name).resolve() for name in sys.argv[split + 1 :] or ["."]]
    files = [file for file in commands if any(file.is_relative_to(path) for path in wanted)]
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(int(sys.argv[1])) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        results = list(pool.map(lambda file: passes(database, file), files))
    print(f"clang-tidy passed {sum(results)} of {len(results)} files")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
