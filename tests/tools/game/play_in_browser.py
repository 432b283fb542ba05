"""Serves the game's web build, plays it in headless Chromium, and looks at the page.

usage: play_in_browser.py SITE SCREENSHOT_FOLDER
"""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from desktop import HEIGHT, PATIENCE, WIDTH, running
from PIL import Image
from play import AUTUMN_GRASS, NIGHT, SOME, SUMMER_GRASS, SUMMER_LEAVES
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

SERVER = Path(__file__).parents[3] / "examples/game/web/serve.py"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --mute-audio""".split()
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# SDL draws with WebGL where there is any, and else in software.
RENDERERS = {"webgl": ["--enable-unsafe-swiftshader"], "2d": ["--disable-3d-apis"]}
# The overlay's map, in the game's own 640 x 360 pixels: where it starts, and the side of a land.
MAP_X, MAP_Y, LAND, COLUMNS, ROWS = 500, 12, 8, 16, 12
MARKER = (0xF4, 0xF6, 0xFF)


class Page:
    def __init__(self, driver: webdriver.Chrome, screenshots: Path) -> None:
        self.driver, self.screenshots = driver, screenshots
        self.console = ""
        self.picture = Image.new("RGB", (1, 1))

    def look(self) -> None:
        for entry in self.driver.get_log("browser"):
            assert entry["level"] != "SEVERE", entry["message"]
            self.console += entry["message"] + "\n"
        whole = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")
        self.picture = whole.resize((WIDTH // 2, HEIGHT // 2), Image.Resampling.NEAREST)

    def until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while True:
            self.look()
            self.picture.save(self.screenshots / f"{what}.png")
            if condition():
                print(f"ok: {what}", flush=True)
                return
            assert time.monotonic() < deadline, f"never saw that {what}:\n{self.console}"

    def keys(self) -> webdriver.ActionChains:
        return webdriver.ActionChains(self.driver)

    def share(self, colour: bytes) -> float:
        return self.picture.tobytes().count(colour) / (self.picture.width * self.picture.height)

    def hero(self) -> tuple[int, int]:
        """The column and the row of the land that the map marks her in."""
        pixels = ((x, y) for y in range(ROWS * LAND) for x in range(COLUMNS * LAND))
        x, y = next((x, y) for x, y in pixels if self.picture.getpixel((MAP_X + x, MAP_Y + y)) == MARKER)
        return x // LAND, y // LAND

    def holds(self, column: int, row: int) -> bool:
        """Whether the map shows a land of the open sea in green: loaded in full, and held."""
        _, green, blue = self.picture.getpixel((MAP_X + column * LAND + 1, MAP_Y + row * LAND + 1))
        return bool(green > 140 and green > blue)


def play(page: Page, renderer: str) -> None:
    page.until("everything loads", lambda: re.search(r"Loaded (\d{3}) of \1 ", page.console))
    assert page.driver.execute_script("return !!Module.canvas.getContext(arguments[0])", renderer)
    workers = page.driver.execute_script("return PThread.runningWorkers.length")
    assert workers > 0 or os.cpu_count() == 1, "the loads ran on no worker"
    page.keys().send_keys(Keys.SPACE).perform()
    page.until("the island is drawn", lambda: page.share(NIGHT) < 0.3 and page.share(SUMMER_LEAVES) > SOME)

    page.keys().send_keys("m").perform()
    page.until("it is autumn", lambda: page.share(AUTUMN_GRASS) > SOME and page.share(SUMMER_GRASS) == 0)
    page.keys().send_keys("l").perform()
    page.until("a lost device is refilled", lambda: page.console.count("Loaded ") == 2 and page.share(NIGHT) < 0.3)

    corner, start = (COLUMNS - 1, ROWS - 1), page.hero()
    assert start != corner and not page.holds(*corner)
    page.keys().key_down(Keys.DOWN).key_down(Keys.RIGHT).perform()
    page.until("the hero reaches the far corner", lambda: page.hero() == corner)
    page.keys().key_up(Keys.DOWN).key_up(Keys.RIGHT).perform()
    page.until("its lands have streamed in", lambda: all(page.holds(COLUMNS - i, ROWS - 1) for i in range(1, 6)))
    assert "No music" not in page.console, page.console


def start_chromium(flags: list[str]) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in [*FLAGS, ONLY_LOOPBACK, *flags] + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # Without a path, Selenium would try to download a driver. The driver gives Chromium a new, empty profile.
    return webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the browser and the server are ended too
    site, screenshots = sys.argv[1], Path(sys.argv[2])
    with running([sys.executable, str(SERVER), site, "0"], stdout=subprocess.PIPE) as server:
        address = re.search(r"http://\S+", server.stdout.readline().decode() if server.stdout else "")
        assert address, "the server did not start"
        for renderer, flags in RENDERERS.items():
            print(f"On a {renderer} canvas, with screenshots in {screenshots / renderer}")
            (screenshots / renderer).mkdir(parents=True, exist_ok=True)
            with start_chromium(flags) as driver:
                view = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
                driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", view)
                driver.get(address[0])
                play(Page(driver, screenshots / renderer), renderer)


if __name__ == "__main__":
    main()
