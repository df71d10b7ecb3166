#!/usr/bin/env python3
"""Times `sil run` beside a CuPy script that does the same jobs, and prints a Markdown table.

usage: compare.py PATH_TO_SIL

It needs a GPU, CuPy, NumPy and PyTorch. Each figure is a median, with warm caches.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
MANY_CASES = 10_000


def median_of(trials: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(trials))


def timed(command: list[str]) -> tuple[float, str]:
    """The seconds that a whole process takes, and what it prints."""
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, printed


def sil_command(sil: str, cases: int, elements: int) -> list[str]:
    suite = Path(f"{cases}x{elements}.sil.toml")
    suite.write_text(f"""
[tests.saxpy]
source = {json.dumps(str(HERE / "saxpy.cu"))}
kernel = "saxpy"
args = ["int n", "float a", "in float x[n]", "inout float y[n]"]
grid = "ceil_div(n, 256)"
block = 256
reference = {json.dumps(f"{HERE / 'reference.cpp'}:saxpy")}
params = {{ n = {elements}, a = 2.5, draw = {list(range(cases))} }}
inputs = {{ x = "normal(0, 1)", y = "normal(0, 1)" }}
""")
    return [sil, "run", "--target", "gpu", str(suite)]


def script_command(library: str, cases: int, elements: int) -> list[str]:
    return [sys.executable, str(HERE / "cupy_saxpy.py"), library, str(cases), str(elements)]


def whole_process(command: list[str], trials: int) -> float:
    return median_of(trials, lambda: timed(command)[0])


def script_cases(cases: int, elements: int) -> float:
    """The script's time for its cases alone, with the faster of the two libraries."""

    def with_library(library: str) -> float:
        return median_of(3, lambda: float(timed(script_command(library, cases, elements))[1]))

    return min(with_library("numpy"), with_library("torch"))


def row(job: str, script: float, ours: float, unit: str, scale: float) -> None:
    figures = f"{script * scale:.3g} {unit} | {ours * scale:.3g} {unit} | {script / ours:.2f}"
    print(f"| {job} | {figures} |", flush=True)


def main(sil: str) -> None:
    one, peer = sil_command(sil, 1, 1 << 10), script_command("numpy", 1, 1 << 10)
    print(timed(one)[1].splitlines()[0], f"with {os.cpu_count()} cores\n")
    timed(peer)
    print("| job | CuPy script | `sil run` | times faster |\n|---|---|---|---|")
    start_up = whole_process(one, 9)
    row("one test, whole process", whole_process(peer, 9), start_up, "s", 1)
    # The script's start-up is left out of the other two jobs, and so is ours.
    many = whole_process(sil_command(sil, MANY_CASES, 1 << 10), 3) - start_up
    script = script_cases(MANY_CASES, 1 << 10)
    row("each case of 2^10 elements", script, many, "ms", 1e3 / MANY_CASES)
    large = whole_process(sil_command(sil, 1, 1 << 26), 3) - start_up
    row("one case of 2^26 elements", script_cases(1, 1 << 26), large, "s", 1)


def run_in_scratch(benchmark: Callable[[str], None], usage: str | None) -> None:
    """Calls it in an empty folder, with the path of `sil` from the command line."""
    if len(sys.argv) != 2:
        sys.exit(usage)
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        benchmark(program)


if __name__ == "__main__":
    run_in_scratch(main, __doc__)
