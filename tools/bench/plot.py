"""An SVG plot of each kernel's modelled cycles against llc's, sorted, one line per contender."""

import math
from html import escape

WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT = 760, 380, 50, 40, 340, 610
TICKS = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5]
COLOURS = ["#888888", "#e69f00", "#56b4e9", "#0072b2", "#cc79a7", "#009e73"]


def height_of(ratio: float) -> float:
    low, high = TICKS[0], TICKS[-1]
    part = math.log(min(high, max(low, ratio)) / low) / math.log(high / low)
    return round(BOTTOM - part * (BOTTOM - TOP), 1)


def label(x: float, y: float, text: str, colour: str = "#222222") -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}">{escape(text)}</text>'


def curve(ratios: list[float], colour: str) -> str:
    step = (RIGHT - LEFT) / max(1, len(ratios) - 1)
    points = (f"{LEFT + i * step:.0f},{height_of(r)}" for i, r in enumerate(sorted(ratios)))
    return f'<polyline fill="none" stroke="{colour}" stroke-width="2" points="{" ".join(points)}"/>'


def plot(ratios: dict[str, list[float]]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(LEFT, 22, "Modelled cycles against llc's default (lower is better)"),
        label(LEFT, BOTTOM + 26, "Kernels, sorted for each line"),
    ]
    for tick in TICKS:
        colour = "#222222" if tick == 1 else "#dddddd"
        parts.append(f'<path d="M{LEFT} {height_of(tick)}H{RIGHT}" stroke="{colour}"/>')
        parts.append(label(12, height_of(tick) + 4, f"{tick:.2f}"))
    for index, (name, values) in enumerate(ratios.items()):
        colour = COLOURS[index % len(COLOURS)]
        parts += [curve(values, colour), label(RIGHT + 16, TOP + 10 + 20 * index, name, colour)]
    return "\n".join([*parts, "</svg>\n"])
