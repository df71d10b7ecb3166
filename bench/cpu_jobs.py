"""The CPU target's jobs, on two cores."""

import json
import os
import statistics
from pathlib import Path

from measuring import HERE, corpus_seconds, head, row, saxpy_suite, text_of, timed

ELEMENTS = 1 << 20
CALLS = 21
ROUNDS = 9


def kernel_seconds(run: list[str]) -> float:
    """As steps of one case, since between cases the host would be busy on the other core."""
    suite = Path(saxpy_suite(1, ELEMENTS))
    suite.write_text(f"{suite.read_text()}steps = {CALLS}\n")
    timed([*run, str(suite), "--json", "results.json"])
    case = json.loads(Path("results.json").read_text())["tests"][0]["cases"][0]
    return float(statistics.median(case["steps"]["seconds"]))


def measure(sil: str) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    run = [sil, "run", "--target", "cpu"]
    cold, warm = corpus_seconds(run)
    timed(["g++", "-O2", "-o", "plain-loop", str(HERE / "plain_loop.cpp")])
    # Neighbours on a shared machine only add time, so the three take turns and the least counts.
    rounds = [
        (
            float(timed(["./plain-loop", str(ELEMENTS), str(CALLS)])[1]),
            kernel_seconds(run),
            kernel_seconds([*run, "--checks", "off"]),
        )
        for _ in range(ROUNDS)
    ]
    plain, checked, unchecked = map(min, zip(*rounds))
    head("job", "measured", "times a plain loop")
    row("the corpus, empty cache", text_of(cold), "")
    row("the corpus, warm cache", text_of(warm), "")
    row("saxpy of 2^20, a plain `-O2` loop", text_of(plain), "")
    row("its kernel, with detectors", text_of(checked), f"{checked / plain:.1f}")
    row("its kernel, `--checks off`", text_of(unchecked), f"{unchecked / plain:.1f}")
    os.sched_setaffinity(0, cores)
