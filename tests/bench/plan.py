"""What is compared with what, and the targets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """One contender's work. An option's value that starts with @ names an input, of inputs.py."""

    contender: str
    work: str
    options: tuple[tuple[str, object], ...]


def run(contender: str, work: str, **options: object) -> Run:
    return Run(contender, work, tuple(sorted(options.items())))


@dataclass(frozen=True)
class Row:
    """One figure of two runs, whose digests must agree. Its ratio is the peer's over ours, so more is better."""

    label: str
    ours: Run
    peer_label: str
    peer: Run
    figure: str
    target: float | None = None
    same_bytes: bool = True


@dataclass(frozen=True)
class Grid:
    """A table of figures with no ratios. A cell is a run and one of its figures, or None."""

    columns: list[str]
    lines: dict[str, list[tuple[Run, str] | None]]
    same_bytes: bool = False


@dataclass(frozen=True)
class Benchmark:
    """Runs that take turns, round after round. It quotes each one's best round, or else medians."""

    rounds: int
    rows: tuple[Row, ...] = ()
    grid: Grid | None = None
    best: bool = False

    def runs(self) -> list[Run]:
        cells = [cell for line in self.grid.lines.values() for cell in line if cell] if self.grid else []
        return list(dict.fromkeys([each for row in self.rows for each in (row.ours, row.peer)] + [c[0] for c in cells]))


PEERS = {"std": "map + mutex", "ogre": "OGRE", "entt": "EnTT"}


def hit(label: str, peer: str, target: float | None, work: str = "acquire", called: str = "", **options: int) -> Row:
    return Row(label, run("resmgr", work, **options), called or PEERS[peer], run(peer, work, **options), "ns", target)


def hits() -> Benchmark:
    by_name = "Acquire by name + release, 60,000"
    rows = (
        hit("Acquire by name + release, 1,000", "std", 1.4, resident=1000),
        hit(by_name, "std", 2),
        hit(f"{by_name}, two threads", "std", 5, threads=2),
        hit(by_name, "ogre", 3),
        hit(by_name, "entt", 1.7, called="EnTT, hashing"),
        hit("`rm_acquire_id` + release, 60,000", "entt", 1.2, "acquire_id", "EnTT, hashed before"),
        hit("`rm_get`, 1,000", "std", 3, "get", "`weak_ptr::lock`", resident=1000),
        hit("Mixed-case names, 1,000", "std", None, resident=1000, mixed_case=1),
        hit("Mixed-case names, 60,000", "std", None, mixed_case=1),
        hit("Two threads on one resource", "std", None, resident=1, threads=2),
        hit("Hits while another thread loads and evicts, 60,000", "std", None, "acquire_under_churn"),
        Row(
            "Hits on unreferenced resources, with an update every 1,000",
            run("resmgr", "acquire_unreferenced"),
            PEERS["std"],
            run("std", "acquire"),
            "ns",
        ),
    )
    return Benchmark(7, rows, best=True)


def bookkeeping() -> Benchmark:
    def line(kind: str) -> list[tuple[Run, str] | None]:
        return [(run(contender, "bookkeeping", kind=kind), "B") for contender in ("resmgr", *PEERS)]

    lines = {"Plain": line("plain"), "With a dependency": line("dependent"), "With a finalize step": line("finalized")}
    return Benchmark(1, grid=Grid(["Bookkeeping a resource", "libresmgr", *PEERS.values()], lines, same_bytes=True))


def scale() -> Benchmark:
    counts = (10, 10_000, 100_000, 1_000_000)

    def line(figure: str, work: str = "scale", least: int = 10_000) -> list[tuple[Run, str] | None]:
        return [(run("resmgr", work, resident=count), figure) if count >= least else None for count in counts]

    lines = {
        "Load one": line("load_ns"),
        "Acquire + release, of any": line("ns"),
        "Acquire + release, of the same 1,000": line("warm_ns"),
        "Release and evict one": line("evict_ns"),
        "Bookkeeping of one": line("B", "bookkeeping"),
        "An idle `rm_update`, all held": line("idle_held_ns", least=0),
        "An idle `rm_update`, all cached": line("idle_cached_ns", least=0),
    }
    return Benchmark(3, grid=Grid(["Resources", *(f"{count:,}" for count in counts)], lines), best=True)


def decoding() -> Benchmark:
    def decode(contender: str, names: str) -> Run:
        return run(contender, "decode", folder="@game", names=names)

    ours, turbo = decode("resmgr", "@jpegs"), decode("jpeg", "@jpegs")
    rows = (
        Row("Decode SuperTux's PNGs", decode("resmgr", "@pngs"), "stb_image", decode("stb", "@pngs"), "ms", 3),
        Row("Decode its JPEGs", ours, "libjpeg-turbo", turbo, "ms", same_bytes=False),
    )
    return Benchmark(7, rows)


def images() -> Benchmark:
    def load(contender: str, archive: str, threads: int) -> Run:
        return run(contender, "images", archive=archive, names="@images", threads=threads)

    def row(label: str, archive: str, threads: int, target: float) -> Row:
        peer = load("physfs", "@images_zip", threads)
        return Row(label, load("resmgr", archive, threads), "PhysicsFS + stb_image", peer, "ms", target)

    one, two = (load("resmgr", "@images_zip", threads) for threads in (1, 2))
    rows = (
        row("All images from a zip, one thread", "@images_zip", 1, 2),
        row("All images from a zip, two threads", "@images_zip", 2, 2),
        row("All from a cooked LZ4 pack, one thread", "@images_pack", 1, 4),
        row("All from a cooked LZ4 pack, two threads", "@images_pack", 2, 4),
        Row("All from the zip on two loading threads", two, "libresmgr on one", one, "ms", 1.8),
    )
    return Benchmark(7, rows)


def reading() -> Benchmark:
    def row(label: str, archive: str, target: float | None, mapped: bool = False) -> Row:
        ours = run("resmgr", "read", archive=archive, names="@files", map=int(mapped))
        peer = run("physfs", "read", archive="@game_zip", names="@files")
        return Row(label, ours, "PhysicsFS, zip", peer, "ms", target)

    rows = (
        row("Read every file, zip", "@game_zip", 1.6),
        row("Read every file, LZ4 pack", "@game_pack", 8),
        row("Read every file, zip with `map`", "@game_zip", None, mapped=True),
        row("Read every file, LZ4 pack with `map`", "@game_pack", None, mapped=True),
    )
    return Benchmark(7, rows)


def mounting() -> Benchmark:
    ours, peer = (run(each, "mount", archive="@crowded_zip", names="@crowded_sample") for each in ("resmgr", "physfs"))
    return Benchmark(3, (Row("Mount a zip of 100,000 entries", ours, "PhysicsFS", peer, "ms", 300),))


def allocators() -> Benchmark:
    rows = (
        Row("Free list, 16 B to 4 KiB", run("resmgr", "free_list"), "glibc malloc", run("std", "allocate"), "ns", 2),
        Row("Buddy allocator, the same", run("resmgr", "buddy"), "glibc malloc", run("std", "allocate"), "ns"),
    )
    return Benchmark(7, rows)


def frames() -> Benchmark:
    def line(upload: int) -> list[tuple[Run, str] | None]:
        streaming = run("resmgr", "stream", archive="@game_zip", names="@files", upload=upload)
        return [(streaming, figure) for figure in ("updates", "p99_us", "worst_us")]

    lines = {"No finalize step": line(0), "Finalize copies each image": line(1)}
    return Benchmark(5, grid=Grid(["`rm_update(rm, 2000)` while SuperTux loads", "Updates", "p99", "Worst"], lines))


BENCHMARKS = {
    "hit": hits(),
    "bookkeeping": bookkeeping(),
    "decode": decoding(),
    "images": images(),
    "read": reading(),
    "mount": mounting(),
    "allocators": allocators(),
    "frames": frames(),
    "scale": scale(),
}
