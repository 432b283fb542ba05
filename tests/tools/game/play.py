"""Plays the real game with a copy of its assets, changes them meanwhile, and looks at the screen.

usage: play.py GAME ASSETS
"""

import re
import shutil
import signal
import struct
import sys
import tempfile
from pathlib import Path

from desktop import PATIENCE, Desktop, desktop
from PIL import Image

NIGHT, SUMMER_GRASS, SUMMER_LEAVES, WINTER_SNOW = map(bytes.fromhex, ["111a33", "6fb857", "3a8c47", "e3ecf9"])
AUTUMN_GRASS, MAGENTA, CYAN = map(bytes.fromhex, ["b9a247", "fe01fd", "02fcfb"])
ROAD, ROAD_CELL = bytes.fromhex("dcb87e"), 8
SOME = 0.002  # of the screen


def paint(file: Path, colour: bytes) -> None:
    """Fills a PNG with one colour, and saves it as editors do: aside, and then renamed."""
    width, height = struct.unpack(">II", file.read_bytes()[16:24])
    Image.new("RGB", (width, height), tuple(colour)).save(file.with_suffix(".new"), "PNG")
    file.with_suffix(".new").replace(file)


def the_loading_screen_gives_way_to_the_world(game: Desktop) -> None:
    game.until("everything loads", lambda: bool(re.search(r"Loaded (\d{3}) of \1 ", game.output())))
    game.until("the loading screen is up", lambda: game.share(NIGHT) > 0.5)
    game.xdotool("key", "space")
    game.until("the island is drawn", lambda: game.share(NIGHT) < 0.3 and game.share(SUMMER_LEAVES) > SOME)


def the_moviepack_key_changes_the_season(game: Desktop) -> None:
    last = SUMMER_GRASS
    for season, ground in ("autumn", AUTUMN_GRASS), ("winter", WINTER_SNOW), ("summer", SUMMER_GRASS):
        assert game.share(ground) == 0
        game.xdotool("key", "m")
        game.until(f"it is {season}", lambda new=ground, old=last: game.share(new) > SOME and game.share(old) == 0)
        last = ground


def a_saved_texture_appears(game: Desktop, props: Path) -> None:
    assert game.share(CYAN) == 0
    paint(props, CYAN)
    game.until("the props turn cyan", lambda: game.share(CYAN) > 0.1 and game.share(SUMMER_LEAVES) == 0)


def only_a_lost_device_takes_the_last_good_texture(game: Desktop, props: Path, original: bytes) -> None:
    props.write_bytes(original[:100])
    game.until("a damaged file is reported", lambda: bool(re.search(r'texture "summer/props.png": ', game.output())))
    assert game.share(CYAN) > 0.1
    game.xdotool("key", "l")
    game.until("the device is lost", lambda: game.output().count("Loaded ") == 2)
    game.until(
        "the ground comes back, and the props can't",
        lambda: game.share(NIGHT) < 0.3 and game.share(SUMMER_GRASS) > 0.02 and game.share(CYAN) == 0,
    )
    props.write_bytes(original)
    game.until("the mended props come back", lambda: game.share(SUMMER_LEAVES) > SOME)


def the_world_streams_in(game: Desktop, assets: Path) -> None:
    """Paves the far corner of the sea, but not its stand-ins, and sails there."""
    for name in "14_11", "15_11":
        (assets / f"near/{name}.land").write_bytes(bytes([ROAD_CELL]) * 128 * 128)
    assert game.share(ROAD) < 0.05
    game.xdotool("keydown", "Down", "keydown", "Right")
    game.until("the lands of the far corner stream in", lambda: game.share(ROAD) > 0.1)
    game.xdotool("keyup", "Down", "keyup", "Right")


def saved_ground_tiles_repaint_every_land(game: Desktop, ground: Path) -> None:
    assert game.share(MAGENTA) == 0
    original = ground.read_bytes()
    paint(ground, MAGENTA)
    game.until("the ground turns magenta", lambda: game.share(MAGENTA) > 0.4 and game.share(ROAD) == 0)
    ground.write_bytes(original)
    game.until("it turns back", lambda: game.share(MAGENTA) == 0 and game.share(SUMMER_GRASS) > SOME)


def it_quits_with_nothing_leaked(game: Desktop) -> None:
    game.xdotool("key", "Escape")
    assert game.program.wait(PATIENCE) == 0, game.output()
    figures = re.search(r"(\d+) evicted. Music: ([\d.]+) s", game.output())
    assert figures and int(figures[1]) > 0 and float(figures[2]) > 1, game.output()
    print("ok: the budget evicted lands, the music played, and nothing leaked")


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the game and the display are ended too
    with tempfile.TemporaryDirectory(prefix="resmgr-game-") as folder:
        assets = Path(shutil.copytree(sys.argv[2], Path(folder, "assets")))
        props = assets / "summer/props.png"
        original = props.read_bytes()
        with desktop(Path(folder), [sys.argv[1], str(assets)]) as game:
            the_loading_screen_gives_way_to_the_world(game)
            the_moviepack_key_changes_the_season(game)
            a_saved_texture_appears(game, props)
            only_a_lost_device_takes_the_last_good_texture(game, props, original)
            saved_ground_tiles_repaint_every_land(game, assets / "summer/ground.png")
            the_world_streams_in(game, assets)  # last: a reload drops cached lands, and only the budget must
            it_quits_with_nothing_leaked(game)


if __name__ == "__main__":
    main()
