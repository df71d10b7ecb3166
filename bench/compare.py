#!/usr/bin/env python3
"""Runs the jobs of docs/performance.md beside their peers, and prints its tables.

usage: compare.py PATH_TO_SIL [--target gpu|cpu] [--only jobs|references|link|growth]

`sil` is that of a build folder, which also has bench-bin/. A GPU's jobs need nvcc, CuPy, NumPy and
PyTorch.
"""

import argparse
import importlib
import os

import growth
import link_job
from measuring import run_in_scratch, saxpy_suite, timed


def main(sil: str, target: str, parts: list[str]) -> None:
    first = timed([sil, "run", "--target", target, saxpy_suite(1, 1)])[1]
    print(first.splitlines()[0], f"with {os.cpu_count()} cores")
    if "jobs" in parts:
        importlib.import_module(f"{target}_jobs").measure(sil)
    if "references" in parts and target == "gpu":
        importlib.import_module("reference_jobs").measure(sil)
    if "link" in parts and target == "gpu":
        link_job.measure(sil, target)
    if "growth" in parts:
        growth.measure(sil, target)


if __name__ == "__main__":
    PARTS = ["jobs", "references", "link", "growth"]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sil")
    parser.add_argument("--target", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    run_in_scratch(lambda sil: main(sil, options.target, options.only or PARTS), options.sil)
