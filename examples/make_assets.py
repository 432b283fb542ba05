"""Draws the files of examples/assets, with Pillow. Run it to make them again."""

import math
import struct
import wave
from collections.abc import Callable
from pathlib import Path

from PIL import Image

Colour = tuple[int, int, int]
Shape = Callable[[float, float], float]  # the distance to its edge, negative inside; the picture spans -1 to 1
Layers = list[tuple[Shape, Colour]]

ASSETS = Path(__file__).with_name("assets")
INK, GOLD, SHINE = (34, 28, 48), (248, 196, 60), (255, 246, 214)


def circle(cx: float, cy: float, radius: float) -> Shape:
    return lambda x, y: math.hypot(x - cx, y - cy) - radius


def polygon(*points: tuple[float, float]) -> Shape:
    def distance(x: float, y: float) -> float:
        nearest, inside = math.inf, False
        for (ax, ay), (bx, by) in zip(points, points[1:] + points[:1]):
            along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2)
            along = min(1.0, max(0.0, along))
            nearest = min(nearest, math.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay)))
            inside ^= (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
        return -nearest if inside else nearest

    return distance


def box(left: float, top: float, right: float, bottom: float) -> Shape:
    return polygon((left, top), (right, top), (right, bottom), (left, bottom))


def union(*shapes: Shape) -> Shape:
    return lambda x, y: min(shape(x, y) for shape in shapes)


def without(shape: Shape, hole: Shape) -> Shape:
    return lambda x, y: max(shape(x, y), -hole(x, y))


def outlined(shape: Shape, colour: Colour) -> Layers:
    return [(lambda x, y: shape(x, y) - 0.07, INK), (shape, colour)]


def render(side: int, layers: Layers) -> Image.Image:
    """Rows of RGBA pixels."""

    def pixel(x: float, y: float) -> bytes:
        rgb, alpha = [0.0, 0.0, 0.0], 0.0
        for shape, colour in layers:
            cover = min(1.0, max(0.0, 0.5 - shape(x, y) * side / 2))
            rgb = [below + (above - below) * cover for below, above in zip(rgb, colour)]
            alpha += (1 - alpha) * cover
        return bytes([*(round(value / alpha) for value in rgb), round(alpha * 255)] if alpha else [0, 0, 0, 0])

    steps = [(2 * i + 1) / side - 1 for i in range(side)]
    return Image.frombytes("RGBA", (side, side), b"".join(pixel(x, y) for y in steps for x in steps))


def save(name: str, image: Image.Image) -> None:
    (ASSETS / name).parent.mkdir(parents=True, exist_ok=True)
    (image if name.endswith(".png") else image.convert("RGB")).save(ASSETS / name, optimize=True)


def write(name: str, data: bytes) -> None:
    (ASSETS / name).parent.mkdir(parents=True, exist_ok=True)
    (ASSETS / name).write_bytes(data)


def sprites() -> dict[str, Layers]:
    rays = [(0.38 if i % 2 else 0.85, i * math.pi / 5) for i in range(10)]
    star = polygon(*((length * math.sin(turn), 0.07 - length * math.cos(turn)) for length, turn in rays))
    point = polygon((-0.69, 0.02), (0, -0.3), (0.69, 0.02), (0, 0.78))
    heart = union(circle(-0.38, -0.28, 0.43), circle(0.38, -0.28, 0.43), point)
    teeth = union(box(-0.2, -0.09, 0.85, 0.09), box(0.4, 0, 0.55, 0.36), box(0.7, 0, 0.85, 0.42))
    key = without(union(circle(-0.48, 0, 0.38), teeth), circle(-0.48, 0, 0.19))
    flask = union(circle(0, 0.28, 0.58), box(-0.18, -0.7, 0.18, 0))
    shield = polygon((0, -0.85), (0.7, -0.6), (0.6, 0.35), (0, 0.85), (-0.6, 0.35), (-0.7, -0.6))
    gem = polygon((-0.45, -0.6), (0.45, -0.6), (0.82, -0.15), (0, 0.78), (-0.82, -0.15))
    return {
        "coin": outlined(circle(0, 0, 0.78), GOLD)
        + [(circle(0, 0, 0.56), (222, 152, 40)), (box(-0.09, -0.34, 0.09, 0.34), SHINE)],
        "gem": outlined(gem, (52, 168, 226))
        + [(polygon((0, -0.6), (0.35, -0.15), (0, 0.78), (-0.35, -0.15)), (150, 224, 250))],
        "heart": outlined(heart, (228, 62, 88)) + [(circle(-0.44, -0.38, 0.13), SHINE)],
        "key": outlined(key, GOLD),
        "moon": outlined(without(circle(0.05, 0, 0.8), circle(0.45, -0.2, 0.65)), SHINE),
        "potion": outlined(flask, (200, 224, 236))
        + [(without(circle(0, 0.28, 0.48), box(-1, -1, 1, 0.1)), (162, 72, 214))]
        + outlined(box(-0.22, -0.86, 0.22, -0.66), (170, 116, 70)),
        "shield": outlined(shield, (74, 110, 204))
        + [(union(box(-0.1, -0.55, 0.1, 0.5), box(-0.42, -0.25, 0.42, -0.05)), SHINE)],
        "star": outlined(star, GOLD),
    }


def logo() -> Layers:
    """Mounts, lying over each other."""
    layers: Layers = []
    for y, colour in ((0.36, (74, 110, 204)), (0.0, (64, 190, 170)), (-0.36, GOLD)):
        layers += outlined(polygon((0, y - 0.44), (0.8, y), (0, y + 0.44), (-0.8, y)), colour)
    return layers


def turf(x: float, y: float) -> float:
    return y + 0.4 - 0.1 * math.sin(x * 3 * math.pi)


def ripples(x: float, y: float) -> float:
    return abs((y + 0.08 * math.sin(x * 2 * math.pi)) % 0.5 - 0.25) - 0.04


def hills(x: float, y: float) -> float:
    return 0.4 + 0.2 * math.sin(x * math.pi) - y


def write_tiles() -> None:
    whole = box(-2, -2, 2, 2)
    corners = [(x + row % 2 / 2, row / 2 - 0.94) for row in range(4) for x in (-1.94, -0.94, 0.06)]
    bricks = [box(x, y, x + 0.88, y + 0.38) for x, y in corners]
    save("tiles/brick.tga", render(32, [(whole, (92, 70, 70)), (union(*bricks), (190, 88, 66))]))
    save("tiles/grass.bmp", render(32, [(whole, (128, 88, 58)), (turf, (96, 184, 72))]))
    save("tiles/water.ppm", render(32, [(whole, (44, 112, 196)), (ripples, (150, 212, 246))]))
    sky = [(whole, (132, 200, 244)), (circle(0.45, -0.45, 0.25), SHINE), (hills, (96, 184, 72))]
    save("tiles/sky.png", render(96, sky))


def write_chime() -> None:
    rate = 11025
    tones = (math.sin(2 * math.pi * (988 if i < 800 else 1319) * i / rate) * math.exp(-i / 700) for i in range(2800))
    (ASSETS / "sounds").mkdir(exist_ok=True)
    with wave.open(str(ASSETS / "sounds/coin.wav"), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", round(20000 * tone)) for tone in tones))


def main() -> None:
    save("ui/logo.png", render(192, logo()))
    for name, layers in sprites().items():
        save(f"sprites/{name}.png", render(96, layers))
    write_tiles()
    write_chime()
    write("story/intro.txt", b"The lantern is out, and the cave goes on.\n")
    write("story/intro.de.txt", "Die Laterne ist aus, und die Höhle führt weiter.\r\n".encode("utf-16"))
    cave = [
        "####################",
        "#......##.......$..#",
        "#.@....##...####...#",
        "#...........#..#...#",
        "####...##...#$.....#",
        "#$.....##...####...#",
        "####################",
    ]
    write("maps/cave.map", "".join(row + "\n" for row in cave).encode())
    write("maps/torn.map", f"{cave[0]}\n{cave[1]}\n{cave[2][:11]}\n".encode())


if __name__ == "__main__":
    main()
