#!/usr/bin/env python3
"""Checks that the includes of kernels/, mpi/ and plugin/ point one way.

A module is a .c file with the .h file of the same name. No modules may include each other in a
circle, and no file may include one from a higher layer than its own.

usage: .ci/includes.py [FOLDER...]   (reports on the files under these folders; by default, on all)
"""

import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

ROOT = Path(__file__).resolve().parent.parent

# From the top down. Each entry is a folder or a module, and those in one tuple share a layer.
LAYERS = [
    ("tests",),
    ("examples",),
    ("plugin/command",),
    ("plugin/api", "plugin/package"),
    ("plugin/takeover",),
    ("plugin/pc",),
    ("plugin/factor",),
    ("plugin/dense",),
    ("plugin/mat",),
    ("plugin/vec",),
    ("plugin/residency",),
    ("plugin/options",),
    ("plugin/report",),
    ("plugin/petsc",),
    ("plugin/petscopencl",),  # the public header, which all of plugin/ may include
    ("mpi",),
    ("kernels",),
]


class Include(NamedTuple):
    """One #include line, with both paths from the root."""

    file: str
    line: int
    target: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.target}"


Graph = dict[str, dict[str, Include]]


def module_of(path: str) -> str:
    """An OpenCL file is a module of its own."""
    return re.sub(r"\.[ch]$", "", path)


def is_under(path: str, folder: str) -> bool:
    return f"{module_of(path)}/".startswith(f"{folder.rstrip('/')}/")


def layer_of(path: str) -> Optional[int]:
    found = (i for i, layer in enumerate(LAYERS) if any(is_under(path, part) for part in layer))
    return next(found, None)


def read_includes(folder: str) -> Iterator[Include]:
    """Yields the includes that name a file of the project, from the root or from their own file."""
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix not in (".c", ".h", ".cl", ".cu", ".cuh"):
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            match = re.match(r'\s*#\s*include\s*"([^"]+)"', line)
            places = [(base / match[1]).resolve() for base in (path.parent, ROOT)] if match else []
            target = next((place for place in places if place.is_file()), None)
            if target:
                yield Include(str(path.relative_to(ROOT)), number, str(target.relative_to(ROOT)))


def find_layer_faults(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        own, other = layer_of(include.file), layer_of(include.target)
        if own is None or other is None:
            yield f"{include}, but one of the two is in no layer; see LAYERS in .ci/includes.py"
        elif other < own:
            yield f"{include}, but {LAYERS[other][0]} lies above {LAYERS[own][0]}"


def shortest_circle(graph: Graph, start: str) -> list[Include]:
    """Searches breadth first for a way from `start` back to itself; empty if there is none."""
    ways: dict[str, list[Include]] = {start: []}
    queue = [start]
    for module in queue:
        for other, include in graph.get(module, {}).items():
            if other == start:
                return ways[module] + [include]
            if other not in ways:
                ways[other] = ways[module] + [include]
                queue.append(other)
    return []


def find_circles(includes: list[Include], starts: list[Include]) -> Iterator[str]:
    """Yields a circle for each module of `starts` that is in one, unless an earlier one has it."""
    graph: Graph = {}
    for include in includes:
        own, other = module_of(include.file), module_of(include.target)
        if own != other:
            graph.setdefault(own, {}).setdefault(other, include)
    shown: set[str] = set()
    for module in sorted({module_of(include.file) for include in starts}):
        circle = [] if module in shown else shortest_circle(graph, module)
        shown.update(module_of(include.file) for include in circle)
        if circle:
            yield "a circle of modules:" + "".join(f"\n  {include}" for include in circle)


def main(folders: list[str]) -> int:
    checked = ["kernels", "mpi", "plugin"]
    includes = [include for folder in checked for include in read_includes(folder)]
    chosen: list[Include] = []
    for folder in folders or checked:
        found = [include for include in includes if is_under(include.file, folder)]
        if not found:
            print(f"{folder} holds no file of {', '.join(checked)}", file=sys.stderr)
            return 2
        chosen += found
    faults = [*find_layer_faults(chosen), *find_circles(includes, chosen)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
