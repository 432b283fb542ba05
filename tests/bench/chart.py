"""Draws the ratios as bars on a logarithmic axis, each with a mark at its target."""

import math
from typing import NamedTuple
from xml.sax.saxutils import escape

WIDTH, AXIS_LEFT, AXIS_RIGHT, TOP, LINE = 920, 470, 850, 58, 24
TICKS = (0.5, 1, 2, 3, 5, 10, 20)
MET, SHORT, INK, FAINT, RULE = "#2f6fb0", "#d9822b", "#1f2328", "#656d76", "#d8dee4"


class Bar(NamedTuple):
    label: str
    peer: str
    ratio: float
    target: float


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.1f}x" if ratio >= 10 else f"{ratio:.2f}x"


def place(ratio: float) -> float:
    """What is beyond the axis stops at its end."""
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * min(max(share, 0), 1), 1)


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{escape(words.replace("`", ""))}</text>'


def box(left: float, top: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def draw_bar(bar: Bar, top: float) -> list[str]:
    left, right = sorted((place(1), place(bar.ratio)))
    shapes = [
        text(12, top + 16, bar.label),
        text(AXIS_LEFT - 6, top + 16, bar.peer, "end", FAINT),
        box(left, top + 5, right - left, 14, MET if bar.ratio >= bar.target else SHORT),
        text(max(right, place(bar.target)) + 8, top + 16, times(bar.ratio)),
    ]
    if bar.target <= TICKS[-1]:
        shapes.append(box(place(bar.target) - 1, top + 2, 2, 20, INK))
    if bar.ratio > TICKS[-1]:
        shapes.append(text(right - 6, top + 16, f"off the scale; target {bar.target:g}x", "end", "white"))
    return shapes


def draw(bars: list[Bar]) -> str:
    bottom = TOP + LINE * len(bars)
    title = "How many times faster libresmgr is than each peer"
    shapes = [
        box(0, 0, WIDTH, bottom + 12, "white"),
        f'<g font-size="15" font-weight="bold">{text(12, 24, title)}</g>',
        text(WIDTH - 12, 24, "A black mark is the target; an orange bar is short of it", "end", FAINT),
    ]
    for tick in TICKS:
        shapes.append(box(place(tick) - 0.5, TOP, 1, bottom - TOP, RULE))
        shapes.append(text(place(tick), TOP - 6, f"{tick}x", "middle", FAINT))
    for number, bar in enumerate(bars):
        shapes += draw_bar(bar, TOP + LINE * number)
    size = f'viewBox="0 0 {WIDTH} {bottom + 12}" width="{WIDTH}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" role="img">'
    return "\n".join([start, f"<title>{title}</title>", *shapes, "</svg>\n"])
