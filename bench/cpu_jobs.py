"""The CPU target's jobs, on two cores."""

import json
import os
import statistics
from pathlib import Path

from measuring import HERE, corpus_seconds, head, row, saxpy_suite, text_of, timed

ELEMENTS = 1 << 20
CALLS = 21


def kernel_seconds(run: list[str]) -> float:
    timed([*run, saxpy_suite(CALLS, ELEMENTS), "--json", "results.json"])
    cases = json.loads(Path("results.json").read_text())["tests"][0]["cases"]
    return float(statistics.median(case["target_seconds"] for case in cases))


def measure(sil: str) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    run = [sil, "run", "--target", "cpu"]
    cold, warm = corpus_seconds(run)
    timed(["g++", "-O2", "-o", "plain-loop", str(HERE / "plain_loop.cpp")])
    plain = float(timed(["./plain-loop", str(ELEMENTS), str(CALLS)])[1])
    head("job", "measured", "times a plain loop", "target")
    row("the corpus, empty cache", text_of(cold), "", "90 s")
    row("the corpus, warm cache", text_of(warm), "", "30 s")
    row("saxpy of 2^20, a plain `-O2` loop", text_of(plain), "", "")
    for job, options, target in (
        ("its kernel, with detectors", [], "30"),
        ("its kernel, `--checks off`", ["--checks", "off"], "3"),
    ):
        seconds = kernel_seconds([*run, *options])
        row(job, text_of(seconds), f"{seconds / plain:.1f}", target)
    os.sched_setaffinity(0, cores)
