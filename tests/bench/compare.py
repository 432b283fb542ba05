"""Runs the library and its peers in turns, each round in a fresh process, and prints tables in Markdown.

A figure is the median of the rounds, and a ratio the median of each round's ratio.
It fails if a run does, or if two contenders give different bytes, but never because of a time."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from inputs import Inputs, Missing
from plan import BENCHMARKS, PROGRAMS, Benchmark, Grid, Row, Run

Rounds = list[dict[str, str]]  # what a run printed, each time
UNITS = {"ns": " ns", "us": " µs", "ms": " ms", "B": " B", "MB": " MB"}
NAMES = [*BENCHMARKS, *PROGRAMS]
ROW_COLUMNS = ["Work", "libresmgr", "Peer", "Its time", "Ratio"]


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: this ended with {done.returncode}: {' '.join(command)}")
    return done.stdout


def command_of(run: Run, programs: Path, inputs: Inputs) -> list[str]:
    program = programs / f"bench_{run.contender}"
    if not program.exists():
        raise Missing(f"{program.name} was not built, since its library is not installed")
    options = [(key, getattr(inputs, value[1:]) if str(value)[0] == "@" else value) for key, value in run.options]
    return [str(program), run.work, *(f"{key}={value}" for key, value in options)]


def measure(benchmark: Benchmark, arguments: argparse.Namespace, inputs: Inputs, skips: set[str]) -> dict[Run, Rounds]:
    commands = {}
    for run in benchmark.runs():
        try:
            commands[run] = command_of(run, arguments.programs, inputs) + (["passes=1"] if arguments.quick else [])
        except Missing as missing:
            skips.add(str(missing))
    if not arguments.quick:
        os.sync()  # or new inputs would be written to disk during the rounds
    results: dict[Run, Rounds] = {run: [] for run in commands}
    for number in range(benchmark.rounds):
        for run in reversed(commands) if number % 2 else commands:  # so that none always goes first
            results[run].append(dict(line.split() for line in output_of(commands[run]).splitlines()))
    return results


def check_bytes(benchmark: Benchmark, results: dict[Run, Rounds]) -> None:
    alike = [(row.digest, [row.ours, row.peer]) for row in benchmark.rows if row.same_bytes]
    for grid in benchmark.grids:
        if grid.same_bytes:
            alike += [("digest", [cell[0] for cell in line if cell]) for line in grid.lines.values()]
    for digest, runs in alike:
        if len({printed[digest] for run in runs for printed in results.get(run, [])}) > 1:
            sys.exit(f"error: these gave different bytes: {runs}")


def values(rounds: Rounds, figure: str) -> list[float]:
    return [float(printed[figure]) for printed in rounds]


def summary(rounds: Rounds, figure: str) -> float:
    pick = max if figure.startswith("worst") else statistics.median
    return pick(values(rounds, figure))


def shown(rounds: Rounds | None, figure: str) -> str:
    if not rounds:
        return "skipped"
    value = summary(rounds, figure)
    return f"{value:,.{0 if value >= 100 else 1}f}" + UNITS.get(figure.rpartition("_")[2], "")


def ratio_of(row: Row, results: dict[Run, Rounds]) -> float | None:
    if row.ours not in results or row.peer not in results:
        return None
    ours, peer = values(results[row.ours], row.figure), values(results[row.peer], row.figure)
    return statistics.median(p / o for p, o in zip(peer, ours))


def table(columns: list[str], lines: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in [columns, ["---"] * len(columns), *lines]) if lines else ""


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 10 else 2}f}x"


def row_line(row: Row, results: dict[Run, Rounds]) -> list[str]:
    ours, peer = (shown(results.get(run), row.figure) for run in (row.ours, row.peer))
    ratio = ratio_of(row, results)
    return [row.label, ours, row.peer_label, peer, times(ratio) if ratio else "skipped"]


def grid_table(grid: Grid, results: dict[Run, Rounds]) -> str:
    lines = []
    for label, cells in grid.lines.items():
        texts = [shown(results.get(cell[0]), cell[1]) if cell else "" for cell in cells]
        if grid.growth:
            costs = [summary(results[cell[0]], cell[1]) for cell in cells if cell]
            texts = [f"{texts[i]}, {times(costs[i] / costs[i - 1])}" for i in range(1, len(cells), 2)]
        lines.append([label, *texts])
    return table(grid.columns, lines)


def circumstances(programs: Path, inputs: Inputs, load: float) -> list[str]:
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    notes = [
        f"{processor[1] if processor else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{platform.system()} {platform.release()}; load average {load:.2f} at the start"
    ]
    contenders = dict.fromkeys(run.contender for benchmark in BENCHMARKS.values() for run in benchmark.runs())
    built = filter(Path.exists, (programs / f"bench_{contender}" for contender in contenders))
    notes += [output_of([str(program), "version"]).strip() for program in built]
    sizes = inputs.archive_sizes()
    notes += [f"The {name.replace('_', ' ')} has {size / 1e6:.1f} MB" for name, size in sizes.items()]
    if "images_pack" in sizes:
        notes.append(f"The cooked pack is {sizes['images_pack'] / sizes['images_zip']:.2f} times its zip")
    return notes


def chosen(name: str, arguments: argparse.Namespace) -> Benchmark:
    """A benchmark, cut down to the rows and rounds that were asked for."""

    def matches(label: str) -> bool:
        return not arguments.rows or any(text in label for text in arguments.rows)

    whole = BENCHMARKS[name]
    rows = tuple(row for row in whole.rows if matches(f"{row.label} | {row.peer_label}"))
    grids = tuple(
        replace(grid, lines={label: cells for label, cells in grid.lines.items() if matches(label)})
        for grid in whole.grids
    )
    return replace(whole, rounds=arguments.rounds or (1 if arguments.quick else whole.rounds), rows=rows, grids=grids)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"run only some of: {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="one short round, to see that it works")
    parser.add_argument("--rows", action="append", metavar="TEXT", help="only rows with this in their work or peer")
    parser.add_argument("--rounds", type=int, help="how many rounds, in place of each part's own number")
    parser.add_argument("--seconds", type=int, help="how long large_game plays in each mode; 30 by default")
    parser.add_argument("--game", type=Path, default="/usr/share/games/supertux2", help="SuperTux's data folder")
    parser.add_argument("--programs", type=Path, help=argparse.SUPPRESS)  # without it, only the arguments are checked
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark called {name}; there are: {', '.join(NAMES)}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    arguments.names = arguments.names or list(BENCHMARKS)
    if arguments.rows:
        arguments.names = [name for name in arguments.names if name in PROGRAMS or chosen(name, arguments).runs()]
        if not arguments.names:
            parser.error(f"no row has {' or '.join(arguments.rows)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if not arguments.programs:
        return
    load = os.getloadavg()[0]
    rows: list[list[str]] = []
    tables: list[str] = []
    skips: set[str] = set()
    resident, seconds = (10_000, 8) if arguments.quick else (500_000, 30)
    with tempfile.TemporaryDirectory(prefix="resmgr-") as scratch:
        packer = arguments.programs / "bench_resmgr"
        inputs = Inputs(arguments.game, Path(scratch), packer, resident, arguments.seconds or seconds)
        for name in arguments.names:
            print(f"bench: {name}", file=sys.stderr, flush=True)
            if name in PROGRAMS:
                quick = ["--quick"] if arguments.quick and name == "scaling" else []
                tables.append(output_of([str(arguments.programs / f"bench_{name}"), *quick]))
                continue
            benchmark = chosen(name, arguments)
            results = measure(benchmark, arguments, inputs, skips)
            check_bytes(benchmark, results)
            rows += [row_line(row, results) for row in benchmark.rows]
            tables += [grid_table(grid, results) for grid in benchmark.grids]
        notes = circumstances(arguments.programs, inputs, load) + [f"Skipped: {why}" for why in sorted(skips)]
    print("", *filter(None, [table(ROW_COLUMNS, rows), *tables]), "\n".join(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main()
