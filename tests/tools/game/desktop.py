"""A private X display with one program on it: its keyboard, its screen and what it prints."""

import os
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 1280, 720
PATIENCE = 120  # seconds; only a failure waits this long


def screen_of(xwd: Path) -> bytes:
    """The RGB pixels of the file in which Xvfb keeps its screen: a header, a colour map, and 4 bytes a pixel."""
    data = xwd.read_bytes()
    header = struct.unpack(">25I", data[:100])
    header_size, most_significant_first, colours = header[0], header[7], header[19]
    pixels = data[header_size + 12 * colours :][: WIDTH * HEIGHT * 4]
    rgb = bytearray(WIDTH * HEIGHT * 3)
    for channel, offset in enumerate((1, 2, 3) if most_significant_first else (2, 1, 0)):
        rgb[channel::3] = pixels[offset::4]
    return bytes(rgb)


@dataclass
class Desktop:
    folder: Path
    environment: dict[str, str]
    program: "subprocess.Popen[bytes]"

    def xdotool(self, *words: str) -> None:
        subprocess.run(["xdotool", *words], env=self.environment, check=True, timeout=PATIENCE)

    def screen(self) -> bytes:
        return screen_of(self.folder / "Xvfb_screen0")

    def share(self, colour: bytes) -> float:
        """How much of the screen has exactly this colour."""
        return self.screen().count(colour) / (WIDTH * HEIGHT)

    def output(self) -> str:
        return (self.folder / "output").read_text()

    def until(self, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.program.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"never saw that {what} (exit code {self.program.poll()}):\n{self.output()}")
            time.sleep(0.05)
        print(f"ok: {what}", flush=True)


@contextmanager
def running(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def desktop(folder: Path, command: list[str]) -> Iterator[Desktop]:
    # Xvfb picks a free display, and prints its number once it is ready.
    screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", str(folder)]
    xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", *screen]
    with running(xvfb, stdout=subprocess.PIPE) as server, (folder / "output").open("wb") as output:
        display = server.stdout.readline().decode().strip() if server.stdout else ""
        if not display:
            raise AssertionError("Xvfb did not start")
        environment = os.environ | {
            "DISPLAY": f":{display}",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # keep SDL away from the real desktop
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "SDL_VIDEODRIVER": "x11",
            "SDL_AUDIODRIVER": "dummy",
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
        }
        with running(command, env=environment, stdout=output, stderr=output) as program:
            yield Desktop(folder, environment, program)
