"""Plays Debian's SuperTux and Blobby Volley on another PhysicsFS. Arguments: that library, and a folder for screenshots.

Each game is started twice. The first run changes a setting and quits; the second must find it, and reach play."""

import os
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from desktop import HEIGHT, PATIENCE, WIDTH, Desktop, desktop
from PIL import Image, ImageStat

LIBRARY, SCREENSHOTS = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
MAGENTA = b"\xff\x00\xff"
TILES = "0 " * 60 * 20 + "11 " * 60 * 5
ADD_ON = {
    "magenta.nfo": '(supertux-addoninfo (id "magenta") (version 1) (type "levelset") (title "Magenta")'
    ' (author "libresmgr") (license "CC0"))',
    "levels/magenta/info": '(supertux-world (title "Magenta") (description "") (levelset #t))',
    "levels/magenta/1.stl": '(supertux-level (version 3) (name "From a zip") (author "libresmgr") (license "CC0")'
    ' (sector (name "main") (camera (mode "normal")) (gradient (top_color 1 0 1) (bottom_color 1 0 1))'
    ' (spawnpoint (name "main") (x 200) (y 400))'
    f" (tilemap (solid #t) (z-pos 0) (width 60) (height 25) (tiles {TILES}))))",
}


def picture(game: Desktop) -> Image.Image:
    return Image.frombytes("RGB", (WIDTH, HEIGHT), game.screen())


def brightness(game: Desktop) -> float:
    return float(ImageStat.Stat(picture(game).convert("L")).mean[0])


def click(game: Desktop, *places: tuple[int, int]) -> None:
    """The pauses let a menu slide in, since the games show nothing by which to tell that it takes input again."""
    for x, y in places:
        game.xdotool("mousemove", str(x), str(y), "sleep", "0.5", "mousedown", "1", "sleep", "0.3", "mouseup", "1")
        time.sleep(1.5)


@contextmanager
def started(home: Path, *command: str) -> Iterator[Desktop]:
    variables = [f"HOME={home}", f"XDG_DATA_HOME={home}/data", f"LD_PRELOAD={LIBRARY}", "ALSOFT_DRIVERS=null"]
    with desktop(Path(tempfile.mkdtemp(dir=home)), ["env", *variables, *command]) as game:
        game.until(f"{command[0]} shows its menu", lambda: brightness(game) > 15)
        mapped = set(re.findall(r"/\S*libphysfs\S*", Path(f"/proc/{game.program.pid}/maps").read_text()))
        assert mapped == {str(LIBRARY)}, f"it runs on {mapped}"
        time.sleep(3)
        try:
            yield game
        except BaseException:
            picture(game).save(SCREENSHOTS / "failure.png")
            raise


def expect_exit(game: Desktop) -> None:
    assert game.program.wait(PATIENCE) == 0, game.output()


def play_supertux(home: Path) -> None:
    start, add_ons, leave, ours, back = ((640, y) for y in (324, 348, 468, 336, 432))
    contrib_levels, magenta, its_level = ((640, y) for y in (372, 384, 360))
    user = home / "data/supertux2"
    (user / "addons").mkdir(parents=True)
    with zipfile.ZipFile(user / "addons/magenta.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in ADD_ON.items():
            archive.writestr(name, text)

    with started(home, "/usr/games/supertux2", "--renderer", "sdl", "--geometry", f"{WIDTH}x{HEIGHT}") as game:
        click(game, add_ons, ours)
        picture(game).save(SCREENSHOTS / "supertux-add-ons.png")
        click(game, back, leave)
        expect_exit(game)
    assert re.search(r'\(id "magenta"\)\s*\(enabled #t\)', (user / "config").read_text())

    # The renderer, the window's size and the add-on now come from that file.
    with started(home, "/usr/games/supertux2") as game:
        click(game, start, contrib_levels, magenta, its_level)
        game.until("the add-on's level is played", lambda: game.share(MAGENTA) > 0.5)
        game.xdotool("sleep", "2", "keydown", "Right", "sleep", "1", "keyup", "Right")
        picture(game).save(SCREENSHOTS / "supertux-play.png")
        assert "[FATAL]" not in game.output() and "Couldn't" not in game.output(), game.output()


def play_blobby(home: Path) -> None:
    start, options, leave, okay, left_bot = (741, 453), (761, 494), (720, 612), (487, 602), (318, 247)
    config, setting = home / ".blobby/config.xml", 'name="left_script_name" value="hyp014"'
    with started(home, "/usr/games/blobby") as game:
        click(game, options, left_bot, okay, leave)
        expect_exit(game)
    assert setting in config.read_text(), config.read_text()

    # Leaving the options saves them again, and would save the defaults if it had not found the file.
    os.utime(config, (0, 0))
    with started(home, "/usr/games/blobby") as game:
        click(game, options)
        picture(game).save(SCREENSHOTS / "blobby-options.png")
        click(game, okay)
        game.until("the settings are saved again", lambda: config.stat().st_mtime > 0)
        assert setting in config.read_text(), config.read_text()
        menu = brightness(game)
        click(game, start)
        game.until("the match starts", lambda: brightness(game) > 1.5 * menu)
        time.sleep(3)
        picture(game).save(SCREENSHOTS / "blobby-play.png")


SCREENSHOTS.mkdir(parents=True, exist_ok=True)
for play in (play_supertux, play_blobby):
    with tempfile.TemporaryDirectory(prefix="resmgr-") as folder:
        play(Path(folder))
print(f"Both games work. Their screenshots are in {SCREENSHOTS}.")
