#!/usr/bin/env python3
"""Counts how often `--baseline` catches a slowdown of 3%, and how often it cries wolf.

usage: gate.py PATH_TO_SIL [--unchanged RUNS] [--slowed RUNS] [-- COMMAND...]

COMMAND is `bench` by default, and may be `run` or have options. Each unchanged run is held against
the one before it, and each slowed run against another of those, so that the baselines vary too.
It needs a GPU and nvcc, and prints the table after every 20 runs. The exit code is 1 if a case is
caught in less than 19 runs of 20, or more than 1 unchanged run in 100 does not pass.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from work_suite import Case, Cases, device_of, run_sil, seconds_of, write_suite

CASES = [
    Case("arithmetic, short", 1 << 16, 6900),
    Case("memory, about the L2's size", 5 << 20, 0),
    Case("memory", 1 << 23, 0),
    Case("arithmetic, long", 1 << 20, 15_000),
]
SLOWDOWN = 0.03


def medians(sil: str, suite: str) -> list[float]:
    runs = [run_sil([sil, "bench", suite], "trial.json") for _ in range(2)]
    return [statistics.median(map(seconds_of, cases)) for cases in zip(*runs)]


def plant_slowdown(sil: str) -> str:
    """Scales each case's extra work until it costs SLOWDOWN, and returns that suite."""
    plain = medians(sil, write_suite(CASES))
    extra = [0.1] * len(CASES)
    for _ in range(2):
        slowed = medians(sil, write_suite(CASES, extra))
        extra = [e * SLOWDOWN / (s / p - 1) for e, s, p in zip(extra, slowed, plain)]
    return write_suite(CASES, extra)


def main(sil: str, command: list[str], unchanged_runs: int, slowed_runs: int) -> int:
    slowed_suite = plant_slowdown(sil)
    plain = [sil, *command, write_suite(CASES)]
    run_sil(plain, "0.json")
    unchanged: list[Cases] = []
    slowed: list[Cases] = []
    for i in range(unchanged_runs):
        baseline = ["--baseline", f"{i}.json"]
        unchanged.append(run_sil([*plain, *baseline], f"{i + 1}.json"))
        if len(slowed) * unchanged_runs <= i * slowed_runs and len(slowed) < slowed_runs:
            slowed.append(run_sil([sil, *command, slowed_suite, *baseline], "slowed.json"))
        if (i + 1) % 20 == 0 and i + 1 < unchanged_runs:
            report(unchanged, slowed)
    return report(unchanged, slowed)


def report(unchanged: list[Cases], slowed: list[Cases]) -> int:
    """Prints the table so far, and returns the exit code."""
    unchanged_runs, slowed_runs = len(unchanged), len(slowed)
    print("| kernel | median | unchanged: range | false alarms | planted | caught |")
    print("|---|--:|--:|--:|--:|--:|")
    catches = []
    for case, plains, sloweds in zip(CASES, zip(*unchanged), zip(*slowed)):
        times = [seconds_of(each) for each in plains]
        median = statistics.median(times)
        alarms = sum(each["verdict"] != "pass" for each in plains)
        planted = statistics.median(map(seconds_of, sloweds)) / median - 1
        catches.append(sum(each["verdict"] == "fail" for each in sloweds))
        print(
            f"| {case.name} | {median * 1e6:.1f} us "
            f"| {min(times) / median - 1:+.1%} to {max(times) / median - 1:+.1%} "
            f"| {alarms} of {unchanged_runs} | {planted:+.1%} | {catches[-1]} of {slowed_runs} |"
        )
    alarmed = sum(any(each["verdict"] != "pass" for each in run) for run in unchanged)
    print(f"\n{device_of('0.json')}: {alarmed} of {unchanged_runs} unchanged runs did not pass.")
    print(flush=True)
    return int(20 * min(catches) < 19 * slowed_runs or 100 * alarmed > unchanged_runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__.replace("%", "%%"))
    parser.add_argument("sil", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--unchanged", type=int, default=100)
    parser.add_argument("--slowed", type=int, default=20)
    parser.add_argument("command", nargs="*", default=["bench"])
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(main(options.sil, options.command, options.unchanged, options.slowed))
