#!/usr/bin/env python3
"""Draws the speed-ups in the JSON of `petsc-opencl bench` as an SVG bar chart, on stdout."""

import argparse
import json
import math
import re
from html import escape
from pathlib import Path
from typing import Any

ROW, LABELS, BARS, RIGHT, TOP = 18, 290, 400, 50, 50  # pixels

Bar = tuple[str, float]


def speed_ups(run: dict[str, Any], peer: str, ours: str) -> list[Bar]:
    """One for each row that has a correct result of both types."""
    seconds = {
        (result["measure"], result["subject"], result["type"]): result["seconds"]
        for result in run["results"]
        if result["correct"]
    }
    return [
        (f"{measure}, {subject}".replace("^3", "³"), seconds[measure, subject, peer] / time)
        for (measure, subject, kind), time in seconds.items()
        if kind == ours and (measure, subject, peer) in seconds
    ]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(title: str, bars: list[Bar]) -> str:
    largest = math.ceil(max(ratio for _, ratio in bars))
    unit, bottom = BARS / largest, TOP + ROW * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + BARS + RIGHT}" '
        f'height="{bottom + 10}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 20, title),
    ]
    for row, (label, ratio) in enumerate(bars):
        y = TOP + ROW * row
        parts += [
            text(LABELS - 6, y + 11, label, "end"),
            f'<rect x="{LABELS}" y="{y}" width="{unit * ratio:.1f}" height="14" fill="#3b78b5"/>',
            text(LABELS + unit * max(ratio, 1) + 5, y + 11, f"{ratio:.2f}×"),
        ]
    parts += [
        f'<path d="M{LABELS + unit:.1f} {TOP - 4}V{bottom}" stroke="black"/>',
        text(LABELS + unit, TOP - 8, "equal speed", "middle"),
        "</svg>",
    ]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+", help="runs on one device")
    parser.add_argument("--only", default="", help="a pattern that a bar's label must hold")
    parser.add_argument("--peer", default="aijcusparse")
    parser.add_argument("--ours", default="aijopencl")
    options = parser.parse_args()
    bars: list[Bar] = []
    for path in options.json:
        try:
            run = json.loads(path.read_text(encoding="utf-8"))
            bars += speed_ups(run, options.peer, options.ours)
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not the JSON of petsc-opencl bench: {error}")
    bars = [bar for bar in bars if re.search(options.only, bar[0])]
    if not bars:
        parser.error(f"no measure has results of both {options.peer} and {options.ours}")
    title = f"Speed of {options.ours} over {options.peer}: {run['device']}, PETSc {run['petsc']}"
    print(draw(title, bars))


if __name__ == "__main__":
    main()
