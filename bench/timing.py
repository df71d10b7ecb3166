#!/usr/bin/env python3
"""Holds the medians of `sil bench` against PyTorch's profiler, and prints a Markdown table.

usage: timing.py PATH_TO_SIL

It needs a GPU, nvcc, CuPy and PyTorch.
"""

import statistics
import subprocess
from pathlib import Path

import cupy
import torch
from measuring import only_argument, run_in_scratch
from work_suite import BLOCK, HERE, Case, device_of, run_sil, seconds_of, write_suite

CASES = [
    Case("2^10 elements", 1 << 10, 0),
    Case("2^20 elements", 1 << 20, 0),
    Case("2^22 elements", 1 << 22, 0),
    Case("2^23 elements", 1 << 23, 0),
    Case("2^26 elements", 1 << 26, 0),
    Case("30,000 rounds", 1 << 20, 30_000),
    Case("300,000 rounds", 1 << 20, 300_000),
]
WARM_UPS = 20
SAMPLES = 100


def profiled(cubin: Path, case: Case, is_cold: bool) -> float:
    """The median of the same launch, with y restored before each."""
    kernel = cupy.RawModule(path=str(cubin)).get_function("work")
    x, original, y, spare = (torch.randn(case.n, device="cuda") for _ in range(4))
    evictor = torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size, device="cuda")
    scalars = (cupy.int32(0), cupy.int32(case.n), cupy.int32(case.rounds), cupy.float32(0))
    arrays = tuple(cupy.uint64(array.data_ptr()) for array in (x, y, spare))
    on_gpu = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=on_gpu, acc_events=True) as profile:
        for _ in range(WARM_UPS + SAMPLES):
            y.copy_(original)
            if is_cold:
                evictor.sum()
            kernel(((case.n + BLOCK - 1) // BLOCK,), (BLOCK,), scalars + arrays)
            torch.cuda.synchronize()
    times = [event.device_time for event in profile.events() if event.name == "work"]
    return float(statistics.median(times[WARM_UPS:])) / 1e6


def main(sil: str) -> None:
    bench = [sil, "bench", write_suite(CASES)]
    cubin = Path("work.cubin")
    subprocess.run(["nvcc", "-arch=native", "-cubin", "-o", cubin, HERE / "work.cu"], check=True)
    print("| kernel | L2 | profiler | `sil bench` | off by | with `--timer events` |")
    print("|---|---|--:|--:|--:|--:|")
    for cache in ("warm", "cold"):
        by_cupti = run_sil([*bench, "--cache", cache, "--timer", "cupti"], "results.json")
        by_events = run_sil([*bench, "--cache", cache, "--timer", "events"], "results.json")
        for case, ours, events in zip(CASES, map(seconds_of, by_cupti), map(seconds_of, by_events)):
            peer = profiled(cubin, case, cache == "cold")
            print(
                f"| {case.name} | {cache} | {peer * 1e6:.2f} us | {ours * 1e6:.2f} us "
                f"| {ours / peer - 1:+.1%} | {events * 1e6:.2f} us |",
                flush=True,
            )
    print(f"\nMeasured on {device_of('results.json')}.")


if __name__ == "__main__":
    run_in_scratch(main, only_argument(__doc__))
