"""What is compared with what."""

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
    same_bytes: bool = True
    digest: str = "digest"  # the one that must agree


@dataclass(frozen=True)
class Grid:
    """A table of figures. A cell is a run and one of its figures, or None."""

    columns: list[str]
    lines: dict[str, list[tuple[Run, str] | None]]
    same_bytes: bool = False
    growth: bool = False  # cells come in pairs, and a column shows the second of a pair and its ratio to the first


@dataclass(frozen=True)
class Benchmark:
    """Runs that take turns, round after round."""

    rounds: int
    rows: tuple[Row, ...] = ()
    grids: tuple[Grid, ...] = ()

    def runs(self) -> list[Run]:
        cells = [cell for grid in self.grids for line in grid.lines.values() for cell in line if cell]
        return list(dict.fromkeys([each for row in self.rows for each in (row.ours, row.peer)] + [c[0] for c in cells]))


PEERS = {"std": "map + mutex", "ogre": "OGRE", "entt": "EnTT"}


def hit(label: str, peer: str, work: str = "acquire", called: str = "", **options: int) -> Row:
    return Row(label, run("resmgr", work, **options), called or PEERS[peer], run(peer, work, **options), "ns")


def hits() -> Benchmark:
    by_name = "Acquire by name + release, 60,000"
    rows = (
        hit("Acquire by name + release, 1,000", "std", resident=1000),
        hit(by_name, "std"),
        hit(f"{by_name}, two threads", "std", threads=2),
        hit(by_name, "ogre"),
        hit(by_name, "entt", called="EnTT, hashing"),
        hit("`rm_acquire_id` + release, 60,000", "entt", "acquire_id", "EnTT, hashed before"),
        hit("`rm_get`, 1,000", "std", "get", "`weak_ptr::lock`", resident=1000),
        Row(
            "`rm_want_detail` with an unchanged wish, 1,000",
            run("resmgr", "want_detail", resident=1000),
            "`rm_get`",
            run("resmgr", "get", resident=1000),
            "ns",
            same_bytes=False,
        ),
        hit("Mixed-case names, 1,000", "std", resident=1000, mixed_case=1),
        hit("Mixed-case names, 60,000", "std", mixed_case=1),
        hit("Two threads on one resource", "std", resident=1, threads=2),
        hit("Hits while another thread loads and evicts, 60,000", "std", "acquire_under_churn"),
        Row(
            "Hits on unreferenced resources, with an update every 1,000",
            run("resmgr", "acquire_unreferenced"),
            PEERS["std"],
            run("std", "acquire"),
            "ns",
        ),
    )
    return Benchmark(7, rows)


def bookkeeping() -> Benchmark:
    def line(kind: str) -> list[tuple[Run, str] | None]:
        return [(run(contender, "bookkeeping", kind=kind), "B") for contender in ("resmgr", *PEERS)]

    def ours(**options: object) -> list[tuple[Run, str] | None]:
        return [(run("resmgr", "bookkeeping_of", **options), "B"), *(None for _ in PEERS)]

    lines = {
        "Plain": line("plain"),
        "With a dependency": line("dependent"),
        "With a finalize step": line("finalized"),
        "With both": ours(dependencies=1, finalize=1),
        "With four dependencies": ours(dependencies=4),
        "With a finalize step and a charge to a pool": ours(finalize=1, charge=1),
        "A dependency itself, with its holder's record of it": ours(holder="resource"),
        "The same, with a dependency of its own": ours(holder="resource", dependencies=1),
        "A member of a group": ours(holder="group"),
        "The same, once the group was asked for its progress": ours(holder="group", progress=1),
    }
    return Benchmark(1, grids=(Grid(["Bookkeeping a resource", "libresmgr", *PEERS.values()], lines, same_bytes=True),))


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
    return Benchmark(3, grids=(Grid(["Resources", *(f"{count:,}" for count in counts)], lines),))


def decoding() -> Benchmark:
    def decode(contender: str, names: str) -> Run:
        return run(contender, "decode", folder="@game", names=names)

    ours, turbo = decode("resmgr", "@jpegs"), decode("jpeg", "@jpegs")
    rows = (
        Row("Decode SuperTux's PNGs", decode("resmgr", "@pngs"), "stb_image", decode("stb", "@pngs"), "ms"),
        Row("Decode its JPEGs", ours, "TurboJPEG", turbo, "ms"),
    )
    return Benchmark(7, rows)


def images() -> Benchmark:
    def load(contender: str, archive: str, threads: int = 1, work: str = "images") -> Run:
        return run(contender, work, archive=archive, names="@images", threads=threads)

    def row(label: str, archive: str, threads: int = 1) -> Row:
        peer = load("physfs", "@images_zip", threads)
        return Row(label, load("resmgr", archive, threads), "PhysicsFS + stb_image", peer, "ms")

    textures, bare_textures = (load(each, "@textures_pack", work="textures") for each in ("resmgr", "bare"))
    cooked, bare_cooked = (load(each, "@images_pack") for each in ("resmgr", "bare"))
    rows = (
        row("SuperTux's images from a zip", "@images_zip"),
        row("The same, from a cooked pack", "@images_pack"),
        Row(
            "The same, as BC textures with mipmaps",
            textures,
            "PhysicsFS + stb_image, no mipmaps",
            load("physfs", "@images_zip"),
            "ms",
            digest="sizes",
        ),
        row("The images from a zip, two threads", "@images_zip", 2),
        row("The images from a cooked pack, two threads", "@images_pack", 2),
        Row("The images from a cooked pack", cooked, "A bare reader of the pack", bare_cooked, "ms"),
        Row("The textures", textures, "A bare reader of the pack", bare_textures, "ms"),
    )
    return Benchmark(7, rows)


def reading() -> Benchmark:
    def row(label: str, archive: str, mapped: bool = False) -> Row:
        ours = run("resmgr", "read", archive=archive, names="@files", map=int(mapped))
        peer = run("physfs", "read", archive="@game_zip", names="@files")
        return Row(label, ours, "PhysicsFS, zip", peer, "ms")

    rows = (
        row("Read every file, zip", "@game_zip"),
        row("Read every file, LZ4 pack", "@game_pack"),
        row("Read every file, zip with `map`", "@game_zip", mapped=True),
        row("Read every file, LZ4 pack with `map`", "@game_pack", mapped=True),
    )
    return Benchmark(7, rows)


def cold_level() -> Benchmark:
    def row(how: str, names: str, **options: int) -> Row:
        ours = run("resmgr", "cold", archive="@game_pack", names=f"@{names}", **options)
        peer = run("cat", "cold", archive=f"@{names}_bytes", names=f"@{names}", folder="@game")
        return Row(f"A level from a cold pack, {how}", ours, "`cat` of the same bytes, cold", peer, "ms")

    variants: dict[str, tuple[str, dict[str, int]]] = {
        "": ("level", {}),
        ", kept in memory": ("level", {"keep": 1}),
        ", asked for in random order": ("shuffled_level", {}),
        ", in random order, with `map`": ("shuffled_level", {"map": 1}),
    }
    rows = (
        row(f"{called}{how}", names, workers=workers, **options)
        for how, (names, options) in variants.items()
        for workers, called in ((0, "no workers"), (2, "two workers"))
    )
    return Benchmark(7, tuple(rows))


def cold_files() -> Benchmark:
    def rows(kind: str, archive: str) -> tuple[Row, ...]:
        none, two = (run("resmgr", "cold", archive=archive, names="@files", workers=n) for n in (0, 2))
        peer, threaded = (run("physfs", "cold", archive=archive, names="@files", threads=n) for n in (1, 3))
        label = f"Every file of a cold {kind}"
        return (
            Row(f"{label}, no workers", none, "PhysicsFS, cold", peer, "ms"),
            Row(f"{label}, two workers", two, "PhysicsFS, cold", peer, "ms"),
            Row(f"{label}, two workers", two, "PhysicsFS on three threads, cold", threaded, "ms"),
        )

    return Benchmark(5, rows("zip", "@game_zip") + rows("folder", "@game_copy"))


def small_row(label: str, archive: str, peer_archive: str, names: str, levels: int = 1, group: int = 0) -> Row:
    ours = run("resmgr", "small", archive=archive, names=names, levels=levels, group=group)
    peer = run("physfs", "small", archive=peer_archive, names=names, levels=levels)
    return Row(label, ours, "PhysicsFS + a map, zip", peer, "ms")


def small_resources() -> Benchmark:
    """One round, since PhysicsFS 3.0 takes a quarter of a minute: 100,000 entries swamp its index."""
    label = "100,000 small resources, loaded and unloaded"
    rows = (
        small_row(f"{label}: a zip", "@small_zip", "@small_zip", "@small_files"),
        small_row(f"{label}: an LZ4 pack", "@small_pack", "@small_zip", "@small_files"),
    )
    return Benchmark(1, rows)


def small_levels() -> Benchmark:
    """As many loads, from a zip that is small enough for PhysicsFS's index."""

    def row(how: str, archive: str, group: int = 0) -> Row:
        label = f"1,000 small resources, loaded and unloaded 100 times: {how}"
        return small_row(label, archive, "@few_small_zip", "@few_small_files", 100, group)

    rows = row("a zip", "@few_small_zip"), row("a zip, as a group", "@few_small_zip", 1)
    return Benchmark(7, (*rows, row("an LZ4 pack", "@few_small_pack")))


def mounting() -> Benchmark:
    ours, peer = (run(each, "mount", archive="@crowded_zip", names="@crowded_sample") for each in ("resmgr", "physfs"))
    return Benchmark(3, (Row("Mount a zip of 100,000 entries", ours, "PhysicsFS", peer, "ms"),))


def allocators() -> Benchmark:
    rows = (
        Row("Free list, 16 B to 4 KiB", run("resmgr", "free_list"), "glibc malloc", run("std", "allocate"), "ns"),
        Row("Buddy allocator, the same", run("resmgr", "buddy"), "glibc malloc", run("std", "allocate"), "ns"),
    )
    return Benchmark(7, rows)


def frames() -> Benchmark:
    def line(upload: int) -> list[tuple[Run, str] | None]:
        streaming = run("resmgr", "stream", archive="@game_zip", names="@files", upload=upload)
        return [(streaming, figure) for figure in ("updates", "p99_us", "worst_us")]

    lines = {"No finalize step": line(0), "Finalize copies each image": line(1)}
    return Benchmark(5, grids=(Grid(["`rm_update(rm, 2000)` while SuperTux loads", "Updates", "p99", "Worst"], lines),))


def misses() -> Benchmark:
    def row(label: str, mounted: str) -> Row:
        ours, peer = (run(each, "miss", archive=mounted, names="@files") for each in ("resmgr", "physfs"))
        return Row(label, ours, "`PHYSFS_exists`", peer, "ns", same_bytes=False)

    ours, peer = (run(each, "miss", archive="@game", names="@files", confined=0) for each in ("resmgr", "physfs"))
    unconfined = Row("A miss in a folder", ours, "`PHYSFS_exists`, following links", peer, "ns", same_bytes=False)
    return Benchmark(5, (row("A miss in a folder", "@game"), unconfined, row("A miss in a zip", "@game_zip")))


def file_layer() -> Benchmark:
    def row(label: str, work: str, **options: object) -> Row:
        return Row(label, run("resmgr", work, **options), "PhysicsFS", run("physfs", work, **options), "ns")

    def stat(kind: str, hit: bool, crowded: bool) -> Row:
        options = {"archive": "@game_zip" if kind == "zip" else "@game", "names": "@files", "hit": int(hit)}
        mods = {"mods": f"@mod_{kind}s"} if crowded else {}
        label = f"Stat, {'a hit' if hit else 'a miss'}, {f'20 {kind}s' if crowded else f'one {kind}'}"
        return row(label, "stat", **options, **mods)

    one, two = (run("resmgr", "read_on_threads", archive="@game_zip", names="@files", threads=n) for n in (1, 2))
    rows = (
        *(stat(kind, hit, crowded) for kind in ("zip", "folder") for crowded in (False, True) for hit in (True, False)),
        row("List a folder of a zip of 100,000 entries", "list", archive="@crowded_zip", names="@crowded_folders"),
        row("Read in pieces of 4 bytes, buffered", "fours", archive="@words", name="words"),
        Row("Read a zip on two threads: the busier one", two, "libresmgr on one", one, "cpu_ms", same_bytes=False),
        Row("The same in wall time", two, "libresmgr on one", one, "ms", same_bytes=False),
    )
    return Benchmark(3, rows)


def large_game() -> Benchmark:
    modes: dict[str, dict[str, int]] = {"No workers": {}, "2 workers": {"workers": 2}, "2 job threads": {"jobs": 2}}
    frames = {
        "`rm_update(rm, 2000)`, CPU time: p99.9": "update_p999_us",
        "The same: worst": "worst_update_us",
        "The same in wall time: worst": "worst_update_wall_us",
        "A frame's other calls, CPU time: worst": "worst_calls_us",
        "An urgent load, alone": "urgent_alone_us",
        "An urgent load in play: median": "urgent_us",
        "An urgent load in play: worst": "worst_urgent_us",
        "Data beyond the budget: worst": "worst_over_budget_MB",
        "Memory besides data: second quarter": "early_overhead_MB",
        "Memory besides data: last quarter": "late_overhead_MB",
        "The process: second quarter": "early_process_MB",
        "The process: last quarter": "late_process_MB",
        "Frames": "frames",
        "Levels streamed": "levels",
        "Reloads": "reloads",
    }
    events = {
        "Save a watched file": "save_us",
        "Mount and unmount a mod": "mount_us",
        "Miss 100 files": "misses_us",
        "Fail a load": "failure_us",
        "Inspect a rare type": "inspect_us",
        "Ask the world's group for its progress": "progress_us",
        "Stream a level in and out": "level_us",
    }
    plays = [run("resmgr", "game_play", resident="@resident", seconds="@seconds", **mode) for mode in modes.values()]
    sizes = [run("resmgr", "game_events", resident=n, **mode) for mode in modes.values() for n in (5000, "@resident")]
    grids = (
        Grid(["The large game", *modes], {label: [(r, figure) for r in plays] for label, figure in frames.items()}),
        Grid(
            ["An event's CPU time, and its ratio to that at 5,000 resident", *modes],
            {label: [(r, figure) for r in sizes] for label, figure in events.items()},
            growth=True,
        ),
    )
    return Benchmark(1, grids=grids)


BENCHMARKS = {
    "hit": hits(),
    "bookkeeping": bookkeeping(),
    "decode": decoding(),
    "images": images(),
    "read": reading(),
    "cold_level": cold_level(),
    "cold_files": cold_files(),
    "small": small_resources(),
    "small_levels": small_levels(),
    "mount": mounting(),
    "allocators": allocators(),
    "frames": frames(),
    "scale": scale(),
    "miss": misses(),
    "files": file_layer(),
    "large_game": large_game(),
}

# These are programs of their own, bench_NAME, which print their own results. They run only when they are named.
PROGRAMS = ("scaling", "hot_reload", "budget_walk", "patches", "cooking")
