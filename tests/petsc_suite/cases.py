"""The cases that PETSc's own tests and tutorials declare in their TEST blocks."""

import importlib
import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

LOOP = re.compile(r"\{\{(.*?)\}(?:[^{}]*)\}")
GPU_PACKAGES = {"cuda", "viennacl"}

# For each name of PETSc's GPU back ends: ours, and the stock one.
GPU_NAMES = [
    (r"(?<= )(seq|mpi)?aij(cusparse|viennacl)\b", r"\1aijopencl", r"\1aij"),
    (r"(?<= )(seq|mpi)(cuda|viennacl)\b", r"\1opencl", r"\1"),
    (r"(?<=vec_type )(cuda|viennacl)\b", "opencl", "standard"),
    (r"(?<=solver_type )(cusparse|cuda)\b", "petsc", "petsc"),
    (r"(?<= )(seq|mpi)?densecuda\b", r"\1dense", r"\1dense"),
]


@dataclass(frozen=True)
class Case:
    name: str
    source: Path
    ranks: int
    args: str
    output_filter: str
    files: tuple[str, ...]  # to copy into the working directory
    depends: tuple[str, ...]  # further sources
    skipped: str  # why, or empty
    named_args: str = ""  # for a case of a GPU back end, the arguments with our types


class Configuration:
    """What a PETSc was built with."""

    def __init__(self, prefix: Path) -> None:
        text = (prefix / "include/petscconf.h").read_text()
        self.macros = set(re.findall(r"^#define (\w+)", text, re.MULTILINE))
        self.index_bits = 64 if "PETSC_USE_64BIT_INDICES" in self.macros else 32
        self.scalar_bits = 32 if "PETSC_USE_REAL_SINGLE" in self.macros else 64

    def meets(self, requirement: str) -> bool:
        if requirement.startswith("!"):
            return not self.meets(requirement[1:])
        if defined := re.fullmatch(r"defined\((\w+)\)", requirement):
            return defined[1] in self.macros
        word = requirement.upper()
        spellings = {f"PETSC_{kind}_{word}" for kind in ("HAVE", "USE", "USE_REAL")}
        return bool(spellings & self.macros) or requirement in (f"int{self.index_bits}", "long64")


def expand_loops(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each text that the {{a b}} loops in it stand for, with the values chosen."""
    pieces = LOOP.split(text)
    for chosen in itertools.product(*(values.split() for values in pieces[1::2])):
        pieces_chosen = pieces.copy()
        pieces_chosen[1::2] = chosen
        yield "".join(pieces_chosen), list(chosen)


def with_subtests(name: str, test: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if not test.get("subtests"):
        yield name, test
    for subtest in test.get("subtests", []):
        merged = {**test, **test[subtest]}
        for key in ("args", "requires"):
            merged[key] = f"{test.get(key, '')} {test[subtest].get(key, '')}"
        yield f"{name}+{subtest}", merged


def why_skipped(test: dict[str, Any], unmet: set[str]) -> str:
    if unmet:
        return "needs " + " ".join(sorted(unmet))
    if test.get("TODO") or test.get("SKIP"):
        return "PETSc marks it as broken"
    return "has a command of its own" if test.get("command") else ""


def for_our_types(case: Case) -> Case:
    ours = stock = " ".join(case.args.split())
    for pattern, our_name, stock_name in GPU_NAMES:
        ours, stock = re.sub(pattern, our_name, ours), re.sub(pattern, stock_name, stock)
    if ours == stock or re.search(r" \w*(cuda|cusparse|curand|viennacl)", stock):
        return replace(case, skipped="needs a part of a GPU back end other than its Mat and Vec")
    return replace(case, args=stock, named_args=ours)


def cases_of(source: Path, label: str, tests: dict[str, Any], petsc: Configuration) -> list[Case]:
    cases = []
    unbuilt = {r for r in tests.get("requires", "").split() if not petsc.meets(r)}
    declared = [(name, test) for name, test in tests.items() if isinstance(test, dict)]
    for name, test in itertools.chain.from_iterable(with_subtests(*pair) for pair in declared):
        unmet = unbuilt | {r for r in test.get("requires", "").split() if not petsc.meets(r)}
        is_for_gpu = bool(unmet) and unmet <= GPU_PACKAGES and not unbuilt
        skipped = why_skipped({**tests, **test}, set() if is_for_gpu else unmet)
        for text, chosen in expand_loops(f"{test.get('nsize', 1)}\n{test.get('args', '')}"):
            ranks, args = text.split("\n", 1)
            case = Case(
                name=",".join([f"{label}/{name.removeprefix('run')}", *chosen]),
                source=source,
                ranks=int(ranks),
                args=args,
                output_filter=test.get("filter", ""),
                files=tuple(test.get("localrunfiles", "").split()),
                depends=tuple(tests.get("depends", "").split()),
                skipped=skipped,
            )
            cases.append(for_our_types(case) if is_for_gpu and not skipped else case)
    return cases


def find_cases(sources: Path, folders: list[str], petsc: Configuration) -> list[Case]:
    """`sources` is PETSc's src folder. PETSc's own parser, beside it, reads the blocks."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(sources.parent / "config"))
    parser = importlib.import_module("testparse")
    cases = []
    for folder in folders:
        for source in sorted((sources / folder).rglob("*")):
            is_example = {"tests", "tutorials"} & set(source.relative_to(sources).parts)
            if is_example and source.suffix in (".c", ".cxx", ".F90", ".F"):
                tests = parser.parseTestFile(str(source), 0)[source.name]
                cases += cases_of(source, str(source.parent.relative_to(sources)), tests, petsc)
    return cases
