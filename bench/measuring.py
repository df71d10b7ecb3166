"""What the benchmarks share: saxpy's suites, and timing whole processes."""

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
CORPUS = [str(HERE.parent / "tests/corpus" / name) for name in ("structural", "numerical")]


def median_of(trials: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(trials))


def timed(command: list[str], code: int = 0) -> tuple[float, str]:
    """The seconds that a whole process takes, and what it prints."""
    start = time.perf_counter()
    ended = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if ended.returncode != code:
        sys.exit(f"{ended.stdout}\n{command} ended with {ended.returncode}")
    return seconds, ended.stdout


def whole_process(command: list[str], trials: int) -> float:
    return median_of(trials, lambda: timed(command)[0])


def saxpy_suite(cases: int, elements: int, tests: int = 1, source: Path = HERE / "saxpy.cu") -> str:
    suite = Path(f"{source.stem}-{tests}x{cases}x{elements}.sil.toml")
    names = "\n".join(f"[tests.saxpy{number}]" for number in range(tests))
    suite.write_text(f"""
[defaults]
source = {json.dumps(str(source))}
kernel = "saxpy"
args = ["int n", "float a", "in float x[n]", "inout float y[n]"]
grid = "ceil_div(n, 256)"
block = 256
reference = {json.dumps(f"{HERE / 'reference.cpp'}:saxpy")}
params = {{ n = {elements}, a = 2.5, draw = {list(range(cases))} }}
inputs = {{ x = "normal(0, 1)", y = "normal(0, 1)" }}
{names}
""")
    return str(suite)


def corpus_seconds(run: list[str]) -> tuple[float, float]:
    """With an empty cache, and then a warm one. Many of its kernels are faulty on purpose."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["env", f"SIL_CACHE_DIR={cache}", *run, *CORPUS]
        return timed(command, 1)[0], timed(command, 1)[0]


def family_of(process: int) -> list[int]:
    family = [process]
    for member in family:
        for children in Path(f"/proc/{member}/task").glob("*/children"):
            family += map(int, children.read_text().split())
    return family


def kibibytes_in(file: str, *fields: str) -> int:
    lines = Path(file).read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.split(":")[0] in fields)


def peak_memory(command: list[str]) -> tuple[int, int]:
    """In bytes: the most that one of its processes held, and that the machine spent on them all."""
    before = kibibytes_in("/proc/meminfo", "AnonPages", "Shmem")
    largest = total = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            total = max(total, kibibytes_in("/proc/meminfo", "AnonPages", "Shmem") - before)
            try:
                for member in family_of(process.pid):
                    largest = max(largest, kibibytes_in(f"/proc/{member}/status", "VmHWM"))
            except OSError:
                continue  # One has just ended.
            time.sleep(0.002)
    return largest << 10, total << 10


def text_of(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size / 10:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def head(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def only_argument(usage: str | None) -> str:
    return sys.argv[1] if len(sys.argv) == 2 else sys.exit(usage)


def run_in_scratch(benchmark: Callable[[str], None], sil: str) -> None:
    """Calls it in an empty folder, with a cache of its own."""
    program = str(Path(sil).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["SIL_CACHE_DIR"] = f"{scratch}/cache"
        benchmark(program)
