#!/usr/bin/env python3
"""Runs PETSc's own tests and tutorials, stock and under the plugin, and compares what they print.

Cases run under `petsc-opencl run`. Those that PETSc has for its own GPU back ends run with our
named types. The status is 1 if any crashes, hangs or raises an error, if one differs with no
reason for that in known_differences.tsv, or if fewer than 99% agree.
"""

import argparse
import math
import os
import re
import shlex
import subprocess
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cases import Case, find_cases
from compare import first_difference, without_our_lines
from programs import TIMED_OUT, Outcome, Programs

AGREES, DIFFERS, KNOWN, FAILS, SKIPPED = "agrees", "DIFFERS", "differs", "FAILS", "skipped"
STOCK_SECONDS = 120
STOCK_REPEATS = 6  # a case whose ranks race may print the same twice


@dataclass
class Verdict:
    kind: str
    detail: str = ""
    launched: bool = False
    gathered: bool = False


def filtered(case: Case, outcome: Outcome) -> str:
    text = without_our_lines(outcome.output)
    if not case.output_filter:
        return text
    pipeline = case.output_filter.removeprefix("Error:")
    return subprocess.run(
        pipeline, shell=True, input=text, capture_output=True, text=True, check=False
    ).stdout


def known_reason(case: Case) -> str:
    for line in Path(__file__).with_name("known_differences.tsv").read_text().splitlines():
        pattern, _, reason = line.partition("\t")
        if not line.startswith("#") and re.fullmatch(pattern, case.name):
            return reason
    return ""


def run_with_plugin(
    case: Case, program: Path, programs: Programs, options: argparse.Namespace, seconds: float
) -> Outcome:
    tool = shlex.quote(str(options.tool))
    ours = f"-opencl_check -opencl_view -opencl_device {options.device}"
    ours += f" -opencl_shape {options.shape} -opencl_gather {options.gather}"
    if case.named_args:
        args = f'-dll_append "$({tool} path)" {ours} {case.named_args}'
        return programs.run(case, program, "", args, seconds)
    # Some programs give PETSc no command line.
    wrapper = f"env PETSC_OPTIONS='{ours} -opencl_min_size 0' {tool} run"
    return programs.run(case, program, wrapper, case.args, seconds)


def judge(case: Case, programs: Programs, options: argparse.Namespace) -> Verdict:
    if case.skipped:
        return Verdict(SKIPPED, case.skipped)
    if not (program := programs.build(case)):
        return Verdict(SKIPPED, "does not build against the installed PETSc")
    stock = programs.run_stock(case, program, STOCK_SECONDS)
    if stock.status:
        return Verdict(SKIPPED, "fails on stock PETSc")
    ours = run_with_plugin(case, program, programs, options, 120 + 50 * stock.seconds)
    if ours.status:
        error = re.search(r"Error Message.*\n(.*\n?){2}", ours.errors)
        cause = " ".join(error[0].splitlines()[1:]) if error else ours.errors[:200]
        return Verdict(FAILS, "hangs" if ours.status == TIMED_OUT else f"{ours.status}: {cause}")
    launched = bool(re.search(r"^    launches: [1-9]", ours.output, re.MULTILINE))
    gathered = "\n    gathered solves: " in ours.output
    difference = first_difference(filtered(case, stock), filtered(case, ours))
    if not difference:
        return Verdict(AGREES, "", launched, gathered)
    if reason := known_reason(case):
        return Verdict(KNOWN, reason, launched, gathered)
    for _ in range(STOCK_REPEATS):
        again = programs.run(case, program, "", case.args, STOCK_SECONDS)
        if first_difference(filtered(case, stock), filtered(case, again)):
            return Verdict(SKIPPED, "stock PETSc prints something else each run")
    return Verdict(DIFFERS, difference, launched, gathered)


def summarise(cases: list[Case], verdicts: list[Verdict]) -> bool:
    kinds = Counter(verdict.kind for verdict in verdicts)
    reasons = Counter(
        "needs what this PETSc lacks" if re.match("needs (?!a )", v.detail) else v.detail
        for v in verdicts
        if v.kind == SKIPPED
    )
    compared = len(verdicts) - kinds[SKIPPED]
    named = sum(bool(c.named_args) and v.kind != SKIPPED for c, v in zip(cases, verdicts))
    for reason, count in reasons.most_common():
        print(f"skipped {count}: {reason}")
    print(
        f"{compared} compared ({named} with the named types), of which {kinds[AGREES]} agree, "
        f"{kinds[KNOWN]} differ for a listed reason, {kinds[DIFFERS]} differ otherwise, "
        f"{kinds[FAILS]} fail; {sum(v.launched for v in verdicts)} launched kernels, "
        f"{sum(v.gathered for v in verdicts)} in gathered solves"
    )
    may_differ = math.ceil(compared / 100)
    is_taken_over = any(v.launched for c, v in zip(cases, verdicts) if not c.named_args)
    return is_taken_over and not kinds[DIFFERS] + kinds[FAILS] and kinds[KNOWN] <= may_differ


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in [
        ("--tool", "the petsc-opencl command"),
        ("--petsc", "the prefix of the PETSc that it was built for"),
        ("--sources", "the src folder of PETSc's examples"),
        ("--work", "where programs and stock outputs are kept"),
    ]:
        parser.add_argument(name, type=lambda p: Path(p).absolute(), required=True, help=meaning)
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--device", default="cpu", help="as -opencl_device")
    shapes = ["auto", "gpu", "cpu"]
    parser.add_argument("--shape", default="auto", choices=shapes, help="as -opencl_shape")
    parser.add_argument(
        "--gather", default="true", choices=["true", "false"], help="as -opencl_gather"
    )
    parser.add_argument("--ranks", choices=["one", "several"], help="run only such cases")
    parser.add_argument("--folders", default="vec,mat,ksp,snes")
    parser.add_argument("--only", default="", help="a pattern that the names of cases must hold")
    parser.add_argument("--one-in", type=int, default=1, help="run a fixed sample of the cases")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="print every case")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    programs = Programs(options.petsc, options.sources, options.work, options.mpiexec)
    cases = [
        case
        for case in find_cases(options.sources, options.folders.split(","), programs.petsc)
        if re.search(options.only, case.name)
        and options.ranks in (None, "one" if case.ranks == 1 else "several")
        and zlib.crc32(case.name.encode()) % options.one_in == 0
    ]

    def judge_aloud(case: Case) -> Verdict:
        verdict = judge(case, programs, options)
        if options.verbose or verdict.kind not in (AGREES, SKIPPED):
            print(f"{verdict.kind} {case.name}: {verdict.detail}\n", end="", flush=True)
        return verdict

    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(judge_aloud, cases))
    return 0 if summarise(cases, verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
